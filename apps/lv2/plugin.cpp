// Two mono LV2 plug-ins, which give what `blanch whiten` and `blanch enhance` give.

#include <lv2/core/lv2.h>

#include <array>
#include <blanch/runtime/make_enhancer.hpp>
#include <blanch/runtime/make_estimator.hpp>
#include <blanch/whitener.hpp>
#include <cstdint>
#include <exception>

namespace {

auto make_whitener(double rate_hz) {
    return blanch::Whitener(blanch::make_estimator<float>(
        {.method = blanch::Method::parnmf, .usual_signal = blanch::Signal::anything}, rate_hz));
}

auto make_denoiser(double rate_hz) {
    return blanch::make_enhancer(
        blanch::make_estimator<float>({.method = blanch::Method::adaptive_nmf}, rate_hz));
}

/// As numbered in blanch.ttl.
enum Port : std::uint32_t { in_port, out_port, latency_port, port_count };

template <auto make>
class Plugin {
public:
    static constexpr LV2_Descriptor descriptor(const char* uri) {
        return {uri, instantiate, connect_port, activate, run, nullptr, cleanup, nullptr};
    }

private:
    explicit Plugin(double rate_hz) : processor_(make(rate_hz)) {}

    static Plugin& from(LV2_Handle handle) noexcept { return *static_cast<Plugin*>(handle); }

    // No exception may reach the host. Null tells it that the rate is not supported.
    static LV2_Handle instantiate(const LV2_Descriptor* /*descriptor*/, double rate_hz,
                                  const char* /*bundle*/, const LV2_Feature* const* /*features*/) {
#if BLANCH_USE_FFTW
        // The host and its other plug-ins may plan transforms on threads of their own.
        fftwf_make_planner_thread_safe();
#endif
        try {
            return new Plugin(rate_hz);
        } catch (const std::exception&) {
            return nullptr;
        }
    }

    static void connect_port(LV2_Handle handle, std::uint32_t port, void* data) noexcept {
        if (port < port_count) from(handle).ports_[port] = static_cast<float*>(data);
    }

    static void activate(LV2_Handle handle) noexcept { from(handle).processor_.reset(); }

    static void run(LV2_Handle handle, std::uint32_t count) noexcept {
        auto& [processor, ports] = from(handle);
        processor.process({ports[in_port], count}, {ports[out_port], count});
        if (float* latency = ports[latency_port])
            *latency = static_cast<float>(processor.latency());
    }

    static void cleanup(LV2_Handle handle) noexcept { delete &from(handle); }

    decltype(make(0)) processor_;
    std::array<float*, port_count> ports_{};
};

}  // namespace

LV2_SYMBOL_EXPORT const LV2_Descriptor* lv2_descriptor(std::uint32_t index) {
    static constexpr std::array descriptors{
        Plugin<make_whitener>::descriptor("urn:blanch:whiten"),
        Plugin<make_denoiser>::descriptor("urn:blanch:denoise")};
    return index < descriptors.size() ? &descriptors[index] : nullptr;
}
