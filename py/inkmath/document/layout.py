"""Group the lines of a page into blocks. Lines are read in batches, so the first block does not wait for the last."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..image import IntensityImage
from .config import DEFAULT_PAGE_CONFIG, PageConfig
from .line_features import build_windows, measure_line
from .lines import Line, find_lines
from .networks import CONTEXT_LINES, LineKind, PageNetworks, apply_line_tagger
from .page_image import merge_boxes, prepare_page
from .strips import extract_strip
from .transcription import Transcript, transcribe_strips

_BATCH_SIZE = 10  # lines
_MIN_STRAY_SIZE = 0.25  # cap heights
_MAX_STRAY_SIZE = 1.5
_MAX_PART_GAP = 0.3  # separate displays are at least a blank line apart
_MIN_DELIMITER_HEIGHT = 3.0
_MAX_PENDING_BLOCKS = 2
_MIN_TEXTURE_GLYPHS = 8


class TaggedLine(NamedTuple):
    """A line with the outputs of both networks."""

    line: Line
    transcript: Transcript
    kind: LineKind
    starts_block: bool


class Block(NamedTuple):
    """A paragraph, a heading or a display formula."""

    kind: LineKind
    lines: list[TaggedLine]
    fragments: Indices  # the components of the `FRAGMENT` and `FIGURE` lines in it and next to it


class PageLayout:
    """The lazily computed layout of one page.

    Attributes:
        lines: In reading order.
        loose_components: Those in no line: dots, speckles and graphics.
        stray_glyphs: Those of them that have the size of a script.
    """

    def __init__(
        self, image: IntensityImage, load_networks: Callable[[], PageNetworks], config: PageConfig = DEFAULT_PAGE_CONFIG
    ) -> None:
        self.config = config
        self.page = prepare_page(image, config.geometry)
        self.lines = find_lines(self.page, config.geometry)
        is_loose = np.ones(len(self.page.boxes), bool)
        for line in self.lines:
            is_loose[line.components] = False
        self.loose_components = np.flatnonzero(is_loose)
        sizes = (self.page.boxes[:, 2:] - self.page.boxes[:, :2]).max(1) / self.page.cap_height
        self.stray_glyphs = np.flatnonzero(is_loose & (sizes > _MIN_STRAY_SIZE) & (sizes < _MAX_STRAY_SIZE))
        self._load_networks = load_networks
        self._transcripts: list[Transcript] = []
        self._features: list[Floats] = []
        self._tagged_lines: list[TaggedLine] = []

    def transcribe(self, lines: list[Line]) -> list[Transcript]:
        """Run the line network on `lines`, which need not be among `self.lines`."""
        strips = [extract_strip(self.page, line) for line in lines]
        networks = self._load_networks()
        return transcribe_strips(networks.weights, networks.characters, strips, self.config)

    def is_beside_delimiter(self, line: Line) -> bool:
        """Return whether a brace or a bracket that is taller than two lines spans the middle of `line`."""
        widths, heights = (self.page.boxes[:, 2:] - self.page.boxes[:, :2]).T / self.page.cap_height
        boxes = self.page.boxes[(heights > _MIN_DELIMITER_HEIGHT) & (widths > 0.4) & (widths < 1.5)]
        middle = line.baseline - line.cap_height / 2
        return bool(((boxes[:, 1] < middle) & (middle < boxes[:, 3])).any())

    def iter_tagged_lines(self) -> Iterator[TaggedLine]:
        """Yield every line. A second iteration reuses the results."""
        for index in range(len(self.lines)):
            if index == len(self._tagged_lines):
                self._tag_next_batch()
            yield self._tagged_lines[index]

    def iter_blocks(self) -> Iterator[tuple[Block, float]]:
        """Yield each block except figures, with the fraction of the page's lines that end with it."""
        pending: list[tuple[Block, float]] = []  # those that a display formula may still absorb
        for block, end in self._iter_tagged_blocks():
            while pending and self._is_one_display(pending[-1][0], block):
                first, _ = pending.pop()
                fragments = np.concatenate([first.fragments, block.fragments])
                block = Block(LineKind.DISPLAY, first.lines + block.lines, fragments)
            pending.append((block, end))
            ready_count = len(pending) - (_MAX_PENDING_BLOCKS if _is_absorbable(block) else 0)
            for _ in range(ready_count):
                yield pending.pop(0)
        yield from pending

    def _is_one_display(self, first: Block, second: Block) -> bool:
        """Whether the tagger divided a display: the blocks share rows, or one is a part that touches the other."""
        if LineKind.DISPLAY not in (first.kind, second.kind) or not (_is_absorbable(first) and _is_absorbable(second)):
            return False
        display, other = (first, second) if first.kind == LineKind.DISPLAY else (second, first)
        display_box, other_box = (merge_boxes(np.array([t.line.box for t in b.lines])) for b in (display, other))
        gap = max(other_box[1] - display_box[3], display_box[1] - other_box[3]) / self.page.cap_height
        is_within = display_box[0] < other_box[0] and other_box[2] < display_box[2]
        if other.kind == LineKind.DISPLAY:
            return bool(gap < _MAX_PART_GAP and first.lines[-1].line.column == second.lines[0].line.column)
        return bool(gap < _MAX_PART_GAP and is_within)

    def _iter_tagged_blocks(self) -> Iterator[tuple[Block, float]]:
        lines: list[TaggedLine] = []
        fragments: list[Indices] = []
        trailing_count = 0  # of `fragments`, those after the last of `lines`, which may belong to the next block
        for index, tagged in enumerate(self.iter_tagged_lines()):
            if tagged.kind in (LineKind.FRAGMENT, LineKind.FIGURE):
                fragments.append(tagged.line.components)
                trailing_count += 1
            else:
                if lines and (tagged.starts_block or tagged.kind != lines[0].kind):
                    yield _create_block(lines, fragments), index / len(self.lines)
                    lines, fragments = [], fragments[len(fragments) - trailing_count :]
                lines.append(tagged)
                trailing_count = 0
        if lines:
            yield _create_block(lines, fragments), 1.0

    def _tag_next_batch(self) -> None:
        start = len(self._tagged_lines)
        stop = min(start + _BATCH_SIZE, len(self.lines))
        if unread_lines := self.lines[len(self._transcripts) : stop + CONTEXT_LINES]:
            for transcript in self.transcribe(unread_lines):
                self._features.append(measure_line(self.lines, len(self._features), transcript, self.page.cap_height))
                self._transcripts.append(transcript)
        windows = build_windows(self._features, start, stop)
        kind_logits, start_logits = apply_line_tagger(self._load_networks().weights, windows)
        for index, kind, start_logit in zip(range(start, stop), kind_logits.argmax(1), start_logits, strict=True):
            self._tagged_lines.append(self._correct_tag(index, LineKind(kind), bool(start_logit > 0)))

    def _correct_tag(self, index: int, kind: LineKind, starts_block: bool) -> TaggedLine:
        """Handle what the training pages lack: the texture of photos, and tables with wide cells."""
        line, transcript = self.lines[index], self._transcripts[index]
        follows_row = index > 0 and self._tagged_lines[-1].kind == LineKind.PROSE and self._has_cells(index - 1)
        is_long = len(transcript.text) >= _MIN_TEXTURE_GLYPHS
        if is_long and transcript.probabilities.mean() < self.config.min_legibility:
            kind = LineKind.FIGURE
        elif kind == LineKind.FIGURE and follows_row and self._has_cells(index):
            kind = LineKind.PROSE
        is_row = kind == LineKind.PROSE and (follows_row or self._has_cells(index))
        return TaggedLine(line, transcript, kind, starts_block or is_row)

    def _has_cells(self, index: int) -> bool:
        """Whether a line has a wide gap, other than before a last glyph such as the end of a proof."""
        gaps = np.diff(self._transcripts[index].centres[:-1])
        return bool((gaps > self.config.min_cell_gap * self.lines[index].cap_height).any())


def _is_absorbable(block: Block) -> bool:
    return block.kind == LineKind.DISPLAY or len(block.lines) == 1


def _create_block(lines: list[TaggedLine], fragments: list[Indices]) -> Block:
    return Block(lines[0].kind, lines, np.concatenate([np.zeros(0, np.intp), *fragments]))
