#include "evaluate/results.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace blanch::cli {
namespace {

/// The 97.5 % point of Student's t. Beyond the table, its expansion in 1 / degrees is within 0.003.
double t_quantile(std::size_t degrees) {
    constexpr std::array table{12.706, 4.303, 3.182, 2.776};
    if (degrees <= table.size()) return table[degrees - 1];
    const double inverse = 1 / static_cast<double>(degrees);
    return 1.95996 + inverse * (2.37227 + inverse * (2.82250 + inverse * 2.55585));
}

double mean_of(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

std::optional<Summary> summarise(std::span<const double> values) {
    if (values.empty()) return std::nullopt;
    const auto count = static_cast<double>(values.size());
    const double mean = mean_of(values);
    if (values.size() == 1) return Summary{mean};
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    return Summary{mean, t_quantile(values.size() - 1) * std::sqrt(squares / (count - 1) / count)};
}

std::optional<Summary> Results::summary(std::size_t metric, const Selection& which) const {
    std::vector<double> values;
    std::vector<std::vector<double>> by_noise(distinct_noises());
    for (const Trial& trial : trials) {
        const bool selected = trial.method == which.method &&
                              trial.noise == which.noise.value_or(trial.noise) &&
                              trial.snr == which.snr.value_or(trial.snr);
        const std::optional<double>& score = trial.scores[metric];
        if (!selected || !score) continue;
        values.push_back(*score);
        by_noise[trial.noise % by_noise.size()].push_back(*score);
    }
    std::vector<double> means;
    for (const std::vector<double>& scores : by_noise) {
        if (!scores.empty()) means.push_back(mean_of(scores));
    }
    std::optional<Summary> result = summarise(means);
    if (result) result->mean = mean_of(values);
    return result;
}

}  // namespace blanch::cli
