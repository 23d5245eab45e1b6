"""The model file: a NumPy `.npz` of numeric arrays and one JSON header. Loading it runs no code."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..io.json_text import parse_json
from ..limits import MAX_MODEL_BYTES, check_limit
from .validation import InvalidModelError, check_shape

FORMAT_VERSION = 1
MODEL_COMPONENTS = ("symbol", "picture", "formula", "picture-formula", "picture-ink", "picture-handwriting", "page")
WEIGHTS_DIRECTORY = Path(__file__).parent.with_name("weights")
_HEADER_KEY = "header"
_STEP_SUFFIX = ".step"  # `name.step` holds the quantisation step of each row of `name`
_MAX_UNQUANTISED_SIZE = 8192  # elements


class MissingModelError(InputError):
    """A model component is not among the shipped weights. In the browser, it has yet to be fetched."""

    def __init__(self, component: str) -> None:
        super().__init__(f"this build of inkmath has no {component} model")
        self.component = component


class Model(NamedTuple):
    """One model component: a header with `part`, `classes` and `sources`, and its arrays by name."""

    header: dict[str, Any]
    arrays: dict[str, Any]

    @property
    def component(self) -> str:
        """One of `MODEL_COMPONENTS`."""
        return str(self.header["part"])

    def select_arrays(self, prefix: str) -> dict[str, Any]:
        """Return the arrays whose names start with `prefix`, with the prefix removed."""
        return {name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)}


def serialise_model(model: Model, levels: int | None = None) -> bytes:
    """Return the contents of a model file.

    Args:
        model: The component to store.
        levels: If given (at most 127), each row of a large matrix is quantised symmetrically to the
            integers from -levels to levels. The error is at most the row's peak over 2 * levels.
    """
    header = json.dumps({"format": FORMAT_VERSION} | model.header, ensure_ascii=False)
    stored: dict[str, Any] = {_HEADER_KEY: np.frombuffer(header.encode(), np.uint8)}
    for name, array in model.arrays.items():
        if levels and array.dtype.kind == "f" and array.ndim == 2 and array.size > _MAX_UNQUANTISED_SIZE:
            step = np.maximum(abs(array).max(1, keepdims=True), 1e-12) / levels
            stored[name] = np.round(array / step).astype(np.int8)
            stored[name + _STEP_SUFFIX] = step.astype(np.float32)
        else:
            stored[name] = array
    file = io.BytesIO()
    np.savez_compressed(file, **stored)
    return file.getvalue()


def deserialise_model(data: bytes) -> Model:
    """Parse the contents of a model file. Floating-point and quantised arrays become float32."""
    stored = _unpack_arrays(data)
    check_shape(stored, _HEADER_KEY, None)
    header = parse_json(stored.pop(_HEADER_KEY).tobytes())
    if not isinstance(header, dict) or not {"format", "part"} <= header.keys():
        raise InvalidModelError("the header must be an object with 'format' and 'part'")
    if header["format"] != FORMAT_VERSION:
        raise InputError(f"the model has format {header['format']}; this inkmath reads {FORMAT_VERSION}")
    if header["part"] not in MODEL_COMPONENTS:
        raise InputError(f"the model is for an unknown part, {header['part']!r}")
    return Model(header, _dequantise_arrays(stored))


def load_shipped_model(component: str) -> Model:
    """Load one of `MODEL_COMPONENTS` from the package's own weights."""
    path = WEIGHTS_DIRECTORY / f"{component}.npz"
    if not path.exists():
        raise MissingModelError(component)
    return deserialise_model(path.read_bytes())


def _unpack_arrays(data: bytes) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked_size = sum(entry.file_size for entry in archive.infolist())
            check_limit(unpacked_size, MAX_MODEL_BYTES, "bytes in a model")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
    except InputError:
        raise
    except Exception as error:  # only library parsers run above, and NumPy's alone raises six unrelated types
        raise InvalidModelError(str(error)) from None


def _dequantise_arrays(stored: Mapping[str, Any]) -> dict[str, Any]:
    for name, array in stored.items():
        if array.dtype.kind not in "buif" or not np.isfinite(array).all():
            raise InvalidModelError(f"array {name!r} has values that are not finite numbers")
    arrays = {name: array for name, array in stored.items() if not name.endswith(_STEP_SUFFIX)}
    for name, array in arrays.items():
        step_name = name + _STEP_SUFFIX
        if step_name in stored:
            row_count, _ = check_shape(stored, name, None, None)
            check_shape(stored, step_name, row_count, 1)
            arrays[name] = np.multiply(array, stored[step_name], dtype=np.float32)
        elif array.dtype.kind == "f":
            arrays[name] = array.astype(np.float32)
    return arrays
