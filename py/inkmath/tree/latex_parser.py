"""Parse math-mode LaTeX into a layout tree, by recursive descent over pylatexenc's tokens.

The package `tree` does not import this module, so that the browser loads it only on first use.
"""

import re
import unicodedata
from collections.abc import Callable, Collection
from typing import NamedTuple

from ..catalogue import Symbol
from ..catalogue.formula_symbols import BAR, FRAME, ROOT, resolve_formula_symbol
from ..errors import InputError
from . import latex_commands as commands
from .latex_commands import find_negated_symbol, find_token_symbol
from .latex_tokens import TokenStream
from .nodes import (
    EMPTY_BASE,
    MAX_DEPTH,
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
    has_default_limits,
)

MAX_LATEX_LENGTH = 20_000

_LINE_BREAKS = frozenset(["\\\\", "\\cr", "\\newline"])
_ROW_TERMINATORS = frozenset(["", "}", "&", "\\right", "\\)", "\\]", *_LINE_BREAKS])
_INFIX_FRACTIONS = frozenset(["\\over", "\\choose", "\\atop"])
_DEGREE_SIGNS = frozenset(["°", "\\degree"])
_SCRIPT_TOKENS = frozenset(["^", "_", "'", "\\limits", "\\nolimits", *_DEGREE_SIGNS])
_ANGLE_DELIMITERS = {"<": "\\langle", ">": "\\rangle"}
_DIMENSION = re.compile(r"\s*([-+]?)\s*(\d+\.?\d*|\.\d+)\s*(em|ex|pt|mu|mm|cm|in)\s*")
_EMS_PER_UNIT = {"em": 1, "ex": 0.43, "pt": 0.1, "mu": 1 / 18, "mm": 0.285, "cm": 2.85, "in": 7.23}


class TaggedFormula(NamedTuple):
    """A formula, and the argument of its `\\tag` as LaTeX source, or None."""

    row: Row
    tag: str | None


def parse_latex(latex: str, extra_commands: Collection[str] = ()) -> Row:
    """Parse a formula. Synonyms get one label, and the atoms' indices count up from 0.

    Args:
        latex: Math-mode LaTeX, optionally inside `$...$`, `\\(...\\)` or `\\[...\\]`. It may hold Unicode notation.
        extra_commands: Commands outside the catalogue to accept as symbols, such as the labels of a gallery.

    Raises:
        InputError: `latex` is malformed, has an unknown command, or exceeds `MAX_LATEX_LENGTH` or `MAX_DEPTH`.
    """
    return parse_tagged_latex(latex, extra_commands).row


def parse_tagged_latex(latex: str, extra_commands: Collection[str] = ()) -> TaggedFormula:
    """Like `parse_latex`, but also return the equation number."""
    if len(latex) > MAX_LATEX_LENGTH:
        raise InputError(f"the LaTeX is too long: {len(latex):,} characters, and the limit is {MAX_LATEX_LENGTH:,}")
    parser = _Parser(TokenStream(latex), extra_commands)
    row = parser.parse_formula("")
    return TaggedFormula(row, parser.tag)


class _Parser:
    """A `parse_` method that takes a command is called after that command has been consumed."""

    def __init__(self, tokens: TokenStream, extra_commands: Collection[str]) -> None:
        self.tokens = tokens
        self.extra_commands = extra_commands
        self.font = ""
        self.tag: str | None = None
        self.depth = 0
        self.atom_count = 0

    def create_atom(self, symbol: Symbol | str) -> Atom:
        self.atom_count += 1
        return Atom(resolve_formula_symbol(symbol) if isinstance(symbol, str) else symbol, self.atom_count - 1)

    def create_word(self, text: str) -> Word:
        return Word(text, tuple(self.create_atom(self.get_symbol(letter, "text")) for letter in text))

    def get_symbol(self, token: str, font: str = "") -> Symbol:
        if symbol := find_token_symbol(token, font):
            return symbol
        if token in self.extra_commands:
            return resolve_formula_symbol(token)
        if len(token) == 1:
            raise InputError(f"unknown character {token!r} in the LaTeX")
        raise InputError(f"unknown command {token} in the LaTeX")

    def enter_level(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"the LaTeX is nested too deeply: the limit is {MAX_DEPTH} levels")

    # Rows and arguments

    def parse_formula(self, closing: str) -> Row:
        """Parse up to and including the token `closing`. Bare `\\\\` and `&` make a table."""
        lines = self.parse_lines(closing)
        if any(len(line) > 1 for line in lines):
            return (Table(lines, "aligned"),)
        return (Table(lines, "lines"),) if len(lines) > 1 else lines[0][0]

    def parse_lines(self, closing: str) -> tuple[tuple[Row, ...], ...]:
        lines = [[self.parse_row(closing)]]
        while (separator := self.tokens.peek()) == "&" or separator in _LINE_BREAKS:
            self.tokens.pop()
            if separator != "&":
                self.skip_line_spacing()
                lines.append([])
            lines[-1].append(self.parse_row(closing))
        self.tokens.expect(closing)
        if len(lines) > 1 and lines[-1] == [()]:
            lines.pop()
        return tuple(map(tuple, lines))

    def skip_line_spacing(self) -> None:
        """Skip the option of `\\\\[2pt]`. Any other bracket starts the next line."""
        option, bracket, _ = self.tokens.peek_source(16).partition("]")
        if bracket and option.startswith("[") and _DIMENSION.fullmatch(option[1:]):
            self.tokens.pop_optional_source()

    def parse_row(self, closing: str) -> Row:
        """Parse up to, and not including, `closing` or any token that ends a row. Font switches end with it."""
        outer_font = self.font
        nodes: list[Node] = []
        numerator: Row = ()
        infix = ""
        while (token := self.tokens.peek()) != closing and not _ends_row(token):
            if token in _INFIX_FRACTIONS:
                if infix:
                    raise InputError(f"{infix} and {token} in one group of the LaTeX are ambiguous")
                infix, numerator, nodes = self.tokens.pop(), tuple(nodes), []
            elif token in _SCRIPT_TOKENS:
                self.attach_scripts(nodes)
            elif (element_nodes := self.parse_element()) or token != "{" or self.tokens.peek() not in ("^", "_"):
                nodes += element_nodes
            elif not (nodes and isinstance(last := nodes[-1], Scripts) and isinstance(last.base, Atom)):
                nodes.append(EMPTY_BASE)  # whereas `R^a{}_b` staggers the scripts of one base
        self.font = outer_font
        if infix == "\\atop":
            return (Table(((numerator,), (tuple(nodes),)), "substack"),)
        if infix:
            return (Fraction(self.create_atom(BAR) if infix == "\\over" else None, numerator, tuple(nodes)),)
        return tuple(nodes)

    def parse_argument(self, command: str) -> Row:
        """Parse a group, or one token with its own arguments."""
        if self.tokens.accept("{"):
            return self.parse_formula("}")
        token = self.tokens.peek()
        if _ends_row(token) or token in ("^", "_", "$", "$$") or token in _INFIX_FRACTIONS:
            raise InputError(f"{command} in the LaTeX is missing an argument")
        return self.parse_element(is_argument=True)

    def parse_optional_argument(self) -> Row:
        if not self.tokens.accept("["):
            return ()
        row = self.parse_row("]")
        self.tokens.expect("]")
        return row

    def parse_element(self, is_argument: bool = False) -> Row:
        """Parse the next token and its arguments. With `is_argument`, do not join it with the tokens after it."""
        token = self.tokens.pop()
        if handler := _Parser.parse_environment if token.startswith("\\begin{") else _HANDLERS.get(token):
            self.enter_level()
            row = handler(self, token)
            self.depth -= 1
            return row
        if token == "\\dots" or (token == "." and not is_argument and self.tokens.accept_run(".", ".")):
            following = find_token_symbol(self.tokens.peek())
            is_centred = token == "\\dots" and following and following.kind in ("bin", "rel", "op")
            return (self.create_atom("\\cdots" if is_centred else "\\ldots"),)
        symbol = self.get_symbol(token, self.font)
        if symbol.kind != "upright":
            return (self.create_atom(symbol),)
        while not is_argument and self.font == "text" and _is_latin_letter(self.tokens.peek()):
            token += self.tokens.pop()
        return (self.create_word(token),)

    def attach_scripts(self, nodes: list[Node]) -> None:
        """Parse a run of scripts, primes and limit controls, and attach it to the last of `nodes`."""
        if not nodes and self.tokens.peek() in ("'", *_DEGREE_SIGNS):  # as in `f^{'}`
            while (token := self.tokens.peek()) == "'" or token in _DEGREE_SIGNS:
                nodes.append(self.create_atom("\\prime" if self.tokens.pop() == "'" else "\\circ"))
            return
        base = nodes.pop() if nodes and not isinstance(nodes[-1], Space) else EMPTY_BASE
        has_limits = has_default_limits(base)
        sub: list[Node] = []
        sup: list[Node] = []
        self.enter_level()
        while (token := self.tokens.peek()) in _SCRIPT_TOKENS:
            self.tokens.pop()
            if token in ("\\limits", "\\nolimits"):
                has_limits = token == "\\limits"
            elif token not in ("^", "_"):
                sup.append(self.create_atom("\\prime" if token == "'" else "\\circ"))
            elif token == "_" and not sub:
                sub += self.parse_argument(token)
            elif token == "^" and len(sup) == count_primes(tuple(sup)):
                sup += self.parse_argument(token)
            else:
                raise InputError(f"double {'superscript' if token == '^' else 'subscript'} in the LaTeX")
        self.depth -= 1
        if sub or sup:
            nodes.append(Scripts(base, tuple(sub), tuple(sup), has_limits))
        elif base is not EMPTY_BASE:
            nodes.append(base)

    # Groups, fonts and spaces

    def parse_group(self, opening: str) -> Row:
        return self.parse_formula(commands.MATH_DELIMITERS.get(opening, "}"))

    def parse_group_command(self, command: str) -> Row:
        if command == "\\smash":
            self.tokens.pop_optional_source()
        return self.parse_argument(command)

    def parse_math_choice(self, command: str) -> Row:
        display_variant = self.parse_argument(command)
        for _ in range(3):
            self.tokens.pop_source(command)
        return display_variant

    def parse_font_command(self, command: str) -> Row:
        if command == "\\operatorname":
            self.tokens.accept("*")
        outer_font, self.font = self.font, commands.MATH_FONTS[command]
        row = self.parse_argument(command)
        self.font = outer_font
        return row

    def parse_font_switch(self, command: str) -> Row:
        self.font = commands.FONT_SWITCHES[command]
        return ()

    def parse_ignored_command(self, command: str) -> Row:
        for _ in range(commands.IGNORED_COMMANDS[command]):
            self.tokens.pop_source(command)
        return ()

    def parse_tag(self, command: str) -> Row:
        self.tokens.accept("*")
        self.tag = self.tokens.pop_source(command).strip()
        return ()

    def parse_space(self, command: str) -> Row:
        return (Space(commands.SPACES[command]),)

    def parse_measured_space(self, command: str) -> Row:
        """Round a dimension to the nearest named width. A negative one is dropped."""
        if command in ("\\hspace", "\\mspace"):
            self.tokens.accept("*")
            dimension = _DIMENSION.fullmatch(self.tokens.pop_source(command))
        elif dimension := _DIMENSION.match(self.tokens.peek_source(24)):
            self.tokens.skip(len(dimension[0]))
        else:
            raise InputError(f"{command} in the LaTeX is missing a dimension")
        if not dimension:
            return (Space("word"),)
        ems = float(dimension[1] + dimension[2]) * _EMS_PER_UNIT[dimension[3]]
        if ems <= 0:
            return ()
        return (Space("thin" if ems < 0.25 else "word" if ems < 0.67 else "quad" if ems < 1.5 else "qquad"),)

    # Text

    def parse_text_command(self, command: str) -> Row:
        if self.tokens.accept("{"):
            return self.parse_text(commands.TEXT_FONTS[command])
        return self.create_text([self.tokens.pop_source(command)], commands.TEXT_FONTS[command])

    def parse_text(self, font: str) -> Row:
        """Parse text mode up to and including its closing brace."""
        nodes: list[Node] = []
        characters: list[str] = []
        while (token := self.tokens.pop(skip_space=False)) != "}":
            if _ends_row(token):
                self.tokens.reject(token, "}")
            elif commands.SPACES.get(token) in ("thin", "word"):
                characters.append(" ")
            elif token in commands.TEXT_ACCENTS:
                letter = self.tokens.pop_source(token).replace("\\i", "i")
                characters.append(unicodedata.normalize("NFC", letter + commands.TEXT_ACCENTS[token]))
            elif token in commands.IGNORED_COMMANDS:
                self.parse_ignored_command(token)
            elif token in _HANDLERS:
                nodes += self.create_text(characters, font)
                characters = []
                self.enter_level()
                outer_font, self.font = self.font, ""
                nodes += self.parse_text(font) if token == "{" else _HANDLERS[token](self, token)
                font, self.font = self.font or font, outer_font  # a switch such as `\bf` has set `self.font`
                self.depth -= 1
            else:
                characters.append(token)
        return (*nodes, *self.create_text(characters, font))

    def create_text(self, tokens: list[str], font: str) -> Row:
        """Join tokens into one `Word` if they are upright prose. Otherwise each is a node."""
        atoms = {
            index: self.create_atom(self.get_symbol(token, font)) for index, token in enumerate(tokens) if token != " "
        }
        if font != "text" or not any(atom.symbol.kind == "upright" for atom in atoms.values()):
            return tuple(atoms.get(index) or Space("word") for index in range(len(tokens)))
        characters = (
            token if len(token) == 1 else atoms[index].symbol.unicode or "" for index, token in enumerate(tokens)
        )
        text = re.sub(" +", " ", "".join(characters))
        return (Word(text, tuple(atoms.values()), is_text=len(text) > 1),)

    # Symbols and constructs

    def parse_function(self, command: str) -> Row:
        return (self.create_word(commands.FUNCTION_NAMES[command]),)

    def parse_modulus(self, command: str) -> Row:
        left = self.create_atom("(")
        word = (self.create_word("mod"),) if command == "\\pmod" else ()
        body = (*word, *self.parse_argument(command))
        return (Fenced(left, body, self.create_atom(")")),)

    def parse_negation(self, command: str) -> Row:
        while self.tokens.accept("\\!"):
            pass
        token = self.tokens.pop_source(command).strip()
        if not (symbol := find_negated_symbol(self.get_symbol(token))):
            raise InputError(f"unknown command \\not{token} in the LaTeX")
        return (self.create_atom(symbol),)

    def parse_fraction(self, command: str) -> Row:
        bar = None if command.endswith("binom") else self.create_atom(BAR)
        return (Fraction(bar, self.parse_argument(command), self.parse_argument(command)),)

    def parse_root(self, command: str) -> Row:
        sign = self.create_atom(ROOT)
        degree = self.parse_optional_argument()
        return (Root(sign, self.parse_argument(command), degree),)

    def parse_unicode_root(self, character: str) -> Row:
        """The radicand of `√` is a parenthesised expression, a number or one argument."""
        sign = self.create_atom(ROOT)
        degree = (self.create_atom("3" if character == "∛" else "4"),) if character != "√" else ()
        radicand: list[Node] = []
        if self.tokens.peek() == "(":
            self.tokens.replace_parentheses_with_braces()
        while (token := self.tokens.peek()).isdigit() or (radicand and token == "."):
            radicand += self.parse_element(is_argument=True)
        return (Root(sign, tuple(radicand) or self.parse_argument(character), degree),)

    def parse_accent(self, command: str) -> Row:
        return (Accent(self.create_atom(commands.ACCENT_LABELS[command]), self.parse_argument(command)),)

    def parse_box(self, command: str) -> Row:
        frame = self.create_atom(FRAME)
        return (Boxed(frame, self.parse_argument(command) if command == FRAME else self.parse_text_command("\\text")),)

    def parse_stack(self, command: str) -> Row:
        """Parse `\\overset`, `\\stackrel` or `\\underset`."""
        annotation = self.parse_argument(command)
        row = self.parse_argument(command)
        if not annotation:
            return row
        base = row[0] if len(row) == 1 else Fenced(None, row, None) if row else EMPTY_BASE
        sub, sup = (annotation, ()) if command == "\\underset" else ((), annotation)
        if isinstance(base, Scripts) and base.limits and not (base.sub if sub else base.sup):
            return (base._replace(sub=base.sub + sub, sup=base.sup + sup),)
        return (Scripts(base, sub, sup, limits=True),)

    def parse_extensible_arrow(self, command: str) -> Row:
        arrow = self.create_atom(commands.EXTENSIBLE_ARROWS[command])
        below = self.parse_optional_argument()
        above = self.parse_argument(command)
        return (Scripts(arrow, below, above, limits=True) if below or above else arrow,)

    # Delimiters and tables

    def parse_delimiter(self, command: str) -> Atom | None:
        token = self.tokens.pop_source(command).strip()
        return None if token == "." else self.create_atom(self.get_symbol(_ANGLE_DELIMITERS.get(token, token)))

    def parse_sized_delimiter(self, command: str) -> Row:
        delimiter = self.parse_delimiter(command)
        return (delimiter,) if delimiter else ()

    def parse_fenced(self, command: str) -> Row:
        left = self.parse_delimiter(command)
        body = self.parse_row("\\right")
        self.tokens.expect("\\right")
        right = self.parse_delimiter("\\right")
        return (Fenced(left, body, right),) if left or right else body

    def parse_substack(self, command: str) -> Row:
        if not self.tokens.accept("{"):
            return self.parse_argument(command)
        return (Table(self.parse_lines("}"), "substack"),)

    def parse_environment(self, opening: str) -> Row:
        closing = opening.replace("\\begin", "\\end")
        name = opening.removeprefix("\\begin{").rstrip("*}")
        if name in commands.FORMULA_ENVIRONMENTS:
            return self.parse_formula(closing)
        if name not in commands.ENVIRONMENTS:
            raise InputError(f"unknown environment {name} in the LaTeX")
        environment, left_label, right_label = commands.ENVIRONMENTS[name]
        if self.tokens.peek_source(3) in ("[t]", "[b]", "[c]", "[l]", "[r]") and not opening.endswith("matrix}"):
            self.tokens.pop_optional_source()
        has_column_spec = name in ("array", "subarray", "alignat", "alignedat")
        column_spec = self.tokens.pop_source(opening) if has_column_spec else ""
        left = self.create_atom(left_label) if left_label else None
        lines = self.parse_lines(closing)
        right = self.create_atom(right_label) if right_label else None
        column_count = max(map(len, lines))
        if name == "array" and column_count == 1 and self.depth == 1:
            environment = "lines"
        table = Table(lines, environment, _find_rules(column_spec, column_count))
        return (Fenced(left, (table,), right) if left or right else table,)


def _ends_row(token: str) -> bool:
    return token in _ROW_TERMINATORS or token.startswith("\\end{")


def _is_latin_letter(token: str) -> bool:
    return len(token) == 1 and token.isascii() and token.isalpha()


def _find_rules(column_spec: str, column_count: int) -> tuple[int, ...]:
    """Return the number of columns to the left of each vertical rule between two columns."""
    columns = re.sub(r"\{[^{}]*\}|[^lcrp|]", "", column_spec)
    counts = {len(columns[:index].replace("|", "")) for index, letter in enumerate(columns) if letter == "|"}
    return tuple(sorted(count for count in counts if 0 < count < column_count))


_HANDLERS: dict[str, Callable[[_Parser, str], Row]] = {
    token: handler
    for tokens, handler in [
        (["{", *commands.MATH_DELIMITERS], _Parser.parse_group),
        (commands.GROUP_COMMANDS, _Parser.parse_group_command),
        (["\\mathchoice"], _Parser.parse_math_choice),
        (commands.MATH_FONTS, _Parser.parse_font_command),
        (commands.FONT_SWITCHES, _Parser.parse_font_switch),
        (commands.IGNORED_COMMANDS, _Parser.parse_ignored_command),
        (["\\tag"], _Parser.parse_tag),
        (commands.SPACES, _Parser.parse_space),
        (["\\hspace", "\\mspace", "\\hskip", "\\mskip", "\\kern", "\\mkern"], _Parser.parse_measured_space),
        (commands.TEXT_FONTS, _Parser.parse_text_command),
        (commands.FUNCTION_NAMES, _Parser.parse_function),
        (["\\pmod", "\\pod"], _Parser.parse_modulus),
        (["\\not"], _Parser.parse_negation),
        (["\\frac", "\\dfrac", "\\tfrac", "\\cfrac", "\\binom", "\\dbinom", "\\tbinom"], _Parser.parse_fraction),
        (["\\sqrt"], _Parser.parse_root),
        (["√", "∛", "∜"], _Parser.parse_unicode_root),
        (commands.ACCENT_LABELS, _Parser.parse_accent),
        ([FRAME, "\\fbox"], _Parser.parse_box),
        (["\\overset", "\\stackrel", "\\underset"], _Parser.parse_stack),
        (commands.EXTENSIBLE_ARROWS, _Parser.parse_extensible_arrow),
        (commands.SIZE_COMMANDS, _Parser.parse_sized_delimiter),
        (["\\left"], _Parser.parse_fenced),
        (["\\substack"], _Parser.parse_substack),
    ]
    for token in tokens
}
