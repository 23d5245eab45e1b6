"""Join the letters of a row into function names, upright words and text, and find its explicit spaces."""

import itertools
from collections.abc import Sequence

from .geometry import Geometry
from .nodes import FUNCTIONS, Atom, Fraction, Node, Scripts, Space, Word, get_base, get_label, is_mod, replace_base
from .syntax import get_kind, get_kinds

# The function names that plain letters may spell, longest first. The others are as likely to be products.
_SPELLED_FUNCTIONS = sorted(
    (FUNCTIONS | {"mod"}) - {"lg", "Pr", "arg", "hom", "liminf", "limsup"}, key=len, reverse=True
)
_KEYWORDS = ("otherwise", "where", "when", "else", "for", "and", "if", "or")
_MAX_NAME_LENGTH = 9

# Gaps between glyphs, in ems. Each lies between two of TeX's widths (0, 1/6, 1/3, 1 and 2), plus side bearings.
_MIN_UNIT_GAP = 0.15  # after a number, where upright letters are units
_MIN_THIN_GAP = 0.19
_MIN_WORD_GAP = 0.31
_MIN_QUAD_GAP = 0.9
_MIN_QQUAD_GAP = 1.8
# A gap sets a handwritten keyword off if it is this many times the widest gap inside it, and this many ems.
_MIN_KEYWORD_GAP_RATIO = 1.5
_MIN_KEYWORD_GAP = 0.25


def join_words(nodes: Sequence[Node], geometry: Geometry, is_in_cases: bool) -> list[Node]:
    """Replace each run of upright letters, and plain letters that spell a function or a keyword, by a `Word`.

    Args:
        nodes: The members of one row.
        geometry: The symbols' boxes. Gaps split words.
        is_in_cases: Whether the row is a cell of `cases`, where a keyword needs no gaps around it.
    """
    has_letters = [bool(_get_letters(node)) for node in nodes]
    if not any(map(all, itertools.pairwise(has_letters))):
        return list(nodes)
    font_size = _estimate_row_font_size(nodes, geometry)
    joined: list[Node] = []
    start = 0
    while start < len(nodes):
        if start + 1 == len(nodes) or not (has_letters[start] and has_letters[start + 1]):
            joined.append(nodes[start])
            start += 1
            continue
        length, is_text = _match_keyword(nodes, start, geometry, is_in_cases), True
        if not length:
            length, is_text = _match_name(nodes, start, geometry, font_size), False
        run = nodes[start : start + max(length, 1)]
        scripted = [node for node in run if isinstance(node, Scripts)]
        if length > 1 and len(scripted) < 2:
            word = Word(_join_letters(run), tuple(atom for node in run for atom in _get_letters(node)), is_text)
            joined.append(replace_base(scripted[0], word) if scripted else word)
            start += length
        else:
            joined.append(nodes[start])
            start += 1
    return joined


def _get_letters(node: Node) -> tuple[Atom, ...]:
    base = get_base(node)
    if isinstance(base, Word):
        return base.letters
    is_letter = isinstance(base, Atom) and len(base.symbol.id) == 1 and base.symbol.id.isalpha()
    return (base,) if is_letter and isinstance(base, Atom) else ()


def _join_letters(nodes: Sequence[Node]) -> str:
    return "".join(atom.symbol.unicode or "" for node in nodes for atom in _get_letters(node))


def _is_upright(node: Node) -> bool:
    letters = _get_letters(node)
    return bool(letters) and letters[0].symbol.kind == "upright"


def _estimate_row_font_size(nodes: Sequence[Node], geometry: Geometry) -> float | None:
    bases = [get_base(node) for node in nodes]
    atoms = [atom for base in bases for atom in ((base,) if isinstance(base, Atom) else _get_letters(base))]
    return geometry.estimate_font_size(atoms)


def _match_name(nodes: Sequence[Node], start: int, geometry: Geometry, font_size: float | None) -> int:
    """Return the number of nodes from `start` that spell a function name or an upright word."""
    follows_number = start > 0 and get_label(nodes[start - 1]).isdecimal()
    is_unit = follows_number and not _join_letters(nodes[start : start + _MAX_NAME_LENGTH]).startswith(tuple(FUNCTIONS))
    max_gap = _MIN_UNIT_GAP if is_unit else _MIN_THIN_GAP
    run: list[Node] = []
    for node in itertools.takewhile(_get_letters, nodes[start:]):
        if len(run) >= _MAX_NAME_LENGTH and not (_is_upright(run[0]) and _is_upright(node)):
            break
        if run and geometry.is_typeset and font_size:
            gap = geometry.measure_gap(get_base(run[-1]), get_base(node)) or 0
            if gap > max_gap * font_size:
                break
        run.append(node)
        if isinstance(node, Scripts) and not node.limits:
            break
    upright_count = len(list(itertools.takewhile(_is_upright, run)))
    prefixes = [_join_letters(run[:length]) for length in range(min(len(run), _MAX_NAME_LENGTH) + 1)]
    name_length = next((prefixes.index(name) for name in _SPELLED_FUNCTIONS if name in prefixes), 0)
    # In "sin" "d" the name is complete. In a longer upright word it is only a prefix.
    return name_length if name_length and upright_count <= name_length + 1 else upright_count


def _match_keyword(nodes: Sequence[Node], start: int, geometry: Geometry, is_in_cases: bool) -> int:
    """Return the length of the keyword that plain letters spell from `start`, or 0."""
    letters = list(itertools.takewhile(_is_plain_letter, nodes[start : start + _MAX_NAME_LENGTH]))
    spelling = _join_letters(letters)
    keyword = next((keyword for keyword in _KEYWORDS if spelling.startswith(keyword)), None)
    if not keyword:
        return 0
    end = start + len(keyword)
    starts_run = not start or not _get_letters(nodes[start - 1])
    if (is_in_cases and starts_run) or len(keyword) == _MAX_NAME_LENGTH:
        return len(keyword)
    font_size = _estimate_row_font_size(nodes[start:end], geometry)
    if not font_size or end == len(nodes):
        return 0
    # The gaps beside an operator are uninformative: in "x = if + 1", i and f are factors.
    kinds = get_kinds(tuple(nodes[max(start - 1, 0) : end + 1]))
    if kinds[0] in ("bin", "sign", "rel", "op", "open") or kinds[-1] in ("rel", "close", "punct"):
        return 0
    inner_gap = max(geometry.measure_gap(*pair) or 0 for pair in itertools.pairwise(nodes[start:end]))
    outer_gaps = [geometry.measure_gap(nodes[index - 1], nodes[index]) or 0 for index in (start, end) if index]
    is_set_off = min(outer_gaps) > max(_MIN_KEYWORD_GAP_RATIO * inner_gap, _MIN_KEYWORD_GAP * font_size)
    return len(keyword) if is_set_off else 0


def _is_plain_letter(node: Node) -> bool:
    return isinstance(node, Atom) and bool(_get_letters(node))


def insert_spaces(nodes: Sequence[Node], geometry: Geometry, is_in_cases: bool) -> list[Node]:
    """Add the explicit spaces that the gaps of a typeset row show, and join words into text with its spaces."""
    font_size = _estimate_row_font_size(nodes, geometry) if geometry.is_typeset else None
    gaps = [0.0] * (len(nodes) + 1)  # before each node, in ems
    if font_size:
        box_pairs = itertools.pairwise(map(geometry.get_box, nodes))
        gaps[1:-1] = [(second.left - first.right) / font_size if first and second else 0 for first, second in box_pairs]
    nodes = [_classify_word(nodes, index, gaps, is_in_cases) for index in range(len(nodes))]
    kinds = get_kinds(tuple(nodes))
    has_integral = any("int" in get_label(get_base(node)) for node in nodes)
    row: list[Node] = []
    for index, node in enumerate(nodes):
        if not index:
            row.append(node)
            continue
        previous, gap = row[-1], gaps[index]
        neighbour_kinds = {kinds[index - 1], kinds[index]}
        is_between_operands = not neighbour_kinds & {"bin", "sign", "rel"}
        is_between_operands &= kinds[index - 1] != "open" and kinds[index] not in ("close", "punct")
        if gap > _MIN_QUAD_GAP and _has_measurable_edges(previous, node):
            row += [Space("qquad" if gap > _MIN_QQUAD_GAP else "quad"), node]
        elif isinstance(previous, Word) and previous.is_text and isinstance(node, Word) and node.is_text:
            row[-1] = Word(f"{previous.text} {node.text}", previous.letters + node.letters, is_text=True)
        elif isinstance(previous, Word) and previous.is_text and is_between_operands:
            row[-1:] = [previous._replace(text=f"{previous.text} "), node]
        elif isinstance(node, Word) and node.is_text and is_between_operands:
            row.append(node._replace(text=f" {node.text}"))
        elif gap > _MIN_UNIT_GAP and is_between_operands and _needs_thin_space(nodes, index, gap, has_integral):
            row += [Space("thin"), node]
        else:
            row.append(node)
    return row


def _has_measurable_edges(*nodes: Node) -> bool:
    """Return whether the boxes of `nodes` reach their edges. The parentheses of a binomial have no atoms."""
    has_binomial = any(isinstance(base, Fraction) and not base.bar for base in map(get_base, nodes))
    return not has_binomial and not is_mod(nodes[-1])


def _is_upright_word(node: Node) -> bool:
    base = get_base(node)
    return isinstance(base, Word) and base.text not in FUNCTIONS and not is_mod(base)


def _classify_word(nodes: Sequence[Node], index: int, gaps: Sequence[float], is_in_cases: bool) -> Node:
    """Return `nodes[index]`, as text if it is an upright keyword or a word space separates it from another word."""
    node = nodes[index]
    if not isinstance(node, Word) or not _is_upright_word(node):
        return node
    is_text = node.is_text or node.text in _KEYWORDS or len(node.text) > 4 or (is_in_cases and len(node.text) > 1)
    # Unlike the name of an operator, a word is a whole operand.
    neighbours = [*nodes[max(index - 1, 0) : index], *nodes[index + 1 : index + 2]]
    is_text |= len(node.text) > 3 and all(get_kind(neighbour) in ("bin", "rel") for neighbour in neighbours)
    for neighbour, gap in ((index - 1, gaps[index]), (index + 1, gaps[index + 1])):
        if _MIN_THIN_GAP < gap < _MIN_QUAD_GAP and isinstance(word := nodes[neighbour], Word):
            min_length = 4 if gap > _MIN_WORD_GAP else 6  # the word space of a narrow font is no wider than thin
            is_text |= _is_upright_word(word) and len(node.text + word.text) >= min_length
    return node._replace(is_text=is_text)


def _needs_thin_space(nodes: Sequence[Node], index: int, gap: float, has_integral: bool) -> bool:
    """Return whether a gap of `gap` ems before `nodes[index]` is the thin space before a unit or a differential."""
    previous, node = nodes[index - 1], nodes[index]
    if get_kind(previous) in ("op", "punct") or (_get_letters(previous) and _join_letters([previous]) in FUNCTIONS):
        return False
    is_unit = _is_upright_word(node) and (get_label(previous).isdecimal() or _is_upright_word(previous))
    is_differential = has_integral and _join_letters([node]) == "d" and index + 1 < len(nodes)
    return (is_unit and gap > _MIN_UNIT_GAP) or (is_differential and gap > _MIN_THIN_GAP)
