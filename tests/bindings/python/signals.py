"""Seeded synthetic audio, and a measure of agreement."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RATE = 16000

Audio = NDArray[np.float32]


def noise(seconds: float, seed: int = 1, channels: int = 0) -> Audio:
    """Return coloured noise. Without `channels`, it has one axis."""
    white = np.random.default_rng(seed).standard_normal((round(seconds * RATE) + 2, channels or 1))
    coloured = 0.006 * (white[2:] + 1.2 * white[1:-1] + 0.5 * white[:-2])
    return np.asarray(coloured if channels else coloured[:, 0], np.float32)


def syllables(seconds: float) -> Audio:
    """Return vowels of 0.3 s with a gliding pitch, each after a pause of 0.4 s."""
    time_s = np.arange(round(seconds * RATE)) / RATE
    progress = (time_s % 0.7 - 0.4) / 0.3
    pitch_hz = 160 + 40 * np.sin(2.1 * (time_s // 0.7)) - 30 * progress
    phase = 2 * np.pi * np.cumsum(pitch_hz) / RATE
    k = np.arange(1, 17)[:, None]
    formants = 1 / (1 + ((k * pitch_hz - 550) / 200) ** 2)
    formants += 0.3 / (1 + ((k * pitch_hz - 1700) / 250) ** 2)
    envelope = np.sin(np.pi * np.maximum(progress, 0))
    return np.asarray(0.12 * envelope * (formants * np.sin(k * phase)).sum(axis=0), np.float32)


def talk(seconds: float = 2, channels: int = 0) -> Audio:
    voice = syllables(seconds)
    return noise(seconds, 1, channels) + (voice[:, None] if channels else voice)


def error_db(found: ArrayLike, expected: ArrayLike) -> float:
    """Return the energy of the difference over that of the expected values."""
    a, b = np.asarray(found, np.float64), np.asarray(expected, np.float64)
    assert a.shape == b.shape
    return float(10 * np.log10(np.sum((a - b) ** 2) / np.sum(b**2) + 1e-30))


MICS = np.array([[0.05, 0, 0], [0, 0.05, 0], [-0.05, 0, 0], [0, -0.05, 0]])


def talk_from(azimuth_deg: float, seconds: float = 2) -> Audio:
    """Return what `MICS` hear of a far talker, each in noise of its own."""
    angle = np.radians(azimuth_deg)
    lead_s = MICS @ [np.cos(angle), np.sin(angle), 0] / 343
    voice = syllables(seconds)
    shifts = np.exp(2j * np.pi * np.outer(np.fft.rfftfreq(len(voice), 1 / RATE), lead_s))
    heard = np.fft.irfft(np.fft.rfft(voice)[:, None] * shifts, axis=0)
    return noise(seconds, 1, len(MICS)) + heard.astype(np.float32)
