"""Non-negative matrix factorisation."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._checks import require_types
from ._types import Floats

_DIVERGENCES = {
    "kl": _native.Divergence.kullback_leibler,
    "is": _native.Divergence.itakura_saito,
}


def _matrix(values: ArrayLike, name: str, axes: str, dtype: DTypeLike | None = None) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise ValueError(f"{name} is complex; give its magnitudes, or for 'is' their squares")
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold numbers, not {array.dtype}")
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"{name} has the shape {array.shape}, but must be ({axes}), and not empty")
    if dtype is None:
        dtype = np.float32 if array.dtype.kind == "f" and array.itemsize <= 4 else np.float64
    return np.require(array, dtype, ["F_CONTIGUOUS", "ALIGNED"])


def nmf(
    spectrogram: ArrayLike,
    rank: int | None = None,
    *,
    divergence: Literal["kl", "is"] = "kl",
    basis: ArrayLike | None = None,
    max_iterations: int = 100,
    tolerance: float = 2e-4,
    sparsity: float = 0.0,
    seed: int = 1,
) -> tuple[Floats, Floats]:
    """Return (basis, activations), whose product approximates the spectrogram.

    They are (bins, rank) and (rank, frames), in float32 for float32 and otherwise in float64. The
    atoms are not normalised.

    spectrogram
        (bins, frames), without negative values.
    rank
        How many atoms; by default those of `basis`.
    divergence
        "kl", Kullback-Leibler, for magnitudes; "is", Itakura-Saito, for powers.
    basis
        (bins, atoms): atoms that come first and stay as they are. A larger `rank` learns the rest.
    max_iterations, tolerance
        Stop after so many updates, or when one changes the divergence by less than this fraction.
    sparsity
        For "kl": a penalty of this times each activation times its atom's Euclidean norm.
    seed
        Of the random start.
    """
    if divergence not in _DIVERGENCES:
        raise ValueError(f"divergence is {divergence!r}, but must be 'kl' or 'is'")
    require_types(int, rank=rank, max_iterations=max_iterations)
    require_types(float, tolerance=tolerance, sparsity=sparsity)
    if rank is not None and rank < 1:
        raise ValueError(f"rank is {rank}, but must be at least 1")
    if seed < 0:
        raise ValueError(f"seed is {seed}, but must not be negative")
    data = _matrix(spectrogram, "the spectrogram", "bins, frames")
    known = data[:, :0] if basis is None else _matrix(basis, "the basis", "bins, atoms", data.dtype)
    if rank is None:
        if basis is None:
            raise ValueError("give a rank, a basis or both")
        rank = known.shape[1]
    kind = _DIVERGENCES[divergence]
    return _native.nmf(kind, data, rank, known, max_iterations, tolerance, sparsity, seed)
