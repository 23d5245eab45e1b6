"""Explicit checks of a model file's contents.

Each architecture validates its arrays when it is loaded. An exception in a forward pass is therefore
a programming error, and is never reported as a corrupt file.
"""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError


class InvalidModelError(InputError):
    """A model file is corrupt, inconsistent or of another format."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"not an inkmath model, or a corrupt one ({reason})")


def check_shape(arrays: Mapping[str, Any], name: str, *expected_shape: int | None) -> tuple[int, ...]:
    """Return the shape of the non-empty array `name`. None in `expected_shape` accepts any length."""
    if name not in arrays:
        raise InvalidModelError(f"array {name!r} is missing")
    shape: tuple[int, ...] = arrays[name].shape
    is_compatible = len(shape) == len(expected_shape) and all(
        length > 0 and expected in (None, length) for length, expected in zip(shape, expected_shape, strict=True)
    )
    if not is_compatible:
        description = ", ".join("any" if expected is None else str(expected) for expected in expected_shape)
        raise InvalidModelError(f"array {name!r} has shape {shape}, expected ({description})")
    return shape


def check_indices(arrays: Mapping[str, Any], name: str, length: int | None, upper_bound: int) -> int:
    """Return the length of the 1-D array `name`, whose values must be integers in [0, upper_bound)."""
    (actual_length,) = check_shape(arrays, name, length)
    indices = arrays[name]
    if indices.dtype.kind not in "iu" or int(indices.min()) < 0 or int(indices.max()) >= upper_bound:
        raise InvalidModelError(f"array {name!r} must hold integers from 0 to {upper_bound - 1}")
    return actual_length


def get_class_labels(header: Mapping[str, Any]) -> list[str]:
    """Return the header's `classes`, which must be a non-empty list of strings."""
    labels = header.get("classes")
    if not isinstance(labels, list) or not labels or not all(isinstance(label, str) for label in labels):
        raise InvalidModelError("the header's 'classes' must be a non-empty list of strings")
    return labels


def check_class_count(output_width: int, class_count: int) -> None:
    """Check that a model has one output for each of the distinct classes in its header."""
    if output_width != class_count:
        raise InvalidModelError(f"weights for {output_width} classes do not fit the header's {class_count}")
