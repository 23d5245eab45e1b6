"""From a parsed formula to what a hand writes: no font variants, one class for each shape and meaning."""

import re
import string
from functools import cache

from ...catalogue.formula_symbols import ACCENTS
from ...tree import Relation, Row
from ...tree.flatten import flatten_tree
from .formula_graph import NO_PARENT, FormulaGraph, create_graph, iterate_chain

EVERYDAY_LABELS = frozenset(
    [
        *string.ascii_letters,
        *string.digits,
        *"+-=<>()[]|/*!?:;,.",
        *(f"\\mathbb{{{letter}}}" for letter in "CEFHIKNPQRSTWZ"),
        *r"""\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \vartheta \iota \kappa \lambda \mu \nu \xi \pi \varpi
        \rho \sigma \varsigma \tau \upsilon \phi \varphi \chi \psi \omega \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma
        \Upsilon \Phi \Psi \Omega \aleph \hbar \ell \partial \nabla \emptyset \forall \exists \neg \angle \triangle
        \dagger \# \% \& \leq \geq \neq \approx \equiv \sim \simeq \cong \propto \triangleq \ll \gg \in \ni \notin
        \subset \subseteq \subsetneq \supset \supseteq \perp \parallel \vdash \Vdash \models \rightarrow \leftarrow
        \longrightarrow \leftrightarrow \Rightarrow \Leftarrow \Leftrightarrow \mapsto \hookrightarrow
        \rightleftharpoons \therefore \times \div \pm \mp \cdot \bullet \circ \cup \cap \wedge \vee \oplus \ominus
        \otimes \odot \setminus \sum \prod \bigcup \bigcap \bigoplus \bigvee \bigwedge \int \iint \oint
        \langle \rangle \lfloor \rfloor \lceil \rceil""".split(),
    ]
)
"""Classes of the handwriting model however rare they are in the LaTeX dataset."""

FUNCTION_LABELS = ("\\sin", "\\cos", "\\tan", "\\log", "\\lim")
"""Names that are one symbol, as in CROHME: their letters are usually joined. Other names are spelled out."""

# Commands that a hand writes like a more common one.
_SYNONYMS = {
    "\\mid": "|",
    "\\colon": ":",
    "\\ast": "*",
    "\\varepsilon": "\\epsilon",
    "\\varnothing": "\\emptyset",
    "\\varkappa": "\\kappa",
    "\\bot": "\\perp",
    "\\vDash": "\\models",
    "\\Box": "\\square",
    "\\imath": "i",
    "\\jmath": "j",
    "\\centerdot": "\\cdot",
    "\\bigtriangleup": "\\triangle",
    "\\longmapsto": "\\mapsto",
    "\\Longrightarrow": "\\Rightarrow",
    "\\Longleftarrow": "\\Leftarrow",
    "\\Longleftrightarrow": "\\Leftrightarrow",
    "\\longleftrightarrow": "\\leftrightarrow",
    **dict.fromkeys(["\\leqq", "\\leqslant"], "\\leq"),
    **dict.fromkeys(["\\geqq", "\\geqslant"], "\\geq"),
    **dict.fromkeys(["\\backslash", "\\smallsetminus"], "\\setminus"),
    **dict.fromkeys(["\\Diamond", "\\diamondsuit"], "\\diamond"),
}
_FONT_VARIANT = re.compile(r"\\(text|boldsymbol|math(?:bf|sf|sfit|tt|frak|cal|scr))\{(.+)\}")
_MAX_TEXT_LETTER_COUNT = 14


@cache
def get_handwriting_label(label: str) -> str:
    """Return the class of the handwriting model that stands for `label`. Only script capitals keep their font."""
    if variant := _FONT_VARIANT.fullmatch(label):
        font, plain = variant.groups()
        if font in ("mathcal", "mathscr") and plain in string.ascii_uppercase:
            return f"\\mathcal{{{plain}}}"
        label = plain
    return _SYNONYMS.get(label, label)


def create_handwriting_graph(row: Row, function_labels: tuple[str, ...]) -> FormulaGraph | None:
    """Return the graph that a hand would write for `row`, or None if it is empty or largely prose.

    Args:
        row: A parsed formula.
        function_labels: Those of `FUNCTION_LABELS` that there is ink for.

    Raises:
        InputError: No graph expresses the layout of `row`.
    """
    labels, edges = flatten_tree(row)
    if not labels:
        return None
    graph = _merge_function_names(create_graph(labels, edges), function_labels)
    text_letter_count = sum(label.startswith("\\text{") for label in graph.labels)
    if text_letter_count > _MAX_TEXT_LETTER_COUNT:
        return None
    graph.labels[:] = map(get_handwriting_label, graph.labels)
    for index, slots in enumerate(graph.get_children()):
        if graph.labels[index] == "\\coloneqq":
            _split_definition_sign(graph, index, slots.get(Relation.RIGHT))
        elif graph.labels[index] == "(" and Relation.ABOVE in slots and Relation.BELOW in slots:
            # By hand, a binomial looks like a column vector. The tree builder tells them apart.
            graph.relations[slots[Relation.ABOVE]] = Relation.TABLE
            graph.parents[slots[Relation.BELOW]] = slots[Relation.ABOVE]
            graph.relations[slots[Relation.BELOW]] = Relation.LINE
    return graph if _is_writable(graph) else None


def _merge_function_names(graph: FormulaGraph, function_labels: tuple[str, ...]) -> FormulaGraph:
    """Replace each run of upright letters that spells one of `function_labels` by that one symbol."""
    children = graph.get_children()
    merged_into: dict[int, int] = {}
    for index, label in enumerate(graph.labels):
        if index in merged_into or not label.startswith("\\text{"):
            continue
        letters = [letter for letter, _ in zip(iterate_chain(children, index), range(3), strict=False)]
        name = "\\" + "".join(graph.labels[letter][len("\\text{") : -1] for letter in letters)
        if name in function_labels:
            graph.labels[index] = name
            merged_into |= dict.fromkeys(letters[1:], index)
    retained = [index for index in range(len(graph.labels)) if index not in merged_into]
    new_indices = {old: new for new, old in enumerate(retained)} | {NO_PARENT: NO_PARENT}
    parents = [new_indices[merged_into.get(graph.parents[index], graph.parents[index])] for index in retained]
    return FormulaGraph(
        [graph.labels[index] for index in retained], parents, [graph.relations[index] for index in retained]
    )


def _split_definition_sign(graph: FormulaGraph, index: int, following: int | None) -> None:
    graph.labels[index] = ":"
    graph.labels.append("=")
    graph.parents.append(index)
    graph.relations.append(Relation.RIGHT)
    if following is not None:
        graph.parents[following] = len(graph.labels) - 1


def _is_writable(graph: FormulaGraph) -> bool:
    """Return whether each slot has one child and each accent has a base."""
    children = graph.get_children()
    if sum(map(len, children)) != len(graph.labels) - 1:
        return False
    for index, label in enumerate(graph.labels):
        if accent := ACCENTS.get(label):
            base_relation = Relation.ABOVE if accent.is_below else Relation.BELOW
            is_narrow = graph.relations[index] == Relation.ABOVE and not accent.is_below
            if not is_narrow and base_relation not in children[index]:
                return False
    return True
