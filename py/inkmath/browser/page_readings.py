"""The pages that are being read. Each call does a little work, so that the worker can serve others in between."""

import time
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from ..recognizer.pages import PageReading, TextRuns

_STEP_SECONDS = 0.1


class PageReadings(dict[int, "PageReading"]):
    """The open readings, by the id that the caller chose."""

    def __missing__(self, reading_id: int) -> PageReading:
        raise InputError("the reading of this page was interrupted")

    def advance(self, reading_id: int) -> dict[str, Any]:
        """Return the next `formulas`, the `progress` from 0 to 1, and whether the page `is_complete`."""
        reading = self[reading_id]
        del self[reading_id]  # after an exception its iterator would end early, as if the page had no more formulas
        is_complete = True
        deadline = time.monotonic() + _STEP_SECONDS
        formulas = []
        for formula in reading:
            formulas.append(formula.as_dict())
            if time.monotonic() > deadline:
                is_complete = False
                break
        self[reading_id] = reading
        return {"formulas": formulas, "progress": reading.progress, "is_complete": is_complete}

    def finish(self, reading_id: int, text_layer: TextRuns) -> list[str | int]:
        """Return the page's Markdown as `PageReading.segments`."""
        reading = self[reading_id]
        reading.finish(text_layer)
        return reading.segments
