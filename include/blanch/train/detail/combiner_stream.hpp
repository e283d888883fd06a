#pragma once

#include <array>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "blanch/combiner/adaptive_separator.hpp"
#include "blanch/combiner/detail/combiner.hpp"
#include "blanch/combiner/parametric_separator.hpp"
#include "blanch/simd/denormals.hpp"
#include "blanch/train/detail/combiner_loss.hpp"
#include "blanch/train/detail/network_gradient.hpp"
#include "blanch/train/detail/scene.hpp"

namespace blanch::detail::network {

/// A combiner at work on one scene after another, each at a random rate and behind a random
/// separator. It runs the code that users run, and records it for back-propagation.
class TrainingStream {
public:
    static constexpr int frames_in_run = 32;

    /// Room for one run. Streams on the same thread share one, which keeps it in the cache.
    struct Workspace {
        std::vector<RecordedFrame> tape = std::vector<RecordedFrame>(frames_in_run);
        Backpropagation backpropagation;
    };

    TrainingStream(const synthetic::SoundLibrary& library, const Model& model, std::uint64_t seed)
        : library_(&library), model_(&model), random_(seed) {}

    /// Plays the next run of frames, writes the gradient of its loss, and returns its mean log
    /// error in decibels.
    float run(std::span<const float> weights, std::span<float> gradient, Workspace& workspace) {
        const ScopedFlushDenormals no_denormals;
        if (runs_left_-- == 0) start_scene();
        for (RecordedFrame& frame : workspace.tape) play(weights, frame);

        float error_db = 0;
        Backpropagation& backpropagation = workspace.backpropagation;
        backpropagation.restart();
        loss_.restart(bin_weights_);
        for (auto frame = workspace.tape.rbegin(); frame != workspace.tape.rend(); ++frame) {
            error_db += loss_.step(*frame, backpropagation.output_gradients());
            backpropagation.step(weights.data(), combiner_->mean_weights(), frame->activations);
        }
        backpropagation.collect(gradient);
        return error_db / frames_in_run;
    }

private:
    void start_scene() {
        runs_left_ = (200 + random_.below(1200)) / frames_in_run;
        scene_.start(*library_, random_);
        constexpr std::array hops{128, 128, 128, 128, 176, 192,
                                  256, 256, 256, 256, 256};  // 8 to 16 kHz
        const int hop = hops[random_.below(hops.size())];
        const Framing framing{.sample_rate_hz = hop / synthetic::framing.hop_s(),
                              .frame_size = 2 * hop,
                              .hop_size = hop};
        mixture_.resize(framing.bins());
        background_.resize(framing.bins());
        combiner_.emplace(framing.bins());
        is_first_frame_ = true;

        // Some scenes have no separator, so that one unlike these cannot mislead the network far.
        if (random_.chance(0.1)) {
            separator_.emplace<NoSeparator>();
        } else if (random_.chance(0.5)) {
            separator_.emplace<ParametricSeparator>(*model_, framing);
        } else {
            separator_.emplace<AdaptiveSeparator>(*model_, framing, random_.chance(0.9));
        }

        bin_weights_.fill(0);
        const std::size_t bins = to_size((std::min<Index>)(framing.bins(), 256));
        for (const std::size_t slot : std::span(bands::slot_of_bin).first(bins)) {
            bin_weights_[slot] = 1 / static_cast<float>(bins);
        }
    }

    void play(std::span<const float> weights, RecordedFrame& record) {
        scene_.next(mixture_, background_, random_);
        bands::gather(background_, record.true_power);
        const float share = std::exchange(is_first_frame_, false) ? 1 : renewal;
        for (std::size_t slot = 0; slot < true_psd_.size(); ++slot) {
            true_psd_[slot] = (1 - share) * true_psd_[slot] + share * record.true_power[slot];
        }
        record.true_psd = true_psd_;

        const BandFrame& frame = combiner_->observe(mixture_);
        std::visit([&](auto& separator) { combiner_->decide(separator.separate(frame), weights); },
                   separator_);
        record.activations = combiner_->activations();
        record.bins = combiner_->bin_state();
        record.band_noise = frame.noise;
        combiner_->estimate();
    }

    std::variant<NoSeparator, ParametricSeparator, AdaptiveSeparator> separator_;
    std::optional<Combiner> combiner_;
    Loss loss_;
    bands::Bins bin_weights_{};
    bands::Bins true_psd_{};
    const synthetic::SoundLibrary* library_;
    const Model* model_;
    Random random_;
    synthetic::Scene scene_;
    Spectrum<float> mixture_;
    Spectrum<float> background_;
    int runs_left_ = 0;
    bool is_first_frame_ = true;
};

}  // namespace blanch::detail::network
