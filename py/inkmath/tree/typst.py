"""Write a tree as Typst for math mode."""

import json

from ..catalogue import Symbol
from .nodes import (
    FUNCTIONS,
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
    get_fence_labels,
    get_label,
    get_sole_table,
    has_explicit_limits,
    is_angle,
    is_brace,
    is_labelled_arrow,
    is_mod,
    is_wide,
)
from .syntax import get_kind, get_kinds, is_modulus, pair_delimiters, split_tokens

_SHORTHANDS = {character: character for character in "+-=<>!:.,;*|"} | {
    "\\leq": "<=",
    "\\geq": ">=",
    "\\neq": "!=",
    "\\rightarrow": "->",
    "\\leftarrow": "<-",
    "\\Rightarrow": "=>",
    "/": "\\/",
}
# Where Typst parses arguments, these characters separate or name them.
_ARGUMENT_ESCAPES = {",": "\\,", ";": "\\;", ":": "colon", ":=": "colon.eq", "=:": "eq.colon"}
_BRACKETS = {"(": "(", "[": "[", "\\{": "{", ")": ")", "]": "]", "\\}": "}"}
_FENCE_FUNCTIONS = {
    ("|", "|"): "abs",
    ("\\|", "\\|"): "norm",
    ("\\lfloor", "\\rfloor"): "floor",
    ("\\lceil", "\\rceil"): "ceil",
}
_MATRIX_DELIMITERS = {
    ("(", ")"): "",
    ("[", "]"): '"["',
    ("\\{", "\\}"): '"{"',
    ("|", "|"): '"|"',
    ("\\|", "\\|"): '"‖"',
}
_OTHER_RELATIONS = frozenset("†‡√∴∵⟍⟋")  # in Unicode's math classes, but not in TeX's
_SPACES = {"thin": "thin", "word": "space", "quad": "quad", "qquad": "wide"}


def to_typst(row: Row) -> str:
    """Return `row` as the Typst source that goes between dollar signs."""
    table = get_sole_table(row)
    if table and table.environment != "matrix" and not table.rules:
        return _write_multiline(table)
    return _write_row(row)


def get_typst_name(symbol: Symbol) -> str:
    """Return the Typst name of `symbol`, or else its character, or else its command as a string."""
    if symbol.typst:
        return symbol.typst
    character = symbol.unicode
    if character and len(character) == 1:
        is_syntax = character in "√∛∜" or symbol.kind in ("open", "close")
        needs_escape = is_syntax or (character.isascii() and not character.isalnum())
        return f"\\{character}" if needs_escape else character
    return json.dumps(character or symbol.latex, ensure_ascii=False)


def _write_row(row: Row, is_argument: bool = False) -> str:
    """Write a row. Only paired brackets are typed as characters, because Typst's parser pairs them too."""
    pairs = pair_delimiters(row)
    kinds = get_kinds(row)
    closing_indices = set(pairs.values())
    # The open delimiters, each with the text that closes it and the `is_argument` outside it.
    stack: list[tuple[str | None, bool]] = []
    text = previous_text = ""
    for token in split_tokens(row):
        index, node = token.start, row[token[-1]]
        label = "".join(get_label(row[member]) for member in token)
        base_text = label if len(token) > 1 else None
        if index in pairs:
            labels = label, get_label(row[pairs[index]])
            if function := _FENCE_FUNCTIONS.get(labels):
                stack.append((")", is_argument))
                base_text, is_argument = f"{function}(", True
            elif labels[0] in _BRACKETS and labels[1] in _BRACKETS:
                stack.append((_BRACKETS[labels[1]], is_argument))
                base_text, is_argument = _BRACKETS[label], False
            else:
                stack.append((None, is_argument))
        elif index in closing_indices:
            base_text, is_argument = stack.pop()
            if base_text and previous_text.endswith("(") and len(previous_text) > 1:
                text += '""'  # a function needs its argument
        elif is_argument and (
            escape := _ARGUMENT_ESCAPES.get(_get_innermost_label(node) if len(token) == 1 else label)
        ):
            base_text = escape
        token_text = _write_node(node, base_text)
        follows_sign = kinds[index - 1] == "sign" and previous_text in ("-", "+") and token_text[0].isalnum()
        if index and not follows_sign and _needs_space(row[index - 1], previous_text, token_text):
            text += " "
        text += token_text
        previous_text = token_text
    return text


def _get_innermost_label(node: Node) -> str:
    while isinstance(node, Scripts):
        node = node.base
    return get_label(node)


def _needs_space(previous: Node, previous_text: str, text: str) -> bool:
    if previous_text[-1] + text[0] in ("[|", "|]"):  # the shorthands for ⟦ and ⟧
        return True
    if isinstance(previous, Atom) and previous_text[-1] in "([{" and not previous_text.startswith("\\"):
        return False
    if text[0] in ")]}," or text.startswith("\\,"):
        return False
    if previous_text.endswith("'"):
        return not (text == "(" or text[0].isdecimal())
    if text in ("(", "["):  # after a longer name, Typst would parse a call
        return not (previous_text in FUNCTIONS or (len(previous_text) == 1 and previous_text.isalpha()))
    return True


def _write_node(node: Node, base_text: str | None = None) -> str:
    """Write a node. `base_text`, if given, replaces the text of the symbol under its scripts."""
    match node:
        case Atom(symbol):
            return base_text or _SHORTHANDS.get(symbol.id) or get_typst_name(symbol)
        case Word(text, _, is_text):
            if not is_text and (text in FUNCTIONS or is_mod(node)):
                return text
            if not is_text and len(text) == 1 and text.isalpha():
                return f"upright({text})"
            return json.dumps(text.strip(), ensure_ascii=False)  # Typst keeps the spaces around a string
        case Space(width):
            return _SPACES[width]
        case Scripts():
            return _write_scripts(node, base_text)
        case Fraction(None, numerator, denominator):
            return _write_call("binom", numerator, denominator)
        case Fraction(_, numerator, denominator):
            return f"{_write_operand(numerator)}/{_write_operand(denominator)}"
        case Root(_, radicand, degree):
            return _write_call("root", degree, radicand) if degree else _write_call("sqrt", radicand)
        case Accent(accent, base):
            is_overline = accent.symbol.id == "\\bar" and is_wide(node)
            return _write_call("overline" if is_overline else get_typst_name(accent.symbol), base)
        case Boxed(_, body):
            return f"#box(stroke: 0.5pt, inset: 3pt, ${_write_call('display', body)}$)"
        case Fenced():
            return _write_fenced(node)
        case Table():
            return _write_matrix(node, "#none")
    raise AssertionError(node)


def _write_argument(row: Row) -> str:
    text = _write_row(row, is_argument=True) or '""'
    # A semicolon directly after embedded code would be consumed as its terminator.
    return f"{text} " if text.endswith("$)") else text


def _write_call(function: str, *arguments: Row) -> str:
    return f"{function}({', '.join(map(_write_argument, arguments))})"


def _write_operand(row: Row) -> str:
    """Write a script or one side of a fraction: in parentheses, which Typst removes, unless it is one token."""
    table = get_sole_table(row)
    if table and table.environment == "substack" and count_columns(table) == 1:
        return f"({_write_multiline(table)})"
    text = _write_row(row)
    is_one_token = len(split_tokens(row)) == 1 and isinstance(row[-1], Atom) and get_kind(row[0]) == "ord"
    return text if is_one_token and text.isalnum() else f"({text})"


def _write_scripts(node: Scripts, base_text: str | None) -> str:
    base, subscript, superscript = node.base, node.sub, node.sup
    if is_angle(node):
        return f"{_write_node(base, base_text)} degree"
    if isinstance(base, Accent) and is_brace(base):
        if base.mark.symbol.id == "\\overbrace" and superscript and not subscript:
            return _write_call("overbrace", base.base, superscript)
        if base.mark.symbol.id == "\\underbrace" and subscript and not superscript:
            return _write_call("underbrace", base.base, subscript)
    text = _write_base(node, base_text)
    # Typst sets primes beside the base even where it has limits.
    primes = "" if node.limits or get_kind(base) in ("op", "function") else "'" * count_primes(superscript)
    text += primes
    if subscript:
        text += f"_{_write_operand(subscript)}"
    if superscript and not primes:
        text += f"^{_write_operand(superscript)}"
    return text


def _write_base(node: Scripts, base_text: str | None) -> str:
    """Write the base of `node` in a form that makes Typst put the scripts where `node` has them."""
    base = node.base
    if is_labelled_arrow(node):
        return _write_call("stretch", (base,))
    if has_explicit_limits(node) or is_brace(base):
        return _write_call("limits", (base,))
    if isinstance(base, Scripts) or _is_typst_relation(base):
        return _write_call("scripts", (base,))
    if isinstance(base, Fraction) and base.bar:
        return _write_call("frac", base.numerator, base.denominator)
    return _write_node(base, base_text)


def _is_typst_relation(node: Node) -> bool:
    """Return whether Typst classes `node` as a relation, which gives it limits by default."""
    if not isinstance(node, Atom):
        return False
    symbol = node.symbol
    return symbol.kind == "rel" or symbol.unicode in _OTHER_RELATIONS or "ARROW" in (symbol.name or "")


def _write_fenced(node: Fenced) -> str:
    labels = get_fence_labels(node)
    if table := get_sole_table(node.body):
        if labels == ("\\{", "") and not table.rules:
            lines = [_join_cells(line, table, is_argument=True) or '""' for line in table.lines]
            return f"cases({', '.join(lines)})"
        if labels in _MATRIX_DELIMITERS:
            return _write_matrix(table, _MATRIX_DELIMITERS[labels])
    if function := _FENCE_FUNCTIONS.get(labels):
        return _write_call(function, node.body)
    row = tuple(member for member in (node.left, *node.body, node.right) if member)
    if set(labels) <= _BRACKETS.keys() and pair_delimiters(row).get(0) == len(row) - 1:
        return ("quad " if is_modulus(node) else "") + _write_row(row)
    return _write_call("lr", row)


def _write_matrix(table: Table, delimiter: str) -> str:
    arguments = [f"delim: {delimiter}"] if delimiter else []
    rules = [rule for rule in table.rules if 0 < rule < count_columns(table)]
    if rules:
        arguments.append(f"augment: #{rules[0]}" if len(rules) == 1 else f"augment: #(vline: {tuple(rules)})")
    if table.environment == "lines":
        arguments.append("align: #left")
    if table.environment == "aligned" and not rules:
        lines = [_join_cells(line, table, is_argument=True) or '""' for line in table.lines]
    else:
        lines = [", ".join(map(_write_argument, line)) or '""' for line in table.lines]
    return f"mat({', '.join([*arguments, '; '.join(lines)])})"


def _write_multiline(table: Table) -> str:
    return " \\ ".join(_join_cells(line, table, is_argument=False) for line in table.lines)


def _join_cells(line: tuple[Row, ...], table: Table, is_argument: bool) -> str:
    """Join the cells of one line with alignment points."""
    text = ""
    for index, cell in enumerate(line):
        if index:
            starts_with_relation = bool(cell) and get_kind(get_base(cell[0])) == "rel"
            text += (" &" if text else "&") + ("" if starts_with_relation and table.environment == "aligned" else " ")
        if cell:
            text += _write_argument(cell) if is_argument else _write_row(cell)
    return text
