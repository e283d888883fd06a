"""Runs the Python of a page from top to bottom, on made recordings."""

import inspect
import re
from pathlib import Path

import matplotlib
import pytest
import soundfile
from signals import RATE, noise, talk, talk_from

import blanch

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", ROOT / "docs/python.md") if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_runs(page: Path) -> None:
    matplotlib.use("Agg")
    for name in ("talk", "noisy", "tape"):
        soundfile.write(f"{name}.wav", talk(4), RATE)
    soundfile.write("hiss.wav", noise(1, 7), RATE)
    soundfile.write("array.wav", talk_from(70), RATE)
    text = page.read_text()
    names: dict[str, object] = {}
    for block in BLOCK.finditer(text):
        lines_before = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(lines_before + block[1], page, "exec"), names)
    assert names["blanch"] is blanch


def test_the_manual_and_the_docstrings_cover_every_name() -> None:
    manual = (ROOT / "docs/python.md").read_text()
    for name in blanch.__all__:
        member = getattr(blanch, name)
        assert member.__doc__
        keywords = inspect.signature(member).parameters if name != "Model" else {}
        assert all(re.search(rf"\b{word}\b", manual) for word in (name, *keywords)), name
