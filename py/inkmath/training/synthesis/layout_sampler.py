"""The synthetic writer: give each symbol of a formula a drawing, a box and a turn in the writing order.

Lengths come from `HandwritingStyle`. The constants here cover constructs that the fitted data lacks.
"""

import math
from collections.abc import Sequence
from random import Random

from ...catalogue.formula_symbols import ACCENTS, BAR, BRACES, FRAME, ROOT
from ...tree import Relation
from .formula_graph import Box, FormulaGraph, PlacedFormula, iterate_chain
from .glyph_metrics import DOTS, get_glyph_metrics
from .handwriting_style import AXIS_HEIGHT, HandwritingStyle, get_script_name
from .sample_index import SampleIndex, SampleSelector

_BARS = frozenset(["|", "\\|"])
_CONTINUATIONS = (Relation.CELL, Relation.LINE)
_SCRIPT_SCALE_RANGE = (0.36, 0.98)
_MIN_EM = 0.33  # deeply nested scripts stop shrinking
_LEVEL_SUBSCRIPT_PROBABILITY = 0.25  # some writers mark a subscript by its size alone
_LOW_DOT_PROBABILITY = 0.15  # some write a multiplication dot on the baseline, except between digits
_WIDE_GAP_PROBABILITY = 0.015  # a pause, a `\quad` or a space between words
_ACCENT_HEIGHTS = {"\\hat": 0.27, "\\check": 0.25, "\\breve": 0.2, "\\tilde": 0.14, "\\vec": 0.22}  # em
_ACCENT_HEIGHTS |= {"\\overleftarrow": 0.22, "\\overbrace": 0.35, "\\underbrace": 0.35}


class _Block:
    """Symbols that move together, in writing order, with their bounding box. The baseline is y = 0."""

    __slots__ = ("bottom", "indices", "left", "right", "top")

    def __init__(self, indices: list[int], box: Sequence[float]) -> None:
        self.indices = indices
        self.left, self.top, self.right, self.bottom = box

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre_x(self) -> float:
        return (self.left + self.right) / 2


def _merge_blocks(blocks: Sequence[_Block]) -> _Block:
    merged = _Block([], (math.inf, math.inf, -math.inf, -math.inf))
    for block in blocks:
        merged.indices += block.indices
        merged.left = min(merged.left, block.left)
        merged.top = min(merged.top, block.top)
        merged.right = max(merged.right, block.right)
        merged.bottom = max(merged.bottom, block.bottom)
    return merged


def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def sample_layout(graph: FormulaGraph, samples: SampleIndex, rng: Random) -> PlacedFormula | None:
    """Write `graph` in the style of a new random writer. `samples` must have ink for all its labels.

    Returns None if a symbol hangs where no construct has a position for it, such as a script of an accent.
    """
    formula = _LayoutSampler(graph, samples, rng).sample()
    return formula if all(formula.times) else None


class _LayoutSampler:
    def __init__(self, graph: FormulaGraph, samples: SampleIndex, rng: Random) -> None:
        self.graph = graph
        self.labels = graph.labels
        self.children = graph.get_children()
        self.samples = samples
        self.selector = SampleSelector(samples, rng)
        self.style = HandwritingStyle(rng)
        self.rng = rng
        self.script_enlargement = rng.uniform(1, 1.3)  # a finger cannot write as small as CROHME's pens did
        self.has_level_subscripts = rng.random() < _LEVEL_SUBSCRIPT_PROBABILITY
        self.has_low_dots = rng.random() < _LOW_DOT_PROBABILITY
        self.stretches_brackets = rng.random() < 0.9
        self.sample_ids = [0] * len(self.labels)
        self.boxes: list[Box] = [(0, 0, 0, 0)] * len(self.labels)

    def sample(self) -> PlacedFormula:
        times: list[Sequence[float]] = [()] * len(self.labels)
        for time, index in enumerate(self._layout_child(self.graph.get_root(), 1.0).indices):
            times[index] = (time,)
        return PlacedFormula(self.graph, self.sample_ids, self.boxes, times)

    def _move(self, block: _Block, dx: float, dy: float) -> None:
        for index in block.indices:
            left, top, right, bottom = self.boxes[index]
            self.boxes[index] = (left + dx, top + dy, right + dx, bottom + dy)
        block.left += dx
        block.right += dx
        block.top += dy
        block.bottom += dy

    def _place(self, index: int, sample_id: int, box: Box) -> _Block:
        self.sample_ids[index] = sample_id
        self.boxes[index] = box
        return _Block([index], box)

    def _merge_in_order(self, construct: str, members: dict[str, _Block]) -> _Block:
        return _merge_blocks([members[name] for name in self.style.sample_order(construct) if name in members])

    def _layout_child(self, start: int, em: float, is_centred: bool = False) -> _Block:
        """Lay out the row, or the table, that begins with symbol `start`."""
        em = max(em, _MIN_EM)
        if any(relation in self.children[start] for relation in _CONTINUATIONS):
            return self._layout_table(start, em, is_centred)
        return self._layout_row(start, em)

    def _layout_row(self, start: int, em: float) -> _Block:
        row = list(iterate_chain(self.children, start))
        blocks, tables = self._layout_members(row, em)
        written: list[_Block] = []
        drift = 0.0
        previous: _Block | None = None
        for position, (index, block) in enumerate(zip(row, blocks, strict=True)):
            if previous:
                gap = self.style.sample_symbol_gap(self.labels[row[position - 1]], self.labels[index])
                if position - 1 in tables:
                    gap = self._sample_bracket_gap()
                elif self.rng.random() < _WIDE_GAP_PROBABILITY:
                    gap += self.rng.uniform(0.2, 0.9)
                drift += self.rng.gauss(0, 0.02) * em
                self._move(block, previous.right + max(gap * em, -0.15 * block.width) - block.left, drift)
            previous = block
            if table := tables.get(position):
                self._move(table, block.right + self._sample_bracket_gap() * em - table.left, drift)
                written += [block, table]
                previous = table
            elif position - 1 in tables:
                members = {"table": written.pop(), "self": written.pop(), "right": block}
                written.append(self._merge_in_order("brackets", members))
            else:
                written.append(block)
        return _merge_blocks(written)

    def _sample_bracket_gap(self) -> float:
        return _clip(self.style.sample_gap("table bracket"), -0.1, 1)

    def _layout_members(self, row: Sequence[int], em: float) -> tuple[list[_Block], dict[int, _Block]]:
        """Return a block at the origin for each member of `row`, and the tables that follow members, by position."""
        blocks: list[_Block] = []
        tables: dict[int, _Block] = {}
        open_positions: list[int] = []
        for position, index in enumerate(row):
            label = self.labels[index]
            shape_class = get_glyph_metrics(label).shape_class
            if shape_class == "closing":
                while open_positions and self.labels[row[open_positions[-1]]] in _BARS:
                    open_positions.pop()
            last_opened = self.labels[row[open_positions[-1]]] if open_positions else None
            span = None
            if last_opened and (shape_class == "closing" or (label in _BARS and label == last_opened)):
                opening = open_positions.pop()
                content = blocks[opening + 1 :] + [table for start, table in tables.items() if start >= opening]
                if (span := self._find_tall_span(content, em, opening in tables)) and opening not in tables:
                    blocks[opening] = self._layout_symbol(row[opening], em, span)
            elif label in _BARS and Relation.SUB in self.children[index]:  # an evaluation bar
                span = self._find_tall_span(blocks[-1:], em, False)
            elif shape_class == "opening" or label in _BARS:
                open_positions.append(position)
            if Relation.TABLE in self.children[index]:
                is_centred = label != "\\{" and self.rng.random() < 0.85
                tables[position] = self._layout_table(self.children[index][Relation.TABLE], em, is_centred)
                if open_positions[-1:] == [position]:
                    span = tables[position].top, tables[position].bottom
            blocks.append(self._layout_symbol(index, em, span))
        return blocks, tables

    def _find_tall_span(self, content: Sequence[_Block], em: float, is_table: bool) -> tuple[float, float] | None:
        """Return the top and bottom that brackets around `content` stretch to, if they do."""
        if not content or not (is_table or self.stretches_brackets):
            return None
        top = min(block.top for block in content)
        bottom = max(block.bottom for block in content)
        return (top, bottom) if is_table or bottom - top > 1.6 * em else None

    def _layout_symbol(self, index: int, em: float, span: tuple[float, float] | None = None) -> _Block:
        """Lay out a symbol with everything that hangs on it, stretched over the vertical `span` if given."""
        label = self.labels[index]
        slots = self.children[index]
        if len(slots) <= (Relation.RIGHT in slots) and not span:
            return self._layout_glyph(index, em)
        is_stacked = Relation.ABOVE in slots or Relation.BELOW in slots
        if span:
            base = block = self._layout_bracket(index, em, span)
        elif label == BAR and is_stacked:
            base = block = self._layout_fraction(index, em)
        elif label == ROOT and Relation.INSIDE in slots:
            base = block = self._layout_root(index, em)
        elif label == FRAME and Relation.INSIDE in slots:
            base = block = self._layout_frame(index, em)
        elif label in ACCENTS and is_stacked:
            base = block = self._layout_wide_accent(index, em)
        else:
            base = self._layout_glyph(index, em)
            block = self._layout_limits(index, base, em) if is_stacked else base
        scripts = self._layout_scripts(index, base, em)
        return _merge_blocks([block, self._merge_in_order("scripts", scripts)]) if scripts else block

    def _layout_glyph(self, index: int, em: float) -> _Block:
        label = self.labels[index]
        metrics = get_glyph_metrics(label)
        size, centre = self.style.sample_glyph(label)
        sample_id = self.selector.select(label)
        aspect = self.samples.aspects[sample_id]
        if label in DOTS:
            width, height = size * min(aspect, 1), size / max(aspect, 1)
            # The fitted full stops include raised dots that CROHME's LaTeX spells as full stops.
            centre = (centre + metrics.centre) / 2 if label == "." else min(centre, -0.18)
            if self.has_low_dots and not self._is_between_digits(index):
                centre = max(centre, self.rng.uniform(-0.15, 0))
        elif metrics.is_flat:
            width, height = size, size / max(aspect, metrics.aspect / 3 if metrics.aspect < 3 else 1.2)
        else:
            # A wide drawing is usually written lower than a narrow one.
            aspect = min(aspect, max(metrics.aspect * 2.4, 1))
            height = size * _clip(aspect / metrics.aspect, 1, 2) ** -0.25
            width = height * aspect
        top = (centre - height / 2) * em
        return self._place(index, sample_id, (0, top, width * em, top + height * em))

    def _is_between_digits(self, index: int) -> bool:
        following = self.children[index].get(Relation.RIGHT, index)
        return self.labels[self.graph.parents[index]].isdigit() and self.labels[following].isdigit()

    def _layout_bracket(self, index: int, em: float, span: tuple[float, float]) -> _Block:
        height = span[1] - span[0]
        limit = -0.15 * height
        top = span[0] - max(self.style.sample("overhang table bracket") * em * min(height / em / 4, 1), limit)
        bottom = span[1] + max(self.style.sample("overhang table bracket") * em * min(height / em / 4, 1), limit)
        label = self.labels[index]
        width = em * self.rng.uniform(0.2, 0.45) * (height / em) ** 0.4 * (0.25 if label == "|" else 1)
        sample_id = self.selector.select_by_aspect(label, width / (bottom - top))
        return self._place(index, sample_id, (0, top, width, bottom))

    def _layout_line(self, index: int, left: float, right: float, y: float, em: float) -> _Block:
        """Draw a bar from `left` to `right`, centred on `y`."""
        sample_id = self.selector.select_by_aspect(self.labels[index], (right - left) / (0.1 * em))
        half_height = min((right - left) / max(self.samples.aspects[sample_id], 6), 0.25 * em) / 2
        return self._place(index, sample_id, (left, y - half_height, right, y + half_height))

    def _layout_stacked_rows(self, index: int, name: str, em: float) -> dict[str, _Block]:
        slots = self.children[index]
        return {
            relation.name.lower(): self._layout_child(slots[relation], em * min(self.style.sample_scale(name), 1.1))
            for relation in (Relation.ABOVE, Relation.BELOW)
            if relation in slots
        }

    def _stack_rows(self, rows: dict[str, _Block], base: _Block, name: str, em: float) -> None:
        for side, row in rows.items():
            gap = max(self.style.sample_gap(f"{name} {side}"), -0.03) * em
            limit = 0.25 * max(base.width, row.width)
            offset = _clip(self.style.sample(f"offset {name}") * em, -limit, limit)
            dy = base.top - gap - row.bottom if side == "above" else base.bottom + gap - row.top
            self._move(row, base.centre_x + offset - row.centre_x, dy)

    def _layout_fraction(self, index: int, em: float) -> _Block:
        rows = self._layout_stacked_rows(index, "fraction", em)
        content_width = max(row.width for row in rows.values())
        width = max(content_width + self.style.sample("overhang fraction") * em, 0.75 * content_width, 0.35 * em)
        bar = self._layout_line(index, 0, width, self.style.sample("shift fraction") * em, em)
        self._stack_rows(rows, bar, "fraction", em)
        return self._merge_in_order("fraction", rows | {"self": bar})

    def _layout_limits(self, index: int, base: _Block, em: float) -> _Block:
        above = self.children[index].get(Relation.ABOVE)
        if above is not None and self.labels[above] in ACCENTS and Relation.BELOW not in self.children[index]:
            return self._layout_accents(above, base, em)
        rows = self._layout_stacked_rows(index, "limit", em)
        self._stack_rows(rows, base, "limit", em)
        block = self._merge_in_order("limits", rows | {"self": base})
        # The limit of a spelled-out name such as "max" hangs on its middle letter but lies under all of it.
        if len(self.labels[index]) == 1 and self.labels[index].islower():
            block.left, block.right = base.left, base.right
        return block

    def _layout_accents(self, first: int, base: _Block, em: float) -> _Block:
        block = base
        for index in iterate_chain(self.children, first, Relation.ABOVE):
            width = max(base.width, 0.4 * em) * self.rng.uniform(0.5, 2 if self.labels[index] == "\\vec" else 1.5)
            centre_x = base.centre_x + self.rng.gauss(0.04, 0.08) * em + max(width - base.width, 0) * 0.2
            accent = self._layout_accent(index, block, width, centre_x, em)
            block = _merge_blocks([accent, block] if self.rng.random() < 0.1 else [block, accent])
        return block

    def _layout_accent(self, index: int, base: _Block, width: float, centre_x: float, em: float) -> _Block:
        """Draw an accent of about `width` over `base`, or under it for an underline or an underbrace."""
        label = self.labels[index]
        if label in _ACCENT_HEIGHTS:
            height = _ACCENT_HEIGHTS[label] * em * self.rng.uniform(0.5, 1.8) * min(width / em + 0.4, 1.3)
            sample_id = self.selector.select_by_aspect(label, width / height)
        elif label in ("\\bar", "\\underline"):
            sample_id = self.selector.select_by_aspect(label, width / (0.07 * em))
            height = min(width / max(self.samples.aspects[sample_id], 5), 0.2 * em)
        else:
            sample_id = self.selector.select(label)
            size_range = {"\\dot": (0.01, 0.13), "\\ddot": (0.2, 0.45)}.get(label, (0.15, 0.3))
            size = self.rng.uniform(*size_range) * em
            aspect = self.samples.aspects[sample_id]
            width, height = size * min(aspect, 1), size / max(aspect, 1)
        gap = self.rng.uniform(0, 0.36) * em
        top = base.bottom + gap if ACCENTS[label].is_below else base.top - gap - height
        return self._place(index, sample_id, (centre_x - width / 2, top, centre_x + width / 2, top + height))

    def _layout_wide_accent(self, index: int, em: float) -> _Block:
        label = self.labels[index]
        slots = self.children[index]
        is_below = ACCENTS[label].is_below
        base_side, annotation_side = (Relation.ABOVE, Relation.BELOW)[:: 1 if is_below else -1]
        if base_side not in slots:
            return self._layout_glyph(index, em)
        base = self._layout_child(slots[base_side], em)
        width = base.width * self.rng.uniform(0.75 if label in ("\\hat", "\\tilde") else 0.88, 1.1)
        width = max(width + self.rng.uniform(-0.05, 0.25) * em, 0.3 * em)
        accent = self._layout_accent(index, base, width, base.centre_x + self.rng.gauss(0, 0.08) * em, em)
        blocks = [accent, base] if not is_below and self.rng.random() < 0.15 else [base, accent]
        if label in BRACES and annotation_side in slots:
            annotation = self._layout_child(slots[annotation_side], em * self.rng.uniform(0.6, 1))
            self._stack_rows({annotation_side.name.lower(): annotation}, accent, "limit", em)
            blocks.append(annotation)
        return _merge_blocks(blocks)

    def _layout_root(self, index: int, em: float) -> _Block:
        slots = self.children[index]
        radicand = self._layout_child(slots[Relation.INSIDE], em * self.rng.uniform(0.85, 1))
        hook_width = max(self.style.sample_gap("root left"), 0.3) * em
        top = radicand.top - max(self.style.sample_gap("root top"), 0.1) * em
        right = radicand.right + max(self.style.sample("overhang root right") * em, -0.3 * radicand.width)
        bottom = radicand.bottom + self.style.sample("overhang root bottom") * em
        bottom = max(bottom, top + 0.7 * (radicand.bottom - top))
        covered_width = right - radicand.left
        sample_id = self.selector.select_root(0.8 * hook_width / (hook_width + covered_width))
        hook_fraction = min(self.samples.get_hook_fraction(sample_id), 0.65)
        left = min(radicand.left - hook_width, right - (covered_width + 0.05 * em) / (1 - hook_fraction))
        members = {"self": self._place(index, sample_id, (left, top, right, bottom)), "inside": radicand}
        if Relation.ABOVE not in slots:
            return self._merge_in_order("root", members)
        degree = self._layout_child(slots[Relation.ABOVE], em * min(self.style.sample_scale("root index"), 0.9))
        hook_width = hook_fraction * (right - left)
        degree_right = left + _clip(self.style.sample("offset root index") * em, 0.25 * hook_width, 0.8 * hook_width)
        degree_bottom = top + _clip(self.style.sample("shift root index") * em, 0.1 * em, 0.55 * (bottom - top))
        self._move(degree, degree_right - degree.right, degree_bottom - degree.bottom)
        return self._merge_in_order("root index", members | {"above": degree})

    def _layout_frame(self, index: int, em: float) -> _Block:
        body = self._layout_child(self.children[index][Relation.INSIDE], em)
        left, top, right, bottom = (self.rng.uniform(0.15, 0.6) * em for _ in range(4))
        box = (body.left - left, body.top - top, body.right + right, body.bottom + bottom)
        return _merge_blocks([body, self._place(index, self.selector.select(FRAME), box)])

    def _layout_scripts(self, index: int, base: _Block, em: float) -> dict[str, _Block]:
        scripts = {}
        for relation in (Relation.SUB, Relation.SUP):
            if (start := self.children[index].get(relation)) is None:
                continue
            name = get_script_name(self.labels[index], relation)
            scale = _clip(self.style.sample_scale(name) * self.script_enlargement, *_SCRIPT_SCALE_RANGE)
            is_prime = self.labels[start] == "\\prime"  # its size is fitted relative to its base
            script = self._layout_child(start, em if is_prime else em * scale)
            shift = self.style.sample(f"shift {name}") * em
            # The larger a script is, the further from the row's axis it must lie to be seen as one.
            if relation == Relation.SUP:
                dy = min(base.top + shift, -(0.36 + 0.3 * scale) * em) + AXIS_HEIGHT * scale * em
                dy = min(dy, -0.12 * em - script.bottom)
                if is_prime:
                    dy = min(base.top, -0.55 * em) + self.rng.gauss(0, 0.12) * em - (script.top + script.bottom) / 2
            else:
                dy = max(base.bottom + shift, (0.38 * scale - 0.33) * em) + AXIS_HEIGHT * scale * em
                dy = max(dy, -0.55 * em - script.top)
                if self.has_level_subscripts and scale < 0.9:
                    dy = min(dy, self.rng.uniform(-0.04, 0.14) * em)
            gap = _clip(self.style.sample_gap(name) * em, -0.4 * base.width, 0.6 * em)
            self._move(script, base.right + gap - script.left, dy)
            scripts[relation.name.lower()] = script
        if len(scripts) == 2 and (overlap := scripts["sup"].bottom + 0.08 * em - scripts["sub"].top) > 0:
            self._move(scripts["sup"], 0, -overlap / 2)
            self._move(scripts["sub"], 0, overlap / 2)
        return scripts

    def _layout_table(self, first: int, em: float, is_centred: bool) -> _Block:
        em *= self.rng.uniform(0.75, 1)
        line_starts = list(iterate_chain(self.children, first, Relation.LINE))
        lines = [
            [self._layout_row(cell, em) for cell in iterate_chain(self.children, start, Relation.CELL)]
            for start in line_starts
        ]
        columns = [[line[i] for line in lines if i < len(line)] for i in range(max(map(len, lines)))]
        x = 0.0
        for column in columns:
            width = max(cell.width for cell in column)
            for cell in column:
                indent = (width - cell.width) / 2 if is_centred else 0
                jitter = self.style.sample("offset table cell") * em * 0.6
                self._move(cell, x + indent + jitter - cell.left, self.style.sample("shift table cell") * em * 0.8)
            x += width + max(self.style.sample_gap("table column"), 0.6) * em
        if len(columns) == 1 and not is_centred and self.rng.random() < 0.7:
            self._align_relations(line_starts, columns[0], em)
        y = 0.0
        for line in lines:
            dy = y - min(cell.top for cell in line)
            for cell in line:
                self._move(cell, 0, dy)
            y = max(cell.bottom for cell in line) + max(self.style.sample_gap("table line"), 0.12) * em
        is_line_first = self.style.sample_order("table")[0] == "cell"
        table = _merge_blocks([cell for cells in (lines if is_line_first else columns) for cell in cells])
        self._move(table, 0, -AXIS_HEIGHT * em - (table.top + table.bottom) / 2 + self.rng.gauss(0, 0.2) * em)
        return table

    def _align_relations(self, line_starts: Sequence[int], lines: Sequence[_Block], em: float) -> None:
        """Bring the first relation of each line under that of the first line, as in a derivation."""
        target = None
        for start, line in zip(line_starts, lines, strict=True):
            for index in iterate_chain(self.children, start):
                if get_glyph_metrics(self.labels[index]).shape_class == "relation":
                    target = self.boxes[index][0] if target is None else target
                    self._move(line, target - self.boxes[index][0] + self.rng.gauss(0, 0.2) * em, 0)
                    break
