"""Formulas as authors typed them: JSON lines with `latex`, and optional `source`, `document`, `display`, `count`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..io.files import walk_files
from ..io.json_text import parse_json
from .provenance import UNSTATED, get_path_source


class LatexFormula(NamedTuple):
    """One formula, with the collection and the document that it comes from."""

    latex: str
    source: str
    document: str
    is_display: bool
    credit: str = UNSTATED  # a key of `SOURCES`
    occurrence_count: int = 1


def load_latex_dataset(
    paths: Sequence[str | Path], path_sources: Mapping[str | Path, str] | None = None
) -> list[LatexFormula]:
    """Read every `.jsonl` or `.jsonl.xz` file in `paths`. `path_sources` is as for `load_ink_dataset`.

    Raises:
        InputError: A line is not an object with a `latex` string.
    """
    formulas = []
    for file in (file for path in paths for file in walk_files(path, (".jsonl", ".jsonl.xz"))):
        credit = get_path_source(file.name, path_sources or {}) or UNSTATED
        for line_number, line in enumerate(file.data.splitlines(), 1):
            if not line.strip():
                continue
            try:
                record = parse_json(line)
            except InputError as error:
                raise InputError(f"{file.name}, line {line_number}: {error}") from None
            if not isinstance(record, dict) or not isinstance(record.get("latex"), str):
                raise InputError(f'{file.name}, line {line_number}: expected an object with a "latex" string')
            source = str(record.get("source") or Path(file.name).name).partition("-")[0]
            document = str(record.get("document", line_number))
            count = record["count"] if isinstance(record.get("count"), int) and record["count"] > 0 else 1
            formulas.append(LatexFormula(record["latex"], source, document, bool(record.get("display")), credit, count))
    if paths and not formulas:
        raise InputError(f"found no LaTeX formulas in {', '.join(map(str, paths))}")
    return formulas
