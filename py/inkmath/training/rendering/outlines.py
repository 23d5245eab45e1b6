"""Glyph outlines, from the catalogue or a font, and their rasters."""

import json
import re
from functools import cache
from pathlib import Path as FilePath
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from ...arrays import Floats
from ...catalogue.symbols import SYMBOL_TABLE_PATH

GLYPHS_PATH = SYMBOL_TABLE_PATH.with_name("glyphs.json")
UNITS_PER_EM = 400
_CODES = {"m": Path.MOVETO, "l": Path.LINETO, "c": Path.CURVE4}


class OutlinePen(BasePen):  # type: ignore[misc]
    """Collects what is drawn with it as a path of lines and cubic curves."""

    def __init__(self, glyphs: Any = None) -> None:
        super().__init__(glyphs)
        self.vertices: list[Any] = []
        self.codes: list[Any] = []

    def _moveTo(self, point: Any) -> None:
        self._add(Path.MOVETO, point)

    def _lineTo(self, point: Any) -> None:
        self._add(Path.LINETO, point)

    def _curveToOne(self, *points: Any) -> None:
        self._add(Path.CURVE4, *points)

    def _add(self, code: Any, *points: Any) -> None:
        self.vertices += points
        self.codes += [code] * len(points)

    def to_path(self) -> Path:
        """Return the segments that have been drawn."""
        return Path(np.array(self.vertices).reshape(-1, 2), self.codes or None)


def to_svg(path: Path) -> list[Any]:
    """Return [x, y, width, height, SVG path data], in integer `UNITS_PER_EM` and relative coordinates."""
    letters = {code: letter for letter, code in _CODES.items()}
    data = previous = ""
    position = np.zeros(2, int)
    for values, code in path.iter_segments(simplify=False):
        points = np.round(values.reshape(-1, 2) * UNITS_PER_EM).astype(int)
        letter = letters[code]
        data += " " if letter == previous != "m" else letter
        data += " ".join(map(str, (points - position).ravel()))
        position, previous = points[-1], letter
    box = [round(value * UNITS_PER_EM) for value in path.get_extents().bounds]
    return [*box, data.replace(" -", "-")]


def _parse_svg_path(data: str) -> Path:
    vertices, codes, position = [], [], np.zeros(2)
    for letter, numbers in re.findall(r"([mlc])([^mlc]*)", data):
        values = np.array(re.findall(r"-?\d+", numbers), float)
        for step in values.reshape(-1, 3 if letter == "c" else 1, 2):
            vertices.append(position + step)
            codes += [_CODES[letter]] * len(step)
            position = vertices[-1][-1]
    return Path(np.concatenate(vertices) / UNITS_PER_EM, codes)


@cache
def load_catalogue_outlines() -> dict[str, Path]:
    """Return each symbol's outline as TeX renders it, by id, in ems with y down."""
    glyphs = json.loads(GLYPHS_PATH.read_text("utf-8"))["glyphs"]
    return {id_: _parse_svg_path(glyph[-1]) for id_, glyph in glyphs.items()}


class Font:
    """The outlines of an OpenType font, in ems with y down."""

    def __init__(self, file: FilePath) -> None:
        self.tables = TTFont(file)
        self.glyphs = self.tables.getGlyphSet()
        self.names: dict[int, str] = self.tables.getBestCmap()

    def get_outline(self, char: str | None) -> Path | None:
        """Return the outline of `char`, or None if the font lacks it or its glyph is empty."""
        if not char or len(char) != 1 or ord(char) not in self.names:
            return None
        return self.get_named_outline(self.names[ord(char)])

    def get_named_outline(self, name: str) -> Path | None:
        """Return the outline of the glyph called `name`, or None if it is empty."""
        pen = OutlinePen(self.glyphs)
        self.glyphs[name].draw(pen)
        scale = 1 / self.tables["head"].unitsPerEm
        is_empty = len(pen.codes) < 3
        return None if is_empty else pen.to_path().transformed(Affine2D().scale(scale, -scale))


def compute_bounds(path: Path) -> tuple[Floats, Floats]:
    """Return the minimum corner and the size of the control points' bounding box, each of shape (2,)."""
    vertices = np.asarray(path.vertices, float)
    return vertices.min(0), np.ptp(vertices, axis=0)


def rasterise_outline(path: Path, scale: float, margin: float = 2, shift: Any = (0, 0)) -> Floats:
    """Return the coverage from 0 to 1, shape (height, width).

    Args:
        path: An outline in ems.
        scale: Pixels per em.
        margin: Pixels of padding on each side.
        shift: An (x, y) offset in pixels.
    """
    origin, size = compute_bounds(path)
    width, height = np.ceil(size * scale + 2 * margin + 1).astype(int)
    renderer = RendererAgg(width, height, 72)
    style = GraphicsContextBase()
    style.set_linewidth(0)
    style.set_snap(False)
    transform = Affine2D().translate(*-origin).scale(scale).translate(margin + shift[0], margin + shift[1])
    renderer.draw_path(style, path, transform, (0, 0, 0))
    return np.asarray(renderer.buffer_rgba())[::-1, :, 3].astype(np.float32) / 255


def rasterise_to_fit(path: Path, pixels: int) -> Floats:
    """Like `rasterise_outline`, scaled so that the outline's longer side is `pixels` long."""
    return rasterise_outline(path, pixels / float(compute_bounds(path)[1].max()))
