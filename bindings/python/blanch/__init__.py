"""Noise estimation, whitening, enhancement, detection, pitch and direction for audio.

Audio is an array of (samples,) or (samples, channels), and a rate is in Hz. Each job has a
function for a whole signal and a class for a stream, which give the results of the `blanch`
command and take its options as keywords:

    clean = blanch.enhance(audio, rate, max_attenuation_db=15)
    stream = blanch.Enhancer(rate, channels=2)
    out = stream.process(block)

These keywords are common to the jobs:

method
    The noise estimator: "parnmf", "adaptive-nmf", "fixed-nmf", "mmse", "minstat" or "imcra".
preset
    "default", "fast" for a smaller network, or "paper" for the method as published.
model
    A `Model`, or the path of a model's file.
signal
    What to keep: "speech" for a voice, or "anything" for any event. All else is noise.
noise_sample
    The noise alone, at the level that it has in the audio: an array at the audio's rate, or
    (array, rate).
pause
    (start, end), in seconds, of a stretch of the audio with noise alone. Functions only.
save_model
    A path ending in .json, for what was learnt of the noise. Functions only.

Bad input raises `ValueError`. Where the command would warn, there is a `RuntimeWarning`.
"""

from ._analyzers import Detector, NoiseEstimator, PitchTracker, detect, estimate_noise, pitch
from ._direction import DirectionFinder, direction
from ._filters import Enhancer, Whitener, enhance, whiten
from ._model import Model
from ._native import version as _version
from ._nmf import nmf
from ._results import Detection, DetectionReport, DirectionTrack, NoiseEstimate, PitchTrack

__version__: str = _version

__all__ = [
    "Detection",
    "DetectionReport",
    "Detector",
    "DirectionFinder",
    "DirectionTrack",
    "Enhancer",
    "Model",
    "NoiseEstimate",
    "NoiseEstimator",
    "PitchTrack",
    "PitchTracker",
    "Whitener",
    "detect",
    "direction",
    "enhance",
    "estimate_noise",
    "nmf",
    "pitch",
    "whiten",
]
