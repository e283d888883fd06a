"""The audio and the clock of the benchmarks."""

import random
import time
from collections.abc import Callable

import numpy as np
import soundfile
from numpy.typing import NDArray


def recording(path: str, length: int) -> NDArray[np.float32]:
    """Return a file's first channel, cut or repeated to this length."""
    return np.resize(soundfile.read(path, dtype="float32", always_2d=True)[0][:, 0], length)


def best_seconds(works: dict[str, Callable[[], object]], repetitions: int) -> dict[str, float]:
    """Return the least CPU time of each work, over repetitions in a shuffled order."""
    best = dict.fromkeys(works, float("inf"))
    for _ in range(repetitions):
        for name in random.sample(list(works), len(works)):
            start = time.process_time()
            works[name]()
            best[name] = min(best[name], time.process_time() - start)
    return best
