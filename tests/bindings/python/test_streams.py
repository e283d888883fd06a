"""The classes, and how they get on with threads and signals."""

import _thread
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from signals import RATE, error_db, noise, talk

import blanch

STEREO = talk(1, 2)
BLOCKS = np.split(STEREO, [0, 1, 161, 161, 602, 5000])
# Most of a day, in the memory of one sample
ENDLESS = np.broadcast_to(np.float32(0.1), (10**9,))


@pytest.mark.parametrize(
    ("make", "function"), [(blanch.Whitener, blanch.whiten), (blanch.Enhancer, blanch.enhance)]
)
def test_a_filter_gives_its_functions_result_late(make: Any, function: Any) -> None:
    stream = make(RATE, channels=2)
    stream.process(STEREO[::-1])
    stream.reset()
    for _ in range(2):
        out = np.concatenate([*map(stream.process, BLOCKS), stream.flush()])
        np.testing.assert_array_equal(out[stream.latency :], function(STEREO, RATE))
    assert not stream.flush().any()


@pytest.mark.parametrize(
    ("make", "function", "fields"),
    [
        (blanch.NoiseEstimator, blanch.estimate_noise, ["time_s", "psd", "presence"]),
        (blanch.Detector, blanch.detect, ["time_s", "presence", "snr_db"]),
        (blanch.PitchTracker, blanch.pitch, ["time_s", "f0_hz", "voicing"]),
    ],
)
def test_an_analyzer_gives_its_functions_frames(
    make: Any, function: Any, fields: list[str]
) -> None:
    stream = make(RATE, channels=2)
    whole = function(STEREO, RATE)
    for _ in range(2):
        parts = [*map(stream.process, BLOCKS), stream.flush(), stream.flush()]
        for field in fields:
            joined = np.concatenate([getattr(part, field) for part in parts])
            np.testing.assert_array_equal(joined, getattr(whole, field))


def test_a_signal_of_several_parts_is_as_its_blocks() -> None:
    audio = np.tile(STEREO, (35, 1))
    stream = blanch.Whitener(RATE, 2, method="mmse")
    out = np.concatenate([*map(stream.process, np.split(audio, 35)), stream.flush()])
    np.testing.assert_array_equal(out[stream.latency :], blanch.whiten(audio, RATE, method="mmse"))


def test_blocks_must_have_the_streams_channels() -> None:
    with pytest.raises(ValueError, match="swapped"):
        blanch.Enhancer(RATE, 2).process(STEREO[:160].T)
    with pytest.raises(ValueError, match=r"takes \(samples, 1\)"):
        blanch.Enhancer(RATE).process(STEREO)
    with pytest.raises(ValueError, match=r"takes \(samples, 2\)"):
        blanch.Detector(RATE, 2).process(STEREO.ravel())
    with pytest.raises(ValueError, match="channels is 0"):
        blanch.PitchTracker(RATE, 0)
    assert blanch.Enhancer(RATE, 2).process(STEREO[:1]).shape == (1, 2)


def test_the_limit_changes_while_it_runs() -> None:
    stream, hiss = blanch.Enhancer(RATE), noise(1)
    assert np.std(stream.process(hiss)[4000:]) < 0.2 * np.std(hiss)
    stream.set_max_attenuation_db(0)
    assert (
        error_db(stream.process(hiss)[4000:], hiss[4000 - stream.latency : -stream.latency]) < -80
    )


def test_flush_warns_and_still_gives_the_tail() -> None:
    stream = blanch.Enhancer(RATE, noise_sample=100 * noise(0.5))
    stream.process([*noise(1).tolist(), np.nan])
    assert stream.invalid_samples == 1
    with pytest.warns(RuntimeWarning, match="louder|NaN") as caught:
        assert len(stream.flush()) == stream.latency
    assert [warning.filename for warning in caught] == [__file__] * 2


def test_silence_has_no_snr_and_no_segments() -> None:
    found = blanch.detect(np.zeros(RATE), RATE)
    assert np.isnan(found.overall_snr_db)
    assert found.segments_s.shape == (0, 2)


def test_threads_share_a_model() -> None:
    model = blanch.Enhancer(RATE, noise_sample=noise(0.5, 7)).adapted_model()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: blanch.enhance(STEREO, RATE, model=model), range(8)))
    for result in results:
        np.testing.assert_array_equal(result, blanch.enhance(STEREO, RATE, model=model))


def interrupted(work: Callable[[], object], meanwhile: Callable[[], object]) -> None:
    """Expect that another thread can run during endless work, and stop it as Ctrl-C does."""

    def interrupt() -> None:
        try:
            meanwhile()
        finally:
            _thread.interrupt_main()

    timer = threading.Timer(0.1, interrupt)

    def start() -> None:
        timer.start()
        work()

    # A process that a shell started in the background ignores interrupts.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        start()
    timer.join()
    signal.signal(signal.SIGINT, before)


def test_a_long_call_frees_the_gil_refuses_a_second_thread_and_can_be_stopped() -> None:
    stream = blanch.Detector(RATE)

    def wait_for_refusal() -> None:
        def ask_for_ever() -> None:
            while stream.latency > 0:
                time.sleep(0.01)

        with pytest.raises(RuntimeError, match="in use by another thread"):
            ask_for_ever()

    interrupted(lambda: stream.process(ENDLESS), wait_for_refusal)
    stream.reset()
    np.testing.assert_array_equal(
        stream.process(talk(1)).snr_db, blanch.Detector(RATE).process(talk(1)).snr_db
    )


def test_nmf_frees_the_gil_and_can_be_stopped() -> None:
    data = np.random.default_rng(1).random((300, 300))
    interrupted(lambda: blanch.nmf(data, 50, max_iterations=10**6, tolerance=0), lambda: None)
