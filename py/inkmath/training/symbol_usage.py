"""Recount the `latex` column of `catalogue/usage.tsv`: `python -m inkmath.training.symbol_usage LATEX...`.

It is each symbol's count in a million handwritten symbols, with formulas weighted as for the `formula` model.
"""

import sys
from collections.abc import Sequence

import numpy as np

from ..catalogue.formula_symbols import ACCENTS
from ..catalogue.vocabulary import USAGE_TABLE_PATH, Usage, load_usage
from ..datasets.latex_dataset import LatexFormula, load_latex_dataset
from .synthesis.formula_sampler import pack_formula_graphs
from .synthesis.handwriting_labels import FUNCTION_LABELS

_FORMULA_STRIDE = 5  # more formulas would change only counts that are too small to affect a prior


def count_written_symbols(formulas: Sequence[LatexFormula]) -> dict[str, int]:
    """Return the count per million symbols of each label that a hand would write for `formulas`, except accents."""
    graphs = pack_formula_graphs(formulas, FUNCTION_LABELS, generated_count=0)
    weights = np.bincount(graphs.symbols[:, 0], graphs.weights.repeat(graphs.sizes))
    counts = (weights * 1e6 / weights.sum()).round().astype(int).tolist()
    return {label: count for label, count in zip(graphs.labels, counts, strict=True) if label not in ACCENTS}


def main(paths: Sequence[str]) -> None:
    """Rewrite `usage.tsv` with the counts of the LaTeX dataset at `paths`."""
    counts = count_written_symbols(load_latex_dataset(paths)[::_FORMULA_STRIDE])
    usages = {id_: usage._replace(latex=counts.get(id_, 0)) for id_, usage in load_usage().items()}
    rows = [("id", *Usage._fields), *((id_, *usage) for id_, usage in usages.items() if any(usage))]
    USAGE_TABLE_PATH.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
