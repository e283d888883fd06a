#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "blanch/spectral/stft.hpp"

namespace blanch::detail {

/// The frames of several channels, and one periodogram for them all.
template <Sample T>
class LinkedStft {
public:
    LinkedStft(const Framing& framing, int channels)
        : stfts_(to_size(channels), Stft<T>(framing)),
          mean_(Spectrum<T>::Zero(channels > 1 ? framing.bins() : 0)) {}

    /// Takes samples of one channel, up to the end of a frame. Give each channel as many, and
    /// channel 0 last: `on_frame()` is called when it completes a frame.
    template <class OnFrame>
    void process(std::span<const T> in, std::size_t channel, OnFrame&& on_frame) {
        stfts_[channel].process(in, finisher(channel, on_frame));
    }

    /// Takes a span for each channel, all of one length, which may be any.
    template <class OnFrame>
    void process(std::span<const std::span<const T>> in, OnFrame&& on_frame) {
        for (std::size_t done = 0; done < in[0].size();) {
            const std::size_t count =
                (std::min)(in[0].size() - done, stfts_[0].samples_until_frame());
            for (std::size_t channel = channels(); channel-- > 0;) {
                process(in[channel].subspan(done, count), channel, on_frame);
            }
            done += count;
        }
    }

    /// Completes the last frame with zeros, if any sample has not been in a frame yet.
    template <class OnFrame>
    void flush(OnFrame&& on_frame) {
        for (std::size_t channel = channels(); channel-- > 0;) {
            stfts_[channel].flush(finisher(channel, on_frame));
        }
    }

    /// Puts samples, fewer than a frame, before the start of every channel.
    void lead_in(std::span<const T> samples) noexcept {
        for (Stft<T>& stft : stfts_)
            stft.process(samples, [](const FrameAnalyzer<T>& /*frame*/) {});
    }

    [[nodiscard]] std::size_t channels() const noexcept { return stfts_.size(); }

    [[nodiscard]] const FrameAnalyzer<T>& frame(std::size_t channel) const noexcept {
        return stfts_[channel].newest_frame();
    }

    /// The mean of the channels' periodograms. A mix of their samples would cancel whatever is out
    /// of phase, and any one channel may lack the signal.
    [[nodiscard]] const Spectrum<T>& periodogram() const noexcept {
        return channels() > 1 ? mean_ : frame(0).periodogram();
    }

    void reset() noexcept {
        for (Stft<T>& stft : stfts_) stft.reset();
    }

    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        std::uint64_t count = 0;
        for (const Stft<T>& stft : stfts_) count += stft.invalid_samples();
        return count;
    }

private:
    template <class OnFrame>
    auto finisher(std::size_t channel, OnFrame& on_frame) noexcept {
        return [this, channel, &on_frame](const FrameAnalyzer<T>& /*frame*/) {
            if (channel > 0) return;
            if (channels() > 1) average();
            on_frame();
        };
    }

    void average() noexcept {
        const T share = 1 / static_cast<T>(channels());
        mean_.setZero();
        for (const Stft<T>& stft : stfts_) mean_ += share * stft.newest_frame().periodogram();
    }

    std::vector<Stft<T>> stfts_;
    Spectrum<T> mean_;
};

}  // namespace blanch::detail
