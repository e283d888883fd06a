#pragma once

// Vector quantisation by splitting (Y. Linde, A. Buzo, R. M. Gray, "An algorithm for vector
// quantizer design", IEEE Trans. Communications 28(1), 1980). It needs no random numbers.

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "blanch/core/detail/parallel.hpp"
#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"

namespace blanch {
namespace detail {

/// A set of vectors, divided into cells around centres.
template <Lazy F>
class Partition {
public:
    Partition(const Matrix<F>& vectors, int threads)
        : vectors_(vectors),
          centres_(vectors.rows(), 1),
          members_(to_size(vectors.cols())),
          threads_(threads) {
        move_centres_to_means();
    }

    [[nodiscard]] const Matrix<F>& centres() const noexcept { return centres_; }

    /// Splits the `count` cells with the largest summed distance.
    void split(Index count) {
        const Index size = centres_.cols();
        Matrix<F> scatter = Matrix<F>::Zero(centres_.rows(), size);
        for (Index i = 0; i < vectors_.cols(); ++i) {
            const Index cell = members_[to_size(i)].cell;
            scatter.col(cell) += (vectors_.col(i) - centres_.col(cell)).cwiseAbs2();
        }
        std::vector<Index> widest(to_size(size));
        std::iota(widest.begin(), widest.end(), 0);
        std::ranges::sort(widest, {},
                          [&](Index cell) { return std::pair(-scatter.col(cell).sum(), cell); });
        const Vector<F> sizes = cell_sizes();
        centres_.conservativeResize(Eigen::NoChange, size + count);
        for (Index i = 0; i < count; ++i) {
            const Index cell = widest[to_size(i)];
            const Vector<F> nudge = 0.01 * (scatter.col(cell) / sizes[cell]).cwiseSqrt();
            centres_.col(size + i) = centres_.col(cell) + nudge;
            centres_.col(cell) -= nudge;
        }
    }

    /// Lloyd's iteration, until a pass gains no more than 0.01 %.
    void refine() {
        double previous = 0;
        for (int pass = 0; pass < 100; ++pass) {
            const double distance = assign_to_nearest();
            fill_empty_cells();
            move_centres_to_means();
            if (pass > 0 && previous - distance <= 1e-4 * distance) break;
            previous = distance;
        }
    }

private:
    struct Member {
        Index cell = 0;
        double distance = 0;
    };

    [[nodiscard]] Member nearest(Index vector) const noexcept {
        Member best{0, (std::numeric_limits<double>::max)()};
        for (Index cell = 0; cell < centres_.cols(); ++cell) {
            const double distance = (vectors_.col(vector) - centres_.col(cell)).squaredNorm();
            if (distance < best.distance) best = {cell, distance};
        }
        return best;
    }

    double assign_to_nearest() {
        parallel_slices(vectors_.cols(), 1024, threads_, [&](Index first, Index count) {
            for (Index i = first; i < first + count; ++i) members_[to_size(i)] = nearest(i);
        });
        double total = 0;
        for (const Member& member : members_) total += member.distance;
        return total;
    }

    /// Each empty cell takes the worst-served vector that another cell can spare.
    void fill_empty_cells() {
        Vector<F> sizes = cell_sizes();
        for (Index cell = 0; cell < sizes.size(); ++cell) {
            if (sizes[cell] > 0) continue;
            Member& moved = *std::ranges::max_element(members_, {}, [&](const Member& member) {
                return sizes[member.cell] >= 2 ? member.distance : -1;
            });
            --sizes[moved.cell];
            ++sizes[cell];
            moved = {cell, 0};
        }
    }

    void move_centres_to_means() {
        centres_.setZero();
        for (Index i = 0; i < vectors_.cols(); ++i) {
            centres_.col(members_[to_size(i)].cell) += vectors_.col(i);
        }
        const Vector<F> sizes = cell_sizes();
        for (Index cell = 0; cell < sizes.size(); ++cell) centres_.col(cell) /= sizes[cell];
    }

    [[nodiscard]] Vector<F> cell_sizes() const {
        Vector<F> sizes = Vector<F>::Zero(centres_.cols());
        for (const Member& member : members_) ++sizes[member.cell];
        return sizes;
    }

    const Matrix<F>& vectors_;
    Matrix<F> centres_;
    std::vector<Member> members_;
    int threads_;
};

/// Stops counting at `enough`.
template <Lazy F>
Index count_distinct_columns(const Matrix<F>& vectors, Index enough) {
    std::set<std::vector<F>> seen;
    for (Index i = 0; i < vectors.cols() && std::ssize(seen) < enough; ++i) {
        seen.emplace(vectors.col(i).data(), vectors.col(i).data() + vectors.rows());
    }
    return std::ssize(seen);
}

}  // namespace detail

/// The `entries` columns that best stand for the columns of `vectors`, by squared distance. Each is
/// a mean of some of them. `threads` (0 for one on each core) does not change the result.
template <detail::Lazy F = double>
Matrix<double> lbg(const Matrix<double>& vectors, int entries, int threads = 0) {
    const auto is_usable = [](double value) {
        return detail::is_finite(value) && std::abs(value) < 1e100;
    };
    detail::Checks()
        .range("entries", entries, 1, limits::max_atoms)
        .that(std::ranges::all_of(detail::as_span(vectors), is_usable),
              "training vectors must be finite, and below 1e100")
        .enforce();
    if (const Index distinct = detail::count_distinct_columns<F>(vectors, entries);
        distinct < entries) {
        fail("too little training data: " + std::to_string(entries) +
             " codebook entries need as many distinct vectors, but there are " +
             std::to_string(distinct));
    }
    detail::Partition<F> partition(vectors, threads);
    for (Index size = 1; size < entries; size = partition.centres().cols()) {
        partition.split((std::min)(size, entries - size));
        partition.refine();
    }
    return partition.centres();
}

}  // namespace blanch
