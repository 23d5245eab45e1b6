"""Labelled images: a `truth.json` maps image paths, relative to its own directory, to LaTeX."""

import json
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..inputs import IMAGE_SUFFIXES
from ..io.files import File, walk_files
from ..io.json_text import parse_json
from .crohme import strip_math_delimiters

TRUTH_FILE_NAME = "truth.json"


class LabelledImage(NamedTuple):
    """An image file and its ground truth."""

    name: str
    data: bytes
    latex: str

    @property
    def writer(self) -> str:
        """The file name up to its last underscore, so `form_002_E11.webp` is by `form_002`, or else the whole name."""
        file_name = os.path.basename(self.name)
        return file_name.rpartition("_")[0] or file_name


def is_truth_file(name: str) -> bool:
    """Return whether `name` is the path of a `truth.json`."""
    return os.path.basename(name).lower() == TRUTH_FILE_NAME


def normalise_path(name: str) -> str:
    """Return one spelling of a path. Windows writes backslashes, and macOS decomposes accented letters."""
    return unicodedata.normalize("NFC", os.path.normpath(name.replace("\\", "/")))


def parse_image_labels(truth_file: File) -> dict[str, str]:
    """Return the LaTeX labels in a `truth.json`, by normalised image path."""
    if not isinstance(parse_json(truth_file.data), dict):
        raise InputError("expected an object that maps image names to LaTeX")
    entries = json.loads(truth_file.data, object_pairs_hook=list)  # a dict would hide repeated names
    directory = os.path.dirname(truth_file.name)
    labels: dict[str, str] = {}
    for name, latex in entries:
        if not isinstance(latex, str) or not latex.strip():
            raise InputError(f"the label of {name!r} must be a LaTeX string, got {latex!r}")
        if any(character in latex for character in "\b\f"):
            raise InputError(f"the label of {name!r} has a control character: write each backslash twice in JSON")
        path = normalise_path(os.path.join(directory, name))
        if labels.setdefault(path, strip_math_delimiters(latex)) != strip_math_delimiters(latex):
            raise InputError(f"{name!r} has two different labels")
    return labels


def stream_images(paths: Iterable[str | Path], labels: Mapping[str, str]) -> Iterator[LabelledImage]:
    """Yield each image under `paths` whose normalised path is a key of `labels`, once, one in memory at a time."""
    remaining_labels = dict(labels)
    for path in paths if labels else ():
        for file in walk_files(path, IMAGE_SUFFIXES):
            name = normalise_path(file.name)
            if name in remaining_labels:
                yield LabelledImage(name, file.data, remaining_labels.pop(name))


def load_image_dataset(path: str | Path) -> list[LabelledImage]:
    """Return every labelled image of a directory or archive, in path order and named by its file name."""
    labels: dict[str, str] = {}
    for file in walk_files(path, (TRUTH_FILE_NAME,)):
        if is_truth_file(file.name):
            labels |= parse_image_labels(file)
    images = sorted(stream_images([path], labels))
    if missing_names := labels.keys() - {image.name for image in images}:
        raise InputError(f"{min(missing_names)}: {TRUTH_FILE_NAME} names this image, but it was not found")
    return [image._replace(name=os.path.basename(image.name)) for image in images]
