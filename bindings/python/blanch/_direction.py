"""Directions from a microphone array."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._analyzers import Analyzer
from ._checks import require_types
from ._model import Model
from ._results import DirectionTrack
from ._stream import WholeSignal, settings_of
from ._types import Doubles, FilePath, Method, NoiseSample, Pause, Preset, Signal


def _positions(mics: ArrayLike, channels: int | None = None) -> Doubles:
    positions = np.asarray(mics)
    if positions.dtype.kind not in "fiu":
        raise ValueError(f"mics must be an array of positions in metres, not {mics!r}")
    if positions.ndim != 2 or positions.shape[1] not in (2, 3):
        raise ValueError(
            f"mics has the shape {positions.shape}, but must have a row (x, y, z) or (x, y) for "
            "each microphone; if each is a column, pass its transpose, .T"
        )
    if channels not in (None, len(positions)):
        raise ValueError(
            f"mics has {len(positions)} rows, one for each microphone, but the audio's channels "
            f"number {channels}"
        )
    return np.pad(positions.astype(np.float64), [(0, 0), (0, 3 - positions.shape[1])])


class DirectionFinder(Analyzer[DirectionTrack]):
    """Finds directions in a stream with a channel for each of `mics`. See `direction`."""

    def __init__(
        self,
        rate: float,
        mics: ArrayLike,
        *,
        method: Method | None = None,
        preset: Preset = "default",
        model: Model | FilePath | None = None,
        signal: Signal | None = None,
        noise_sample: NoiseSample | None = None,
        elevation_deg: float = 0,
        speed_of_sound_m_s: float = _native.speed_of_sound_in_air_m_s,
        no_tracking: bool = False,
    ) -> None:
        positions = _positions(mics).tolist()
        settings = settings_of(rate, len(positions), method, preset, model, signal, noise_sample)
        require_types(float, elevation_deg=elevation_deg, speed_of_sound_m_s=speed_of_sound_m_s)
        native = _native.direction_finder(
            settings, positions, elevation_deg, speed_of_sound_m_s, not no_tracking
        )
        super().__init__(native, DirectionTrack)


def direction(
    audio: ArrayLike,
    rate: float,
    mics: ArrayLike,
    *,
    method: Method | None = None,
    preset: Preset = "default",
    model: Model | FilePath | None = None,
    signal: Signal | None = None,
    noise_sample: NoiseSample | None = None,
    pause: Pause | None = None,
    elevation_deg: float = 0,
    speed_of_sound_m_s: float = _native.speed_of_sound_in_air_m_s,
    no_tracking: bool = False,
) -> DirectionTrack:
    """Find the azimuth of any event, or with `signal="speech"` of a voice, every 128 ms.

    A line of microphones cannot tell its two sides apart, so all its azimuths lie on one side. A
    noise sample must come from the same microphones, at the audio's rate or above. `help(blanch)`
    describes the common keywords. The others are:

    mics
        A row (x, y, z) or (x, y) for each channel, in metres.
    elevation_deg
        Of the source, towards +z.
    speed_of_sound_m_s
        About 1480 in water.
    no_tracking
        Judge each block alone.
    """
    whole = WholeSignal(audio, rate, noise_sample, pause)
    stream = DirectionFinder(
        rate,
        _positions(mics, whole.channels),
        method=method,
        preset=preset,
        model=model,
        signal=signal,
        noise_sample=whole.noise_sample,
        elevation_deg=elevation_deg,
        speed_of_sound_m_s=speed_of_sound_m_s,
        no_tracking=no_tracking,
    )
    return stream._run(whole)
