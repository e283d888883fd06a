"""Usage: nmf.py RECORDING.

Prints how much sooner `blanch.nmf` reaches the divergence at which scikit-learn's multiplicative
updates stop by default. Both run on one thread, in the data's precision, from their own starts.
"""

import sys
import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import non_negative_factorization
from threadpoolctl import threadpool_limits
from timing import best_seconds, recording

import blanch

Kind = Literal["kl", "is"]
Matrix = NDArray[Any]

TARGET = 5
MOST_ITERATIONS = 2000

# Bins, frames, rank, precision, and whether the basis is given
SHAPES = [
    (129, 60, 4, np.float32, False),
    (257, 300, 20, np.float32, False),
    (257, 300, 20, np.float64, False),
    (257, 300, 20, np.float32, True),
    (513, 600, 8, np.float32, False),
    (1025, 300, 64, np.float32, False),
    (769, 200, 100, np.float64, True),
]


def spectrogram(path: str, bins: int, frames: int, kind: Kind) -> Matrix:
    size = 2 * (bins - 1)
    audio = recording(path, size + (frames - 1) * size // 4).astype(np.float64)
    windows = np.lib.stride_tricks.sliding_window_view(audio, size)[:: size // 4]
    # At the scale of 16 bits, all values lie well above scikit-learn's fixed floor.
    magnitudes = 1 + 32768 * np.abs(np.fft.rfft(windows * np.hanning(size))).T
    return np.asarray(magnitudes if kind == "kl" else magnitudes**2)


def misfit(kind: Kind, data: Matrix, factors: tuple[Matrix, Matrix]) -> float:
    ratio = data / np.matmul(*factors, dtype=np.float64)
    terms = ratio - np.log(ratio) - 1 if kind == "is" else data * (np.log(ratio) - 1 + 1 / ratio)
    return float(terms.sum())


def row(kind: Kind, data: Matrix, rank: int, basis: Matrix | None) -> list[str]:
    # Each seed leads to another local minimum, so means are compared: over more seeds where the
    # rank is low, since the minima then differ more.
    seeds = range(max(2, 80 // rank))

    def theirs(seed: int) -> tuple[Matrix, Matrix]:
        activations, atoms, _ = non_negative_factorization(
            data.T,
            H=None if basis is None else basis.T,
            n_components=rank,
            init="random",
            update_H=basis is None,
            solver="mu",
            beta_loss=int(kind == "kl"),
            random_state=seed,
        )
        return atoms.T, activations.T

    def ours(seed: int, **options: Any) -> tuple[Matrix, Matrix]:
        return blanch.nmf(data, rank, divergence=kind, basis=basis, seed=seed, **options)

    def mean_misfit(solve: Any, **options: Any) -> float:
        return float(np.mean([misfit(kind, data, solve(seed, **options)) for seed in seeds]))

    goal = mean_misfit(theirs)
    iterations = 4
    while mean_misfit(ours, max_iterations=iterations, tolerance=0) > goal:
        iterations += 1 + iterations // 5
        if iterations > MOST_ITERATIONS:
            return ["", "**not reached**", "", ""]
    seconds = best_seconds(
        {
            "theirs": lambda: [theirs(seed) for seed in seeds],
            "equal": lambda: [ours(seed, max_iterations=iterations, tolerance=0) for seed in seeds],
            "default": lambda: [ours(seed) for seed in seeds],
        },
        repetitions=2,
    )
    speed = seconds["theirs"] / seconds["equal"]
    return [
        f"{1000 * seconds['theirs'] / len(seeds):.0f} ms",
        f"{speed:.1f}x" if speed >= TARGET else f"**{speed:.1f}x**",
        f"{seconds['theirs'] / seconds['default']:.1f}x",
        f"{mean_misfit(ours) / goal:.3f}",
    ]


def main(path: str) -> None:
    warnings.simplefilter("ignore")  # scikit-learn's, of reaching its last iteration
    threadpool_limits(1)
    print("| Bins x frames x rank | Divergence | scikit-learn | Speed to its divergence |", end=" ")
    print("Speed by default | Our divergence over its, by default |\n|---|---|--:|--:|--:|--:|")
    kinds: list[Kind] = ["kl", "is"]
    for bins, frames, rank, dtype, is_fixed in SHAPES:
        name = f"{bins} x {frames} x {rank}, {np.dtype(dtype)}{', fixed basis' * is_fixed}"
        for kind in kinds:
            data = spectrogram(path, bins, frames, kind).astype(dtype)
            basis = blanch.nmf(data, rank, divergence=kind, seed=9)[0] if is_fixed else None
            print("|", " | ".join([name, kind, *row(kind, data, rank, basis)]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
