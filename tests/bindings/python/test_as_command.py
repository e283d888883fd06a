"""Each function gives what the command gives, under the same options."""

import os
import pickle
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import soundfile
from numpy.typing import NDArray
from signals import MICS, RATE, Audio, error_db, noise, talk, talk_from

import blanch

Options = dict[str, Any]

COMMAND = Path(os.environ.get("BLANCH", Path(__file__).parents[3] / "build/bin/blanch")).resolve()
FIXTURES = Path(__file__).parents[2] / "models/fixtures"
STEREO = talk(channels=2)
# The command may have another FFT, which rounds otherwise. Any option moves a result far more.
SAME_DB = -60

COMMON: list[Options] = [
    {},
    {"preset": "fast"},
    {"preset": "paper"},
    {"method": "mmse"},
    {"model": FIXTURES / "format_1_with_combiner.json"},
    {"noise_sample": noise(0.5, 7)},
    {"noise_sample": noise(0.5, 7, 2) * np.array([1, 0.5], np.float32), "signal": "anything"},
    {"noise_sample": (noise(1, 7), 22050), "signal": "speech"},
    {"noise_sample": (noise(0.5, 7), 22050), "method": "adaptive-nmf", "preset": "paper"},
    {"pause": (0.05, 0.35)},
]


def cases(all_options: list[Options]) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("options", all_options, ids=lambda options: "+".join(options))


def command(verb: str, output: str, options: Options, audio: Audio = STEREO) -> str:
    """Run the command with the options that these keywords stand for, and return what it prints."""
    soundfile.write("in.wav", audio, RATE, "FLOAT")
    words: list[str | Path] = [COMMAND, verb, "in.wav", output]
    for name, value in options.items():
        if name == "noise_sample":
            soundfile.write(
                "n.wav", *(value if isinstance(value, tuple) else (value, RATE)), "FLOAT"
            )
            value = "n.wav"
        if name == "pause":
            value = "{}:{}".format(*value)
        words += ["--" + name.replace("_", "-"), *([] if value is True else [str(value)])]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def table(path: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Read a stereo table as its times and (frames, channels, columns)."""
    rows = np.load(path)
    return rows[::2, 1], rows[:, 2:].reshape(len(rows) // 2, 2, -1)


@cases(
    [
        *COMMON,
        {"signal": "speech"},
        {"order": 4, "noise_dbfs": -30},
        {"link": True, "zero_latency": True},
    ]
)
def test_whiten(options: Options) -> None:
    command("whiten", "out.wav", options)
    assert error_db(blanch.whiten(STEREO, RATE, **options), soundfile.read("out.wav")[0]) < SAME_DB


@cases([*COMMON, {"max_attenuation_db": 6}, {"conventional": True}, {"independent": True}])
def test_enhance(options: Options) -> None:
    command("enhance", "out.wav", options)
    assert error_db(blanch.enhance(STEREO, RATE, **options), soundfile.read("out.wav")[0]) < SAME_DB


@cases([*COMMON, {"signal": "anything"}])
def test_estimate_noise(options: Options) -> None:
    command("noise", "psd.npy", {**options, "presence": "presence.npy"})
    found = blanch.estimate_noise(STEREO, RATE, **options)
    time_s, psd = table("psd.npy")
    np.testing.assert_allclose(found.time_s, time_s, rtol=1e-6)
    assert error_db(found.psd, psd) < SAME_DB
    assert error_db(found.presence, table("presence.npy")[1]) < SAME_DB


def test_frequencies_are_the_commands() -> None:
    command("noise", "out.csv", {}, talk(0.1))
    names = Path("out.csv").read_text().splitlines()[0].split(",")[1:]
    found = blanch.estimate_noise(talk(0.1), RATE).frequency_hz
    np.testing.assert_allclose(found, np.array(names, float))


@cases([*COMMON, {"signal": "anything"}])
def test_detect(options: Options) -> None:
    printed = command("detect", "out.npy", options)
    command("detect", "out.txt", options)
    found = blanch.detect(STEREO, RATE, **options)
    time_s, columns = table("out.npy")
    np.testing.assert_allclose(found.time_s, time_s, rtol=1e-6)
    assert error_db(found.presence, columns[..., 0]) < SAME_DB
    assert error_db(found.snr_db, columns[..., 1]) < SAME_DB
    overall = [float(line.split()[-2]) for line in printed.splitlines()]
    np.testing.assert_allclose(found.overall_snr_db, overall, atol=0.06)
    labels = [line.split("\t")[:2] for line in Path("out.txt").read_text().splitlines()]
    np.testing.assert_allclose(found.segments_s, np.array(labels, float).reshape(-1, 2), atol=1e-6)


@cases([*COMMON[:6], *COMMON[-2:], {"method": "none"}, {"min_hz": 150, "max_hz": 300}])
def test_pitch(options: Options) -> None:
    command("pitch", "out.npy", options)
    found = blanch.pitch(STEREO, RATE, **options)
    time_s, columns = table("out.npy")
    np.testing.assert_allclose(found.time_s, time_s, rtol=1e-6)
    assert error_db(found.f0_hz, columns[..., 0]) < SAME_DB
    assert error_db(found.voicing, columns[..., 1]) < SAME_DB


@cases(
    [
        *COMMON[:5],
        {"signal": "speech", "noise_sample": noise(0.5, 7, 4)},
        {"noise_sample": (noise(1, 7, 4), 44100)},
        {"pause": (0, 0.4)},
        {"elevation_deg": 50, "speed_of_sound_m_s": 300, "no_tracking": True},
    ]
)
def test_direction(options: Options) -> None:
    audio = talk_from(70)
    np.savetxt("mics.csv", MICS, delimiter=",")
    command("direction", "out.npy", {**options, "mics": "mics.csv"}, audio)
    found = blanch.direction(audio, RATE, MICS, **options)
    time_s, azimuth_deg, strength = np.load("out.npy").T
    np.testing.assert_allclose(found.time_s, time_s, rtol=1e-6)
    assert error_db(found.strength, strength) < SAME_DB
    heard = strength > 0.5
    assert heard.any()
    np.testing.assert_allclose(found.azimuth_deg[heard], azimuth_deg[heard], atol=0.1)


def test_saved_models_serve_both() -> None:
    command("enhance", "out.wav", {"pause": (0, 0.4), "save_model": "theirs.json"})
    ours = blanch.enhance(STEREO, RATE, pause=(0, 0.4), save_model="ours.json")
    command("enhance", "again.wav", {"model": "ours.json"})
    assert error_db(soundfile.read("again.wav")[0], ours) < SAME_DB
    model = pickle.loads(pickle.dumps(blanch.Model("theirs.json")))
    assert error_db(blanch.enhance(STEREO, RATE, model=model), ours) < SAME_DB


def test_version() -> None:
    assert (
        subprocess.check_output([COMMAND, "--version"], text=True).split()[1] == blanch.__version__
    )
