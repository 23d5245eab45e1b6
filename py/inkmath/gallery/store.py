"""A gallery and its file."""

from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.files import read_file, write_file
from ..io.json_text import parse_json, serialise_json
from ..limits import MAX_GALLERY_EXAMPLES, check_limit
from .examples import Example, create_example, pack_strokes, parse_records
from .merging import Annotation, MergePolicy, select_updates

FORMAT, VERSION = "inkmath-gallery", 1
MAX_GALLERY_BYTES = 1_000_000_000  # holds a full batch (MAX_BATCH_INPUTS) of images of the maximum size


class NotAGalleryError(InputError):
    """The data is not a gallery file, as opposed to a gallery file with an invalid example or version."""


def read_examples(data: bytes | str) -> list[Example]:
    """Parse the content of a gallery file."""
    check_limit(len(data), MAX_GALLERY_BYTES, "bytes in a gallery file")
    try:
        content = parse_json(data, pack_strokes)
    except InputError as error:
        raise NotAGalleryError(str(error)) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise NotAGalleryError("not an inkmath gallery")
    if content.get("version") != VERSION:
        raise InputError(f"the gallery has version {content.get('version')!r}; this inkmath reads {VERSION}")
    return parse_records(content.get("examples"))


def _get_annotation(example: Example) -> Annotation:
    return Annotation(example.id, example.label, example.guess, example.confidence)


class Gallery:
    """Examples in insertion order. Every edit is atomic, and increments `revision` if it changes anything."""

    def __init__(self) -> None:
        self._examples: dict[str, Example] = {}
        self.revision = 0
        self._change_revisions: dict[str, int] = {}  # of each id's last change, in ascending order

    def __len__(self) -> int:
        return len(self._examples)

    def __contains__(self, example_id: object) -> bool:
        return example_id in self._examples

    def add(self, strokes_or_image: Any, label: str | None) -> str:
        """Teach an example, or add an unlabelled one if `label` is None. Returns its id."""
        example = create_example(strokes_or_image, label)
        self.merge([example], "replace_labels")
        return example.id

    def relabel(self, example_id: str, label: str | None) -> None:
        """Replace an example's label or guess with `label`."""
        example = self._get_example(example_id)
        self.merge([create_example(example.item, label)._replace(file=example.file)], "replace_all")

    def remove(self, example_id: str) -> Example:
        """Delete an example, and return it."""
        example = self._get_example(example_id)
        del self._examples[example_id]
        self._record_changes([example_id])
        return example

    def merge(self, examples: Iterable[Example], policy: MergePolicy = "keep_labels") -> int:
        """Store examples according to `policy`. Returns the number that were added or changed."""
        incoming = [*examples]
        stored = {example.id: _get_annotation(self._examples[example.id]) for example in incoming if example.id in self}
        indices = select_updates(stored, map(_get_annotation, incoming), policy)
        updates = {incoming[index].id: incoming[index] for index in indices}
        self.check_capacity(updates)
        if updates:
            self._examples |= updates
            self._record_changes(updates)
        return len(updates)

    def _record_changes(self, example_ids: Iterable[str]) -> None:
        self.revision += 1
        for example_id in example_ids:
            self._change_revisions.pop(example_id, None)
            self._change_revisions[example_id] = self.revision

    def list_changes(self, revision: int) -> dict[str, Example | None]:
        """Return the examples that changed after `revision` by id, oldest change first. A removed one is None."""
        entries = [*takewhile(lambda entry: entry[1] > revision, reversed(self._change_revisions.items()))]
        return {example_id: self._examples.get(example_id) for example_id, _ in reversed(entries)}

    def check_capacity(self, example_ids: Iterable[str]) -> None:
        """Raise `InputError` if adding these examples would exceed `MAX_GALLERY_EXAMPLES`."""
        new_ids = {example_id for example_id in example_ids if example_id not in self}
        check_limit(len(self) + len(new_ids), MAX_GALLERY_EXAMPLES, "gallery examples")

    def import_(self, source: str | Path | bytes) -> int:
        """Merge a gallery file, given by its path or its bytes. Stored labels stay. Returns the number of updates."""
        data = source if isinstance(source, bytes) else read_file(source, MAX_GALLERY_BYTES)
        return self.merge(read_examples(data))

    def export(self, path: str | Path | None = None) -> bytes:
        """Return the gallery file's content, and write it to `path` if given. It is never too large to import."""
        records = [example.to_record() for example in self._examples.values()]
        data = serialise_json({"format": FORMAT, "version": VERSION, "examples": records}).encode()
        check_limit(len(data), MAX_GALLERY_BYTES, "bytes in a gallery file")
        if path is not None:
            write_file(path, data)
        return data

    def _get_example(self, example_id: str) -> Example:
        if example_id not in self._examples:
            raise InputError(f"the gallery has no example {example_id!r}")
        return self._examples[example_id]

    def list_support_examples(self) -> list[Example]:
        """Return the examples that take part in recognition: all except guesses."""
        return [example for example in self._examples.values() if example.guess is None]

    def list(self) -> list[Example]:
        """Return every example, oldest first."""
        return [*self._examples.values()]
