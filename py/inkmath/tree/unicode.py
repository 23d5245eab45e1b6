"""Write a tree as plain Unicode text, with superscript and subscript characters where they exist.

Different trees give different text, unless they differ only in typography: spaces, upright type, the size of
delimiters, the alignment of a table, limits against scripts on an operator or a relation, and parentheses around
a fraction or root that has scripts. The rules that ensure it:

- Parentheses after √, ^ and _ or beside a fraction's / only group, so the formula's own are doubled there.
- Grouping parentheses elsewhere are set off by spaces: "f (1/2)" is a product and "f(1/2)" a call.
- The formula's own / and ; have a space before them, and those of fractions and tables have none.
- ⟮ ⟯ group where parentheses would be ambiguous.
"""

import re

from ..catalogue.formula_symbols import ACCENTS
from .nodes import (
    EMPTY_BASE,
    Accent,
    Atom,
    Boxed,
    Fenced,
    Fraction,
    Node,
    Root,
    Row,
    Scripts,
    Space,
    Table,
    Word,
    count_columns,
    count_primes,
    get_base,
    get_label,
    get_sole_table,
    has_explicit_limits,
    is_angle,
    is_mod,
    is_wide,
    replace_base,
)
from .syntax import BARS, CLOSING, OPENING, find_spaces, get_kind, get_kinds, is_modulus, pair_delimiters, split_tokens

_SUPERSCRIPTS = dict(
    zip("0123456789+−=()abcdefghijklmnoprstuvwxyzT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ", strict=True)
)
_SUBSCRIPTS = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_RADICALS = {"": "√", "3": "∛", "4": "∜"}
_SPACES = {"thin": "\u2009", "word": " ", "quad": "\u2003", "qquad": "\u2003\u2003"}
_OVERLINE = "\u0305"  # joins up, unlike the macron
_PLACEHOLDER = "◌"
_ACCENT_NAMES = {"\\bar": "overline"}
_OPERATOR_KINDS = frozenset(["bin", "sign", "rel", "punct", "op"])
_TRAILING_ASCII_SCRIPT = re.compile(r"(?<!\\)[_^┬┴][^()⟮⟯]$")
_LEADING_CALL = re.compile(r"[a-z]{3,}[(⟮]")


def to_unicode(row: Row) -> str:
    """Return `row` as text. A formula of several lines gives several lines."""
    table = get_sole_table(row)
    if table and len(table.lines) > 1 and not table.rules:
        return "\n".join("  ".join(_write_row(cell) or _PLACEHOLDER for cell in line) for line in _get_lines(table))
    return _write_row(row, is_outermost=True)


def _get_lines(table: Table) -> tuple[tuple[Row, ...], ...]:
    """Return the lines of `table`, without the alignment points of `aligned`."""
    if table.environment != "aligned":
        return table.lines
    return tuple(tuple(sum(line[index : index + 2], ()) for index in range(0, len(line), 2)) for line in table.lines)


def _expand_fences(row: Row) -> Row:
    """Replace stretched delimiters by plain ones, except around a table or a modulus."""
    nodes: list[Node] = []
    for node in row:
        base = get_base(node)
        if not isinstance(base, Fenced) or get_sole_table(base.body) or is_modulus(node) or _has_limits(node):
            nodes.append(node)
            continue
        if base.left:
            nodes.append(base.left)
        nodes += _expand_fences(base.body)
        if base.right or isinstance(node, Scripts):
            nodes.append(replace_base(node, base.right or EMPTY_BASE))
    return tuple(nodes)


def _write_row(row: Row, compact: bool = False, is_outermost: bool = False) -> str:
    """Write a row. `compact` omits the spaces around operators, as is usual in scripts."""
    row = _expand_fences(row)
    kinds = get_kinds(row)
    spaces = find_spaces(row)
    text = ""
    needs_separator = False
    for index, node in enumerate(row):
        label = get_label(node)
        previous_kind = kinds[index - 1] if index else "open"
        next_kind = kinds[index + 1] if index + 1 < len(row) else "close"
        next_label = get_label(row[index + 1]) if index + 1 < len(row) else ""
        follows_operand = previous_kind not in {*_OPERATOR_KINDS, "open", "space", "text"}
        follows_operand |= bool(index) and get_label(row[index - 1]) == "."
        precedes_operand = next_kind not in ("bin", "sign", "rel", "punct", "close", "space", "text")
        precedes_operand |= next_label in ("!", ".") and (next_label == "!" or index + 2 < len(row))

        chunk = _write_node(node, compact, precedes_operand, is_last=is_outermost and index == len(row) - 1)
        is_fraction = isinstance(node, Fraction) and bool(node.bar)
        starts_raised = isinstance(node, Root) and chunk[0] in _SUPERSCRIPTS.values()
        is_grouped = (is_fraction and (follows_operand or precedes_operand)) or (starts_raised and follows_operand)
        is_word = kinds[index] == "function" or is_mod(node) or bool(_LEADING_CALL.match(chunk))
        has_space = (
            (spaces[index] and (not compact or previous_kind == "function" or is_modulus(node)))
            or needs_separator
            or label in ("/", ";")
            or (is_grouped and follows_operand)
            or (is_word and follows_operand and (previous_kind != "close" or kinds[index] != "function"))
            or (follows_operand and get_base(node) == EMPTY_BASE)
            or (isinstance(get_base(node), Root) and text[-1:] in _SUPERSCRIPTS.values())
            or (text.endswith(_OVERLINE) and _OVERLINE in chunk[:2])
        )
        if has_space and text and not text[-1].isspace() and not chunk[:1].isspace():
            text += " "
        text += f"({chunk})" if is_grouped else chunk
        ends_with_script = isinstance(node, Scripts) and bool(_TRAILING_ASCII_SCRIPT.search(chunk))
        needs_separator = label in ("/", ";") or is_mod(node) or (precedes_operand and (is_grouped or ends_with_script))
    return text


def _write_node(node: Node, compact: bool, precedes_operand: bool = False, is_last: bool = False) -> str:
    """Write a node. `precedes_operand`: an operand follows directly. `is_last`: the node ends the formula."""
    match node:
        case Atom(symbol):
            text = symbol.unicode or symbol.latex or ""
            return f"\\{text}" if text in ("_", "^", "&") else text
        case Word(text):
            return text
        case Space(width):
            return _SPACES[width]
        case Scripts():
            return _write_scripts(node, compact, precedes_operand)
        case Fraction(None, numerator, denominator):
            return f"binom({_write_cell(numerator, compact)}, {_write_cell(denominator, compact)})"
        case Fraction(_, numerator, denominator):
            return f"{_write_operand(numerator, compact)}/{_write_operand(denominator, compact)}"
        case Root():
            return _write_root(node, compact, precedes_operand)
        case Accent():
            return _write_accent(node, compact)
        case Boxed(_, body):
            return "boxed" + _parenthesise(_write_row(body, compact))
        case Fenced(left, body, right):
            table = get_sole_table(body)
            is_delimited = left and (right or is_last)
            text = _write_table(table, compact) if table and is_delimited else _write_row(body, compact)
            return (_write_node(left, compact) if left else "") + text + (_write_node(right, compact) if right else "")
        case Table():
            return f"⟮{_write_table(node, compact)}⟯"
    raise AssertionError(node)


def _parenthesise(text: str) -> str:
    """Group `text` in parentheses, or in ⟮ ⟯ if its own parentheses are unbalanced."""
    depth = 0
    for character in text:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if depth < 0:
            break
    return f"⟮{text}⟯" if depth else f"({text})"


def _is_one_token(row: Row) -> bool:
    """Return whether `row` is one number, letter or word, which may have a narrow accent and scripts."""
    if len(split_tokens(row)) != 1 or _has_limits(row[-1]):
        return False
    base = get_base(row[-1])
    if isinstance(base, Accent):
        return not is_wide(base) and _is_one_token(base.base)
    return isinstance(base, Atom | Word) and get_kind(base) == "ord" and get_label(base) not in {"/", *BARS}


def _has_limits(node: Node) -> bool:
    return isinstance(node, Scripts) and node.limits


def _write_operand(row: Row, compact: bool) -> str:
    text = _write_row(row, compact)
    is_plain_root = len(row) == 1 and isinstance(row[0], Root) and text[0] == "√" and text.endswith(")")
    is_unambiguous = _is_one_token(row) and "^" not in text and "_" not in text
    is_call = _is_one_token(row[:1]) and text[:1].isalpha() and pair_delimiters(row).get(1) == len(row) - 1
    is_call = is_call and text[1:2] == "(" and text.endswith(")")
    return text if text and (is_unambiguous or is_plain_root or is_call) else _parenthesise(text)


def _write_root(node: Root, compact: bool, precedes_operand: bool) -> str:
    degree = _write_row(node.degree, compact=True)
    radicand = _write_row(node.radicand, compact)
    raised_degree = _convert_script(degree, _SUPERSCRIPTS)
    sign = _RADICALS.get(degree) or (f"{raised_degree}√" if raised_degree else f"√[{degree}]")
    is_bare = _is_one_token(node.radicand) and not isinstance(node.radicand[-1], Scripts)
    return sign + (radicand if is_bare and not precedes_operand and "[" not in sign else _parenthesise(radicand))


def _write_accent(node: Accent, compact: bool) -> str:
    label = node.mark.symbol.id
    combining = ACCENTS[label].combining
    text = _write_row(node.base, compact)
    has_named_base = bool(_LEADING_CALL.match(text))
    if combining and not is_wide(node) and not has_named_base:
        return (text or _PLACEHOLDER) + combining
    if label == "\\bar" and text.isalnum() and all(isinstance(member, Atom) for member in node.base):
        return "".join(character + _OVERLINE for character in text)
    return _ACCENT_NAMES.get(label, label[1:]) + _parenthesise(text)


def _convert_script(text: str, characters: dict[str, str]) -> str:
    """Return `text` in superscript or subscript `characters`, or "" if one is missing."""
    return "".join(characters[character] for character in text) if set(text) <= characters.keys() else ""


def _write_script(row: Row, characters: dict[str, str], marker: str, needs_group: bool = False) -> str:
    if not row:
        return ""
    text = _write_row(row, compact=True)
    is_bare = len(text) == 1 and not needs_group and text not in "()"
    return _convert_script(text, characters) or marker + (text if is_bare else _parenthesise(text))


def _write_scripts(node: Scripts, compact: bool, precedes_operand: bool) -> str:
    base = node.base
    text = _write_node(base, compact)
    if is_angle(node):
        return f"{text}°"
    if isinstance(base, Root) or (isinstance(base, Fraction) and base.bar):
        text = _parenthesise(text)
    elif isinstance(base, Scripts) or (isinstance(base, Fenced) and node.limits):
        text = f"⟮{text}⟯"
    if has_explicit_limits(node) and get_kind(base) != "rel":
        return text + _write_script(node.sub, {}, "┬") + _write_script(node.sup, {}, "┴")
    leading_primes = max(length for length in range(len(node.sup) + 1) if count_primes(node.sup[:length]) == length)
    subscript = _write_script(node.sub, _SUBSCRIPTS, "_")
    superscript = _write_script(node.sup[leading_primes:], _SUPERSCRIPTS, "^", needs_group=precedes_operand)
    return text + "′" * leading_primes + subscript + superscript


def _has_separator(row: Row) -> bool:
    """Return whether `row` has a comma outside brackets, or an unpaired delimiter."""
    row = _expand_fences(row)
    enclosed = {index for start, end in pair_delimiters(row).items() for index in range(start, end + 1)}
    separators = {",", *OPENING, *CLOSING, *BARS}
    return any(get_label(get_base(node)) in separators for index, node in enumerate(row) if index not in enclosed)


def _write_cell(row: Row, compact: bool) -> str:
    text = _write_row(row, compact) or _PLACEHOLDER
    return f"⟮{text}⟯" if _has_separator(row) else text


def _write_table(table: Table, compact: bool) -> str:
    lines = []
    for cells in _get_lines(table):
        text = ""
        for column, cell in enumerate(cells):
            # In `cases`, a value often ends with a comma, which then is the separator.
            has_comma = len(cell) - 1 > 0 and isinstance(cell[-1], Atom) and get_label(cell[-1]) == ","
            is_followed = column + 1 < len(cells)
            if has_comma and is_followed and count_columns(table) == 2 and not table.rules:
                text += _write_cell(cell[:-1], compact) + ",  "
                continue
            text += _write_cell(cell, compact)
            if is_followed:
                text += " │ " if column + 1 in table.rules else ", "
        lines.append(text)
    return "; ".join(lines) + (";" if len(lines) == 1 else "")
