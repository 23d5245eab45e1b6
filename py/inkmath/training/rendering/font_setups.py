"""The engines and fonts that set formulas for training, and the two families that are held out of it."""

from typing import Literal, NamedTuple

type Engine = Literal["tex", "typst", "katex", "mathjax", "mathml"]

_COMMON_VARIANTS = frozenset(["mathbf", "mathbb", "mathcal", "mathfrak"])
_SANS_VARIANTS = _COMMON_VARIANTS | {"boldsymbol", "mathds"}
_SERIF_VARIANTS = _SANS_VARIANTS | {"mathsf", "mathtt"}
_ALL_VARIANTS = _SERIF_VARIANTS | {"mathscr"}


class FontSetup(NamedTuple):
    """One way to set formulas."""

    engine: Engine
    font: str  # for TeX, a preamble; otherwise a family name
    variants: frozenset[str]  # the font commands whose letters differ visibly from plain ones; `mathds` is for 𝟙
    weight: float = 1  # its relative frequency in training


def _create_tex_setup(packages: str, variants: frozenset[str], weight: float = 1, suffix: str = "") -> FontSetup:
    """`packages` holds space-separated names, each after its options in brackets if it has any."""
    preamble = ""
    for package in packages.split():
        options, bracket, name = package.rpartition("]")
        preamble += f"\\usepackage{options}{bracket}{{{name}}}"
    return FontSetup("tex", preamble + suffix, variants, weight)


def _create_text_font_setup(packages: str, is_sans: bool) -> FontSetup:
    """Take letters, digits and ASCII signs from a text font."""
    symbols = "newtxsf" if is_sans else "newtxmath"
    default_family = "\\renewcommand\\familydefault{\\sfdefault}" * is_sans
    suffix = default_family + "\\usepackage[italic,defaultmathsizes,nohbar]{mathastext}"
    return _create_tex_setup(f"[T1]fontenc amsmath {packages} {symbols}", _COMMON_VARIANTS, 0.9, suffix)


_AMS = "amsmath amssymb"
_SANS_DEFAULT = "\\renewcommand\\familydefault{\\sfdefault}"
# The declarations of Beamer's default font theme.
_BEAMER_FONTS = (
    _SANS_DEFAULT
    + "\\SetSymbolFont{operators}{normal}{OT1}{cmss}{m}{n}\\SetSymbolFont{operators}{bold}{OT1}{cmss}{bx}{n}"
    + "\\SetMathAlphabet\\mathbf{normal}{OT1}{cmss}{bx}{n}\\DeclareSymbolFont{latin}{OT1}{cmss}{m}{sl}"
    + "".join(
        f"\\DeclareMathSymbol{{{letter}}}{{\\mathalpha}}{{latin}}{{`{letter}}}"
        for letter in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    )
)
_SERIF_TEXT_FONTS = ("caladea", "PTSerif", "sourceserifpro", "plex-serif", "DejaVuSerif", "merriweather", "gentium")
_SANS_TEXT_FONTS = (
    *("helvet", "carlito", "roboto", "sourcesanspro", "[defaultsans]opensans", "PTSans", "cabin", "plex-sans"),
    *("[lining]FiraSans", "[lining]AlegreyaSans"),
)
_OPENTYPE_SERIF_WEIGHTS = {
    "New Computer Modern Math": 4,
    "STIX Two Math": 3,
    "XCharter Math": 1.5,
    "Erewhon Math": 1,
    "Libertinus Math": 1,
    "TeX Gyre Termes Math": 1.5,
    "TeX Gyre Pagella Math": 1,
    "TeX Gyre Schola Math": 1,
    "TeX Gyre Bonum Math": 0.7,
    "TeX Gyre DejaVu Math": 1,
}
COMPUTER_MODERN = _create_tex_setup(f"{_AMS} mathrsfs", _ALL_VARIANTS, 34)
TRAINING_SETUPS = (
    COMPUTER_MODERN,
    _create_tex_setup("[cmex10]amsmath amssymb", _SERIF_VARIANTS, 3),
    _create_tex_setup(f"{_AMS} lmodern mathrsfs", _ALL_VARIANTS, 3),
    _create_tex_setup("amsmath newtxtext newtxmath", _SERIF_VARIANTS, 3),
    _create_tex_setup(f"{_AMS} txfonts", _SERIF_VARIANTS, 1.5),
    _create_tex_setup(f"{_AMS} mathptmx", _COMMON_VARIANTS, 2.5),
    _create_tex_setup(f"{_AMS} mathpazo", _SERIF_VARIANTS, 1.5),
    _create_tex_setup(f"{_AMS} fourier", _SANS_VARIANTS),
    _create_tex_setup("amsmath [charter]mathdesign", _SANS_VARIANTS),
    _create_tex_setup("amsmath stix2", _SERIF_VARIANTS, 1.5),
    _create_tex_setup("amsmath kpfonts", _SERIF_VARIANTS),
    _create_tex_setup("amsmath libertine [libertine]newtxmath", _SANS_VARIANTS),
    _create_tex_setup("amsmath baskervillef [baskerville,vvarbb]newtxmath", _SANS_VARIANTS),
    _create_tex_setup("amsmath cochineal [cochineal]newtxmath", _SANS_VARIANTS),
    _create_tex_setup("amsmath notomath", _SANS_VARIANTS),
    _create_tex_setup(f"{_AMS} mathpazo [euler-digits]eulervm", _COMMON_VARIANTS, 0.5),
    _create_tex_setup(_AMS, _COMMON_VARIANTS, 6, _BEAMER_FONTS),
    _create_tex_setup(f"{_AMS} arev", _SANS_VARIANTS, 2),
    _create_tex_setup(f"{_AMS} cmbright", _COMMON_VARIANTS, 1.5),
    _create_tex_setup(f"{_AMS} sansmathfonts", _COMMON_VARIANTS, 1, _SANS_DEFAULT),
    _create_tex_setup("amsmath [sfdefault]notomath", _SANS_VARIANTS),
    _create_tex_setup("amsmath [sfmath]kpfonts", _COMMON_VARIANTS - {"mathbf"}, 1, _SANS_DEFAULT),
    *(_create_text_font_setup(packages, is_sans=False) for packages in _SERIF_TEXT_FONTS),
    *(_create_text_font_setup(packages, is_sans=True) for packages in _SANS_TEXT_FONTS),
    *(FontSetup("typst", font, _SERIF_VARIANTS, weight) for font, weight in _OPENTYPE_SERIF_WEIGHTS.items()),
    FontSetup("typst", "Fira Math", _SANS_VARIANTS, 3),
    FontSetup("typst", "GFS Neohellenic Math", _SANS_VARIANTS),
    FontSetup("katex", "", _ALL_VARIANTS - {"mathds"}, 10),
    FontSetup("mathjax", "TeX", _ALL_VARIANTS - {"mathds"}, 2),
    # MathML Core has no `mathvariant`.
    FontSetup("mathml", "Latin Modern Math", frozenset()),
    FontSetup("mathml", "DejaVu Math TeX Gyre", frozenset()),
    FontSetup("mathml", "TeX Gyre Termes Math", frozenset()),
)
HELD_OUT_SETUPS = {
    "Garamond": _create_tex_setup("amsmath [lining]ebgaramond [ebgaramond]newtxmath", _SANS_VARIANTS),
    "Iwona": _create_tex_setup(f"{_AMS} [math]iwona", _SANS_VARIANTS),
}
"""For measuring only. Iwona is sans-serif. Garamond takes its operators and delimiters from `newtxmath`."""
TUNING_SETUPS = (
    _create_text_font_setup("[lining]Alegreya", is_sans=False),
    _create_text_font_setup("[defaultsans]cantarell", is_sans=True),
)
"""Text fonts that are in no training either, for choosing settings and calibrating the score."""
