#pragma once

#include <utility>
#include <vector>

#include "blanch/noise/noise_estimator.hpp"

namespace blanch::detail {

/// One of two estimators, chosen at run time by a preset.
template <NoiseEstimator Standard, NoiseEstimator Paper>
class EitherEstimator {
public:
    using Scalar = typename Standard::Scalar;

    explicit EitherEstimator(Standard standard) { standard_.push_back(std::move(standard)); }
    explicit EitherEstimator(Paper paper) { paper_.push_back(std::move(paper)); }

    void update(const Spectrum<Scalar>& periodogram) noexcept {
        with(*this, [&](auto& chosen) { chosen.update(periodogram); });
    }
    void drain() noexcept {
        with(*this, [](auto& chosen) { drain_one_frame(chosen); });
    }
    void reset() noexcept {
        with(*this, [](auto& chosen) { chosen.reset(); });
    }

    [[nodiscard]] const Spectrum<Scalar>& noise_psd() const noexcept {
        return *with(*this, [](const auto& chosen) { return &chosen.noise_psd(); });
    }
    [[nodiscard]] const Spectrum<Scalar>& quick_psd() const noexcept {
        return *with(*this, [](const auto& chosen) { return &quick_psd_of(chosen); });
    }
    [[nodiscard]] int delay_frames() const noexcept {
        return with(*this, [](const auto& chosen) { return delay_frames_of(chosen); });
    }
    [[nodiscard]] Framing framing() const noexcept {
        return with(*this, [](const auto& chosen) { return chosen.framing(); });
    }

    /// Null for the other preset.
    [[nodiscard]] const Standard* standard() const noexcept { return only(standard_); }
    [[nodiscard]] const Paper* paper() const noexcept { return only(paper_); }
    [[nodiscard]] Paper* paper() noexcept { return only(paper_); }

private:
    template <class Box>
    static auto* only(Box& box) noexcept {
        return box.empty() ? nullptr : box.data();
    }

    template <class Self, class Action>
    static auto with(Self& self, const Action& action) noexcept {
        return self.paper_.empty() ? action(self.standard_[0]) : action(self.paper_[0]);
    }

    // One element between them. Unlike a variant, this keeps kilobytes of aligned state out of the
    // user's object, which may be on a small stack.
    std::vector<Standard> standard_;
    std::vector<Paper> paper_;
};

}  // namespace blanch::detail
