from typing import Any

import numpy as np
import pytest
from signals import MICS, RATE, noise, talk_from

import blanch

AUDIO = talk_from(250)


def test_a_stream_in_a_plane_finds_the_talker_as_the_function_does() -> None:
    whole = blanch.direction(AUDIO, RATE, MICS)
    np.testing.assert_allclose(whole.azimuth_deg[whole.strength.argmax()], 250, atol=3)
    stream = blanch.DirectionFinder(RATE, MICS[:, :2].tolist())
    parts = [*map(stream.process, np.array_split(AUDIO, 23)), stream.flush()]
    np.testing.assert_array_equal(np.concatenate([p.azimuth_deg for p in parts]), whole.azimuth_deg)


def test_a_dead_microphone_warns() -> None:
    with pytest.warns(RuntimeWarning, match="channel 2 is dead"):
        blanch.direction(AUDIO * [1, 1, 0, 1], RATE, MICS)


@pytest.mark.parametrize(
    ("audio", "mics", "options", "cause"),
    [
        (AUDIO.T, MICS, {}, "swapped"),
        (AUDIO, MICS.T, {}, "pass its transpose"),
        (AUDIO, MICS[:3], {}, "3 rows.* number 4"),
        (AUDIO, 1000 * MICS, {}, "in metres"),
        (AUDIO, MICS * np.nan, {}, "not a finite number"),
        (AUDIO, "mics.csv", {}, "array of positions"),
        (AUDIO[:, [0, 0, 0, 0]], MICS, {}, "fewer than two microphones work"),
        (AUDIO, MICS, {"noise_sample": noise(1)}, "one for each microphone"),
        (AUDIO, MICS, {"noise_sample": (noise(1, 7, 4), 8000)}, "lacks the upper band"),
    ],
)
def test_refused(audio: Any, mics: Any, options: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        blanch.direction(audio, RATE, mics, **options)
