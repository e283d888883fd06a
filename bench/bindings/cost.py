"""Usage: cost.py BUILD_FOLDER RECORDING.

Prints what each job costs through C and Python, over what its class costs in the same build.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from timing import best_seconds, recording

import blanch

SECONDS = 5
MICS = np.array([[0.05, 0, 0], [0, 0.05, 0], [-0.05, 0, 0], [0, -0.05, 0]])

# In the order of `Job` in rivals.cpp
JOBS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "whiten": (blanch.whiten, blanch.Whitener),
    "enhance": (blanch.enhance, blanch.Enhancer),
    "noise": (blanch.estimate_noise, blanch.NoiseEstimator),
    "detect": (blanch.detect, blanch.Detector),
    "pitch": (blanch.pitch, blanch.PitchTracker),
    "direction": (
        partial(blanch.direction, mics=MICS),
        lambda rate, _channels: blanch.DirectionFinder(rate, MICS),
    ),
}

ROWS = [
    *((job, 16000, 1) for job in list(JOBS)[:-1]),
    ("enhance", 48000, 2),
    ("direction", 16000, len(MICS)),
]

# What is timed, against what, and the target
COLUMNS = [
    ("C, float, 10 ms", "class, 10 ms", 1.1),
    ("C, int16, 10 ms", "class, 10 ms", 1.1),
    ("C, float, whole", "class, whole", 1.1),
    ("Python, 10 ms", "class, 10 ms", 1.25),
    ("Python, whole", "class, whole, frames kept", 1.1),
]


class Task(ctypes.Structure):
    _fields_ = (
        ("job", ctypes.c_int),
        ("channels", ctypes.c_int),
        ("rate_hz", ctypes.c_double),
        ("length", ctypes.c_size_t),
        ("block", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in ("planar", "interleaved", "integers", "microphones")),
    )


def times(rivals: ctypes.CDLL, job: str, rate: int, audio: NDArray[np.float32]) -> dict[str, float]:
    length, channels = audio.shape
    arrays: list[NDArray[Any]] = [
        audio.T.copy(),
        audio,
        np.round(32767 * audio).astype(np.int16),
        MICS,
    ]
    addresses = [array.ctypes.data for array in arrays]
    short, whole = (
        ctypes.byref(Task(list(JOBS).index(job), channels, rate, length, block, *addresses))
        for block in (rate // 100, length)
    )
    function, make = JOBS[job]
    blocks = np.split(audio, 100 * SECONDS)

    def python_blocks() -> None:
        stream = make(rate, channels)
        for block in blocks:
            stream.process(block)
        stream.flush()

    return best_seconds(
        {
            "class, 10 ms": lambda: rivals.through_class(short),
            "class, whole": lambda: rivals.through_class(whole),
            "class, whole, frames kept": lambda: rivals.through_class_keeping_frames(whole),
            "C, float, 10 ms": lambda: rivals.through_c_f32(short),
            "C, int16, 10 ms": lambda: rivals.through_c_s16(short),
            "C, float, whole": lambda: rivals.through_c_f32(whole),
            "Python, 10 ms": python_blocks,
            "Python, whole": lambda: function(audio, rate),
        },
        repetitions=40,
    )


def main(build: str, path: str) -> None:
    rivals = ctypes.CDLL(f"{build}/lib/libbench_bindings.so")
    print("| Job | Class, for 1 s |", " | ".join(name for name, _, _ in COLUMNS), "|")
    print("|---|--:|" + "--:|" * len(COLUMNS))
    print("| Target | |", " | ".join(f"≤ {target}" for _, _, target in COLUMNS), "|")
    for job, rate, channels in ROWS:
        signal = recording(path, SECONDS * rate)
        audio = np.stack([np.roll(signal, 1000 * c) for c in range(channels)], axis=1)
        seconds = times(rivals, job, rate, audio)
        cells = [f"{job}, {channels} x {rate // 1000} kHz"]
        cells.append(f"{1000 * seconds['class, whole'] / SECONDS:.2f} ms")
        for ours, theirs, target in COLUMNS:
            ratio = seconds[ours] / seconds[theirs]
            cells.append(f"{ratio:.2f}" if ratio <= target else f"**{ratio:.2f}**")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
