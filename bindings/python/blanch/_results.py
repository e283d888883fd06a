"""What the analyzers give.

The first axis counts frames. If the audio has an axis of channels, that comes second, in all but
`time_s`.
"""

from dataclasses import dataclass

from ._types import Doubles, Singles


@dataclass(eq=False, slots=True)
class NoiseEstimate:
    """The noise in each frame.

    time_s
        (frames,): each frame's centre in the input.
    frequency_hz
        (bins,): from 0 to half the rate.
    psd
        (frames, bins) or (frames, channels, bins): one-sided, in power per hertz.
    presence
        Likewise: the probability that each bin holds the signal.
    """

    time_s: Doubles
    frequency_hz: Doubles
    psd: Singles
    presence: Singles


@dataclass(eq=False, slots=True)
class Detection:
    """The signal in each frame.

    time_s
        (frames,): each frame's centre in the input.
    presence
        (frames,) or (frames, channels): the probability that the frame holds the signal.
    snr_db
        Likewise: the frame's signal over its noise, from -60 to 120.
    """

    time_s: Doubles
    presence: Singles
    snr_db: Singles


@dataclass(eq=False, slots=True)
class DetectionReport(Detection):
    """A `Detection` of a whole signal, with its summary.

    segments_s
        (segments, 2): the start and the end of each stretch that holds the signal in any channel.
    overall_snr_db
        Of the whole signal, for each channel if there are several; NaN for digital silence.
    """

    segments_s: Doubles
    overall_snr_db: float | Doubles


@dataclass(eq=False, slots=True)
class PitchTrack:
    """The pitch in each frame.

    time_s
        (frames,): each frame's centre in the input.
    f0_hz
        (frames,) or (frames, channels): zero when unvoiced.
    voicing
        Likewise: the probability that the frame is voiced.
    """

    time_s: Doubles
    f0_hz: Singles
    voicing: Singles


@dataclass(eq=False, slots=True)
class DirectionTrack:
    """The direction in each block of 128 ms, for all channels together.

    time_s
        (blocks,): each block's centre in the input.
    azimuth_deg
        (blocks,): from +x towards +y, from 0 to below 360.
    strength
        (blocks,): from 0 to 1; above a half, there is a source at that azimuth.
    """

    time_s: Doubles
    azimuth_deg: Singles
    strength: Singles
