#include "player.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "blanch/simd/sanitize.hpp"

namespace blanch::lv2 {
namespace {

constexpr double fade_s = 0.02;
constexpr double warm_up_s = 0.5;  // For a new engine to find the noise, before it is heard

/// The same stretch of each channel.
template <class Sample>
class Piece {
public:
    template <class Channels>
    Piece(Channels& channels, std::size_t start, std::size_t length) noexcept
        : count_(channels.size()) {
        for (std::size_t c = 0; c < count_; ++c) spans_[c] = {channels[c].data() + start, length};
    }

    [[nodiscard]] std::span<const std::span<Sample>> spans() const noexcept {
        return {spans_.data(), count_};
    }

private:
    std::array<std::span<Sample>, most_channels> spans_{};
    std::size_t count_;
};

}  // namespace

void Player::Fade::blend(Outputs audio, Inputs other, bool towards_other) noexcept {
    const auto after = [&](std::size_t samples) {
        const auto steps = static_cast<std::ptrdiff_t>(samples);
        return towards_other ? std::min(position + steps, length)
                             : std::max<std::ptrdiff_t>(position - steps, 0);
    };
    for (std::size_t c = 0; c < audio.size(); ++c) {
        for (std::size_t i = 0; i < audio[c].size(); ++i) {
            const float share =
                std::max(static_cast<float>(after(i + 1)), 0.0F) / static_cast<float>(length);
            audio[c][i] = (1 - share) * audio[c][i] + share * other[c][i];
        }
    }
    position = after(audio[0].size());
}

Player::Player(const Setup& setup, std::size_t latency)
    : latency_(latency),
      warm_up_(detail::to_index(setup.samples_in(warm_up_s))),
      handover_{detail::to_index(setup.samples_in(fade_s))},
      bypass_(handover_),
      history_(setup.channels, std::vector<float>(2 * latency)),
      incoming_audio_(setup.channels, std::vector<float>(latency)) {}

void Player::reset() noexcept {
    playing_ = incoming_ = nullptr;
    for (std::vector<float>& ring : history_) std::ranges::fill(ring, 0.0F);
}

void Player::play(Engine& engine, double strength_db, bool is_bypassed, Inputs in,
                  Outputs out) noexcept {
    const std::size_t length = in[0].size();
    if (length == 0) return;
    if (std::exchange(strength_db_, strength_db) != strength_db) {
        for (Engine* running : {playing_, incoming_}) {
            if (running != nullptr) running->set_strength_db(strength_db);
        }
    }
    if (playing_ == nullptr) bypass_.position = is_bypassed ? bypass_.length : 0;
    if (&engine != playing_ && incoming_ == nullptr) bring_in(engine);
    for (std::size_t done = 0; done < length;) {
        const std::size_t count = std::min(length - done, latency_ - newest_ % latency_);
        play_piece(is_bypassed, Piece<const float>(in, done, count).spans(),
                   Piece<float>(out, done, count).spans());
        done += count;
    }
}

void Player::bring_in(Engine& engine) noexcept {
    engine.reset();
    engine.set_strength_db(strength_db_);
    (playing_ == nullptr ? playing_ : incoming_) = &engine;
    handover_.position = -warm_up_;
}

// A piece lies within one half of the rings, so the other half holds the delayed input.
void Player::play_piece(bool is_bypassed, Inputs in, Outputs out) noexcept {
    const std::size_t length = in[0].size();
    for (std::size_t c = 0; c < in.size(); ++c)
        detail::copy_sanitized(in[c], &history_[c][newest_]);
    const Piece<const float> heard(history_, newest_, length);
    playing_->process(heard.spans(), out);
    if (incoming_ != nullptr) {
        incoming_->process(heard.spans(), Piece<float>(incoming_audio_, 0, length).spans());
        handover_.blend(out, Piece<const float>(incoming_audio_, 0, length).spans(), true);
        if (handover_.position == handover_.length) playing_ = std::exchange(incoming_, nullptr);
    }
    if (is_bypassed || bypass_.position > 0) {
        const Piece<const float> delayed(history_, (newest_ + latency_) % (2 * latency_), length);
        bypass_.blend(out, delayed.spans(), is_bypassed);
    }
    newest_ = (newest_ + length) % (2 * latency_);
}

}  // namespace blanch::lv2
