#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "blanch/core/detail/columns.hpp"
#include "blanch/core/detail/parallel.hpp"
#include "blanch/train/detail/combiner_stream.hpp"

namespace blanch::detail::subbands {

/// Streams whose gradients make one step. They take turns, since the runs that follow each other in
/// one scene are too alike to learn from in a row.
template <Lazy = float>
class Batch {
public:
    static constexpr Index streams_in_step = 24;

    Batch(const Lesson& lesson, Random& random, int threads)
        : shape_(&lesson.shape),
          workspaces_(to_size((std::min)(worker_count(threads), streams_in_step)),
                      TrainingStream<>::Workspace(lesson.shape)),
          gradients_(lesson.shape.weight_count, streams_in_step) {
        streams_.reserve(turns * streams_in_step);
        for (Index i = 0; i < turns * streams_in_step; ++i)
            streams_.emplace_back(lesson, random.next());
    }

    LossTerms run(std::span<const float> weights) {
        const std::vector<float> transposed = network::transposed(*shape_, weights);
        const Index first = runs_++ % turns * streams_in_step;
        const Index workers = std::ssize(workspaces_);
        std::vector<LossTerms> losses(streams_in_step);
        parallel_for(workers, static_cast<int>(workers), [&](Index worker) {
            for (Index i = worker; i < streams_in_step; i += workers) {
                losses[to_size(i)] = streams_[to_size(first + i)].run(
                    weights, transposed, column_span(gradients_, i), workspaces_[to_size(worker)]);
            }
        });
        LossTerms mean;
        for (const LossTerms& loss : losses) mean.add(loss, 1.0 / streams_in_step);
        return mean;
    }

    [[nodiscard]] Vector<float> gradient() const {
        Vector<float> total = Vector<float>::Zero(gradients_.rows());
        for (Index i = 0; i < streams_in_step; ++i) total += gradients_.col(i);
        return total / streams_in_step;
    }

private:
    static constexpr Index turns = 8;

    const network::Shape* shape_;
    std::vector<TrainingStream<>> streams_;
    std::vector<TrainingStream<>::Workspace> workspaces_;
    Matrix<float> gradients_;
    Index runs_ = 0;
};

}  // namespace blanch::detail::subbands
