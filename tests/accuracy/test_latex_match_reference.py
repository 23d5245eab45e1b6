"""The project's LaTeX equality agrees with the dataset's fixed reference measure."""

import itertools
import json
import lzma

import pytest

from inkmath.evaluation.latex_match import tokenise_canonically
from tests.support.datasets import DATA, import_formula_match

FORMULAS_PATH = DATA / "latex/formulas.jsonl.xz"


def assert_same_equivalence_classes(formulas):
    """Check every pair at once: the two canonical forms must determine each other."""
    tokens_by_reference, references_by_tokens = {None: None}, {None: None}
    for latex in formulas:
        reference, tokens = import_formula_match().canonicalize_latex(latex), tokenise_canonically(latex)
        assert tokens_by_reference.setdefault(reference, tokens) == tokens, latex
        assert references_by_tokens.setdefault(tokens, reference) == reference, latex


@pytest.mark.skipif(not FORMULAS_PATH.exists(), reason="needs the shared dataset")
def test_equality_agrees_with_reference():
    with lzma.open(FORMULAS_PATH) as file:
        formulas = [json.loads(line)["latex"] for line in itertools.islice(file, 0, None, 200)]
    assert_same_equivalence_classes(formulas + [f"\\displaystyle {{{latex}}}\\," for latex in formulas])
