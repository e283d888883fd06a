#pragma once

// A small LV2 host on lilv, which knows of the plug-ins only what their bundle says.

#include <lilv/lilv.h>
#include <lv2/atom/atom.h>
#include <lv2/state/state.h>
#include <lv2/worker/worker.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace blanch::test {

template <auto release>
struct Releaser {
    void operator()(auto* object) const noexcept { release(object); }
};

template <class Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

/// When the host does what a plug-in schedules.
enum class Worker { absent, at_once, on_request };

class Host {
public:
    using Channels = std::vector<std::vector<float>>;

    /// Every control starts at its default, and the plug-in is active.
    Host(const std::string& uri, double rate_hz, Worker worker = Worker::at_once)
        : worker_(worker) {
        const Node bundle(lilv_new_file_uri(world_.get(), nullptr, BLANCH_LV2_BUNDLE "/"));
        lilv_world_load_bundle(world_.get(), bundle.get());
        plugin_ =
            lilv_plugins_get_by_uri(lilv_world_get_all_plugins(world_.get()), node(uri).get());
        if (plugin_ == nullptr || !lilv_plugin_verify(plugin_)) fail("no such plug-in");
        if (worker == Worker::absent) features_[1] = nullptr;
        instance_.reset(lilv_plugin_instantiate(plugin_, rate_hz, features_.data()));
        if (!instance_) fail("the plug-in declines");
        connect_controls();
        lilv_instance_activate(instance_.get());
    }
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host() { lilv_instance_deactivate(instance_.get()); }

    float& operator[](const std::string& symbol) { return controls_.at(symbol); }

    void restart() {
        lilv_instance_deactivate(instance_.get());
        lilv_instance_activate(instance_.get());
    }

    /// One call, with a pointer for each channel.
    void run(std::span<float* const> in, std::span<float* const> out, std::size_t length) {
        for (std::size_t c = 0; c < channels(); ++c) {
            lilv_instance_connect_port(instance_.get(), inputs_[c], in[c]);
            lilv_instance_connect_port(instance_.get(), outputs_[c], out[c]);
        }
        lilv_instance_run(instance_.get(), static_cast<std::uint32_t>(length));
    }

    void play_in_place(Channels& audio, std::size_t block) {
        for (std::size_t done = 0; done < audio[0].size(); done += block) {
            const std::array at{&audio.front()[done], &audio.back()[done]};
            run(at, at, std::min(block, audio[0].size() - done));
        }
    }

    Channels play(Channels audio, std::size_t block = 160) {
        play_in_place(audio, block);
        return audio;
    }

    /// As hosts ask for it: by an empty block.
    std::size_t latency() {
        float unused = 0;
        const std::array at{&unused, &unused};
        run(at, at, 0);
        const auto* port =
            lilv_plugin_get_port_by_index(plugin_, lilv_plugin_get_latency_port_index(plugin_));
        return static_cast<std::size_t>((*this)[symbol_of(port)]);
    }

    /// Does what was scheduled, if anything. Any one thread may call it.
    void work() {
        const auto* worker = static_cast<const LV2_Worker_Interface*>(
            lilv_instance_get_extension_data(instance_.get(), LV2_WORKER__interface));
        const auto respond = [](void*, std::uint32_t, const void*) {
            return LV2_WORKER_ERR_UNKNOWN;
        };
        if (!is_work_due_.exchange(false)) return;
        worker->work(lilv_instance_get_handle(instance_.get()), respond, nullptr, message_size_,
                     message_.data());
    }

    /// The controls and the plug-in's state, as the text of a session or a preset.
    std::string saved() {
        const auto get = [](const char* symbol, void* self, std::uint32_t* size,
                            std::uint32_t* type) -> const void* {
            *size = sizeof(float);
            *type = urid_of(self, LV2_ATOM__Float);
            return &(*static_cast<Host*>(self))[symbol];
        };
        const State state(lilv_state_new_from_instance(
            plugin_, instance_.get(), &map_, nullptr, nullptr, nullptr, nullptr, get, this,
            LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE, features_.data()));
        const Owned<char, lilv_free> text(
            lilv_state_to_string(world_.get(), &map_, &unmap_, state.get(), "urn:test", nullptr));
        return text.get();
    }

    void restore(const std::string& text) {
        const auto set = [](const char* symbol, void* self, const void* value, std::uint32_t,
                            std::uint32_t) {
            (*static_cast<Host*>(self))[symbol] = *static_cast<const float*>(value);
        };
        const State state(lilv_state_new_from_string(world_.get(), &map_, text.c_str()));
        if (!state) fail("not a state");
        lilv_state_restore(state.get(), instance_.get(), set, this, 0, features_.data());
    }

    [[nodiscard]] std::size_t channels() const noexcept { return inputs_.size(); }
    [[nodiscard]] LilvInstance* instance() const noexcept { return instance_.get(); }

private:
    using Node = Owned<LilvNode, lilv_node_free>;
    using State = Owned<LilvState, lilv_state_free>;

    [[noreturn]] static void fail(const char* cause) { throw std::runtime_error(cause); }

    Node node(const std::string& uri) { return Node(lilv_new_uri(world_.get(), uri.c_str())); }

    std::string symbol_of(const LilvPort* port) const {
        return lilv_node_as_string(lilv_port_get_symbol(plugin_, port));
    }

    void connect_controls() {
        std::vector<float> defaults(lilv_plugin_get_num_ports(plugin_));
        lilv_plugin_get_port_ranges_float(plugin_, nullptr, nullptr, defaults.data());
        for (std::uint32_t index = 0; index < defaults.size(); ++index) {
            const LilvPort* port = lilv_plugin_get_port_by_index(plugin_, index);
            const auto is = [&](const char* kind) {
                return lilv_port_is_a(plugin_, port, node(kind).get());
            };
            if (is(LV2_CORE__AudioPort)) {
                (is(LV2_CORE__InputPort) ? inputs_ : outputs_).push_back(index);
            } else {
                float& value = controls_[symbol_of(port)] = defaults[index];
                lilv_instance_connect_port(instance_.get(), index, &value);
            }
        }
    }

    static LV2_URID urid_of(void* self, const char* uri) {
        std::deque<std::string>& uris = static_cast<Host*>(self)->uris_;
        const auto index = std::ranges::find(uris, uri) - uris.begin();
        if (index == std::ssize(uris)) uris.emplace_back(uri);
        return static_cast<LV2_URID>(index + 1);
    }

    static const char* uri_of(void* self, LV2_URID urid) {
        return static_cast<Host*>(self)->uris_.at(urid - 1).c_str();
    }

    static LV2_Worker_Status schedule(void* self, std::uint32_t size, const void* message) {
        Host& host = *static_cast<Host*>(self);
        if (size > host.message_.size()) return LV2_WORKER_ERR_NO_SPACE;
        std::copy_n(static_cast<const char*>(message), size, host.message_.begin());
        host.message_size_ = size;
        host.is_work_due_ = true;
        if (host.worker_ == Worker::at_once) host.work();
        return LV2_WORKER_SUCCESS;
    }

    Worker worker_;
    std::array<char, 64> message_{};
    std::uint32_t message_size_ = 0;
    std::atomic<bool> is_work_due_ = false;
    std::deque<std::string> uris_;
    LV2_URID_Map map_{this, urid_of};
    LV2_URID_Unmap unmap_{this, uri_of};
    LV2_Worker_Schedule schedule_{this, schedule};
    LV2_Feature map_feature_{LV2_URID__map, &map_};
    LV2_Feature worker_feature_{LV2_WORKER__schedule, &schedule_};
    std::array<const LV2_Feature*, 3> features_{&map_feature_, &worker_feature_, nullptr};
    std::map<std::string, float> controls_;
    std::vector<std::uint32_t> inputs_;
    std::vector<std::uint32_t> outputs_;
    Owned<LilvWorld, lilv_world_free> world_{lilv_world_new()};
    const LilvPlugin* plugin_ = nullptr;
    Owned<LilvInstance, lilv_instance_free> instance_;
};

}  // namespace blanch::test
