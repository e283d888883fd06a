#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "evaluate/task.hpp"

namespace blanch::cli {

/// A mean with its 95 % confidence interval, by Student's t.
struct Summary {
    double mean = 0;
    std::optional<double> margin{};  ///< Half the interval; empty for a single value
};

/// Empty if there are no values.
std::optional<Summary> summarise(std::span<const double> values);

/// One method on one mixture, by its indices in `Results`.
struct Trial {
    std::size_t method = 0;
    std::size_t noise = 0;
    std::size_t snr = 0;
    Scores scores{};
};

/// The trials of one method: all, or those of one noise or SNR.
struct Selection {
    std::size_t method = 0;
    std::optional<std::size_t> noise{};
    std::optional<std::size_t> snr{};
};

struct Results {
    std::string task;
    std::string preset;
    int rate_hz = 0;
    std::vector<Metric> metrics{};
    std::vector<std::string> methods{};
    std::vector<std::string> noises{};
    std::vector<double> snrs_db{};
    std::vector<Trial> trials{};
    /// If `noises` goes round the recordings of noise more than once, their number.
    std::optional<std::size_t> noise_recordings{};

    [[nodiscard]] std::size_t distinct_noises() const noexcept {
        return noise_recordings.value_or(noises.size());
    }

    /// Recorded pairs have no chosen SNR, and `noises` has their names.
    [[nodiscard]] bool is_of_pairs() const noexcept { return snrs_db.empty(); }

    /// The mixtures of one noise score alike, so the interval counts each noise once.
    [[nodiscard]] std::optional<Summary> summary(std::size_t metric, const Selection& which) const;
};

}  // namespace blanch::cli
