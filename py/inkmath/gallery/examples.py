"""A gallery example and its JSON record. Examples hold raw ink or pixels, so they are independent of any model."""

import base64
import hashlib
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..catalogue.formula_symbols import resolve_formula_symbol
from ..errors import InputError
from ..image import IntensityImage
from ..ink import coerce_ink
from ..inputs import Input, coerce_input
from ..limits import MAX_GALLERY_EXAMPLES, check_limit

_MAX_IMAGE_SIDE = 256  # pixels; the feature extractor uses far fewer


class Example(NamedTuple):
    """One drawing or image.

    Attributes:
        id: A hash of `item`, so merging never duplicates an example.
        label: The label that the user gave or confirmed.
        item: The strokes or pixels.
        guess: The label that batch labelling inferred. Only an example without `label` has one.
        confidence: The probability of `guess`, from 0 to 1.
        file: The name of the source file, if the record had one.
    """

    id: str
    label: str | None
    item: Input
    guess: str | None = None
    confidence: float | None = None
    file: str | None = None

    def to_record(self) -> dict[str, Any]:
        """Return the example as the gallery file stores it, for `serialise_json`."""
        record: dict[str, Any] = {"id": self.id, "label": self.label}
        if self.guess is not None:
            record |= {"guess": self.guess, "confidence": self.confidence}
        if self.file is not None:
            record["file"] = self.file
        if isinstance(self.item, IntensityImage):
            height, width = self.item.intensity.shape
            pixels = base64.b64encode(self.item.intensity.tobytes()).decode()
            record["picture"] = {"width": width, "height": height, "darkness": pixels}
        else:
            record["strokes"] = self.item
        return record


def create_example(strokes_or_image: Any, label: str | None) -> Example:
    """Validate an input and normalise the spelling of its label."""
    return _identify_example(coerce_input(strokes_or_image), label)


def _identify_example(sample: Input, label: str | None) -> Example:
    if isinstance(sample, IntensityImage):
        sample = sample.downsample_to(_MAX_IMAGE_SIDE)
    digest = hashlib.blake2b(digest_size=12)
    for array in [sample.intensity] if isinstance(sample, IntensityImage) else sample:
        digest.update(b"(%d, %d)" % array.shape + (array + 0).tobytes())  # adding 0 turns -0.0 into 0.0
    return Example(digest.hexdigest(), None if label is None else resolve_formula_symbol(label).id, sample)


def pack_strokes(record: dict[str, Any]) -> dict[str, Any]:
    """Object hook for `parse_json` that converts an example's strokes to arrays: lists use ten times the memory."""
    if "label" in record and "strokes" in record:
        with suppress(InputError):  # `parse_records` reports it, with the example's position
            record["strokes"] = coerce_ink(record)
    return record


def parse_records(records: Any) -> list[Example]:
    """Convert the `examples` list of a gallery file. An error names the 1-based position of the invalid record."""
    if not isinstance(records, list):
        raise InputError('a gallery needs a list of "examples"')
    check_limit(len(records), MAX_GALLERY_EXAMPLES, "gallery examples")
    examples = []
    for position, record in enumerate(records, 1):
        try:
            examples.append(_parse_record(record))
        except InputError as error:
            raise InputError(f"example {position}: {error}") from None
    return examples


def _parse_record(record: Any) -> Example:
    if not isinstance(record, dict):
        raise InputError("expected an object")
    sample = _parse_image(record["picture"]) if "picture" in record else coerce_ink(record)
    example = _identify_example(sample, record.get("label"))
    if isinstance(record.get("file"), str):
        example = example._replace(file=record["file"])
    if example.label is not None or record.get("guess") is None:
        return example
    confidence = record.get("confidence")
    if not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
        raise InputError(f'the "confidence" of a guess must be a number from 0 to 1, got {confidence!r:.40}')
    return example._replace(guess=resolve_formula_symbol(record["guess"]).id, confidence=confidence)


def _parse_image(image: Any) -> IntensityImage:
    with suppress(ValueError, TypeError, KeyError, OverflowError):
        pixels = np.frombuffer(base64.b64decode(image["darkness"], validate=True), np.uint8)
        shape = int(image["height"]), int(image["width"])
        if shape == (image["height"], image["width"]) and min(shape) > 0 and pixels.max() > 127:
            return IntensityImage(pixels.reshape(shape))
    raise InputError('"picture" needs integer "width" and "height", and that many base64 "darkness" bytes, not blank')
