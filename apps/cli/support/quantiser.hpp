#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace blanch::cli {

/// Rounds samples to the nearest step of an integer format, and measures what that costs.
class Quantiser {
public:
    Quantiser(int bits, std::size_t channels);

    /// In place. The samples must be within full scale.
    void round(std::span<float> samples, std::size_t channel) noexcept;

    /// The ratio of signal to rounding error in the channel that suffered most. Empty if rounding
    /// has changed nothing.
    [[nodiscard]] std::optional<double> worst_snr_db() const noexcept;

    [[nodiscard]] int bits() const noexcept { return bits_; }

private:
    struct Energies {
        double signal = 0;
        double error = 0;
    };

    int bits_;
    std::vector<Energies> channels_;
};

}  // namespace blanch::cli
