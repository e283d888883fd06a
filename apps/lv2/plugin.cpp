// LV2's C interface to the four plug-ins. No exception may reach the host.

#include <lv2/atom/atom.h>
#include <lv2/core/lv2.h>
#include <lv2/core/lv2_util.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>
#include <lv2/worker/worker.h>

#include <array>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "blanch/spectral/fft.hpp"
#include "effect.hpp"

namespace blanch::lv2 {
namespace {

using Features = const LV2_Feature* const*;

template <class Feature>
const Feature* feature(Features features, const char* uri) noexcept {
    return static_cast<const Feature*>(lv2_features_data(features, uri));
}

struct Instance {
    Instance(const Setup& setup, Features features)
        : effect(setup, feature<LV2_Worker_Schedule>(features, LV2_WORKER__schedule)) {
        if (const auto* map = feature<LV2_URID_Map>(features, LV2_URID__map)) {
            noise_key = map->map(map->handle, "urn:blanch:noise");
            string_type = map->map(map->handle, LV2_ATOM__String);
        }
    }

    Effect effect;
    LV2_URID noise_key = 0;  ///< 0 in a host that keeps no state
    LV2_URID string_type = 0;
};

Instance& instance(LV2_Handle handle) noexcept { return *static_cast<Instance*>(handle); }

/// Null tells the host that the rate is not supported.
template <Job job, std::size_t channels>
LV2_Handle instantiate(const LV2_Descriptor* /*descriptor*/, double rate_hz, const char* /*bundle*/,
                       Features features) noexcept {
#if BLANCH_USE_FFTW
    // The host and its other plug-ins may plan transforms on threads of their own.
    fftwf_make_planner_thread_safe();
#endif
    try {
        return new Instance({job, channels, rate_hz}, features);
    } catch (const std::exception&) {
        return nullptr;
    }
}

LV2_State_Status save(LV2_Handle handle, LV2_State_Store_Function store, LV2_State_Handle state,
                      std::uint32_t /*flags*/, Features /*features*/) noexcept {
    const auto& [effect, key, type] = instance(handle);
    try {
        const std::string text = effect.saved();
        if (text.empty()) return LV2_STATE_SUCCESS;
        if (key == 0) return LV2_STATE_ERR_NO_FEATURE;
        return store(state, key, text.c_str(), text.size() + 1, type,
                     LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE);
    } catch (const std::exception&) {
        return LV2_STATE_ERR_NO_SPACE;
    }
}

LV2_State_Status restore(LV2_Handle handle, LV2_State_Retrieve_Function retrieve,
                         LV2_State_Handle state, std::uint32_t /*flags*/,
                         Features /*features*/) noexcept {
    auto& [effect, key, string_type] = instance(handle);
    if (key == 0) return LV2_STATE_ERR_NO_FEATURE;
    std::size_t size = 0;
    std::uint32_t type = 0;
    std::uint32_t flags = 0;
    const auto* bytes = static_cast<const char*>(retrieve(state, key, &size, &type, &flags));
    if (bytes != nullptr && type != string_type) return LV2_STATE_ERR_BAD_TYPE;
    const std::string_view text(bytes, bytes != nullptr ? size : 0);
    try {
        effect.restore(std::string(text.substr(0, text.find('\0'))));
        return LV2_STATE_SUCCESS;
    } catch (const std::exception&) {
        return LV2_STATE_ERR_UNKNOWN;
    }
}

/// The audio thread sees for itself when the work is done, so there is no response.
constexpr LV2_Worker_Interface worker_interface{
    .work =
        [](LV2_Handle handle, LV2_Worker_Respond_Function, LV2_Worker_Respond_Handle, std::uint32_t,
           const void*) {
            instance(handle).effect.work();
            return LV2_WORKER_SUCCESS;
        },
    .work_response = [](LV2_Handle, std::uint32_t, const void*) { return LV2_WORKER_SUCCESS; },
    .end_run = nullptr};

constexpr LV2_State_Interface state_interface{.save = save, .restore = restore};

const void* extension_data(const char* uri) noexcept {
    if (std::string_view(uri) == LV2_WORKER__interface) return &worker_interface;
    if (std::string_view(uri) == LV2_STATE__interface) return &state_interface;
    return nullptr;
}

template <Job job, std::size_t channels>
constexpr LV2_Descriptor descriptor(const char* uri) {
    return {
        .URI = uri,
        .instantiate = instantiate<job, channels>,
        .connect_port =
            [](LV2_Handle handle, std::uint32_t port, void* data) {
                instance(handle).effect.connect(port, static_cast<float*>(data));
            },
        .activate = [](LV2_Handle handle) { instance(handle).effect.activate(); },
        .run = [](LV2_Handle handle, std::uint32_t length) { instance(handle).effect.run(length); },
        .deactivate = nullptr,
        .cleanup = [](LV2_Handle handle) { delete &instance(handle); },
        .extension_data = extension_data};
}

constexpr std::array descriptors{descriptor<Job::whiten, 1>("urn:blanch:whiten"),
                                 descriptor<Job::denoise, 1>("urn:blanch:denoise"),
                                 descriptor<Job::whiten, 2>("urn:blanch:whiten-stereo"),
                                 descriptor<Job::denoise, 2>("urn:blanch:denoise-stereo")};

}  // namespace
}  // namespace blanch::lv2

LV2_SYMBOL_EXPORT const LV2_Descriptor* lv2_descriptor(std::uint32_t index) {
    using blanch::lv2::descriptors;
    return index < descriptors.size() ? &descriptors[index] : nullptr;
}
