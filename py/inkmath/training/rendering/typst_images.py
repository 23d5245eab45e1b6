"""Render formulas with Typst, for the classifiers that need typeset images but no symbol positions."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

import typst

from ...arrays import iter_batch_slices
from ...errors import InputError
from ...tree import to_typst
from ...tree.latex_parser import parse_latex
from ...tree.nodes import Atom, iter_descendants

_BATCH_SIZE = 40
_FONT_SIZE = 11  # points
_DEFAULT_FONT = "New Computer Modern Math"
_OTHER_FONTS = ("TeX Gyre Termes Math", "TeX Gyre Pagella Math", "DejaVu Math TeX Gyre", "STIX Math", "Asana Math")


class TypstImage(NamedTuple):
    """A black-on-white rendering with a margin."""

    png: bytes
    font_size: float  # pixels


def convert_formulas(latex_formulas: Iterable[str]) -> list[str]:
    """Return the Typst source of each of `latex_formulas` that can be parsed and has several symbols."""
    sources = []
    for latex in latex_formulas:
        with suppress(InputError):
            tree = parse_latex(latex)
            if sum(isinstance(node, Atom) for node in iter_descendants(tree)) > 1:
                sources.append(to_typst(tree))
    return sources


def render_with_typst(sources: Sequence[str], font_sizes: tuple[float, float], rng: Random) -> Iterator[TypstImage]:
    """Yield an image of each of `sources`. Each batch has a random font, and a size in `font_sizes`, in pixels."""
    fonts = typst.Fonts()
    for batch in iter_batch_slices(len(sources), _BATCH_SIZE):
        font = _DEFAULT_FONT if rng.random() < 0.5 else rng.choice(_OTHER_FONTS)
        style = rng.choices(["it", "math.sans(it)", "math.bold(it)", "math.upright(it)"], [7, 1.5, 0.8, 0.7])[0]
        preamble = (
            f"#set page(width: auto, height: auto, margin: {rng.uniform(3, 12):.1f}pt)\n"
            f'#show math.equation: set text(font: ("{font}", "{_DEFAULT_FONT}"), size: {_FONT_SIZE}pt, '
            'top-edge: "bounds", bottom-edge: "bounds")\n'
            f"#let styled(it) = math.equation({style}, block: true)\n"
        )
        pages = "\n#pagebreak()\n".join(f"#styled(${source}$.body)" for source in sources[batch])
        font_size = math.exp(rng.uniform(*map(math.log, font_sizes)))
        pixels_per_inch = font_size / _FONT_SIZE * 72
        files: Any = typst.compile((preamble + pages).encode(), format="png", ppi=pixels_per_inch, font_paths=fonts)
        for file in files if isinstance(files, list) else [files]:
            yield TypstImage(file, font_size)
