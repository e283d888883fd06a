#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "blanch/combiner/detail/combiner.hpp"
#include "blanch/core/detail/cloned.hpp"
#include "blanch/models/combiner_choice.hpp"
#include "blanch/noise/detail/sample_level_check.hpp"
#include "blanch/noise/detail/treble_events.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/noise/noise_sample.hpp"
#include "blanch/noise/shared_model.hpp"

namespace blanch {

/// The default method of both pipelines, which differ in their separator: an NMF splits each
/// band's power into speech and noise, and the learned combiner makes the estimate. Above 24 kHz,
/// where the combiner ends, the MMSE tracker serves.
///
/// When the model knows the noise, `NoisePrintFit` guides the combiner for speech. For any signal,
/// a sample's print takes the combiner's place.
template <Sample T, BandSeparator Separator>
class CombinedEstimator {
public:
    using Scalar = T;

    CombinedEstimator(double sample_rate_hz, Separator separator, SharedModel model,
                      const CombinerChoice& choice = {})
        : model_(std::move(model)),
          choice_(choice),
          weights_(&checked_weights(model_, choice)),
          signal_(choice.signal_for(*model_)),
          tracker_(Framing::for_rate(sample_rate_hz)),
          separator_(std::move(separator)),
          combiner_(make_combiner()) {
        if (signal_ == Signal::anything && bins_ > detail::TrebleEvents<T>::first_bin) {
            treble_.emplace(bins_);
        }
        start_from_model();
    }

    void update(const Spectrum<T>& periodogram) noexcept {
        if (!guard_.admit(periodogram)) return hear_silence();
        level_check_.add(guard_.mean());
        const float* power = in_float(guard_.floored());
        if (print_ && signal_ == Signal::anything) return keep(print_->update(power));
        const float* guide = print_ ? print_->update(power).quick.data() : nullptr;
        const BandFrame& frame = combiner_->observe(power);
        keep(combiner_->combine(separator_.separate(frame), weights_->values, guide));
        if (combiner_->bins() < bins_) estimate_above(combiner_->bins());
        if (treble_) {
            activity_ = (std::max)(activity_, treble_->update(guard_.floored(), presence_, gain_));
        }
    }

    [[nodiscard]] NoiseEstimate<T> estimate() const noexcept {
        if (weights_->network == Network::format_1) return {steady_, quick_};
        return {steady_, quick_, &presence_, &gain_, activity_, signal_};
    }
    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return steady_; }
    [[nodiscard]] const Spectrum<T>& quick_psd() const noexcept { return quick_; }
    [[nodiscard]] const Framing& framing() const noexcept { return tracker_.framing(); }
    [[nodiscard]] const Separator& separator() const noexcept { return separator_; }

    /// Starts a new stream that knows this noise; `reset` keeps it. False, with nothing learnt, for
    /// a `noise_sample_problem` or a combiner of format 1. This call allocates.
    bool adapt_to(std::span<const T> sample) {
        const detail::SampleFrames<T> frames({&sample, 1}, framing().sample_rate_hz);
        const bool learns = model_->takes_noise_print() && !frames.problem();
        if (learns) {
            model_ = with_noise_print(model_, frames.print());
            weights_ = &choice_.weights_for(*model_);
            combiner_ = detail::Cloned(make_combiner());
        }
        start_from_model();
        return learns;
    }

    [[nodiscard]] bool is_adapted() const noexcept { return model_->has_noise_sample(); }
    [[nodiscard]] bool needs_pause_ahead() const noexcept { return false; }

    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        const auto model = std::make_shared<Model>(*model_);
        model->signal = signal_;
        return model;
    }

    /// Says so if the stream so far shows that the sample is not its noise.
    [[nodiscard]] Problem sample_mismatch() const {
        return is_adapted() ? level_check_.problem(print_->mean_power()) : std::nullopt;
    }

    void reset() noexcept {
        tracker_.reset();
        separator_.reset();
        combiner_->reset();
        if (print_) print_->reset();
        if (treble_) treble_->reset();
        level_check_ = {};
        steady_.setZero();
        quick_.setZero();
        hear_silence();
    }

private:
    static const CombinerWeights& checked_weights(const SharedModel& model,
                                                  const CombinerChoice& choice) {
        detail::Checks()
            .also(model ? model.problem() : "model is null")
            .that(choice.preset != Preset::paper, "the paper preset has no combiner")
            .also(choice.problem(model.get()))
            .enforce();
        return choice.weights_for(*model);
    }

    [[nodiscard]] std::unique_ptr<detail::AnyCombiner> make_combiner() const {
        const Network network = weights_->network;
        if (network == Network::format_1) return model_.code().format_1_combiner(bins_);
        auto combiner = std::make_unique<detail::subbands::Combiner>(detail::shape_of(network),
                                                                     bins_, weights_->values);
        if (signal_ == Signal::speech) combiner->watch_for_hum(framing().bin_width_hz());
        return combiner;
    }

    void start_from_model() {
        const std::optional<NoisePrint>& print = model_->noise_print;
        if (print && (signal_ == Signal::speech || is_adapted())) {
            print_ = detail::Cloned(model_.code().print_estimator(*print, framing(), signal_));
        }
        reset();
    }

    void keep(const detail::Combined& combined) noexcept {
        detail::copy_span(combined.steady, steady_.data());
        detail::copy_span(combined.quick, quick_.data());
        detail::copy_span(combined.presence, presence_.data());
        detail::copy_span(combined.gain, gain_.data());
        activity_ = combined.activity;
    }

    const float* in_float(const Spectrum<T>& power) noexcept {
        if constexpr (std::same_as<T, float>) {
            return power.data();
        } else {
            std::ranges::transform(detail::as_span(power), narrowed_.data(), [](double value) {
                return static_cast<float>((std::min)(value, 1e30));
            });
            return narrowed_.data();
        }
    }

    // The noise estimate stays as it was.
    void hear_silence() noexcept {
        presence_.setZero();
        gain_.setZero();
        activity_ = 0;
    }

    // Presence and gain go on as in the combiner's highest bin.
    void estimate_above(Index first) noexcept {
        std::fill_n(&presence_[first], bins_ - first, presence_[first - 1]);
        std::fill_n(&gain_[first], bins_ - first, gain_[first - 1]);
        if (bins_ == first + 1) {  // Only Nyquist
            steady_[first] = steady_[first - 1];
            quick_[first] = quick_[first - 1];
            return;
        }
        tracker_.update_admitted(guard_.floored());
        tracker_.write_unbiased(first, steady_);
        tracker_.write_unbiased(first, quick_);
    }

    SharedModel model_;
    CombinerChoice choice_;
    const CombinerWeights* weights_;  // The model's, or built in
    Signal signal_;
    MmseTracker<T> tracker_;
    Index bins_ = tracker_.framing().bins();
    PeriodogramGuard<T> guard_{bins_};
    Separator separator_;
    detail::Cloned<detail::AnyCombiner> combiner_;
    detail::Cloned<detail::AnyPrintEstimator> print_;
    std::optional<detail::TrebleEvents<T>> treble_;
    detail::SampleLevelCheck level_check_;
    Spectrum<float> narrowed_ = Spectrum<float>::Zero(std::same_as<T, float> ? 0 : bins_);
    Spectrum<T> steady_{bins_};
    Spectrum<T> quick_{bins_};
    Spectrum<T> presence_{bins_};
    Spectrum<T> gain_{bins_};
    T activity_ = 0;
};

}  // namespace blanch
