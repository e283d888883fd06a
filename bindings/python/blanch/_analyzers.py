"""Audio in, frames out."""

from collections.abc import Callable
from typing import Generic, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._checks import require_types
from ._model import Model
from ._results import Detection, DetectionReport, NoiseEstimate, PitchTrack
from ._stream import Stream, WholeSignal, settings_of
from ._types import Doubles, FilePath, Method, NoiseSample, Pause, Preset, Signal, Singles

_Result = TypeVar("_Result")


class Analyzer(Stream[_native.Analyzer], Generic[_Result]):
    """A stream that gives a result for each frame."""

    def __init__(
        self, native: _native.Analyzer, result: Callable[[Doubles, Singles, Singles], _Result]
    ) -> None:
        super().__init__(native)
        self._result = result

    def process(self, block: ArrayLike) -> _Result:
        """Return the frames that this block completes, which may be none."""
        time_s, first, second = self._native.process(block, False)
        return self._result(time_s, first, second)

    def flush(self) -> _Result:
        """End the stream and return the frames that are left. The next block starts anew."""
        rest = self._result(*self._native.flush())
        self._warn()
        return rest

    def _run(self, whole: WholeSignal) -> _Result:
        frames = self._result(*self._native.process(whole.audio, True))
        whole.conclude(self)
        return frames


class NoiseEstimator(Analyzer[NoiseEstimate]):
    """Estimates the noise spectrum of a stream. `help(blanch)` describes the keywords."""

    def __init__(
        self,
        rate: float,
        channels: int = 1,
        *,
        method: Method | None = None,
        preset: Preset = "default",
        model: Model | FilePath | None = None,
        signal: Signal | None = None,
        noise_sample: NoiseSample | None = None,
    ) -> None:
        settings = settings_of(rate, channels, method, preset, model, signal, noise_sample)
        native = _native.noise_estimator(settings)
        frequency_hz = _native.frequencies(float(rate))
        frequency_hz.flags.writeable = False  # All results share it.
        super().__init__(
            native, lambda time_s, psd, presence: NoiseEstimate(time_s, frequency_hz, psd, presence)
        )


class Detector(Analyzer[Detection]):
    """Finds a voice or any event in a stream. `help(blanch)` describes the keywords."""

    def __init__(
        self,
        rate: float,
        channels: int = 1,
        *,
        method: Method | None = None,
        preset: Preset = "default",
        model: Model | FilePath | None = None,
        signal: Signal | None = None,
        noise_sample: NoiseSample | None = None,
    ) -> None:
        settings = settings_of(rate, channels, method, preset, model, signal, noise_sample)
        super().__init__(_native.detector(settings), Detection)
        self._channels = channels

    @property
    def overall_snr_db(self) -> float | Doubles:
        """The signal's energy over the noise's so far, for each channel if there are several.

        It is NaN while there has been only digital silence.
        """
        found = map(self._native.snr_db, range(self._channels))
        each = [np.nan if snr_db is None else snr_db for snr_db in found]
        return np.array(each) if self._channels > 1 else each[0]


class PitchTracker(Analyzer[PitchTrack]):
    """Tracks the pitch of a stream. `pitch` describes the keywords."""

    def __init__(
        self,
        rate: float,
        channels: int = 1,
        *,
        method: Method | Literal["none"] | None = None,
        preset: Preset = "default",
        model: Model | FilePath | None = None,
        noise_sample: NoiseSample | None = None,
        min_hz: float | None = None,
        max_hz: float | None = None,
    ) -> None:
        estimator = None if method == "none" else method
        settings = settings_of(rate, channels, estimator, preset, model, None, noise_sample)
        require_types(float, min_hz=min_hz, max_hz=max_hz)
        native = _native.pitch_tracker(settings, min_hz, max_hz, method != "none")
        super().__init__(native, PitchTrack)


def estimate_noise(
    audio: ArrayLike,
    rate: float,
    *,
    method: Method | None = None,
    preset: Preset = "default",
    model: Model | FilePath | None = None,
    signal: Signal | None = None,
    noise_sample: NoiseSample | None = None,
    pause: Pause | None = None,
    save_model: FilePath | None = None,
) -> NoiseEstimate:
    """Estimate the noise spectrum every 16 ms, as `blanch noise` does.

    All but a voice counts as noise, unless `signal` is "anything". `help(blanch)` describes the
    keywords.
    """
    whole = WholeSignal(audio, rate, noise_sample, pause, save_model)
    stream = NoiseEstimator(
        rate,
        whole.channels,
        method=method,
        preset=preset,
        model=model,
        signal=signal,
        noise_sample=whole.noise_sample,
    )
    return stream._run(whole)


def detect(
    audio: ArrayLike,
    rate: float,
    *,
    method: Method | None = None,
    preset: Preset = "default",
    model: Model | FilePath | None = None,
    signal: Signal | None = None,
    noise_sample: NoiseSample | None = None,
    pause: Pause | None = None,
    save_model: FilePath | None = None,
) -> DetectionReport:
    """Find a voice, or with `signal="anything"` any event, and measure the SNR.

    `help(blanch)` describes the keywords.
    """
    whole = WholeSignal(audio, rate, noise_sample, pause, save_model)
    stream = Detector(
        rate,
        whole.channels,
        method=method,
        preset=preset,
        model=model,
        signal=signal,
        noise_sample=whole.noise_sample,
    )
    found = stream._run(whole)
    presence = found.presence.reshape(-1, whole.channels)
    segments_s = _native.segments(presence, float(rate), len(whole.audio) / float(rate))
    return DetectionReport(
        found.time_s, found.presence, found.snr_db, segments_s, stream.overall_snr_db
    )


def pitch(
    audio: ArrayLike,
    rate: float,
    *,
    method: Method | Literal["none"] | None = None,
    preset: Preset = "default",
    model: Model | FilePath | None = None,
    noise_sample: NoiseSample | None = None,
    pause: Pause | None = None,
    min_hz: float | None = None,
    max_hz: float | None = None,
) -> PitchTrack:
    """Track the pitch every 10 ms.

    `help(blanch)` describes the common keywords; here `method` may also be "none", for no
    whitening. The others are:

    min_hz, max_hz
        The range to search, within 25 to 2000. By default 50 to 1100, and for the paper preset
        60 to 380.
    """
    whole = WholeSignal(audio, rate, noise_sample, pause)
    stream = PitchTracker(
        rate,
        whole.channels,
        method=method,
        preset=preset,
        model=model,
        noise_sample=whole.noise_sample,
        min_hz=min_hz,
        max_hz=max_hz,
    )
    return stream._run(whole)
