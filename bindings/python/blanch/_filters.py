"""Audio in, audio out."""

from numpy.typing import ArrayLike

from . import _native
from ._checks import require_types
from ._model import Model
from ._stream import Stream, WholeSignal, settings_of
from ._types import FilePath, Floats, Method, NoiseSample, Pause, Preset, Signal


class Filter(Stream[_native.Filter]):
    """A stream that gives as much audio as it takes."""

    def process(self, block: ArrayLike) -> Floats:
        """Return a new array of the block's shape, `latency` samples late.

        It is float64 for float64, and otherwise float32 with a full scale of 1.
        """
        return self._native.process(block, False)

    def flush(self) -> Floats:
        """End the stream and return its last `latency` samples. The next block starts anew."""
        tail = self._native.flush()
        self._warn()
        return tail

    def _run(self, whole: WholeSignal) -> Floats:
        aligned = self._native.process(whole.audio, True)[self.latency :]
        whole.conclude(self)
        return aligned


class Whitener(Filter):
    """Makes the noise in a stream white. `whiten` describes the keywords."""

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
        order: int | None = None,
        noise_dbfs: float | None = None,
        link: bool = False,
        zero_latency: bool = False,
    ) -> None:
        settings = settings_of(rate, channels, method, preset, model, signal, noise_sample)
        require_types(int, order=order)
        require_types(float, noise_dbfs=noise_dbfs)
        super().__init__(
            _native.whitener(settings, order, noise_dbfs, bool(link), bool(zero_latency))
        )


class Enhancer(Filter):
    """Removes the noise from a stream. `enhance` describes the keywords."""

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
        max_attenuation_db: float | None = None,
        conventional: bool = False,
        independent: bool = False,
    ) -> None:
        settings = settings_of(rate, channels, method, preset, model, signal, noise_sample)
        require_types(float, max_attenuation_db=max_attenuation_db)
        super().__init__(
            _native.enhancer(settings, max_attenuation_db, bool(conventional), bool(independent))
        )

    def set_max_attenuation_db(self, attenuation_db: float) -> None:
        """Change the limit between blocks, without a click."""
        self._native.set_max_attenuation_db(attenuation_db)


def whiten(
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
    order: int | None = None,
    noise_dbfs: float | None = None,
    link: bool = False,
    zero_latency: bool = False,
) -> Floats:
    """Make the noise white, and keep any event. The result is aligned with the audio.

    `help(blanch)` describes the common keywords. The others are:

    order
        Of the filter; by default it follows the rate.
    noise_dbfs
        Hold the whitened noise at this RMS level, from -120 to 0. By default the filter is monic.
    link
        Give every channel the first one's filter.
    zero_latency
        Take the filter from the past only.
    """
    whole = WholeSignal(audio, rate, noise_sample, pause, save_model)
    stream = Whitener(
        rate,
        whole.channels,
        method=method,
        preset=preset,
        model=model,
        signal=signal,
        noise_sample=whole.noise_sample,
        order=order,
        noise_dbfs=noise_dbfs,
        link=link,
        zero_latency=zero_latency,
    )
    return stream._run(whole)


def enhance(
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
    max_attenuation_db: float | None = None,
    conventional: bool = False,
    independent: bool = False,
) -> Floats:
    """Remove the noise. The result is aligned with the audio.

    It keeps a voice, or with a noise sample or a pause everything else, music included.
    `help(blanch)` describes the common keywords. The others are:

    max_attenuation_db
        Suppress nothing by more than this, from 0 to 100; by default 25.
    conventional
        Use the published OM-LSA gain.
    independent
        Treat the channels apart. By default all get one gain, which keeps a stereo image.
    """
    whole = WholeSignal(audio, rate, noise_sample, pause, save_model)
    stream = Enhancer(
        rate,
        whole.channels,
        method=method,
        preset=preset,
        model=model,
        signal=signal,
        noise_sample=whole.noise_sample,
        max_attenuation_db=max_attenuation_db,
        conventional=conventional,
        independent=independent,
    )
    return stream._run(whole)
