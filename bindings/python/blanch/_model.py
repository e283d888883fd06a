"""Models and their files."""

import os
from pathlib import Path

from . import _native
from ._types import FilePath


def model_path(path: FilePath) -> Path:
    """Refuse a name under which a model might replace a recording."""
    if Path(path).suffix.lower() != ".json":
        raise ValueError(f"a model's file must end in .json, but its name is {os.fspath(path)!r}")
    return Path(path)


class Model:
    """What was learnt by `blanch train`, or from a noise sample.

    It never changes, so any number of streams and threads may share it. It can be pickled.
    """

    def __init__(self, path: FilePath) -> None:
        """Read a model's file."""
        Path(path).open("rb").close()  # For Python's own errors, such as FileNotFoundError
        self._native = _native.load_model(Path(path))

    @classmethod
    def _holding(cls, native: _native.Model) -> "Model":
        model = cls.__new__(cls)
        model._native = native
        return model

    def save(self, path: FilePath) -> None:
        """Write a file for `model=` or the command's `--model`. A failure leaves the old one."""
        target = model_path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}")
        try:
            draft.write_text(self._native.text(), encoding="utf-8")
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o777)
            draft.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            draft.unlink(missing_ok=True)

    def __getstate__(self) -> str:
        return self._native.text()

    def __setstate__(self, text: str) -> None:
        self._native = _native.parse_model(text)
