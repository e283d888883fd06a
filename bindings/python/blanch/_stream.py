"""What all streams and all functions for whole signals share."""

import warnings
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._checks import rate_in_hz, require_types
from ._model import Model, model_path
from ._types import FilePath, Method, NoiseSample, Pause, Preset, Signal

_Native = TypeVar("_Native", bound=_native.Stream)


def _sample_of(sample: object, rate: float) -> _native.Sample | None:
    if sample is None or isinstance(sample, _native.Sample):
        return sample
    if isinstance(sample, tuple | list) and len(sample) == 2:
        return _native.sample(sample[0], rate_in_hz(sample[1]), None)
    return _native.sample(sample, rate, None)


def settings_of(
    rate: float,
    channels: int,
    method: Method | None,
    preset: Preset,
    model: Model | FilePath | None,
    signal: Signal | None = None,
    noise_sample: NoiseSample | None = None,
) -> _native.Settings:
    """Convert the keywords that the jobs have in common."""
    rate = rate_in_hz(rate)
    require_types(int, channels=channels)
    require_types(str, method=method, preset=preset, signal=signal)
    if model is not None and not isinstance(model, Model):
        model = Model(model)
    native_model = None if model is None else model._native
    sample = _sample_of(noise_sample, rate)
    return _native.settings(
        rate, channels, method, preset or "default", native_model, signal, sample
    )


class Stream(Generic[_Native]):
    """A job on blocks of any length. It serves one thread at a time."""

    def __init__(self, native: _Native) -> None:
        self._native = native

    @property
    def latency(self) -> int:
        """By how many samples the results lag the input."""
        return self._native.latency()

    @property
    def invalid_samples(self) -> int:
        """How many NaN, infinite or huge samples of this stream were read as zero."""
        return self._native.invalid_samples()

    def reset(self) -> None:
        """Start a new stream, and keep the noise sample."""
        self._native.reset()

    def adapted_model(self) -> Model:
        """Return the model with what has been learnt of the first channel's noise."""
        return Model._holding(self._native.adapted_model())

    def _warn(self, stacklevel: int = 3) -> None:
        for doubt in filter(None, [self._native.problem(), *self._native.warnings()]):
            warnings.warn(doubt, RuntimeWarning, stacklevel=stacklevel)


class WholeSignal:
    """The arguments that only the functions have."""

    def __init__(
        self,
        audio: ArrayLike,
        rate: float,
        noise_sample: NoiseSample | None = None,
        pause: Pause | None = None,
        save_model: FilePath | None = None,
    ) -> None:
        rate = rate_in_hz(rate)
        if isinstance(audio, tuple) and len(audio) == 2 and np.ndim(audio[0]) != np.ndim(audio[1]):
            raise ValueError("the audio is a pair, such as (samples, rate); give those apart")
        self.audio = _native.as_audio(audio)
        self.channels: int = 1 if self.audio.ndim == 1 else self.audio.shape[1]
        self.noise_sample: Any = noise_sample
        self._model_path = None if save_model is None else model_path(save_model)
        if pause is None:
            return
        if noise_sample is not None:
            raise ValueError("give either noise_sample or pause, not both")
        if np.shape(pause) != (2,):
            raise ValueError(f"pause is {pause!r}, but must be (start, end) in seconds")
        self.noise_sample = _native.sample(self.audio, rate, (float(pause[0]), float(pause[1])))

    def conclude(self, stream: Stream[_Native]) -> None:
        """Fail or warn as the command would after the signal's end, and save the model."""
        if problem := stream._native.problem():
            raise ValueError(problem)
        stream._warn(stacklevel=5)
        if self._model_path is not None:
            stream.adapted_model().save(self._model_path)
