// The accelerated solver against other libraries' plain iterations, to the same divergence on
// audio. A plain iteration costs the same on any data, so the peers' times come from seeded
// problems.

#include <fmt/core.h>

#include <memory>

#include "blanch/lpc/ar_dictionary.hpp"
#include "blanch/models/basis_mapping.hpp"
#include "blanch/models/builtin_model.hpp"
#include "blanch/nmf/batch_nmf.hpp"
#include "blanch/nmf/frame_nmf.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/spectral/stft.hpp"
#include "rows.hpp"
#include "support/audio.hpp"

namespace blanch::bench {
namespace {

using Dense = Matrix<float>;

Dense periodograms(const Framing& framing, int frames) {
    const std::vector<float> audio =
        noisy_speech(static_cast<int>(framing.sample_rate_hz), framing.time_s(frames + 1));
    return spectrogram<float>(audio, framing).leftCols(frames);
}

Dense side_by_side(const Dense& left, const Dense& right, Index columns) {
    Dense both = Dense::Ones(left.rows(), columns);
    both.leftCols(left.cols()) = left;
    both.middleCols(left.cols(), right.cols()) = right;
    return both;
}

/// The first paper's problem: its codebooks, and the tracker's noise estimate as one more atom.
class Stream {
public:
    static constexpr Divergence kind = Divergence::itakura_saito;
    static constexpr int frames = 300;

    explicit Stream(const NmfWorkload& w)
        : data_(periodograms(framing_, frames)),
          tracked_(data_),
          models_(data_),
          activations_(w.atoms, frames),
          nmf_(dictionary(w.atoms)) {
        MmseTracker<float> tracker(framing_);
        for (Index t = 0; t < frames; ++t) {
            tracker.update(data_.col(t));
            tracked_.col(t) = tracker.noise_psd() / tracker.noise_psd().mean();
        }
    }

    /// Plain iterations start from random, as published; accelerated ones from the last frame.
    void solve(NmfSolver solver, int iterations) {
        Random random(1);
        for (Index t = 0; t < frames; ++t) {
            const std::span<float> gains = column(activations_, t);
            nmf_.set_atom(nmf_.atoms() - 1, column(tracked_, t));
            if (solver == NmfSolver::plain || t == 0) {
                const double level = data_.col(t).mean() / static_cast<double>(gains.size());
                for (float& gain : gains) gain = static_cast<float>(2 * level * random.uniform());
            } else {
                warm_start(t);
            }
            if (solver == NmfSolver::plain) {
                nmf_.solve(column(data_, t), gains, iterations);
            } else {
                nmf_.solve_accelerated(column(data_, t), gains, iterations);
            }
        }
    }

    double misfit() {
        for (Index t = 0; t < frames; ++t) {
            nmf_.set_atom(nmf_.atoms() - 1, column(tracked_, t));
            nmf_.reconstruct(column(activations_, t), 0, nmf_.atoms(), column(models_, t));
        }
        return divergence(kind, data_, models_);
    }

private:
    static std::span<float> column(Dense& values, Index t) {
        return {&values(0, t), detail::to_size(values.rows())};
    }

    [[nodiscard]] Dense dictionary(Index atoms) const {
        const auto model = builtin_model();
        const EnvelopeCodebooks& books = model->codebooks_for(framing_.sample_rate_hz);
        return side_by_side(ar_dictionary<float>(books.speech, books.sample_rate_hz, framing_),
                            ar_dictionary<float>(books.noise, books.sample_rate_hz, framing_),
                            atoms);
    }

    /// A tenth of the mean lets atoms return that the last frame had no use for.
    void warm_start(Index t) {
        const auto last = activations_.col(t - 1).array();
        activations_.col(t) = last + 0.1F * last.mean();
    }

    Framing framing_ = Framing::for_rate(8000);
    Dense data_;
    Dense tracked_;
    Dense models_;
    Dense activations_;
    FrameNmf<float, kind> nmf_;
};

/// The second paper's problem: a block of magnitudes, on the built-in bases.
class Block {
public:
    static constexpr Divergence kind = Divergence::kullback_leibler;

    explicit Block(const NmfWorkload& w)
        : update_(w.update),
          data_(periodograms(framing_, w.frames).cwiseSqrt()),
          basis_(side_by_side(map_basis<float>(builtin_model()->speech_basis, framing_),
                              map_basis<float>(builtin_model()->noise_basis, framing_), w.atoms)),
          activations_(Dense::Zero(w.atoms, w.frames)),
          nmf_({w.bins, w.atoms, w.frames}) {
        // The factor that is held is a fitted one, and the others start from random.
        nmf_.solve(data_, basis_, activations_,
                   {.update = NmfFactors::activations, .randomise = NmfFactors::activations});
    }

    void solve(NmfSolver solver, int iterations) {
        nmf_.solve(data_, basis_, activations_,
                   {.update = update_,
                    .randomise = update_,
                    .solver = solver,
                    .max_iterations = iterations,
                    .tolerance = 0});
    }

    [[nodiscard]] double misfit() const {
        return divergence(kind, data_, basis_.lazyProduct(activations_));
    }

private:
    Framing framing_ = Framing::for_rate(16000);
    NmfFactors update_;
    Dense data_;
    Dense basis_;
    Dense activations_;
    BatchNmf<float, kind> nmf_;
};

/// Times the fewest accelerated iterations that fit as well as the workload's plain ones.
template <class Task>
void compare(const std::string& subject, const NmfWorkload& w, Ratio ratio) {
    ratio.work = fmt::format("{}, to the divergence of {} plain iterations", subject, w.iterations);
    ratio.ours = w.name("blanch_accelerated");
    add(ratio.ours, [=]() -> Work {
        const auto task = std::make_shared<Task>(w);
        task->solve(NmfSolver::plain, w.iterations);
        const double goal = task->misfit();
        for (int iterations = 1; iterations <= w.iterations; ++iterations) {
            task->solve(NmfSolver::accelerated, iterations);
            if (task->misfit() > goal) continue;
            note(subject, fmt::format("{} accelerated iterations", iterations));
            return [task, iterations] { task->solve(NmfSolver::accelerated, iterations); };
        }
        fail("the accelerated solver does not reach the divergence of the plain one");
    });
    add_nmf_ratio(w, ratio);
}

const Area area([] {
    compare<Stream>(fmt::format("IS on {} consecutive frames", Stream::frames), {},
                    {.peers = general_peers, .scale = Stream::frames, .target = 5});
    for (const auto& [subject, update] :
         {std::pair{"KL activations of a block", NmfFactors::activations},
          std::pair{"KL basis of a block", NmfFactors::basis},
          std::pair{"KL, both factors of a block", NmfFactors::both}}) {
        compare<Block>(subject, kl_block(update), {.peers = all_peers, .target = 2});
    }
});

}  // namespace
}  // namespace blanch::bench
