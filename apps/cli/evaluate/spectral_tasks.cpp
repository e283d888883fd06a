// `blanch evaluate whiten` and `blanch evaluate noise`.

#include <cstdint>
#include <utility>
#include <vector>

#include "blanch/metrics/detection.hpp"
#include "blanch/metrics/flatness.hpp"
#include "blanch/metrics/psd_error.hpp"
#include "blanch/noise/oracle_estimator.hpp"
#include "blanch/noise_stream.hpp"
#include "blanch/whitener.hpp"
#include "evaluate/task.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

const Metric log_error{"log_error_db", "Log error, dB"};
const Metric spectral_distance{"spectral_distance_db", "Spectral distance, dB"};

/// An estimator that also compares each of its estimates with the truth, whoever drives it.
class ScoredEstimator : public Estimator {
public:
    ScoredEstimator(const Mixture& mixture, Estimator estimator)
        : Estimator(std::move(estimator)),
          truth_(mixture.framing, mixture.noise),
          errors_(mixture.framing) {}

    void update(const Spectrum<float>& periodogram) noexcept {
        Estimator::update(periodogram);
        score();
    }

    void drain() noexcept {
        Estimator::drain();
        score();
    }

    [[nodiscard]] const PsdErrorMeter<float>& errors() const noexcept { return errors_; }

private:
    void score() noexcept {
        if (steps_++ < delay_frames() || truth_.ended()) return;
        truth_.update(noise_psd());
        errors_.add(noise_psd(), truth_.noise_psd());
    }

    OracleEstimator<float> truth_;
    PsdErrorMeter<float> errors_;
    std::int64_t steps_ = 0;
};

/// Of single frames, and of spectra averaged over half a second.
Scores flatness_of(std::span<const float> noise, const Framing& framing) {
    FlatnessMeter<float> single(framing);
    FlatnessMeter<float> averaged(framing, 0.5);
    Stft<float>(framing).process(noise, [&](const FrameAnalyzer<float>& frame) {
        single.add(frame.periodogram());
        averaged.add(frame.periodogram());
    });
    return {single.mean(), averaged.mean()};
}

/// Runs the mixture and, through its filters, each of its `parts` as a linked channel.
template <class Linked>
std::vector<std::vector<float>> filtered_parts(Linked& whitener, const Mixture& mixture,
                                               std::vector<std::span<const float>> parts) {
    parts.insert(parts.begin(), mixture.noisy);
    const std::size_t length = mixture.noisy.size();
    std::vector channels(parts.size(), std::vector<float>(length + whitener.latency()));
    std::vector<std::span<float>> outputs(channels.begin(), channels.end());
    whitener.process(parts, outputs);
    for (std::span<float>& output : outputs) output = output.subspan(length);
    whitener.flush(outputs);
    channels.erase(channels.begin());
    for (std::vector<float>& channel : channels) {
        channel.erase(channel.begin(), channel.end() - static_cast<std::ptrdiff_t>(length));
    }
    return channels;
}

void add_detection(Scores& scores, const Mixture& mixture, const MixtureParts<float>& after) {
    const MixtureParts<float> before{mixture.speech, mixture.noise};
    scores.emplace_back(signal_loss_db(before, after, mixture.framing));
    scores.emplace_back(detected_percent(before.signal, after, mixture.framing));
}

Scores score_method(const Mixture& mixture, const MethodChoice& method, std::optional<int> order) {
    if (method.source != NoiseSource::none) {
        return score_whitening(mixture, mixture.estimator(method),
                               {.preset = method.settings.preset, .order = order});
    }
    Scores scores = flatness_of(mixture.noise, mixture.framing);
    scores.resize(4);
    add_detection(scores, mixture, {mixture.speech, mixture.noise});
    return scores;
}

Scores score_estimate(const Mixture& mixture, const MethodChoice& method) {
    if (method.source == NoiseSource::none)
        throw UsageError("--method none gives no noise estimate to evaluate");
    NoiseStream stream(ScoredEstimator(mixture, mixture.estimator(method)));
    const auto ignore = [](const NoiseFrame<float>&) {};
    stream.process(mixture.noisy, ignore);
    stream.flush(ignore);
    return {stream.estimator().errors().distance_db(), stream.estimator().errors().log_error_db()};
}

}  // namespace

Scores score_whitening(const Mixture& mixture, const Estimator& estimator, WhitenerConfig config) {
    config.channels = 2;
    Whitener monic(ScoredEstimator(mixture, estimator), config);
    Scores scores =
        flatness_of(filtered_parts(monic, mixture, {mixture.noise})[0], mixture.framing);
    scores.emplace_back(monic.estimator().errors().log_error_db());
    scores.emplace_back(monic.estimator().errors().distance_db());

    // A detector's threshold is fixed, so it needs the noise at one level.
    config.channels = 3;
    config.unit_noise = true;
    Whitener levelled(estimator, config);
    const auto parts = filtered_parts(levelled, mixture, {mixture.speech, mixture.noise});
    add_detection(scores, mixture, {parts[0], parts[1]});
    return scores;
}

Task whiten_task(const EvaluateOptions& options) {
    return {.metrics = {{"flatness", "Flatness", 3},
                        {"averaged_flatness", "Flatness over 0.5 s", 3},
                        log_error,
                        spectral_distance,
                        {"signal_loss_db", "Signal loss, dB"},
                        {"detected_pct", "Detected, %", 1}},
            .rate_hz = 8000,
            .snrs_db = {-5, 0, 5, 10},
            .methods = {"none", "minstat", "imcra", "mmse", "parnmf", "oracle"},
            .signal = Signal::anything,
            .score = [&options](const Mixture& mixture, const MethodChoice& method) {
                return score_method(mixture, method, options.order);
            }};
}

Task noise_task(const EvaluateOptions& options) {
    if (options.order)
        throw UsageError("--order does not apply to `evaluate noise`, which has no filter");
    return {.metrics = {spectral_distance, log_error},
            .rate_hz = 16000,
            .snrs_db = {0, 10, 20},
            .methods = {"minstat", "imcra", "mmse", "fixed-nmf", "adaptive-nmf"},
            .score = score_estimate};
}

}  // namespace blanch::cli
