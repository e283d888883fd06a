"""Names the usual mistakes in arguments. The library checks their ranges."""

import numbers

import numpy as np


def require_types(kind: type[int] | type[float] | type[str], **keywords: object) -> None:
    """Refuse a keyword that is given, and that the compiled module could not take as this kind."""
    accepted, words = {
        int: (numbers.Integral, "a whole number"),
        float: (numbers.Real, "a number"),
        str: (str, "a name"),
    }[kind]
    for name, value in keywords.items():
        if value is not None and not isinstance(value, accepted):
            raise ValueError(f"{name} is {value!r}, but must be {words}")
        if kind is int and isinstance(value, numbers.Integral) and abs(int(value)) >= 2**31:
            raise ValueError(f"{name} is {value}, which is far too large")


def rate_in_hz(rate: object) -> float:
    """Refuse a rate in kHz, or in the place of the audio."""
    if isinstance(rate, np.ndarray) and rate.ndim == 0:
        rate = rate.item()
    if not isinstance(rate, numbers.Real):
        raise ValueError(
            f"the rate must be a number of Hz, not {type(rate).__name__}; "
            "where both are given, the audio comes first"
        )
    hz = float(rate)
    if 8 <= hz <= 192:
        raise ValueError(f"the rate is {hz:g}, but must be in Hz, not kHz: give {1000 * hz:g}")
    return hz
