"""Write a tree as LaTeX in which each symbol has its own colour, for pdfLaTeX, KaTeX and MathJax."""

from random import Random

from ...catalogue.formula_symbols import ACCENTS
from ...errors import InputError
from ...tree import to_latex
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
    count_columns,
    get_fence_labels,
    get_sole_table,
    is_brace,
    is_labelled_arrow,
    is_mod,
    is_operator,
    is_wide,
)
from ...tree.syntax import get_kind
from .colour_coding import SharedColour, encode_colour
from .coloured_writer import ColouredWriter
from .font_setups import Engine

TEX_COLOUR_MACROS = (
    "\\chardef\\colours=\\pdfcolorstackinit page direct{0 g 0 G}"
    "\\protected\\def\\PushColour#1{\\pdfcolorstack\\colours push{#1 rg #1 RG}}"
    "\\protected\\def\\PopColour{\\pdfcolorstack\\colours pop}"
)
_SIZE_COMMANDS = ("", "\\big", "\\Big", "\\bigg", "\\Bigg")
_LIGATURE_FRACTIONS = {"fi": 0.55, "fl": 0.55, "ff": 0.42}
_TEXT_PUNCTUATION = ".,-():;!?'/[]+="


class ColouredLatexWriter(ColouredWriter):
    """A `ColouredWriter` for `engine`. Colours are specials or switches, not groups, which would change the spacing."""

    def __init__(self, row: Row, rng: Random, engine: Engine) -> None:
        super().__init__(row, rng)
        self._engine = engine
        self._is_tex = engine == "tex"

    def wrap_formula(self, body: str, is_display: bool) -> str:
        """For TeX, vary the spaces around operators too, as other programs do."""
        style = "\\displaystyle " if is_display else "\\textstyle "
        if self._is_tex and self.rng.random() < 0.12:
            width = self.rng.uniform(1, 6)
            style += f"\\medmuskip={width:.1f}mu\\thickmuskip={width + 1:.1f}mu "
        return style + body

    def sample_extra_space(self) -> str:
        """Return a thin, word or negative space."""
        return self.rng.choice(["\\,", "\\,", "\\,", "\\;", "\\ ", "\\!"])

    def write_node(self, node: Node, scripts: str = "") -> str:
        """Return the source of `node`. `scripts` are attached inside the scope of its colour."""
        match node:
            case Atom():
                return self._colour(node.symbol_index, self._write_symbol(node) + scripts)
            case Word():
                return self._write_word(node) + scripts
            case Space():
                return to_latex((node,))
            case Scripts():
                source = self._write_scripts(node)
                return f"{source}{{}}{scripts}" if scripts else source
            case Fraction():
                return self._write_fraction(node, scripts)
            case Root(sign, radicand, degree):
                option = f"[{{{self.write_row(degree)}}}]" if degree else ""
                return self._colour(sign.symbol_index, f"\\sqrt{option}{{{self.write_row(radicand)}}}{scripts}")
            case Accent():
                return self._write_accent(node, scripts)
            case Boxed(frame, body):
                if self._engine == "mathml":
                    raise InputError("MathML Core has no frames")
                return self._colour(frame.symbol_index, f"\\boxed{{{self.write_row(body)}}}{scripts}")
            case Fenced():
                return self._write_fenced(node, scripts)
            case Table():
                return self._write_table(node) + scripts

    def _colour(self, symbol_index: int, source: str) -> str:
        colour = encode_colour(symbol_index)
        if not self._is_tex:
            return f"\\color{{#{colour.hex()}}}{source}"
        return f"\\PushColour{{{' '.join(f'{level / 255:.1f}' for level in colour)}}}{source}\\PopColour "

    def _write_symbol(self, atom: Atom) -> str:
        source = "\\mathds{1}" if atom.symbol.id == "\\mathbb{1}" else to_latex((atom,))
        return _SIZE_COMMANDS[self.delimiter_sizes.get(atom.symbol_index, 0)] + source

    def _write_word(self, word: Word) -> str:
        letters = iter(word.letters)
        source = ""
        position = 0
        while position < len(word.text):
            characters = word.text[position]
            if characters == " ":
                source += "\\ "
            elif not (characters.isascii() and characters.isalnum()) and characters not in _TEXT_PUNCTUATION:
                raise InputError(f"the character {characters!r} is not set in text")
            else:
                index = next(letters).symbol_index
                if self._is_tex and (fraction := _LIGATURE_FRACTIONS.get(word.text[position : position + 2])):
                    characters = word.text[position : position + 2]
                    self.shared_colours.append(SharedColour(index, next(letters).symbol_index, fraction))
                source += self._colour(index, characters)
            position += len(characters)
        command = "\\mathrm" if self._engine == "mathjax" else "\\text"  # MathJax's \text takes no commands
        source = f"{command}{{{source}}}"
        if is_mod(word):
            return f"\\;\\mathbin{{{source}}}\\;"
        is_name = not word.is_text and len(word.text) > 1 and (word.text in FUNCTIONS or self.rng.random() < 0.4)
        return f"\\mathop{{{source}}}" if is_name or is_operator(word) else source

    def _write_scripts(self, node: Scripts) -> str:
        base = node.base
        subscript, superscript = self.write_row(node.sub), self.write_row(node.sup)
        scripts = (subscript and f"_{{{subscript}}}") + (superscript and f"^{{{superscript}}}")
        if isinstance(base, Atom) and is_labelled_arrow(node) and self.rng.random() < 0.7:
            option = subscript and f"[{{{subscript}}}]"
            return self._colour(base.symbol_index, f"\\x{base.symbol.id[1:]}{option}{{{superscript}}}")
        if is_operator(base) or is_brace(base):
            return self.write_node(base, ("\\limits" if node.limits else "\\nolimits") + scripts)
        if node.limits:
            spacing_class = "\\mathrel" if get_kind(base) == "rel" else ""
            return f"{spacing_class}{{\\mathop{{{{}}{self.write_node(base)}}}\\limits{scripts}}}"
        source = self.write_node(base, scripts)
        return source.replace("}" + scripts, "}\\nolimits" + scripts) if source.startswith("\\mathop") else source

    def _write_fraction(self, node: Fraction, scripts: str) -> str:
        index = node.bar.symbol_index if node.bar else self.allocate_symbol()
        arguments = f"{{{self.write_row(node.numerator)}}}{{{self.write_row(node.denominator)}}}"
        if not node.bar:
            self.shared_colours.append(SharedColour(index, self.allocate_symbol(), 0.5))
            return self._colour(index, f"\\binom{arguments}{scripts}")
        command = self.rng.choices(["\\frac", "\\tfrac", "\\dfrac"], [93, 3, 4])[0]
        return self._colour(index, command + arguments + scripts)

    def _write_accent(self, node: Accent, scripts: str) -> str:
        label, index = node.mark.symbol.id, node.mark.symbol_index
        command = (ACCENTS[label].wide if is_wide(node) or self.rng.random() < 0.2 else None) or label
        is_rule = command in (
            "\\overline",
            "\\underline",
            "\\overrightarrow",
            "\\overleftarrow",
            "\\overleftrightarrow",
        )
        base = node.base[0] if len(node.base) == 1 else None
        if self._is_tex and isinstance(base, Atom) and not is_rule and not is_brace(node):
            # TeX skews an accent, and moves scripts to its base, only if that is a bare character.
            self.shared_colours.append(SharedColour(index, base.symbol_index, None))
            return self._colour(index, f"{command}{{{self._write_symbol(base)}}}{scripts}")
        return self._colour(index, f"{command}{{{self.write_row(node.base)}}}{scripts}")

    def _write_fenced(self, node: Fenced, scripts: str) -> str:
        delimiter = node.left or node.right
        if not delimiter:
            return f"{{{self.write_row(node.body)}}}{scripts}"
        if node.left and node.right:
            self.shared_colours.append(SharedColour(node.left.symbol_index, node.right.symbol_index, 0.5))
        left, right = get_fence_labels(node)
        table = get_sole_table(node.body)
        if table and (left, right) == ("\\{", "") and count_columns(table) <= 2 and not table.rules:
            if self.rng.random() < 0.6:
                source = f"\\begin{{cases}}{self._write_lines(table)}\\end{{cases}}"
                return self._colour(delimiter.symbol_index, source + scripts)
            body = self._write_array(table, "l")
        else:
            body = self.write_row(node.body)
        return self._colour(delimiter.symbol_index, f"\\left{left or '.'} {body}\\right{right or '.'} {scripts}")

    def _write_table(self, table: Table) -> str:
        if table.environment == "substack":
            return f"\\substack{{{self._write_lines(table)}}}"
        if table.environment == "aligned" and self.rng.random() < 0.15 and count_columns(table) == 2:
            # The wide columns of eqnarray.
            lines = tuple((line[0], line[-1][:1], line[-1][1:]) if len(line) == 2 else line for line in table.lines)
            return self._write_array(table._replace(lines=lines), "rcl", "\\displaystyle{}")
        if table.environment == "aligned":
            return f"\\begin{{aligned}}{self._write_lines(table)}\\end{{aligned}}"
        if table.environment == "lines":
            return self._write_array(table, self.rng.choice("llc"), self.rng.choice(["", "\\displaystyle "]))
        if table.rules or self.rng.random() < 0.4:
            return self._write_array(table, self.rng.choice("ccccrl"))
        name = "smallmatrix" if self.rng.random() < 0.06 else "matrix"
        return f"\\begin{{{name}}}{self._write_lines(table)}\\end{{{name}}}"

    def _write_array(self, table: Table, alignments: str, cell_style: str = "") -> str:
        columns = "".join(
            "|" * (column in table.rules) + alignments[column % len(alignments)]
            for column in range(count_columns(table))
        )
        rule_index = self.allocate_symbol() if table.rules else None
        source = f"\\begin{{array}}{{{columns}}}{self._write_lines(table, cell_style)}\\end{{array}}"
        return source if rule_index is None else self._colour(rule_index, source)

    def _write_lines(self, table: Table, cell_style: str = "") -> str:
        has_gap = table.environment != "substack" and self.rng.random() < (0.8 if cell_style else 0.15)
        separator = f"\\\\[{self.rng.uniform(0.2, 0.8):.2f}em] " if has_gap else "\\\\ "
        return separator.join("&".join(cell_style + self.write_row(cell) for cell in line) for line in table.lines)
