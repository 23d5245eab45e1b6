"""Generate the LaTeX source of a document, and the role of each of its parts.

Each region is set in a shade of black of its own, whose value is the region's index, so that the PDF labels itself.
"""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import accumulate
from random import Random
from typing import NamedTuple

from ...datasets.latex_dataset import LatexFormula
from .prose import FORMULA_SLOT, ProseSampler

COLOUR_LEVELS = 16  # of 255, in each channel
SINGLE_SYMBOL_COMMANDS = dict(
    zip(
        "\\alpha \\beta \\gamma \\delta \\zeta \\eta \\theta \\kappa \\lambda \\mu \\nu \\xi \\pi \\rho \\sigma \\tau "
        "\\chi \\psi \\omega \\Gamma \\Delta \\Lambda \\Pi \\Sigma \\Phi \\Psi \\Omega".split(),
        "αβγδζηθκλμνξπρστχψωΓΔΛΠΣΦΨΩ",
        strict=True,
    )
)
_RARE_SINGLE_SYMBOLS = [*SINGLE_SYMBOL_COMMANDS, *"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"]
_ACCENTS = ("bar", "hat", "dot", "tilde")
_FONTS = ("mathbf", "mathbf", "mathfrak", "mathfrak", "mathfrak", "mathsf", "boldsymbol")
_CAPITAL_FONTS = ("mathbb", "mathbb", "mathcal", "mathcal", "mathscr")
_T1 = "\\usepackage[T1]{fontenc}\\usepackage{lmodern}"  # the families that a font package leaves unset stay scalable
_AMS = "\\usepackage{amssymb}"
_FONT_PREAMBLES = {
    _AMS + "\\def\\labelitemi{$\\bullet$}": 14,  # the text bullet of Computer Modern is a bitmap font
    _AMS + _T1: 2,
    _AMS + _T1 + "\\usepackage{mathptmx}": 3,
    _AMS + _T1 + "\\usepackage{times}": 2,
    _AMS + _T1 + "\\usepackage{txfonts}": 2,
    _AMS + _T1 + "\\usepackage{mathpazo}": 2,
    _AMS + _T1 + "\\usepackage{fourier}": 1,
    _AMS + _T1 + "\\usepackage{newcent}": 1,
    _T1 + "\\usepackage{kpfonts}": 1,
    _T1 + "\\usepackage{stix2}": 1,
    _AMS + _T1 + "\\usepackage{libertine}\\usepackage[libertine]{newtxmath}": 1,
    _AMS + _T1 + "\\usepackage[scaled=.9]{helvet}\\renewcommand\\familydefault\\sfdefault": 3,
    _AMS + _T1 + "\\usepackage[scaled=.85]{DejaVuSans}\\renewcommand\\familydefault\\sfdefault": 1,
    _AMS + _T1 + "\\usepackage[sfdefault,lf]{carlito}": 1,
}
_MACROS = (
    r"\usepackage{color,pict2e,multicol}\makeatletter"
    r"\protected\def\SetRegion#1{\pdfcolorstack0 set{#1 rg #1 RG}}"
    r"\protected\def\PushRegion#1{\pdfcolorstack0 push{#1 rg #1 RG}}\protected\def\PopRegion{\pdfcolorstack0 pop}"
    r"\def\tagform@#1{\maketag@@@{\PushRegion{0 0 .004}(#1)\PopRegion}}\def\@eqnnum{\tagform@\theequation}"
    r"\long\def\IfFits#1#2{\setbox0\hbox{$\displaystyle#1$}\ifdim\wd0<.93\linewidth\expandafter\@firstofone"
    r"\else\expandafter\@gobble\fi{#2}}\makeatother\raggedbottom"
)
_SMALL_CAPITAL_SECTIONS = r"\makeatletter\def\section{\@startsection{section}1{0pt}{12pt}{6pt}{\scshape\centering}}"
_THEOREM_NAMES = ("Theorem", "Lemma", "Proposition", "Corollary", "Definition", "Remark", "Example", "Proof")
_ALIGNED = re.compile(r"\\begin\{aligned\}((?:(?!\\(?:begin|end)\{aligned).)*)\\end\{aligned\}([.,]?)")
_MAX_INLINE_LENGTH = 110
_MAX_DISPLAY_LENGTH = 450


class Role(Enum):
    """What a region is."""

    PROSE = auto()
    HEADING = auto()
    INLINE = auto()
    DISPLAY = auto()
    TAG = auto()
    FIGURE = auto()


class Region(NamedTuple):
    """A block, or an inline formula."""

    role: Role
    block: int  # its own index, or for an inline formula that of its paragraph
    latex: str = ""


class DocumentSource(NamedTuple):
    """A document. Any of its `blocks` may be left out, and each is one line of LaTeX."""

    preamble: str
    blocks: list[str]
    regions: list[Region]  # index 0 is the headers and page numbers, and index 1 the equation numbers
    column_count: int


class FormulaPool:
    """Samples formulas uniformly, or as often as their authors used them."""

    def __init__(self, formulas: Sequence[LatexFormula]) -> None:
        self._pools = {}
        for is_display, max_length in ((False, _MAX_INLINE_LENGTH), (True, _MAX_DISPLAY_LENGTH)):
            members = [
                formula
                for formula in formulas
                if formula.is_display == is_display
                and len(formula.latex) <= max_length
                and (is_display or "\\begin" not in formula.latex)
                and formula.latex.strip(" .,;:\\")
            ]
            self._pools[is_display] = (members, list(accumulate(formula.occurrence_count for formula in members)))

    def sample(self, rng: Random, is_display: bool, is_uniform: bool = False) -> str:
        """Return LaTeX on one line. An inline formula loses its final punctuation, which belongs to the prose."""
        members, cumulative_counts = self._pools[is_display]
        latex = " ".join(rng.choices(members, cum_weights=None if is_uniform else cumulative_counts)[0].latex.split())
        return latex if is_display else re.sub(r"(?:\\[,;: ]|(?<!\\right)[ .,;:])+$", "", latex)


def generate_document(pool: FormulaPool, rng: Random, block_count: int, held_out: bool = False) -> DocumentSource:
    """Return a document of about `block_count` blocks. `held_out` selects the prose, and disables oversampling."""
    column_count = 2 if rng.random() < 0.3 else 1
    writer = _DocumentWriter(pool, rng, held_out)
    writers: dict[Callable[[], str], float] = {
        writer.write_paragraph: 10,
        writer.write_theorem: 4,
        writer.write_heading: 2,
        writer.write_list: 1.5,
        writer.write_figure: 0.9,
        writer.write_table: 0.5,
        writer.write_frame: 0.2,
        lambda: writer.write_title(column_count): 0.5 / column_count**2,
    }
    blocks = [writer.write_title(column_count)]
    blocks += [write() for write in rng.choices(list(writers), list(writers.values()), k=block_count)]
    return DocumentSource(_sample_preamble(rng, column_count), blocks, writer.regions, column_count)


def _sample_preamble(rng: Random, column_count: int) -> str:
    point_size = rng.choice([10, 10, 11, 12] if column_count == 1 else [10, 10, 11])
    options = [f"{point_size}pt", *(name for name in ("leqno", "fleqn") if rng.random() < 0.08)]
    if column_count == 2:
        options.append("twocolumn")
    width = rng.uniform(6.3, 7.4) if column_count == 2 else rng.uniform(4.2, 6.6)
    optional_settings = {
        f"\\parindent=0pt\\parskip={rng.uniform(4, 12):.1f}pt": 0.3,
        f"\\linespread{{{rng.uniform(0.96, 1.4):.2f}}}": 0.25,
        "\\AtBeginDocument{\\raggedright\\parskip=7pt}": 0.15,
        "\\pagestyle{myheadings}\\markright{Running Head of the Paper}": 0.2,
        "\\numberwithin{equation}{section}": 0.4,
        "\\frenchspacing": 0.2,
        _SMALL_CAPITAL_SECTIONS: 0.15,
        "\\everymath{\\displaystyle}": 0.04,
        "\\sloppy": 1.0 if column_count == 2 else 0.5,
    }
    return "".join([
        f"\\documentclass[{','.join(options)}]{{article}}\\usepackage{{amsmath}}",
        rng.choices(list(_FONT_PREAMBLES), list(_FONT_PREAMBLES.values()))[0],
        f"\\usepackage{{mathrsfs}}\\pdfpagewidth={width + 0.8:.2f}in\\textwidth={width:.2f}in\\oddsidemargin=-.6in",
        f"\\pdfpageheight=9.6in\\textheight=8.2in\\topmargin=-.8in\\columnsep={rng.uniform(10, 26):.1f}pt",
        _MACROS,
        *(setting for setting, probability in optional_settings.items() if rng.random() < probability),
    ])  # fmt: skip


class _DocumentWriter:
    """Each `write_` method returns LaTeX, and appends its regions."""

    def __init__(self, pool: FormulaPool, rng: Random, held_out: bool) -> None:
        self.regions = [Region(Role.PROSE, 0), Region(Role.TAG, 1)]
        self._pool = pool
        self._rng = rng
        self._prose = ProseSampler(rng, held_out)
        self._rare_fraction = 0 if held_out else 0.14
        self._display_probability = rng.choice([0.2, 0.4, 0.6])
        self._numbered_fraction = rng.choice([0, 0.2, 0.5, 0.9])

    def write_paragraph(self, lead: str = "") -> str:
        """Write prose and the display formulas that interrupt it. `lead` is its first words."""
        rng = self._rng
        parts = [self._write_text(rng.randint(1, 4), lead)]
        while rng.random() < self._display_probability:
            if rng.random() < 0.7:
                parts[-1] = parts[-1].removesuffix(".") + rng.choice(["", "", ":", ","])
            parts.append(self._write_display())
            while rng.random() < 0.12:
                parts.append(self._write_display())
            if rng.random() < 0.25:
                break
            lead = rng.choice(["where ", "and ", "so that ", "for ", "or ", "with ", "and hence ", "", "", ""])
            parts.append(self._write_text(rng.randint(0 if lead else 1, 2), lead))
        return " ".join(parts) + "\\par"

    def write_theorem(self) -> str:
        rng = self._rng
        name = rng.choice(_THEOREM_NAMES)
        if name == "Proof":
            body = self.write_paragraph("\\emph{Proof.} ").removesuffix("\\par")
            return f"\\medskip\\noindent{body}\\hfill$\\square$\\par\\medskip"
        number = rng.choice(["", f" {rng.randint(1, 30)}", f" {rng.randint(1, 9)}.{rng.randint(1, 15)}"])
        shape = "\\itshape " if name in _THEOREM_NAMES[:4] else ""
        style = rng.choice(["textbf", "textbf", "textbf", "textsc"])
        lead = f"\\{style}{{{name}{number}{rng.choice('..:')}}} {shape}"
        return f"\\medskip{{\\noindent{self.write_paragraph(lead)}}}\\medskip"

    def write_heading(self) -> str:
        command = self._rng.choice(["section", "section*", "subsection", "subsection*", "subsubsection"])
        return f"{self._start_block(Role.HEADING)}\\{command}{{{self._prose.sample_title()}}}{self.write_paragraph()}"

    def write_title(self, column_count: int) -> str:
        """Write a centred title on a new page, with an author, a date and perhaps an abstract."""
        rng = self._rng
        size = rng.choice(["\\Large", "\\LARGE", "\\LARGE", "\\Large\\bfseries", "\\huge"])
        parts = [f"{{{size}{self._start_block(Role.HEADING)}{self._prose.sample_title(8)}\\par}}\\bigskip"]
        date = f"20{rng.randint(10, 29)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)} {rng.randint(0, 23)}:15:09"
        for text in (self._prose.sample_title(3), rng.choice([date, self._prose.sample_title(4)])):
            size = rng.choice(["\\large", "\\normalsize"])
            parts.append(f"{{{size}{self._start_block(Role.PROSE)}{text}\\par}}\\medskip")
        title = f"{{\\centering{''.join(parts)}}}\\bigskip"
        if rng.random() < 0.5:
            title += f"{{\\small\\leftskip=2em\\rightskip=2em{self._write_text(3)}\\par}}\\bigskip"
        return f"\\twocolumn[{{{title}}}]" if column_count == 2 else f"\\newpage{title}"

    def write_list(self) -> str:
        rng = self._rng
        environment = rng.choice(["itemize", "enumerate", "enumerate"])
        labels = rng.choice([[""], [""], ["[(a)]", "[(b)]", "[(c)]"], ["[(i)]", "[(ii)]", "[(iv)]"], ["[{[1]}]"]])
        items = []
        for index in range(rng.randint(2, 4)):
            colour = self._start_block(Role.PROSE)
            text = self._prose.sample_sentence() if rng.random() < 0.75 else FORMULA_SLOT + rng.choice(".,; ")
            body = self._fill_slots(text) + (self._write_display() if rng.random() < 0.1 else "")
            items.append(f"{colour}\\item{labels[index % len(labels)]} {body}\\par")
        return f"\\begin{{{environment}}}{''.join(items)}\\end{{{environment}}}"

    def write_figure(self) -> str:
        """Write a plot or a diagram with labels, and its caption."""
        rng = self._rng
        width, height = rng.randint(90, 200), rng.randint(50, 120)

        def sample_point() -> str:
            return f"({rng.randint(0, width)},{rng.randint(0, height)})"

        shapes = [f"\\qbezier{sample_point()}{sample_point()}{sample_point()}" for _ in range(rng.randint(0, 3))]
        shapes += [f"\\Line{sample_point()}{sample_point()}" for _ in range(rng.randint(1, 3))]
        shapes += [f"\\put{sample_point()}{{\\circle{rng.choice(['{18}', '*{3}'])}}}" for _ in range(rng.randint(0, 6))]
        for _ in range(rng.randint(0, 5)):
            label = rng.choice([f"${rng.choice(_RARE_SINGLE_SYMBOLS)}$", self._prose.sample_title(2)])
            shapes.append(f"\\put{sample_point()}{{\\small {label}}}")
        if rng.random() < 0.6:
            shapes.append(f"\\Line(0,0)({width},0)\\Line(0,0)(0,{height})")
            if rng.random() < 0.5:
                shapes.append(f"\\polyline({width},0)({width},{height})(0,{height})")
            for step in range(5):
                shapes.append(f"\\put({step * width // 4 - 4},-11){{\\small {step * 5}}}")
                shapes.append(f"\\put(-17,{step * height // 4 - 3}){{\\small 0.{step * 2}}}")
            shapes.append(f"\\put({width // 3},-24){{\\small {self._prose.sample_title(2)}}}")
        picture = f"\\begin{{picture}}({width},{height + 32})(0,-28){''.join(shapes)}\\end{{picture}}"
        figure = f"{self._start_block(Role.FIGURE)}{picture}\\par"
        caption = self._write_text(1, f"Figure {rng.randint(1, 12)}: ") if rng.random() < 0.7 else ""
        return f"\\begin{{center}}{figure}{caption}\\end{{center}}"

    def write_table(self) -> str:
        rng = self._rng
        column_count = rng.randint(2, 4)
        vertical_rule, horizontal_rule = rng.choice([("|", "\\hline"), ("", ""), ("", "\\hline")])
        rows = []
        for _ in range(rng.randint(2, 6)):
            colour = self._start_block(Role.PROSE)
            values = [f"{rng.uniform(0, 99):.1f}", self._prose.sample_title(1)]
            cells = [self._prose.sample_title(1), *rng.choices(values, k=column_count - 1)]
            rows.append(f"{colour}{' & '.join(cells)}\\\\{horizontal_rule}")
        columns = vertical_rule + f"l{vertical_rule}" * column_count
        table = f"\\begin{{tabular}}{{{columns}}}{horizontal_rule}{''.join(rows)}\\end{{tabular}}"
        return f"\\begin{{center}}{table}\\end{{center}}"

    def write_frame(self) -> str:
        return f"\\medskip\\noindent\\fbox{{\\parbox{{.95\\linewidth}}{{{self.write_paragraph()}}}}}\\par\\medskip"

    def _write_text(self, sentence_count: int, lead: str = "") -> str:
        colour = self._start_block(Role.PROSE)
        sentences = [self._prose.sample_sentence() for _ in range(sentence_count)]
        if not sentences and self._rng.random() < 0.6:
            sentences = [FORMULA_SLOT + "."]
        text = self._fill_slots(lead + " ".join(sentences))
        if self._rng.random() < 0.04:
            note_colour = self._add_region(Role.PROSE)
            note = self._fill_slots(self._prose.sample_sentence())
            text += f"\\footnote{{\\PushRegion{{{note_colour}}}{note}\\PopRegion}}"
        return f"\\leavevmode{colour}{text}"

    def _write_display(self) -> str:
        rng = self._rng
        latex = self._pool.sample(rng, True)
        colour = f"\\SetRegion{{{self._add_region(Role.DISPLAY, latex)}}}"
        star = "" if rng.random() < self._numbered_fraction else "*"
        environment, body = "equation" + star, latex
        if (match := _ALIGNED.fullmatch(latex)) and rng.random() < 0.8:
            environment, body = "align" + star, match[1] + match[2]
            if all(row.count("&") == 1 for row in body.split("\\\\")) and rng.random() < 0.4:
                environment, body = "eqnarray" + star, re.sub(r"&\s*(=|<|>|\\leq?\b|\\geq?\b|)", r"&\1&", body)
        return f"\\IfFits{{{latex}}}{{\\begin{{{environment}}}{colour}{body}\\end{{{environment}}}}}"

    def _fill_slots(self, text: str) -> str:
        block = len(self.regions) - 1

        def write_inline(_: re.Match[str]) -> str:
            rng = self._rng
            latex = self._pool.sample(rng, False, is_uniform=rng.random() < 4 * self._rare_fraction)
            if rng.random() < self._rare_fraction:
                latex = rng.choice(_RARE_SINGLE_SYMBOLS)
                if rng.random() < 0.6:
                    commands = _ACCENTS if latex[0] == "\\" else _ACCENTS + _FONTS + _CAPITAL_FONTS * latex.isupper()
                    latex = f"\\{rng.choice(commands)}{{{latex}}}"
            style = "\\displaystyle " if rng.random() < 0.03 else ""
            return f"\\PushRegion{{{self._add_region(Role.INLINE, latex, block)}}}${style}{latex}$\\PopRegion{{}}"

        text = re.sub(f"{FORMULA_SLOT} (?={FORMULA_SLOT})", f"{FORMULA_SLOT} and ", text)  # authors put a word between
        return re.sub(FORMULA_SLOT, write_inline, text)

    def _start_block(self, role: Role) -> str:
        return f"\\SetRegion{{{self._add_region(role)}}}"

    def _add_region(self, role: Role, latex: str = "", block: int | None = None) -> str:
        """Return the region's colour, as PDF operands."""
        index = len(self.regions)
        self.regions.append(Region(role, index if block is None else block, latex))
        levels = (index // COLOUR_LEVELS**2, index // COLOUR_LEVELS % COLOUR_LEVELS, index % COLOUR_LEVELS)
        return " ".join(f"{level / 255:.4f}" for level in levels)
