"""Page mode: recognise the formulas that the layout finds, and write the page as Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..catalogue.formula_symbols import resolve_formula_symbol
from ..document.displays import extract_display
from ..document.layout import Block, PageLayout
from ..document.markdown import Chunk, Segment, merge_text, write_paragraph
from ..document.networks import LineKind
from ..document.paragraphs import Token, split_paragraph
from ..document.regions import Crop, join_crops
from ..document.text_layer import TextLayer
from ..errors import InputError
from ..image import IntensityImage
from ..limits import MAX_FORMULA_PRIMITIVES
from ..tree import build_tree
from ..tree.markdown import to_markdown
from .markup import write_markup
from .results import FormulaResult, FormulaSymbol, Markup, PageFormula, PageResult, create_candidate

type TextRuns = Iterable[Mapping[str, Any]]

_WORD = re.compile(r"\W*[^\W\d_]{2,}\W*")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_MIN_SENTENCE_FRACTION = 0.65  # of the glyphs of a lone line that are in words


class PageReading:
    """The recognition of one page: an iterator over its formulas, which does each one's work when it is asked for.

    Args:
        create_layout: Analyses the page, or returns None if it is blank.
        recognize_formula: Recognises the image of one formula.
        page_number: The `page` of each formula.
        text_layer: The default for `finish`.
        allow_single_symbols: Whether the line network's label may stand for a formula of one symbol.

    Attributes:
        progress: The fraction of the page's lines that is done.
        segments: After `finish`, the Markdown as text and as indices into the formulas.
    """

    def __init__(
        self,
        create_layout: Callable[[], PageLayout | None],
        recognize_formula: Callable[[IntensityImage], FormulaResult],
        page_number: int,
        text_layer: TextRuns,
        allow_single_symbols: bool,
    ) -> None:
        self.progress = 0.0
        self.segments: list[Segment] = []
        self._create_layout = create_layout
        self._recognize_formula = recognize_formula
        self._page_number = page_number
        self._text_layer = text_layer
        self._allow_single_symbols = allow_single_symbols
        self._formulas: list[PageFormula] = []
        self._blocks: list[tuple[LineKind, list[tuple[Chunk, Token | None]]]] = []  # a word is paired with its token
        self._cached_results: dict[tuple[tuple[int, ...], bytes], FormulaResult | None] = {}
        self._layout: PageLayout | None = None
        self._iterator: Iterator[PageFormula] | None = None

    def __iter__(self) -> Iterator[PageFormula]:
        return self

    def __next__(self) -> PageFormula:
        self._iterator = self._iterator or self._iter_formulas()
        return next(self._iterator)

    def finish(self, text_layer: TextRuns | None = None) -> PageResult:
        """Recognise what is left, and return the page's result. `text_layer` corrects the spelling of the prose."""
        layer = TextLayer(self._text_layer if text_layer is None else text_layer)
        for _ in self:
            pass
        segments: list[Segment] = []
        for kind, entries in self._blocks:
            chunks = self._correct_words(entries, layer)
            segments += ["\n\n", *write_paragraph(chunks, kind == LineKind.HEADING)]
        self.segments = merge_text(segments[1:])
        parts = (part if isinstance(part, str) else self._formulas[part].markdown for part in self.segments)
        return PageResult("".join(parts), list(self._formulas))

    def _iter_formulas(self) -> Iterator[PageFormula]:
        self._layout = layout = self._create_layout()
        if layout:
            for block, end in layout.iter_blocks():
                yield from self._read_block(layout, block, end)
                self.progress = end
        self.progress = 1.0

    def _read_block(self, layout: PageLayout, block: Block, end: float) -> Iterator[PageFormula]:
        """A display that is no formula is read as a paragraph, and an inline formula that is none as a word."""
        entries: list[tuple[Chunk, Token | None]] = []
        self._blocks.append((block.kind, entries))
        display = extract_display(layout, block) if block.kind == LineKind.DISPLAY else None
        if display and (formula := self._read_formula(layout, [display.crop], None, True, display.tag)):
            entries.append((Chunk(len(self._formulas) - 1, False, True), None))
            yield formula
            return
        tokens = split_paragraph(layout, block)
        step = (end - self.progress) / len(tokens)
        for token in tokens:
            self.progress = min(self.progress + step, end)
            if token.crops and (formula := self._read_formula(layout, token.crops, token, False, None)):
                entries.append((Chunk(len(self._formulas) - 1, token.has_space, token.ends_line), None))
                yield formula
            else:
                entries.append((Chunk(token.text, token.has_space, token.ends_line), token))

    def _read_formula(
        self, layout: PageLayout, crops: Sequence[Crop], token: Token | None, is_display: bool, tag: str | None
    ) -> PageFormula | None:
        """Append the formula in `crops` to the page's, and return it. Return None if the recogniser refuses it."""
        page = layout.page
        boxes = page.map_boxes([crop.ink_box for crop in crops])
        min_probability = layout.config.min_single_symbol_probability
        if token and self._allow_single_symbols and token.single_symbol_probability > min_probability:
            result = _create_single_symbol_result(token.text, token.single_symbol_probability, boxes[0])
        else:
            image = join_crops(crops)
            cached_result = self._recognize_cached(IntensityImage(image.pixels))
            if not cached_result:
                return None
            symbol_boxes = page.map_boxes(image.map_to_page([symbol.box for symbol in cached_result.symbols]))
            symbols = [s._replace(box=box) for s, box in zip(cached_result.symbols, symbol_boxes, strict=True)]
            result = cached_result._replace(symbols=symbols)
        tag = tag or result.tag
        markdown = write_formula_markdown(result.latex, tag, is_display)
        fields = result._replace(tag=tag, markdown=markdown)._asdict()
        formula = PageFormula(page=self._page_number, box=boxes[0], boxes=boxes, display=is_display, **fields)
        self._formulas.append(formula)
        return formula

    def _recognize_cached(self, image: IntensityImage) -> FormulaResult | None:
        key = (image.intensity.shape, image.intensity.tobytes())
        if key not in self._cached_results:
            try:
                result = self._recognize_formula(image) if image.intensity.any() else None
            except InputError:
                result = None
            self._cached_results[key] = result if result and result.latex else None
        return self._cached_results[key]

    def _correct_words(self, entries: Sequence[tuple[Chunk, Token | None]], layer: TextLayer) -> list[Chunk]:
        """Return the chunks, with the layer's spelling of each word that no formula adjoins."""
        chunks = [chunk for chunk, _ in entries]
        if not layer or not self._layout:
            return chunks
        for index, (chunk, token) in enumerate(entries):
            if token and chunk.has_space and all(following.has_space for following in chunks[index + 1 : index + 2]):
                is_doubtful = token.probability < self._layout.config.min_word_probability
                (box,) = self._layout.page.map_boxes([token.box])
                chunks[index] = chunk._replace(content=layer.correct_word(token.text, box, is_doubtful))
        return chunks


def write_formula_markdown(latex: str, tag: str | None, is_display: bool) -> str:
    """As `to_markdown`, but a renderer that knows no mathematics finds no HTML tag in the result."""
    return to_markdown(_TAG_START.sub("< ", latex), tag, is_display)


def has_paragraphs(layout: PageLayout) -> bool:
    """Return whether an image is a paragraph or a page, as opposed to one formula with a few words in it."""
    config = layout.config
    if len(layout.page.boxes) < config.min_page_components:  # the browser need not download the networks
        return False
    word_count = letter_count = display_count = 0
    for block, _ in layout.iter_blocks():
        if block.kind == LineKind.DISPLAY:
            display_count += 1
            if display_count > 1 and len(layout.page.boxes) > MAX_FORMULA_PRIMITIVES:
                return True
            continue
        if all(layout.is_beside_delimiter(tagged.line) for tagged in block.lines):  # the conditions of cases
            continue
        for token in split_paragraph(layout, block):
            if not token.crops and token.probability > config.min_word_probability and _WORD.fullmatch(token.text):
                word_count += 1
                letter_count += len(token.text)
        is_sentence = letter_count > _MIN_SENTENCE_FRACTION * len(block.lines[0].transcript.text)
        if word_count >= config.min_page_words and (len(layout.lines) > 1 or is_sentence):
            return True
    return False


def _create_single_symbol_result(character: str, probability: float, box: list[float]) -> FormulaResult:
    label, markup = _write_single_symbol(character)
    score = round(probability, 6)
    symbol = FormulaSymbol([0], box, [create_candidate(label, score, score)])
    return FormulaResult(**markup._asdict(), score=score, symbols=[symbol], edges=[], alternatives=[])


@lru_cache(256)
def _write_single_symbol(character: str) -> tuple[str, Markup]:
    label = resolve_formula_symbol(character).id
    return label, write_markup(build_tree([label], [], [[0, 0, 1, 1]], True))
