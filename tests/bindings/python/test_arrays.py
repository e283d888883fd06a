"""Whatever form the audio has, the result is right or the cause is named."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from signals import RATE, noise, talk

import blanch

INTEGERS = np.round(32768 * talk(0.5, 2)).astype(np.int16)
STEREO = (INTEGERS / 32768).astype(np.float32)
FUNCTIONS = [blanch.whiten, blanch.enhance, blanch.estimate_noise, blanch.detect, blanch.pitch]


def unaligned(audio: NDArray[Any]) -> NDArray[Any]:
    return np.frombuffer(b"\0" + audio.tobytes(), audio.dtype, offset=1).reshape(audio.shape)


FORMS = {
    "float64": STEREO.astype(np.float64),
    "long double": STEREO.astype(np.longdouble),
    "int16": INTEGERS,
    "int32": INTEGERS.astype(np.int32) << 16,
    "list": STEREO.tolist(),
    "columns": np.asfortranarray(STEREO),
    "every third": np.repeat(STEREO, 3, axis=0)[::3],
    "backwards": STEREO[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": INTEGERS.astype(">i2"),
    "unaligned and read-only": unaligned(STEREO),
    "memoryview": STEREO.data,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same(form: str) -> None:
    audio: Any = FORMS[form]
    before = np.array(audio)
    np.testing.assert_array_equal(blanch.enhance(audio, RATE), blanch.enhance(STEREO, RATE))
    np.testing.assert_array_equal(
        blanch.estimate_noise(audio, RATE, noise_sample=audio).psd,
        blanch.estimate_noise(STEREO, RATE, noise_sample=STEREO).psd,
    )
    np.testing.assert_array_equal(audio, before)


def test_results_follow_the_shape_and_the_precision() -> None:
    mono = STEREO[:, 0]
    assert blanch.whiten(mono, RATE).shape == (8000,)
    assert blanch.whiten(mono[:, None], RATE).shape == (8000, 1)
    assert blanch.whiten(mono.astype(np.float64), RATE).dtype == np.float64
    assert blanch.whiten(mono.astype(np.float16), RATE).dtype == np.float32
    assert blanch.whiten(INTEGERS, RATE).dtype == np.float32
    assert blanch.estimate_noise(mono, RATE).psd.shape == (31, 257)
    assert blanch.estimate_noise(STEREO, RATE).psd.shape == (31, 2, 257)
    assert blanch.pitch(mono[:, None], RATE).f0_hz.shape == (50, 1)
    copies = blanch.whiten(np.broadcast_to(mono[:, None], (8000, 3)), RATE)
    np.testing.assert_array_equal(copies[:, 2], blanch.whiten(mono, RATE))


@pytest.mark.parametrize("shape", [(0,), (0, 2), (1,), (100, 2)])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_little_or_no_audio(function: Callable[..., Any], shape: tuple[int, ...]) -> None:
    result = function(np.full(shape, 0.1), RATE)
    if isinstance(result, np.ndarray):
        assert result.shape == shape
    else:
        assert len(result.time_s) == min(shape[0], 1)


@pytest.mark.parametrize(
    ("audio", "rate", "cause"),
    [
        (STEREO.T, RATE, r"\(2, 8000\), but its axes look swapped"),
        (STEREO.T[:1, :200], RATE, "swapped"),
        (STEREO, 44.1, "not kHz: give 44100"),
        (STEREO, 4000, "is 4000, but must be from 8000"),
        (STEREO, float("nan"), "is nan"),
        (STEREO, None, "rate must be a number"),
        (RATE, STEREO, "audio comes first"),
        ((STEREO, RATE), RATE, "give those apart"),
        ("talk.wav", RATE, "array of samples, not str"),
        (None, RATE, "array of samples, not NoneType"),
        (0.5, RATE, r"shape \(\)"),
        (np.zeros((100, 2, 2)), RATE, r"must be \(samples,\) or"),
        (np.zeros((100, 0)), RATE, "1 to 256 channels"),
        (np.zeros((300, 257)), RATE, "1 to 256 channels"),
        ([1, 2, 3], RATE, "int64, whose full scale is not known"),
        (np.zeros(100, np.uint8), RATE, "uint8"),
        (np.zeros(100, np.complex64), RATE, "complex64"),
        ([[0.1], [0.1, 0.2]], RATE, "inhomogeneous"),
    ],
)
@pytest.mark.parametrize("function", FUNCTIONS)
def test_bad_audio_or_rate(function: Callable[..., Any], audio: Any, rate: Any, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        function(audio, rate)


@pytest.mark.parametrize("rate", [np.int64(RATE), np.float32(RATE), np.array(RATE)])
def test_numpy_numbers_are_numbers(rate: Any) -> None:
    options: dict[str, Any] = {
        "order": np.int64(8),
        "noise_dbfs": np.float32(-30),
        "link": np.True_,
    }
    expected = blanch.whiten(STEREO, RATE, order=8, noise_dbfs=-30, link=True)
    np.testing.assert_array_equal(blanch.whiten(STEREO, rate, **options), expected)


def test_invalid_samples_count_as_zero_with_a_warning_at_the_callers_line() -> None:
    spoilt, mended = noise(0.5).astype(np.float64), noise(0.5)
    spoilt[[10, 500, 900]] = np.nan, -np.inf, 1e300
    mended[[10, 500, 900]] = 0
    with pytest.warns(RuntimeWarning, match="3 NaN, infinite or huge") as caught:
        np.testing.assert_array_equal(blanch.whiten(spoilt, RATE), blanch.whiten(mended, RATE))
    assert caught[0].filename == __file__
