#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "learner.hpp"
#include "player.hpp"

namespace blanch::lv2 {

/// One instance of a plug-in: what its ports do.
class Effect {
public:
    Effect(const Setup& setup, const LV2_Worker_Schedule* worker);

    void connect(std::uint32_t port, float* data) noexcept {
        if (port < port_count) ports_[port] = data;
    }

    /// Starts a new stream, and keeps the learnt noise.
    void activate() noexcept { player_.reset(); }
    void run(std::size_t length) noexcept;
    void work() noexcept { learner_.work(); }

    [[nodiscard]] std::string saved() const { return learner_.saved(); }

    void restore(const std::string& text) {
        learner_.restore(text);
        player_.reset();
    }

private:
    /// As numbered in blanch.ttl. Hosts' sessions depend on these numbers.
    enum Port : std::uint32_t {
        in_port,
        out_port,
        latency_port,
        strength_port,
        signal_port,
        enabled_port,
        learn_port,
        forget_port,
        presence_port,
        status_port,
        right_in_port,
        right_out_port,
        port_count
    };

    [[nodiscard]] float control(Port port, float usual, float most) const noexcept;
    [[nodiscard]] bool is_on(Port port, bool usual) const noexcept;
    void show(Port port, float value) const noexcept;

    Setup setup_;
    Learner learner_;
    Player player_;
    std::array<float*, port_count> ports_{};
};

}  // namespace blanch::lv2
