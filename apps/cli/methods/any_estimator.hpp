#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "blanch/noise/noise_estimator.hpp"

namespace blanch::cli {

/// Any float estimator behind one type, for a few virtual calls a frame. The whitener, the enhancer
/// and the pitch tracker are then compiled once rather than once for each method.
class AnyEstimator {
public:
    using Scalar = float;

    template <class Estimator>
    requires(!std::same_as<Estimator, AnyEstimator>) explicit AnyEstimator(Estimator estimator)
        : held_(std::make_unique<Holder<Estimator>>(std::move(estimator))) {}

    AnyEstimator(const AnyEstimator& other) : held_(other.held_->clone()) {}
    AnyEstimator(AnyEstimator&&) noexcept = default;
    AnyEstimator& operator=(AnyEstimator other) noexcept {
        held_ = std::move(other.held_);
        return *this;
    }
    ~AnyEstimator() = default;

    void update(const Spectrum<float>& periodogram) noexcept { held_->update(periodogram); }
    void drain() noexcept { held_->drain(); }
    void reset() noexcept { held_->reset(); }

    [[nodiscard]] Framing framing() const noexcept { return held_->framing(); }
    [[nodiscard]] int delay_frames() const noexcept { return held_->delay_frames(); }
    [[nodiscard]] const Spectrum<float>& noise_psd() const noexcept { return held_->noise_psd(); }
    [[nodiscard]] const Spectrum<float>& quick_psd() const noexcept { return held_->quick_psd(); }

    /// The estimator inside. Throws `std::bad_cast` if it has another type.
    template <class Estimator>
    [[nodiscard]] Estimator& as() {
        return dynamic_cast<Holder<Estimator>&>(*held_).estimator;
    }

    template <class Estimator>
    [[nodiscard]] const Estimator& as() const {
        return dynamic_cast<const Holder<Estimator>&>(*held_).estimator;
    }

private:
    struct Interface {
        virtual ~Interface() = default;
        [[nodiscard]] virtual std::unique_ptr<Interface> clone() const = 0;
        virtual void update(const Spectrum<float>& periodogram) = 0;
        virtual void drain() = 0;
        virtual void reset() = 0;
        [[nodiscard]] virtual Framing framing() const = 0;
        [[nodiscard]] virtual int delay_frames() const = 0;
        [[nodiscard]] virtual const Spectrum<float>& noise_psd() const = 0;
        [[nodiscard]] virtual const Spectrum<float>& quick_psd() const = 0;
    };

    template <NoiseEstimator Estimator>
    struct Holder final : Interface {
        explicit Holder(Estimator value) : estimator(std::move(value)) {}

        std::unique_ptr<Interface> clone() const override {
            return std::make_unique<Holder>(estimator);
        }
        void update(const Spectrum<float>& periodogram) override { estimator.update(periodogram); }
        void drain() override { drain_one_frame(estimator); }
        void reset() override { estimator.reset(); }
        Framing framing() const override { return estimator.framing(); }
        int delay_frames() const override { return delay_frames_of(estimator); }
        const Spectrum<float>& noise_psd() const override { return estimator.noise_psd(); }
        const Spectrum<float>& quick_psd() const override { return quick_psd_of(estimator); }

        Estimator estimator;
    };

    std::unique_ptr<Interface> held_;
};

static_assert(LateNoiseEstimator<AnyEstimator>);

}  // namespace blanch::cli
