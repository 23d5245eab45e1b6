"""Degrade a typeset page, find its lines as inference does, and label them from the PDF's glyphs."""

import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from ...arrays import Bytes, Floats, Indices
from ...document.config import DEFAULT_PAGE_CONFIG
from ...document.lines import Line, find_lines
from ...document.networks import UNKNOWN_CHARACTER, LineKind
from ...document.page_image import PageImage, prepare_page
from ...document.strips import Strip, extract_strip
from ...image import extract_intensity
from ...limits import PDF_DPI
from ..augmentation.capture_degradation import add_blur, add_speckles, binarise, compress_jpeg
from ..rendering.documents import TypesetGlyph, read_glyphs
from .documents import SINGLE_SYMBOL_COMMANDS, Region, Role

CHARACTERS = [
    UNKNOWN_CHARACTER,
    *string.ascii_letters,
    *string.digits,
    *string.punctuation,
    *"“”‘’–—•□éèêáàäöüóíñçőøßÉ",
    *SINGLE_SYMBOL_COMMANDS.values(),
]
_CLASS_INDICES = {character: index for index, character in enumerate(CHARACTERS)}
_EQUIVALENT_CHARACTERS = str.maketrans("−µ\u2126∆′∗∣\u00ad", "-μΩΔ'*|-")
_OPERATORS = frozenset("≤≥≠≡≈∼≃≅∈∉⊂⊆⊃⊇→←↦⇒⇔⟶⟹×·⋅∘◦∪∩∧∨⊕⊗±∖⩽⩾")
_LINE_KINDS = {
    Role.PROSE: LineKind.PROSE,
    Role.INLINE: LineKind.PROSE,
    Role.HEADING: LineKind.HEADING,
    Role.DISPLAY: LineKind.DISPLAY,
    Role.TAG: LineKind.DISPLAY,
    Role.FIGURE: LineKind.FIGURE,
}
_MIN_MATH_SPACE = 0.36  # cap heights of blank between a formula and a word, for a space
COLUMN_LABELS = np.dtype([
    ("centre_distance", np.float16),  # to the nearest glyph, which the next three describe
    ("character", np.uint8),
    ("has_space", np.bool_),
    ("is_single_symbol", np.bool_),
    ("is_math", np.bool_),
    ("kind", np.uint8),
])  # fmt: skip


class LabelledLine(NamedTuple):
    """A line with the targets of both networks."""

    line: Line
    strip: Strip  # without its columns
    pixels: Bytes  # (column_count, STRIP_HEIGHT)
    column_labels: Any  # (column_count,) of `COLUMN_LABELS`
    kind: LineKind
    block: int


class LabelledPage(NamedTuple):
    """The lines of a page in reading order."""

    lines: list[LabelledLine]
    cap_height: float


def label_page(pdf_page: Any, regions: Sequence[Region], rng: np.random.Generator) -> LabelledPage:
    """Render a `PdfPage` at a random resolution and quality, and return its labelled lines."""
    dpi = rng.choice([rng.uniform(90, 130), rng.uniform(130, 180), 150, 150, PDF_DPI, rng.uniform(180, 240)])
    scale = float(dpi / 72)
    bitmap = pdf_page.render(scale, grayscale=True)
    pixels_per_point = np.tile(np.divide((bitmap.width, bitmap.height), pdf_page.get_size()), 2)
    image = _degrade_page(bitmap.to_pil(), 10 * scale, rng)
    page = prepare_page(extract_intensity(np.asarray(image)), DEFAULT_PAGE_CONFIG.geometry)
    lines = find_lines(page, DEFAULT_PAGE_CONFIG.geometry)
    glyphs = [glyph for glyph in read_glyphs(pdf_page) if glyph.region < len(regions)]
    if not lines or not glyphs or page.image.angle:
        return LabelledPage([], page.cap_height)
    boxes = np.array([glyph.box for glyph in glyphs]) * pixels_per_point
    boxes = (boxes - np.tile(page.image.origin, 2)) / page.image.scale
    line_indices = _assign_glyphs(boxes, lines, page.cap_height)
    region_indices = np.array([glyph.region for glyph in glyphs])

    labelled_lines = []
    for index, line in enumerate(lines):
        members = np.flatnonzero(line_indices == index)
        members = members[(boxes[members, 0] + boxes[members, 2]).argsort(kind="stable")]
        roles = Counter((regions[region].role, regions[region].block) for region in region_indices[members].tolist())
        role, block = roles.most_common(1)[0][0] if roles else (Role.FIGURE, -1)
        kind = _LINE_KINDS[role]
        if {role for role, _ in roles} == {Role.INLINE} and _is_fragment(index, boxes, line_indices, region_indices):
            kind = LineKind.FRAGMENT
        line_glyphs = [glyphs[member] for member in members]
        labelled_lines.append(_label_line(page, line, line_glyphs, boxes[members], regions, kind, block))
    return LabelledPage(labelled_lines, page.cap_height)


def _degrade_page(image: Image.Image, font_size: float, rng: np.random.Generator) -> Image.Image:
    draw = rng.random()
    if draw < 0.5:
        return image
    if draw < 0.62:  # the stroke weights of other renderers
        exponent = np.exp(rng.uniform(-0.6, 0.7))
        return image.point([round(255 * (level / 255) ** exponent) for level in range(256)])
    if draw < 0.72:
        return add_blur(image, font_size, rng)
    if draw < 0.8 or font_size < 19:
        return compress_jpeg(image, font_size, rng)
    values = np.asarray(add_speckles(image.filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.6))), 3 * font_size, rng))
    noise = rng.integers(0, rng.integers(1, 50), values.shape, np.uint8)
    image = binarise(Image.fromarray(np.maximum(values, noise) - noise), font_size, rng)
    return image.filter(ImageFilter.GaussianBlur(0.5)) if rng.random() < 0.5 else image  # as after deskewing


def _assign_glyphs(boxes: Floats, lines: Sequence[Line], unit: float) -> Indices:
    """Return the index of the line of each glyph, or -1."""
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T[..., None]
    x0, y0, x1, y1 = np.array([line.box for line in lines]).T
    distances = abs(y - np.array([line.baseline - 0.42 * unit for line in lines]))
    distances[(x < x0) | (x > x1) | (y < y0 - 1) | (y > y1 + 1)] = np.inf
    line_indices: Indices = np.where(np.isfinite(distances.min(1)), distances.argmin(1), -1)
    return line_indices


def _is_fragment(index: int, boxes: Floats, line_indices: Indices, region_indices: Indices) -> bool:
    """Whether the line's first formula also has glyphs directly above or below, on a longer line."""
    members = np.flatnonzero(line_indices == index)
    for neighbour in (index - 1, index + 1):
        others = boxes[(line_indices == neighbour) & (region_indices == region_indices[members[0]])]
        is_longer = np.count_nonzero(line_indices == neighbour) > len(members)
        if is_longer and ((others[:, 0] < boxes[members, 2].max()) & (others[:, 2] > boxes[members, 0].min())).any():
            return True
    return False


def _label_line(
    page: PageImage,
    line: Line,
    glyphs: Sequence[TypesetGlyph],
    boxes: Floats,
    regions: Sequence[Region],
    kind: LineKind,
    block: int,
) -> LabelledLine:
    """`glyphs` and their `boxes` in the page's pixels are in order of their centres."""
    strip = extract_strip(page, line)
    labels = np.zeros(len(strip.columns), COLUMN_LABELS)
    labels["kind"] = kind
    labels["centre_distance"] = 99
    if glyphs:
        lefts, rights = (boxes[:, ::2].T - strip.left) / strip.step
        centres = (lefts + rights) / 2
        positions = np.arange(len(labels)) + 0.5
        nearest = ((centres[1:] + centres[:-1]) / 2).searchsorted(positions)
        glyph_regions = [regions[glyph.region] for glyph in glyphs]
        is_math = np.array([region.role in (Role.INLINE, Role.DISPLAY) for region in glyph_regions])
        symbols = [_get_single_symbol(region) for region in glyph_regions]
        classes = [
            _CLASS_INDICES[symbol] if symbol else _classify_character(glyph.character, is_in_formula)
            for glyph, symbol, is_in_formula in zip(glyphs, symbols, is_math.tolist(), strict=True)
        ]
        gap_starts, gap_stops = np.maximum.accumulate(rights)[:-1], np.minimum.accumulate(lefts[::-1])[-2::-1]
        has_space = np.array([glyph.follows_space for glyph in glyphs])
        is_wide_gap = (gap_stops - gap_starts) * strip.step > _MIN_MATH_SPACE * line.cap_height
        is_closing = np.array([glyph.character in ".,;:)-’" for glyph in glyphs[1:]], bool)
        has_space[1:] = np.where(
            is_math[:-1] & ~is_math[1:], (has_space[1:] | is_wide_gap) & ~is_closing, has_space[1:]
        )
        has_space[0] = True
        labels["centre_distance"] = abs(positions - centres[nearest])
        labels["character"] = np.array(classes)[nearest]
        labels["has_space"] = has_space[nearest]
        labels["is_single_symbol"] = np.array([bool(symbol) for symbol in symbols])[nearest]
        labels["is_math"] = is_math[np.maximum.accumulate((gap_starts + gap_stops) / 2).searchsorted(positions)]
    pixels = (strip.columns.clip(0, 1) * 255.5).astype(np.uint8)
    return LabelledLine(line, strip._replace(columns=np.zeros(0)), pixels, labels, kind, block)


def _get_single_symbol(region: Region) -> str | None:
    """Return the character of an inline formula that is one letter or digit."""
    if region.role != Role.INLINE:
        return None
    is_alphanumeric = len(region.latex) == 1 and region.latex.isalnum()
    return region.latex if is_alphanumeric else SINGLE_SYMBOL_COMMANDS.get(region.latex)


def _classify_character(character: str, is_math: bool) -> int:
    character = character.translate(_EQUIVALENT_CHARACTERS)
    if character >= "𝐀":
        character = unicodedata.normalize("NFKC", character)
    return _CLASS_INDICES.get("=" if is_math and character in _OPERATORS else character, 0)
