// `blanch evaluate enhance`.

#include "blanch/metrics/segmental_snr.hpp"
#include "commands/enhancement.hpp"
#include "evaluate/task.hpp"

namespace blanch::cli {

Task enhance_task(const EvaluateOptions& options) {
    const Enhancement enhancement{
        .paper = options.paper, .conventional = options.conventional, .order = options.order};
    const auto score = [=](const Mixture& mixture, const Method& method) -> Scores {
        const auto snr_of = [&](std::span<const float> signal) {
            return segmental_snr_db(mixture.speech, signal, mixture.framing);
        };
        const double before = snr_of(mixture.noisy);
        if (method.name == "none") return {0.0, before};
        const double after =
            snr_of(enhanced(mixture.noisy, mixture.estimator(method), enhancement));
        return {after - before, after};
    };
    return {.metrics = {{"segmental_snr_gain_db", "Segmental SNR gain, dB"},
                        {"segmental_snr_db", "Segmental SNR, dB"}},
            .rate_hz = 16000,
            .snrs_db = {0, 10},
            .methods = {"minstat", "imcra", "mmse", "parnmf", "adaptive-nmf", "oracle"},
            .score = score};
}

}  // namespace blanch::cli
