#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "blanch/core/limits.hpp"
#include "blanch/noise/detail/presence_rule.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/spatial/array_frame.hpp"
#include "blanch/spectral/detail/linked_stft.hpp"

namespace blanch {

/// `NoiseStream` for an array: samples in, and for each frame the spectra of all microphones with
/// one noise estimate out. The estimator hears the mean of their periodograms.
template <NoiseEstimator Estimator>
class ArrayStream {
public:
    using Scalar = typename Estimator::Scalar;
    using Frame = ArrayFrame<Scalar>;

    ArrayStream(Estimator estimator, int channels)
        : estimator_(std::move(estimator)),
          stft_(framing(), detail::checked_microphone_count(channels)),
          rule_(framing().bins()),
          waiting_(detail::to_size(delay_frames_of(estimator_) + 1),
                   {ComplexMatrix<Scalar>::Zero(channels, framing().bins()),
                    Spectrum<Scalar>::Zero(framing().bins())}) {}

    /// Calls `on_frame(const ArrayFrame<Scalar>&)` for each frame whose estimate `in` completes.
    /// Anything but a span for each channel, all of one length, fails an assertion; without
    /// assertions it is ignored.
    template <std::invocable<const Frame&> OnFrame>
    void process(ArraySamples<Scalar> in, OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        const bool spans_fit = in.size() == channels() && detail::have_one_length(in);
        assert(spans_fit);
        if (!spans_fit) return;
        if (ended_) reset();
        stft_.process(in, [&] { analyze(on_frame); });
    }

    /// Ends the stream and reports the frames that are left, the last one padded with zeros.
    /// Another flush reports nothing, and `process` starts a new stream.
    template <std::invocable<const Frame&> OnFrame>
    void flush(OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        if (std::exchange(ended_, true)) return;
        stft_.flush([&] { analyze(on_frame); });
        const detail::ScopedFlushDenormals no_denormals;
        for (std::int64_t left = steps_ > 0 ? delay_frames() : 0; left > 0; --left) {
            drain_one_frame(estimator_);
            report(on_frame);
        }
    }

    void reset() noexcept {
        estimator_.reset();
        stft_.reset();
        steps_ = 0;
        ended_ = false;
    }

    /// Samples from the start of a frame until it is reported.
    [[nodiscard]] std::size_t latency() const noexcept {
        return detail::to_size(framing().frame_size + delay_frames() * framing().hop_size);
    }

    [[nodiscard]] std::size_t channels() const noexcept { return stft_.channels(); }
    [[nodiscard]] Framing framing() const noexcept { return estimator_.framing(); }
    [[nodiscard]] const Estimator& estimator() const noexcept { return estimator_; }
    [[nodiscard]] Estimator& estimator() noexcept { return estimator_; }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept { return stft_.invalid_samples(); }

private:
    template <class OnFrame>
    static constexpr bool is_nothrow = std::is_nothrow_invocable_v<OnFrame&, const Frame&>;

    struct Heard {
        ComplexMatrix<Scalar> spectra;
        Spectrum<Scalar> periodogram;
    };

    [[nodiscard]] Index delay_frames() const noexcept { return std::ssize(waiting_) - 1; }

    Heard& heard(std::int64_t frame) noexcept {
        return waiting_[static_cast<std::size_t>(frame % std::ssize(waiting_))];
    }

    template <class OnFrame>
    void analyze(OnFrame& on_frame) {
        estimator_.update(stft_.periodogram());
        detail::gather_spectra(stft_, heard(steps_).spectra);
        heard(steps_).periodogram = stft_.periodogram();
        report(on_frame);
    }

    template <class OnFrame>
    void report(OnFrame& on_frame) {
        const std::int64_t index = steps_++ - delay_frames();
        if (index < 0) return;
        const Heard& due = heard(index);
        const NoiseEstimate<Scalar> noise =
            rule_.complete(estimate_of(estimator_), due.periodogram);
        const Frame frame{framing().time_s(index), due.spectra, noise.steady, *noise.presence};
        on_frame(frame);
    }

    Estimator estimator_;
    detail::LinkedStft<Scalar> stft_;
    detail::PresenceRule<Scalar> rule_;
    std::vector<Heard> waiting_;  // The frames that await a late estimator
    std::int64_t steps_ = 0;
    bool ended_ = false;
};

}  // namespace blanch
