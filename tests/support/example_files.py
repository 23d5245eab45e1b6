"""Synthetic versions of the files that the documentation's examples name."""

import shutil
import tarfile

from inkmath import Gallery
from tests.support.datasets import ROOT
from tests.support.synthetic_inputs import (
    SYMBOLS,
    format_annotated_fraction,
    format_inkml,
    jitter_strokes,
    render_formula,
    write_dataset,
    write_json_ink,
)


def write_example_files(directory):
    """Write the files into `directory`. An example that names a new input file needs it added here."""
    alpha_ink = SYMBOLS["\\alpha"]
    (directory / "drawing.inkml").write_text(format_inkml(alpha_ink))
    (directory / "formula.inkml").write_text(format_annotated_fraction())
    render_formula("\\xi").save(directory / "picture.png")
    shutil.copy(ROOT / "tests/fixtures/models-version-1/symbol.npz", directory / "mine.npz")
    with tarfile.open(directory / "test2014.tar.xz", "w:xz") as archive:
        archive.add(directory / "formula.inkml", "formula.inkml")

    gallery = Gallery()
    gallery.add(alpha_ink, "\\alpha")
    gallery.export(directory / "few.json")

    for name in ("folder", "screenshots", "DATA"):
        (directory / name).mkdir()
    for seed in range(3):
        write_json_ink(directory / f"folder/{seed}.json", jitter_strokes(alpha_ink, seed))
    render_formula("\\frac{a + b}{n}").save(directory / "screenshots/fraction.png")
    write_dataset(directory / "DATA/ink.jsonl", writer_count=5)
