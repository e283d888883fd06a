#pragma once

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "blanch/models/builtin_model.hpp"
#include "blanch/nmf/basis_adapter.hpp"
#include "blanch/noise/detail/block_separator.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/noise/pause.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch {

struct BlockNmfConfig {
    double sample_rate_hz = 0;
    /// Empty for the built-in model. Only its noise basis is used.
    std::shared_ptr<const Model> model{};
    /// False keeps the trained basis: the paper's "conventional" method.
    bool adapt = true;
    /// Its first 300 frames (4.8 s) are used.
    Pause pause{};
    /// The stream's length, if it is known. One shorter than a block gives the same estimates with
    /// a block of its own length, which takes less memory and answers sooner.
    std::optional<double> length_s = std::nullopt;

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .also(pause.problem())
            .range("length_s", length_s.value_or(0), 0, 1e12)
            .also(detail::model_problem(model))
            .problem();
    }
};

namespace detail {

/// A copy of a configuration's model, with another noise basis.
inline std::shared_ptr<Model> with_noise_basis(const std::shared_ptr<const Model>& model,
                                               Basis noise_basis) {
    auto copy = std::make_shared<Model>(*or_builtin(model));
    copy->noise_basis = std::move(noise_basis);
    return copy;
}

}  // namespace detail

/// The published block method: a noise basis is adapted on a pause, then held fixed while each
/// block of 300 frames is factorised into speech and noise. It answers a block late, and the call
/// that completes a block does all of that block's work. Above the basis's band, the MMSE tracker
/// serves.
///
/// K. M. Jeon, H. K. Kim, "Adaptive noise estimation based on non-negative matrix factorization".
template <Sample T>
class BlockNmfEstimator {
public:
    using Scalar = T;

    static constexpr int block_frames = 300;
    static constexpr int speech_atoms = 40;

    explicit BlockNmfEstimator(const BlockNmfConfig& config)
        : config_(detail::validated(config)),
          framing_(Framing::for_rate(config.sample_rate_hz)),
          frames_(frames_for(config.length_s)),
          guard_(framing_.bins()),
          adapter_(adapter_for(frames_)),
          separator_(band(), adapter_.atoms().cols(), speech_atoms, frames_),
          tracker_(framing_),
          above_band_(framing_.bins() - band(), frames_),
          psd_(Spectrum<T>::Zero(framing_.bins())) {}

    /// True if the pause ends after the first block. The blocks before it then get the trained
    /// basis, unless `adapt_to` has been given the pause ahead of the stream.
    [[nodiscard]] bool needs_pause_ahead() const noexcept {
        return config_.adapt && frame_end(frames_) <= sample_at(config_.pause.end_s);
    }

    /// Starts a new stream whose basis is adapted to these samples of noise, in place of the
    /// configured pause; `reset` keeps it. Returns `is_adapted()`. This call allocates.
    bool adapt_to(std::span<const T> pause) {
        adapted_ahead_ = false;
        reset();
        if (!config_.adapt) return false;
        const double pause_s = static_cast<double>(pause.size()) / framing_.sample_rate_hz;
        adapter_ = adapter_for((std::max)(frames_for(pause_s), frames_));
        Stft<T>(framing_).process(
            pause, [this](const FrameAnalyzer<T>& frame) { adapter_.add(frame.periodogram()); });
        adapter_.adapt();
        return adapted_ahead_ = adapter_.is_adapted();
    }

    void update(const Spectrum<T>& periodogram) noexcept {
        const bool is_heard = guard_.admit(periodogram);
        if (is_heard) collect(guard_.floored());
        advance(is_heard);
    }

    /// After the input's end: to the method, that is silence.
    void drain() noexcept { advance(false); }

    [[nodiscard]] int delay_frames() const noexcept { return frames_ - 1; }
    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return psd_; }
    [[nodiscard]] const Framing& framing() const noexcept { return framing_; }

    /// False until the block with the pause is complete, and for good if the pause was silent or
    /// never came: the trained basis then serves.
    [[nodiscard]] bool is_adapted() const noexcept { return adapter_.is_adapted(); }

    /// The basis in use, to save in a `Model` and start from next time.
    [[nodiscard]] Basis noise_basis() const { return adapter_.basis(); }

    /// The configured model with that basis.
    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        return detail::with_noise_basis(config_.model, noise_basis());
    }

    void reset() noexcept {
        if (!adapted_ahead_) adapter_.reset();
        separator_.reset();
        tracker_.reset();
        psd_.setZero();
        heard_.reset();
        frame_ = 0;
        has_estimate_ = false;
    }

private:
    static constexpr T smoothing = T(0.8);

    [[nodiscard]] int frames_for(std::optional<double> length_s) const noexcept {
        if (!length_s) return block_frames;
        return static_cast<int>((std::min<double>)(*length_s / framing_.hop_s() + 2, block_frames));
    }

    [[nodiscard]] BasisAdapter<T> adapter_for(int frames) const {
        return {detail::or_builtin(config_.model)->noise_basis, framing_, {.max_frames = frames}};
    }

    [[nodiscard]] Index band() const noexcept { return adapter_.atoms().rows(); }
    [[nodiscard]] Index slot() const noexcept { return static_cast<Index>(frame_ % frames_); }

    [[nodiscard]] std::int64_t sample_at(double time_s) const noexcept {
        return std::llround(time_s * framing_.sample_rate_hz);
    }

    [[nodiscard]] std::int64_t frame_end(std::int64_t frame) const noexcept {
        return frame * framing_.hop_size + framing_.frame_size;
    }

    [[nodiscard]] bool is_in_pause() const noexcept {
        return frame_ * framing_.hop_size >= sample_at(config_.pause.start_s) &&
               frame_end(frame_) <= sample_at(config_.pause.end_s);
    }

    void collect(const Spectrum<T>& periodogram) noexcept {
        if (config_.adapt && !adapted_ahead_ && is_in_pause()) adapter_.add(periodogram);
        separator_.add(periodogram);
        if (above_band_.rows() == 0) return;
        tracker_.update_admitted(periodogram);
        above_band_.col(slot()) =
            MmseTracker<T>::bias_correction * tracker_.noise_psd().tail(above_band_.rows());
    }

    /// Moves on to the next slot of the block, which holds the oldest frame, and reports that.
    void advance(bool is_heard) noexcept {
        heard_[detail::to_size(slot())] = is_heard;
        ++frame_;
        if (slot() == 0) {
            adapter_.adapt();
            separator_.separate(adapter_.atoms());
        }
        if (!heard_[detail::to_size(slot())]) return;
        separator_.smooth_next_into(psd_, std::exchange(has_estimate_, true) ? smoothing : 0);
        psd_.tail(above_band_.rows()) = above_band_.col(slot());
    }

    BlockNmfConfig config_;
    Framing framing_;
    int frames_;  // In a block
    PeriodogramGuard<T> guard_;
    BasisAdapter<T> adapter_;
    detail::BlockSeparator<T> separator_;
    MmseTracker<T> tracker_;
    Matrix<T> above_band_;  // The tracker's estimates, waiting for their block.
    Spectrum<T> psd_;
    std::bitset<block_frames> heard_;  // Silent frames take no part, and keep the last estimate.
    std::int64_t frame_ = 0;
    bool has_estimate_ = false;
    bool adapted_ahead_ = false;
};

}  // namespace blanch
