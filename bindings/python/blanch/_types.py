"""Names for the types of arguments and results."""

import os
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Method: TypeAlias = Literal["parnmf", "adaptive-nmf", "fixed-nmf", "mmse", "minstat", "imcra"]
Preset: TypeAlias = Literal["default", "standard", "fast", "paper"]
Signal: TypeAlias = Literal["speech", "anything"]

FilePath: TypeAlias = str | os.PathLike[str]
NoiseSample: TypeAlias = ArrayLike | tuple[ArrayLike, float]
Pause: TypeAlias = tuple[float, float]

Floats: TypeAlias = NDArray[np.floating[Any]]
Singles: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
