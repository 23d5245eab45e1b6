"""A self-contained HTML report. Each `render_*` function returns markup in which all text is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..image import IntensityImage
from ..ink import Ink, preprocess_ink
from ..inputs import Input
from ..io.files import write_files
from .symbols import SymbolMetrics

PAGE_NAME = "index.html"
_PROLOGUE = '<!doctype html><html lang="en"><meta charset="utf-8"><title>'
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse } th, td { padding: .25rem .7rem; border-bottom: 1px solid #8884 }
td { text-align: right; font-variant-numeric: tabular-nums } td:first-child, th { text-align: left }
svg { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round; vertical-align: middle }
svg text { fill: currentColor; stroke: none; font-size: 12px }
"""
_COLOURS = ("#3b6fd4", "#d9662b")


class Html(str):
    """Markup that is already safe."""

    __slots__ = ()


def write_report(
    directory: Path, title: str, sections: Iterable[str], attachments: Mapping[Path, bytes] | None = None
) -> Path:
    """Write `index.html` in `directory`, in one transaction with the files `attachments`, and return its path."""
    head = f"{_PROLOGUE}{escape(title)}</title><style>{_STYLE}</style>"
    page = f"{head}<h1>{escape(title)}</h1>{''.join(sections)}</html>"
    page_path = directory / PAGE_NAME
    write_files({**(attachments or {}), page_path: page.encode(errors="replace")})
    return page_path


def is_report(title_prefix: str, data: bytes) -> bool:
    """Return whether `data` is a page from `write_report` whose title starts with `title_prefix`."""
    return data.startswith(f"{_PROLOGUE}{escape(title_prefix)}".encode())


def render_table(title: str, rows: Sequence[Mapping[str, Any]], note: str = "") -> str:
    """Return a section with a table. The keys of `rows` are the column headings."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    head = "".join(f"<th>{escape(column)}</th>" for column in columns)
    body = "".join(
        f"<tr>{''.join(f'<td>{_format_cell(row.get(column))}</td>' for column in columns)}</tr>" for row in rows
    )
    return f"<h2>{escape(title)}</h2><p>{escape(note)}</p><table><tr>{head}</tr>{body}</table>"


def _format_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 1 else f"{value:g}"
    return value if isinstance(value, Html) else escape("" if value is None else str(value))


def render_drawings(inks: Sequence[Ink]) -> Html:
    """Return an inline SVG thumbnail for each drawing."""
    traces = preprocess_ink(inks)
    paths = (
        "".join("M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in stroke * 50) for stroke in traces.to_ink(row))
        for row in range(len(inks))
    )
    return Html(
        "".join(
            f'<svg width="44" height="44" viewBox="-64 -64 128 128" stroke-width="4"><path d="{path}"/></svg>'
            for path in paths
        )
    )


def render_confusions(metrics: SymbolMetrics, inputs: Sequence[Input], max_rows: int = 20) -> str:
    """Return a section with the most frequent errors, and thumbnails of up to eight of `inputs` for each."""
    pairs = list(zip(metrics.targets, metrics.predictions, strict=True))
    errors = [(pair, count) for pair, count in metrics.count_confusions().most_common() if pair[0] != pair[1]]
    rows = []
    for (target, prediction), count in errors[:max_rows]:
        inks = [
            sample
            for sample, pair in zip(inputs, pairs, strict=True)
            if pair == (target, prediction) and not isinstance(sample, IntensityImage)
        ]
        thumbnails = render_drawings(inks[:8]) if inks else None
        rows.append({"truth": target, "prediction": prediction, "count": count, "ink": thumbnails})
    return render_table("The most confused pairs", rows)


def render_chart(title: str, x_label: str, x_values: Sequence[float], lines: Mapping[str, Sequence[float]]) -> str:
    """Return a section with a line chart of one or two series of percentages. The `x_values` are spaced evenly."""
    values = np.array(list(lines.values()))
    low, high = np.floor(values.min()), np.ceil(values.max() + 1e-9)
    xs = np.linspace(60, 480, len(x_values))
    elements = ['<path d="M50 10V210H490"/>', f'<text x="270" y="246">{escape(x_label)}</text>']
    elements += [f'<text x="{x - 8:.0f}" y="228">{x_value:g}</text>' for x, x_value in zip(xs, x_values, strict=True)]
    elements += [f'<text x="6" y="{y}">{level:.0f}%</text>' for y, level in ((204, low), (24, high))]
    for name, line, colour in zip(lines, values, _COLOURS, strict=False):
        ys = 200 - (line - low) / (high - low) * 180
        points = " ".join(f"{x:.0f},{y:.0f}" for x, y in zip(xs, ys, strict=True))
        elements.append(
            f'<polyline points="{points}" stroke="{colour}" stroke-width="2.5"/>'
            f'<text x="492" y="{ys[-1] + 4:.0f}">{escape(name)}</text>'
        )
    frame = f'<svg width="620" height="250" role="img" aria-label="{escape(title)}">'
    return f"<h2>{escape(title)}</h2>{frame}{''.join(elements)}</svg>"
