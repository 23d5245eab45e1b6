"""Write a tree as Presentation MathML, with the namespace that Word requires of pasted text."""

from ..catalogue.formula_symbols import ACCENTS
from ..catalogue.symbols import escape_xml
from .nodes import (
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
    get_base,
    get_fence_labels,
    get_label,
    get_sole_table,
    has_default_limits,
    has_explicit_limits,
    is_angle,
    is_brace,
    is_mod,
    is_wide,
)
from .syntax import BARS, get_kinds, is_modulus, split_tokens

_SPACE_WIDTHS = {"thin": "0.17em", "word": "0.33em", "quad": "1em", "qquad": "2em"}
_NO_SPACING = 'lspace="0" rspace="0"'
_RELATION_HALVES = [' lspace="0.28em" rspace="0"', ' lspace="0" rspace="0.28em"']
# Browsers stretch these forms of the accents to any width, but not the usual spacing characters.
_STRETCHY_ACCENTS = {"\\bar": "_", "\\hat": "\u0302", "\\vec": "\u20d7", "\\overleftarrow": "\u20d6"}


def to_mathml(row: Row, marked: bool = False) -> str:
    """Return `row` as a `math` element.

    Args:
        row: The formula.
        marked: Write the page's preview. Each symbol is an element with its index in `data-symbol`, and classes
            let the style sheet draw the frames, rules and column alignment that MathML Core lacks.
    """
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML" display="block">{_Writer(marked).write_row(row)}</math>'


def _write_space(width: str) -> str:
    return f'<mspace width="{_SPACE_WIDTHS[width]}"/>'


def _group_elements(elements: list[str]) -> str:
    return elements[0] if len(elements) == 1 else f"<mrow>{''.join(elements)}</mrow>"


def _get_column_alignment(table: Table, column: int, is_cases: bool) -> str:
    if table.environment == "aligned":
        return "left" if column % 2 else "right"
    return "left" if is_cases or table.environment == "lines" else "center"


class _Writer:
    """Each `write_*` method returns one element."""

    def __init__(self, marked: bool) -> None:
        self.marked = marked

    def add_index(self, atom: Atom | None, element: str) -> str:
        if not self.marked or atom is None:
            return element
        return element.replace(">", f' data-symbol="{atom.symbol_index}">', 1)

    def write_row(self, row: Row) -> str:
        kinds = get_kinds(row)
        elements = []
        for token in split_tokens(row):
            index = token.start
            if index:
                previous = kinds[index - 1]
                are_fractions = all(isinstance(get_base(node), Fraction) for node in row[index - 1 : index + 1])
                if is_modulus(row[index]) and previous != "space":
                    elements.append(_write_space("quad"))
                elif is_mod(row[index]):
                    elements.append(_write_space("word"))
                elif are_fractions or (kinds[index] == "function" and previous in ("ord", "close")):
                    elements.append(_write_space("thin"))
            if kinds[index] == "sign" and isinstance(sign := row[index], Atom) and index:
                elements.append(self.write_operator(sign, f'form="prefix" {_NO_SPACING}'))
            else:
                elements.append(self.write_token(row[index : token.stop]))
            if is_mod(row[index]):
                elements.append(_write_space("word"))
            if kinds[index] == "function" and token.stop < len(row):
                spacing = "0" if kinds[token.stop] == "open" else _SPACE_WIDTHS["thin"]
                elements.append(f'<mo rspace="{spacing}">\u2061</mo>')  # FUNCTION APPLICATION
        return _group_elements(elements)

    def write_token(self, token: Row) -> str:
        """Write one of the tokens of `split_tokens`."""
        if len(token) == 1:
            return self.write_node(token[0])
        text = "".join(map(get_label, token))
        atoms = [atom for atom in map(get_base, token) if isinstance(atom, Atom)]
        tag = "mn" if text[0].isdecimal() else "mo"
        if not self.marked:
            element = f"<{tag}>{text}</{tag}>"
        else:
            attributes = [""] * len(atoms) if tag == "mn" else _RELATION_HALVES
            element = _group_elements(
                [
                    self.add_index(atom, f"<{tag}{attribute}>{atom.symbol.id}</{tag}>")
                    for atom, attribute in zip(atoms, attributes, strict=True)
                ]
            )
        return self.write_scripts(token[-1], element) if isinstance(token[-1], Scripts) else element

    def write_node(self, node: Node) -> str:
        match node:
            case Atom(symbol):
                if symbol.id in BARS or symbol.id in (".", "/"):
                    return self.write_operator(node, f'stretchy="false" {_NO_SPACING}')
                if symbol.kind in ("open", "close"):
                    return self.write_operator(node, 'stretchy="false"')
                return self.add_index(node, symbol.mathml)
            case Word():
                return self.write_word(node)
            case Space(width):
                return _write_space(width)
            case Scripts(base):
                return self.write_scripts(node, self.write_node(base))
            case Fraction(bar, numerator, denominator):
                children = self.write_row(numerator) + self.write_row(denominator)
                if bar:
                    return self.add_index(bar, f"<mfrac>{children}</mfrac>")
                return f'<mrow><mo>(</mo><mfrac linethickness="0">{children}</mfrac><mo>)</mo></mrow>'
            case Root(sign, radicand, degree):
                if degree:
                    return self.add_index(sign, f"<mroot>{self.write_row(radicand)}{self.write_row(degree)}</mroot>")
                return self.add_index(sign, f"<msqrt>{self.write_row(radicand)}</msqrt>")
            case Accent():
                return self.write_accent(node)
            case Boxed(frame, body):
                if self.marked:
                    return self.add_index(frame, f'<mrow class="boxed">{self.write_row(body)}</mrow>')
                return f'<menclose notation="box">{self.write_row(body)}</menclose>'
            case Fenced():
                return self.write_fenced(node)
            case Table():
                return self.write_table(node, is_cases=False)

    def write_operator(self, atom: Atom, attributes: str) -> str:
        return self.add_index(atom, f"<mo {attributes}>{escape_xml(atom.symbol.unicode or '')}</mo>")

    def write_word(self, word: Word) -> str:
        if not word.text:
            return "<mrow></mrow>"
        # Token elements trim ordinary spaces at their ends.
        chunks: list[tuple[Atom | None, str]] = [(None, word.text.replace(" ", "\xa0"))]
        if self.marked:
            chunks = []
            remainder = word.text
            for atom in word.letters:
                before, letter, remainder = remainder.partition(atom.symbol.unicode or atom.symbol.id)
                chunks.append((atom, (before + letter).replace(" ", "\xa0")))
            if remainder:
                chunks.append((None, remainder.replace(" ", "\xa0")))
        template = "<mtext>{}</mtext>" if word.is_text else '<mi mathvariant="normal">{}</mi>'
        elements = [self.add_index(atom, template.format(escape_xml(text))) for atom, text in chunks]
        return _group_elements(elements)

    def write_scripts(self, node: Scripts, base: str) -> str:
        """Attach the scripts of `node` to the element `base`."""
        if is_angle(node) and isinstance(ring := node.sup[0], Atom):
            return _group_elements([base, self.add_index(ring, '<mi mathvariant="normal">°</mi>')])
        has_limits = has_explicit_limits(node) or has_default_limits(node.base)
        lower, upper = ("under", "over") if has_limits else ("sub", "sup")
        tag = f"m{lower if node.sub else ''}{upper if node.sup else ''}"
        scripts = [self.write_row(script) for script in (node.sub, node.sup) if script]
        return f"<{tag}>{base}{''.join(scripts)}</{tag}>" if scripts else base

    def write_accent(self, node: Accent) -> str:
        spec = ACCENTS[node.mark.symbol.id]
        stretchy = "true" if is_wide(node) or is_brace(node) or spec.is_below else "false"
        character = spec.character
        if self.marked and is_wide(node):
            character = _STRETCHY_ACCENTS.get(node.mark.symbol.id, character)
        children = self.write_row(node.base) + self.add_index(node.mark, f'<mo stretchy="{stretchy}">{character}</mo>')
        if spec.is_below:
            return f'<munder accentunder="true">{children}</munder>'
        return f'<mover accent="true">{children}</mover>'

    def write_fenced(self, node: Fenced) -> str:
        table = get_sole_table(node.body)
        is_cases = get_fence_labels(node) == ("\\{", "")
        body = self.write_table(table, is_cases) if table else self.write_row(node.body)
        left, right = (self.write_operator(atom, 'stretchy="true"') if atom else "" for atom in (node.left, node.right))
        return f"<mrow>{left}{body}{right}</mrow>"

    def write_table(self, table: Table, is_cases: bool) -> str:
        column_count = count_columns(table)
        attributes = ' displaystyle="true"' if table.environment == "aligned" else ""
        alignments = [_get_column_alignment(table, column, is_cases) for column in range(column_count)]
        if set(alignments) - {"center"}:
            attributes += f' columnalign="{" ".join(alignments)}"'
        if table.rules and not self.marked:
            rules = ["solid" if column in table.rules else "none" for column in range(1, column_count)]
            attributes += f' columnlines="{" ".join(rules)}"'
        lines = []
        for line in table.lines:
            cells = []
            for column, alignment in enumerate(alignments):
                content = self.write_row(line[column]) if column < len(line) else ""
                classes = _write_cell_classes(table, column, alignment) if self.marked else ""
                cells.append(f"<mtd{classes}>{content}</mtd>")
            lines.append(f"<mtr>{''.join(cells)}</mtr>")
        return f"<mtable{attributes}>{''.join(lines)}</mtable>"


def _write_cell_classes(table: Table, column: int, alignment: str) -> str:
    classes = [] if alignment == "center" else [f"cell-{alignment}"]
    if table.environment in ("aligned", "substack"):
        classes.append(f"cell-{table.environment}")
    if column + 1 in table.rules:
        classes.append("cell-ruled")
    return f' class="{" ".join(classes)}"' if classes else ""
