#pragma once

#include <cstddef>
#include <vector>

#include "engine.hpp"

namespace blanch::lv2 {

/// Runs an engine, and changes to another or to the bypass without a click or a gap. The latency
/// stays the same throughout.
class Player {
public:
    Player(const Setup& setup, std::size_t latency);

    /// Forgets the audio and the engines. The next block takes its settings at once.
    void reset() noexcept;

    /// Any input may be any output. An engine must last until `is_on` another.
    void play(Engine& engine, double strength_db, bool is_bypassed, Inputs in,
              Outputs out) noexcept;

    /// Whether it needs no engine but this.
    [[nodiscard]] bool is_on(const Engine& engine) const noexcept {
        return playing_ == nullptr || (playing_ == &engine && incoming_ == nullptr);
    }

    [[nodiscard]] float presence() const noexcept {
        return playing_ == nullptr ? 0 : playing_->presence();
    }

    [[nodiscard]] std::size_t latency() const noexcept { return latency_; }

private:
    /// A linear cross-fade, which can turn back halfway.
    struct Fade {
        std::ptrdiff_t length;
        std::ptrdiff_t position = 0;  ///< `length` at the other signal; negative before the start

        void blend(Outputs audio, Inputs other, bool towards_other) noexcept;
    };

    void bring_in(Engine& engine) noexcept;
    void play_piece(bool is_bypassed, Inputs in, Outputs out) noexcept;

    std::size_t latency_;
    std::ptrdiff_t warm_up_;
    Fade handover_;
    Fade bypass_;
    Engine* playing_ = nullptr;
    Engine* incoming_ = nullptr;
    double strength_db_ = 0;
    std::vector<std::vector<float>> history_;  // Of the input: rings of twice the latency
    std::size_t newest_ = 0;                   // Where the next sample goes
    std::vector<std::vector<float>> incoming_audio_;
};

}  // namespace blanch::lv2
