"""Layout trees for tests, and canonical forms that compare what the writers print."""

import re
import unicodedata
from random import Random
from xml.etree import ElementTree

from inkmath.catalogue.formula_symbols import ACCENTS, FRAME
from inkmath.tree import Edge, Relation, build_tree
from inkmath.tree.nodes import Accent, Atom, Boxed, Fenced, Fraction, Root, Scripts, Space, Table, Word, is_brace

LABELS = [
    *"abxnif012+-=()[]|||,.;:!/<-----",
    *ACCENTS,
    FRAME,
    *"\\{ \\} \\sqrt{} \\sqrt{} \\sum \\int \\lim \\sin \\prime \\alpha \\langle \\rangle \\ldots \\& \\# \\_".split(),
    *"\\mathbb{R} \\mathbf{v} \\text{d} \\text{i} \\text{f} \\boldsymbol{\\pi} \\hbar \\leq \\| \\ast".split(),
    *"\\rightarrow \\circ \\lfloor \\rfloor \\mathsf{T}".split(),
]


def make_tree(labels, edges="", boxes=None, is_typeset=False):
    """Build a tree. An edge is `parent:relation:child`, and a symbol without one follows the previous symbol."""
    labels = labels.split()
    triples = (edge.split(":") for edge in edges.split())
    explicit = [Edge(int(parent), int(child), Relation[relation.upper()]) for parent, relation, child in triples]
    orphans = set(range(1, len(labels))) - {edge.child for edge in explicit}
    implicit = [Edge(child - 1, child, Relation.RIGHT) for child in orphans]
    return build_tree(labels, explicit + implicit, boxes, is_typeset)


def generate_layout(seed, labels=LABELS, max_size=14):
    """Return random arguments for `build_tree`: labels, spanning edges, boxes and the typeset flag."""
    rng = Random(seed)
    size = rng.randint(1, max_size)
    slots, edges, boxes = [], [], []
    for child in range(size):
        if slots:
            slot = rng.choices(slots, [9 if relation == Relation.RIGHT else 1 for _, relation in slots])[0]
            slots.remove(slot)
            edges.append(Edge(slot[0], child, slot[1]))
        slots += [(child, relation) for relation in Relation]
        x, y = child * 8 + rng.uniform(0, 4), rng.uniform(0, 20)
        boxes.append((x, y, x + rng.choice([0, 4, 6]), y + rng.choice([0, 7, 7, 40])))
    return rng.choices(labels, k=size), edges, boxes, rng.random() < 0.5


def generate_trees(count, labels=LABELS, max_size=14):
    return [build_tree(*generate_layout(seed, labels, max_size)) for seed in range(count)]


def remove_typography(row):
    """Return a row as nested tuples, without the distinctions that plain text does not make."""
    return tuple(term for node in row for term in _convert_node(node))


def _convert_node(node):
    match node:
        case Atom(symbol):
            return list(symbol.unicode)
        case Word(text):
            return list(text.replace(" ", ""))
        case Space():
            return []
        case Fenced(left, body, right):
            return list(remove_typography(tuple(filter(None, (left, *body, right)))))
        case Scripts(base, sub, sup, limits):
            terms = _convert_node(base) or [""]
            if isinstance(base, Root) or (isinstance(base, Fraction) and base.bar):
                terms = ["(", *terms, ")"]
            innermost = base
            while isinstance(innermost, Scripts):
                innermost = innermost.base
            is_operator = isinstance(innermost, Atom) and innermost.symbol.kind in ("op", "rel")
            is_operator |= is_brace(base) or (isinstance(base, Word) and base.text == "lim")
            tag = "limits" if limits and not is_operator else "scripts"
            return [*terms[:-1], (tag, terms[-1], remove_typography(sub), remove_typography(sup))]
        case Fraction(bar, numerator, denominator):
            return [("fraction" if bar else "binomial", remove_typography(numerator), remove_typography(denominator))]
        case Root(_, radicand, degree):
            return [("root", remove_typography(radicand), remove_typography(degree))]
        case Accent(mark, base) | Boxed(mark, base):
            return [(mark.symbol.id, remove_typography(base))]
        case Table(lines, environment, rules):
            if environment == "aligned":
                lines = [[sum(line, ())] for line in lines]
            return [("table", rules, *(tuple(map(remove_typography, line)) for line in lines))]


_SCRIPT_MARKERS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "↓", "mover": "↑", "munderover": "↓↑"}
_EQUIVALENT_CHARACTERS = str.maketrans(
    {"≔": ":=", "≕": "=:", "*": "∗"} | dict.fromkeys("\u2061\ufe00\ufe01\ufe0e \xa0\u2009")
)
_MOVABLE_LIMITS = {*"∑∏⋃⋂", "lim", "max", "min", "det"}  # beside the operator outside display style
_ACCENT_CHARACTERS = {spec.combining: spec.character for spec in ACCENTS.values() if spec.combining} | {"\u0305": "¯"}


def get_mathml_structure(source):
    """Return the characters of MathML and their arrangement as a string, without spacing, fonts and `mrow`s."""
    root = ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", source))
    return "".join(map(_serialise_element, root))


def _serialise_element(element):
    children = [_serialise_element(child) for child in element]
    if element.get("accent") or element.get("accentunder"):
        character = element[1].text
        if (element.tag, character) == ("mover", "_"):  # the preview's overline
            character = "¯"
        return f"accent⟦{children[0]}⟧⟦{_ACCENT_CHARACTERS.get(character, character)}⟧"
    if markers := _SCRIPT_MARKERS.get(element.tag):
        if children[0] in _MOVABLE_LIMITS:
            markers = markers.replace("↓", "_").replace("↑", "^")
        scripts = "".join(f"{marker}⟦{script}⟧" for marker, script in zip(markers, children[1:], strict=True))
        return children[0] + scripts
    if element.tag in ("mfrac", "mroot", "mtr"):
        return element.tag + element.get("linethickness", "") + "".join(f"⟦{child}⟧" for child in children)
    if element.tag in ("msqrt", "mtable") and children:
        return f"{element.tag}⟦{''.join(children)}⟧".replace("mtable⟦⟧", "")
    if element.tag in ("menclose", "math"):  # Typst exports a box as a nested formula
        return f"box⟦{''.join(children)}⟧"
    text = (element.text or "").translate(_EQUIVALENT_CHARACTERS)
    return unicodedata.normalize("NFKD", text) + "".join(children)
