"""Write a tree as Typst in which each symbol has its own colour."""

import json

from ...catalogue.formula_symbols import ACCENTS
from ...errors import InputError
from ...tree.nodes import (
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
    count_primes,
    get_sole_table,
    is_brace,
    is_labelled_arrow,
    is_mod,
    is_wide,
)
from ...tree.typst import to_typst
from .colour_coding import SharedColour, encode_colour
from .coloured_writer import ColouredWriter

TYPST_COLOUR_FUNCTION = "#let colour(code, body) = text(fill: rgb(code), body)\n"
_DELIMITER_HEIGHTS = (1.0, 1.2, 1.8, 2.4, 3.0)  # in ems
_EMPTY_ARGUMENT = '""'


class ColouredTypstWriter(ColouredWriter):
    """A `ColouredWriter` for Typst, whose document must define `TYPST_COLOUR_FUNCTION`."""

    def wrap_formula(self, body: str, is_display: bool) -> str:
        """Return an equation block. An inline one would not enlarge its page."""
        return f"$ {body} $" if is_display else f"$ inline({body}) $"

    def sample_extra_space(self) -> str:
        """Return a thin or word space."""
        return self.rng.choice(["thin", "thin", "space"])

    def write_row(self, row: Row) -> str:
        """Return the source of `row`, which is never empty."""
        return super().write_row(row) or _EMPTY_ARGUMENT

    def write_node(self, node: Node) -> str:
        """Return the source of `node`."""
        match node:
            case Atom():
                return _colour(node.symbol_index, self._write_symbol(node))
            case Word():
                return _write_word(node)
            case Space():
                return to_typst((node,))
            case Scripts():
                return self._write_scripts(node)
            case Fraction(bar, numerator, denominator):
                index = bar.symbol_index if bar else self.allocate_symbol()
                arguments = f"({self.write_row(numerator)}, {self.write_row(denominator)})"
                if not bar:
                    self.shared_colours.append(SharedColour(index, self.allocate_symbol(), 0.5))
                return _colour(index, ("frac" if bar else "binom") + arguments)
            case Root(sign, radicand, degree):
                function = f"root({self.write_row(degree)}, " if degree else "sqrt("
                return _colour(sign.symbol_index, f"{function}{self.write_row(radicand)})")
            case Accent():
                return self._write_accent(node)
            case Boxed(frame, body):
                stroke = f'0.05em + rgb("{encode_colour(frame.symbol_index).hex()}")'
                return f"#rect(stroke: {stroke}, inset: 0.3em, $ {self.write_row(body)} $)"
            case Fenced():
                return self._write_fenced(node)
            case Table():
                return self._write_table(node, "center")

    def _write_symbol(self, atom: Atom) -> str:
        symbol = atom.symbol
        if "{" in symbol.id.removesuffix("\\{") and symbol.typst:  # a letter in another font
            return symbol.typst
        if not symbol.unicode or len(symbol.unicode) != 1:
            raise InputError(f"{symbol.id} has no character")
        character = "∗" if symbol.id == "*" else "−" if symbol.id == "-" else symbol.unicode
        source = character if character.isalnum() else f"\\u{{{ord(character):x}}}"
        size = self.delimiter_sizes.get(atom.symbol_index)
        return f"stretch({source}, size: #({_DELIMITER_HEIGHTS[size]}em))" if size else source

    def _write_scripts(self, node: Scripts) -> str:
        if isinstance(node.base, Accent) and is_brace(node.base):
            annotation = node.sub if ACCENTS[node.base.mark.symbol.id].is_below else node.sup
            return self._write_accent(node.base, f", {self.write_row(annotation)}")
        base = self.write_node(node.base)
        if is_labelled_arrow(node):
            base = f"stretch({base})"
        scripts = f", b: {self.write_row(node.sub)}" if node.sub else ""
        if node.sup:
            is_prime = count_primes(node.sup) and not node.limits
            scripts += f", {'tr' if is_prime else 't'}: {self.write_row(node.sup)}"
        if isinstance(node.base, Scripts):
            return f"{base} attach({_EMPTY_ARGUMENT}{scripts})"
        return f"attach({'limits' if node.limits else 'scripts'}({base}){scripts})"

    def _write_accent(self, node: Accent, annotation: str = "") -> str:
        label = node.mark.symbol.id
        is_line = label == "\\bar" and (is_wide(node) or self.rng.random() < 0.3)
        name = "overline" if is_line else ACCENTS[label].typst
        return _colour(node.mark.symbol_index, f"{name}({self.write_row(node.base)}{annotation})")

    def _write_fenced(self, node: Fenced) -> str:
        table = get_sole_table(node.body)
        body = self._write_table(table, "center" if node.right else "left") if table else self.write_row(node.body)
        left, right = (self.write_node(delimiter) if delimiter else "" for delimiter in (node.left, node.right))
        return f"lr({left} {body} {right})"

    def _write_table(self, table: Table, alignment: str) -> str:
        if table.environment != "matrix":
            return " \\\n".join(" & ".join(map(self.write_row, line)) for line in table.lines)
        rule_index = self.allocate_symbol() if table.rules else None
        options = f"delim: #none, align: #{alignment}, column-gap: #({self.rng.choice([0.5, 0.5, 1])}em), "
        options += "".join(f"augment: #{rule}, " for rule in table.rules)
        source = f"mat({options}{'; '.join(', '.join(map(self.write_row, line)) for line in table.lines)})"
        return source if rule_index is None else _colour(rule_index, source)


def _colour(symbol_index: int, source: str) -> str:
    return f'colour(#"{encode_colour(symbol_index).hex()}", {source})'


def _write_word(word: Word) -> str:
    if len(word.text.replace(" ", "")) != len(word.letters):
        raise InputError(f"the text {word.text!r} has a symbol of several characters")
    letters = iter(word.letters)
    characters = ""
    for character in word.text:
        if character == " ":
            characters += "#h(0.3em)"
        else:
            code = encode_colour(next(letters).symbol_index).hex()
            characters += f'#colour("{code}", {json.dumps(character, ensure_ascii=False)})'
    source = f"#box[{characters}]"
    if is_mod(word):
        return f"thick {source} thick"
    return f"op({source})" if word.text in FUNCTIONS else f'class("normal", {source})'
