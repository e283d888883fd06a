"""Options that are wrong or would be ignored, and results to doubt."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from signals import RATE, noise, talk

import blanch

HISS = noise(0.5, 7)
MODEL = Path(__file__).parents[2] / "models/fixtures/format_1.json"


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (blanch.whiten, {"method": "wiener"}, "must be one of parnmf, adaptive-nmf"),
        (blanch.whiten, {"preset": "slow"}, "preset is 'slow'"),
        (blanch.whiten, {"signal": "music"}, "speech, anything"),
        (blanch.whiten, {"order": 256}, "order is 256"),
        (blanch.whiten, {"order": 2**40}, "far too large"),
        (blanch.whiten, {"noise_dbfs": "-30"}, "must be a number"),
        (blanch.whiten, {"noise_dbfs": 3}, "noise_dbfs is 3"),
        (blanch.whiten, {"method": "mmse", "signal": "speech"}, "no choice of signal"),
        (blanch.whiten, {"method": "mmse", "preset": "fast"}, "no fast preset"),
        (blanch.whiten, {"method": "mmse", "model": MODEL}, "takes no model"),
        (blanch.whiten, {"preset": "paper", "noise_sample": HISS}, "needs the method adaptive"),
        (blanch.whiten, {"save_model": "m.json"}, "nothing has been learnt"),
        (blanch.enhance, {"max_attenuation_db": -15}, "from 0 to 100"),
        (blanch.enhance, {"signal": "anything"}, "needs a noise sample"),
        (blanch.enhance, {"preset": "fast", "noise_sample": HISS}, "no network runs"),
        (blanch.enhance, {"method": "imcra", "pause": (0, 0.3)}, "takes no noise sample"),
        (blanch.enhance, {"noise_sample": HISS[:100]}, "too short"),
        (blanch.enhance, {"noise_sample": 0 * HISS}, "silent"),
        (blanch.enhance, {"noise_sample": 100 * HISS}, "louder than the whole input"),
        (blanch.enhance, {"noise_sample": (HISS, 16)}, "not kHz"),
        (blanch.enhance, {"noise_sample": np.stack([HISS, HISS])}, "sample has the shape.*swapped"),
        (blanch.enhance, {"noise_sample": "hiss.wav"}, "array of samples, not str"),
        (blanch.enhance, {"noise_sample": HISS, "pause": (0, 0.3)}, "not both"),
        (blanch.enhance, {"pause": (0, 8000)}, "past the signal's end, at 1 s"),
        (blanch.enhance, {"pause": (0.3, 0.1)}, "at least 0.05 s"),
        (blanch.enhance, {"pause": 0.3}, r"\(start, end\)"),
        (blanch.enhance, {"save_model": "talk.wav"}, "must end in .json"),
        (blanch.pitch, {"min_hz": 400, "max_hz": 300}, "above min_hz"),
        (blanch.pitch, {"noise_sample": 100 * HISS}, "louder than the whole input"),
        (blanch.pitch, {"method": "none", "model": MODEL}, "without whitening"),
    ],
)
def test_refused(function: Callable[..., Any], options: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        function(talk(1), RATE, **options)
    assert not any(Path().iterdir())


def test_model_files_that_cannot_be_read_or_written() -> None:
    with pytest.raises(FileNotFoundError):
        blanch.Model("absent.json")
    Path("bad.json").write_bytes(b'{"format": "\xff\xfe')
    with pytest.raises(ValueError, match=r"bad\.json: "):
        blanch.Model("bad.json")
    Path("folder.json").mkdir()
    with pytest.raises(IsADirectoryError, match=r"'folder\.json'"):
        blanch.Model(MODEL).save("folder.json")
    assert len(list(Path().iterdir())) == 2


def test_removing_all_for_want_of_a_voice_warns_unless_asked_for() -> None:
    with pytest.warns(RuntimeWarning, match="next to no voice"):
        blanch.enhance(noise(6), RATE)
    with pytest.warns(RuntimeWarning, match="without the method fixed-nmf"):
        blanch.enhance(noise(6), RATE, method="fixed-nmf")
    blanch.enhance(noise(6), RATE, signal="speech")


def test_linking_to_a_silent_channel_warns() -> None:
    with pytest.warns(RuntimeWarning, match="first channel is silent"):
        blanch.whiten(talk(0.5, 2) * [0, 1], RATE, link=True)


def test_a_sample_that_misfits_one_channel_warns() -> None:
    with pytest.warns(RuntimeWarning, match="in channel 1, the noise sample is"):
        blanch.whiten(talk(1, 2) * [1, 0.001], RATE, noise_sample=HISS)
