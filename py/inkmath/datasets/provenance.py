"""The origin and licence of training data. They are stated by the user or by a file, never inferred from a format."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

UNSTATED = "unstated"


class Source(NamedTuple):
    """The credit that a model file gives to one dataset."""

    name: str
    licence: str


SOURCES = {
    "crohme": Source("CROHME (Mouchère, Viard-Gaudin, Zanibbi, Garain and others)", "CC-BY-NC-SA-3.0"),
    "mathwriting": Source("MathWriting (Google: Gervais, Fadeeva, Maksai)", "CC-BY-NC-SA-4.0"),
    "mathnote": Source("mathnote-ocr (YonatanNemtsov)", "Apache-2.0"),
    "detexify": Source("Detexify (its users and Daniel Kirsch)", "ODbL-1.0"),
    "detypify": Source("Detypify (its users)", "MIT"),
    "uji": Source("UJI Pen Characters (Llorens, Prat, Marzal, Vilar)", "CC-BY-4.0"),
    "pendigits": Source("Pen-Based Handwritten Digits (Alpaydin, Alimoglu)", "CC-BY-4.0"),
    "omniglot": Source("Omniglot (Lake, Salakhutdinov, Tenenbaum)", "MIT"),
    "synthetic": Source("synthetic, from open fonts", "the fonts' licences, listed in docs/licences.md"),
    "open-latex": Source("formulas of open textbooks, PlanetMath and arXiv", "CC BY, CC BY-SA, BSD and CC0"),
    "own": Source("the trainer's own ink", "the trainer's choice"),
    UNSTATED: Source("ink of unstated origin", "unknown; the terms of that data apply"),
}
# The `copyright` annotations of the two collections that were published only as parts of CROHME.
_CROHME_COPYRIGHT_NOTICES = ("LUNAM/IRCCyN", "MfrDB")
_DETEXIFY_ID_PREFIX = "sample:legacy-detexify"


def get_record_source(record_id: object) -> str:
    """Return the dataset that the `id` of a JSON Lines record names, as in `uji:w01:0`, or `UNSTATED`."""
    if str(record_id).startswith(_DETEXIFY_ID_PREFIX):
        return "detexify"
    prefix, separator, _ = str(record_id).partition(":")
    return prefix if separator and prefix in SOURCES else UNSTATED


def get_inkml_source(identifier: str, copyright_notice: str) -> str:
    """Return the dataset that the `UI` or `copyright` annotation of an InkML file names, or `UNSTATED`."""
    names_crohme = identifier.startswith("CROHME_") or copyright_notice in _CROHME_COPYRIGHT_NOTICES
    return "crohme" if names_crohme else UNSTATED


def get_path_source(file_name: str, path_sources: Mapping[str | Path, str]) -> str | None:
    """Return the source of the longest key of `path_sources` that is `file_name` or contains it, if there is one."""
    file_path = Path(os.path.abspath(file_name))
    absolute_sources = {Path(os.path.abspath(path)): source for path, source in path_sources.items()}
    return next((absolute_sources[path] for path in (file_path, *file_path.parents) if path in absolute_sources), None)
