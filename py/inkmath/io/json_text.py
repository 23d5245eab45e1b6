"""JSON parsing and serialisation. The depth is checked before parsing, because deep nesting crashes Pyodide."""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError
from ..limits import MAX_NESTING, check_limit


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, UTF-16 or UTF-32 exactly as `json.loads` does."""
    return data.decode(json.detect_encoding(data), errors)


def parse_json(data: bytes | str, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """Parse `data` like `json.loads`. Raise `InputError` if it is invalid or nested deeper than `MAX_NESTING`."""
    try:
        text = data if isinstance(data, str) else decode_text(data)
        if text.count("[") + text.count("{") > MAX_NESTING:
            check_limit(_measure_depth(text), MAX_NESTING, "levels of nesting")
        return json.loads(text, object_hook=object_hook)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def serialise_json(value: Any) -> str:
    """Return compact JSON. NumPy arrays are converted to lists one at a time, to limit memory use."""
    return json.dumps(value, separators=(",", ":"), default=np.ndarray.tolist)


def _measure_depth(text: str) -> int:
    outside_strings = "".join(re.sub(r"(?s)\\.", "", text).split('"')[::2])
    codes = np.frombuffer(outside_strings.encode("ascii", "ignore"), np.uint8) | 0x20  # [ becomes {
    brackets = codes[(codes == ord("{")) | (codes == ord("}"))]
    return int(np.where(brackets == ord("{"), 1, -1).cumsum().max(initial=0))
