#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "blanch/core/detail/columns.hpp"
#include "blanch/models/basis.hpp"
#include "blanch/spectral/regrid.hpp"

namespace blanch {

/// The least value in a mapped atom of unit sum: a multiplicative update could not leave zero.
inline constexpr double atom_floor = 1e-9;

/// A basis's atoms at a stream's bins, each of unit sum and positive throughout. There is a row for
/// each of `bins_in_band(framing, basis.sample_rate_hz)`. Atoms that are zero in that band are left
/// out; if all are, one flat atom stands in.
template <Sample T>
Matrix<T> map_basis(const Basis& basis, const Framing& framing) {
    detail::Checks()
        .also(framing.problem())
        .also(detail::within("basis", basis.problem()))
        .enforce();
    const Index bins = bins_in_band(framing, basis.sample_rate_hz);
    const double step = framing.bin_width_hz() / basis.bin_width_hz();
    Matrix<T> mapped(bins, basis.atoms.cols());
    std::vector<double> atom(detail::to_size(bins));
    Index kept = 0;
    for (Index source = 0; source < basis.atoms.cols(); ++source) {
        regrid<float, double>(detail::column_span(basis.atoms, source), step, atom);
        const double total = std::accumulate(atom.begin(), atom.end(), 0.0);
        if (total == 0) continue;
        std::ranges::transform(atom, &mapped(0, kept++), [scale = 1 / total](double value) {
            return static_cast<T>((std::max)(scale * value, atom_floor));
        });
    }
    if (kept == 0) return Matrix<T>::Constant(bins, 1, 1 / static_cast<T>(bins));
    mapped.conservativeResize(Eigen::NoChange, kept);
    return mapped;
}

/// The reverse of `map_basis`: atoms on a stream's lowest bins, as a basis that knows its band.
template <Sample T>
Basis basis_from_atoms(const Matrix<T>& atoms, const Framing& framing) {
    const auto share =
        static_cast<double>(atoms.rows() - 1) / static_cast<double>(framing.bins() - 1);
    // The narrowest basis may end on a bin just below its own band's edge.
    return {.sample_rate_hz = (std::max)(share * framing.sample_rate_hz, limits::min_basis_rate_hz),
            .atoms = atoms.template cast<float>()};
}

}  // namespace blanch
