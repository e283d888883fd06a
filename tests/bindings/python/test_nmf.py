from typing import Any, Literal

import numpy as np
import pytest
from numpy.typing import NDArray
from signals import talk
from sklearn.decomposition import non_negative_factorization

import blanch

Kind = Literal["kl", "is"]
Matrix = NDArray[Any]

FRAMES = np.lib.stride_tricks.sliding_window_view(talk(3), 256)[::128]
MAGNITUDES = np.abs(np.fft.rfft(FRAMES * np.hanning(256))).T
DATA = {"kl": MAGNITUDES, "is": MAGNITUDES**2}


def misfit(kind: Kind, data: Matrix, basis: Matrix, activations: Matrix) -> float:
    ratio = data / (basis @ activations)
    terms = ratio - np.log(ratio) - 1 if kind == "is" else data * (np.log(ratio) - 1 + 1 / ratio)
    return float(terms.sum())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", ["kl", "is"])
def test_fits_as_well_as_scikit_learn(kind: Kind, dtype: type) -> None:
    data: Matrix = DATA[kind].astype(dtype)
    basis, activations = blanch.nmf(data, rank=8, divergence=kind)
    assert (basis.shape, activations.shape) == ((129, 8), (8, data.shape[1]))
    assert basis.dtype == activations.dtype == dtype
    theirs = non_negative_factorization(
        data,
        n_components=8,
        init="random",
        solver="mu",
        beta_loss=int(kind == "kl"),
        random_state=1,
    )
    # Each finds a local minimum of its own.
    assert misfit(kind, data, basis, activations) < 1.03 * misfit(kind, data, *theirs[:2])


@pytest.mark.parametrize("kind", ["kl", "is"])
def test_a_given_basis_stays_and_recovers_the_activations(kind: Kind) -> None:
    random = np.random.default_rng(1)
    known, truth = random.random((60, 4)) ** 4, 0.1 + random.random((4, 30))
    levels = np.array([1, 30, 1e-8, 1])
    basis, activations = blanch.nmf(known @ truth, basis=known * levels, divergence=kind)
    np.testing.assert_array_equal(basis, known * levels)
    np.testing.assert_allclose(activations * levels[:, None], truth, rtol=0.01)


def test_a_larger_rank_learns_the_other_atoms() -> None:
    known = MAGNITUDES[:, :40].mean(axis=1, keepdims=True)
    alone, with_more = (blanch.nmf(MAGNITUDES, rank, basis=known) for rank in (1, 6))
    np.testing.assert_array_equal(with_more[0][:, :1], known)
    assert misfit("kl", MAGNITUDES, *with_more) < 0.5 * misfit("kl", MAGNITUDES, *alone)


def test_the_seed_alone_decides_whatever_the_layout() -> None:
    expected = blanch.nmf(MAGNITUDES, 4)[0]
    for data in (np.ascontiguousarray(MAGNITUDES), MAGNITUDES.tolist(), MAGNITUDES.astype(">f8")):
        np.testing.assert_array_equal(blanch.nmf(data, 4)[0], expected)
    assert not np.array_equal(blanch.nmf(MAGNITUDES, 4, seed=2)[0], expected)


def test_sparsity_lowers_the_model() -> None:
    plain, sparse = (np.matmul(*blanch.nmf(MAGNITUDES, 8, sparsity=s)).sum() for s in (0, 2))
    assert sparse < 0.9 * plain


@pytest.mark.parametrize("kind", ["kl", "is"])
@pytest.mark.parametrize("data", [np.zeros((5, 7)), np.eye(9, dtype=np.float32), [[3]]])
def test_zeros_and_tiny_shapes_give_finite_factors(kind: Kind, data: Any) -> None:
    assert all(np.isfinite(factor).all() for factor in blanch.nmf(data, 2, divergence=kind))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (MAGNITUDES, {}, "give a rank"),
        (MAGNITUDES, {"rank": 0}, "rank is 0"),
        (MAGNITUDES, {"rank": 2.5}, "must be a whole number"),
        (MAGNITUDES, {"rank": 2, "divergence": "frobenius"}, "'kl' or 'is'"),
        (MAGNITUDES, {"rank": 2, "divergence": "is", "sparsity": 1}, "sparsity"),
        (MAGNITUDES, {"rank": 2, "seed": -1}, "seed is -1"),
        (MAGNITUDES, {"basis": MAGNITUDES[:, :3].T}, "basis has 3 bins, but the data has 129"),
        (MAGNITUDES, {"basis": MAGNITUDES[:, :3], "rank": 2}, "known atoms is 3"),
        (MAGNITUDES, {"basis": -MAGNITUDES[:, :3]}, "basis has a value that is negative"),
        (np.log(MAGNITUDES), {"rank": 2}, "negative or not finite"),
        (MAGNITUDES * np.nan, {"rank": 2}, "negative or not finite"),
        (MAGNITUDES * 1j, {"rank": 2}, "complex; give its magnitudes"),
        (MAGNITUDES[0], {"rank": 2}, r"must be \(bins, frames\)"),
        (MAGNITUDES[:, :0], {"rank": 2}, "not empty"),
        (np.ones((20000, 3)), {"rank": 2}, "bins is 20000"),
    ],
)
def test_refused(data: Any, options: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        blanch.nmf(data, **options)
