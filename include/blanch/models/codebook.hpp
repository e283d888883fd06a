#pragma once

#include <numbers>
#include <string>

#include "blanch/models/model_checks.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

/// Typical spectral envelopes of one source, as AR models.
struct Codebook {
    /// Order x entries: each column holds line spectral frequencies in radians, ascending.
    Matrix<double> lsf{};

    [[nodiscard]] Index order() const noexcept { return lsf.rows(); }
    [[nodiscard]] Index entries() const noexcept { return lsf.cols(); }

    [[nodiscard]] Problem problem() const {
        detail::Checks checks;
        checks.range("the number of entries", entries(), 1, limits::max_model_atoms)
            .range("the order", order(), 1, limits::max_codebook_order);
        for (Index entry = 0; entry < entries(); ++entry) {
            if (is_stable(entry)) continue;
            checks.also(
                detail::joined({"entry ", std::to_string(entry), " must ascend between 0 and pi"}));
            break;
        }
        return checks.problem();
    }

private:
    [[nodiscard]] bool is_stable(Index entry) const noexcept {
        double previous = 0;
        for (Index i = 0; i < order(); ++i) {
            if (!detail::is_finite(lsf(i, entry)) || lsf(i, entry) <= previous) return false;
            previous = lsf(i, entry);
        }
        return previous < std::numbers::pi;
    }
};

/// The two codebooks of the parametric NMF, for the band up to half of `sample_rate_hz`.
struct EnvelopeCodebooks {
    double sample_rate_hz = 0;
    Codebook speech{};
    Codebook noise{};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .also(detail::within("speech", speech.problem()))
            .also(detail::within("noise", noise.problem()))
            .problem();
    }
};

}  // namespace blanch
