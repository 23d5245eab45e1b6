"""Strokes as binary data, which `web/src/shared/packed-strokes.ts` writes. Parsing them as JSON is ten times slower."""

from typing import Any

import numpy as np

SIZES_KEY = "stroke_sizes"


def unpack_strokes(records: Any, data: bytes) -> None:
    """Give each record that has `SIZES_KEY` its "strokes", in place. Other records are unchanged.

    Args:
        records: Gallery records, not yet validated.
        data: The points of all those strokes, as float64 x and y.
    """
    points = np.frombuffer(data).reshape(-1, 2)
    offset = 0
    for record in records if isinstance(records, list) else ():
        if isinstance(record, dict) and SIZES_KEY in record:
            record["strokes"] = []
            for size in record[SIZES_KEY]:
                record["strokes"].append(points[offset : offset + size])
                offset += size
