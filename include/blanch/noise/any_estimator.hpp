#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <utility>

#include "blanch/core/detail/cloned.hpp"
#include "blanch/noise/noise_estimator.hpp"

namespace blanch {

/// Any copyable estimator behind one type, for a few virtual calls a frame. Its state is on the
/// heap, which keeps kilobytes of aligned arrays off a small stack.
template <Sample T>
class AnyEstimator {
public:
    using Scalar = T;

    template <class Estimator>
    requires(!std::same_as<Estimator, AnyEstimator> &&
             NoiseEstimator<Estimator>) explicit AnyEstimator(Estimator estimator)
        : held_(std::make_unique<Holder<Estimator>>(std::move(estimator))) {}

    void update(const Spectrum<T>& periodogram) noexcept { held_->update(periodogram); }
    void drain() noexcept { held_->drain(); }
    void reset() noexcept { held_->reset(); }

    [[nodiscard]] NoiseEstimate<T> estimate() const noexcept { return held_->estimate(); }
    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return estimate().steady; }
    [[nodiscard]] const Spectrum<T>& quick_psd() const noexcept { return estimate().quick; }
    [[nodiscard]] Framing framing() const noexcept { return held_->framing(); }
    [[nodiscard]] int delay_frames() const noexcept { return held_->delay_frames(); }

    // As for an `AdaptingNoiseEstimator`. Any other is left as it is, and gives false or null.
    bool adapt_to(std::span<const T> pause) { return held_->adapt_to(pause); }
    [[nodiscard]] bool is_adapted() const noexcept { return held_->is_adapted(); }
    [[nodiscard]] bool needs_pause_ahead() const noexcept { return held_->needs_pause_ahead(); }
    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        return held_->adapted_model();
    }
    [[nodiscard]] Problem sample_mismatch() const { return held_->sample_mismatch(); }

private:
    struct Interface {
        virtual ~Interface() = default;
        [[nodiscard]] virtual std::unique_ptr<Interface> clone() const = 0;
        virtual void update(const Spectrum<T>& periodogram) noexcept = 0;
        virtual void drain() noexcept = 0;
        virtual void reset() noexcept = 0;
        [[nodiscard]] virtual NoiseEstimate<T> estimate() const noexcept = 0;
        [[nodiscard]] virtual Framing framing() const noexcept = 0;
        [[nodiscard]] virtual int delay_frames() const noexcept = 0;
        virtual bool adapt_to(std::span<const T> pause) = 0;
        [[nodiscard]] virtual bool is_adapted() const noexcept = 0;
        [[nodiscard]] virtual bool needs_pause_ahead() const noexcept = 0;
        [[nodiscard]] virtual std::shared_ptr<const Model> adapted_model() const = 0;
        [[nodiscard]] virtual Problem sample_mismatch() const = 0;
    };

    template <class Estimator>
    struct Holder final : Interface {
        static constexpr bool adapts = AdaptingNoiseEstimator<Estimator>;

        explicit Holder(Estimator value) : held(std::move(value)) {}

        std::unique_ptr<Interface> clone() const override { return std::make_unique<Holder>(held); }
        void update(const Spectrum<T>& periodogram) noexcept override { held.update(periodogram); }
        void drain() noexcept override { drain_one_frame(held); }
        void reset() noexcept override { held.reset(); }
        NoiseEstimate<T> estimate() const noexcept override { return estimate_of(held); }
        Framing framing() const noexcept override { return held.framing(); }
        int delay_frames() const noexcept override { return delay_frames_of(held); }

        bool adapt_to([[maybe_unused]] std::span<const T> pause) override {
            if constexpr (adapts) return held.adapt_to(pause);
            return false;
        }
        bool is_adapted() const noexcept override {
            if constexpr (adapts) return held.is_adapted();
            return false;
        }
        bool needs_pause_ahead() const noexcept override {
            if constexpr (adapts) return held.needs_pause_ahead();
            return false;
        }
        std::shared_ptr<const Model> adapted_model() const override {
            if constexpr (adapts) return held.adapted_model();
            return nullptr;
        }
        Problem sample_mismatch() const override {
            if constexpr (requires { held.sample_mismatch(); }) return held.sample_mismatch();
            return std::nullopt;
        }

        Estimator held;
    };

    detail::Cloned<Interface> held_;
};

template <NoiseEstimator Estimator>
AnyEstimator(Estimator) -> AnyEstimator<typename Estimator::Scalar>;

}  // namespace blanch
