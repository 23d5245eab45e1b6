"""Train the `page` model component on pages that TeX typesets from generated prose and real formulas."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pypdfium2
from tqdm import tqdm

from ...datasets.ink_dataset import describe_sources
from ...datasets.latex_dataset import LatexFormula
from ...datasets.splits import is_held_out
from ...errors import InputError
from ...models import Model
from ..loop import TrainingConfig
from ..rendering.documents import select_compilable, typeset_document
from ..synthesis.documents import DocumentSource, FormulaPool, generate_document
from ..synthesis.page_labels import CHARACTERS, LabelledPage, label_page
from ..trainers.page_networks import train_line_network, train_line_tagger

DEFAULT_STEPS = 9000
_STEPS_PER_DOCUMENT = 40
_MAX_DOCUMENTS = 100
_BLOCKS_PER_DOCUMENT = 50  # about 8 pages
_MAX_FAILED_DOCUMENTS = 20


def iter_typeset_documents(
    formulas: Sequence[LatexFormula], seed: int, block_count: int, held_out: bool = False
) -> Iterator[tuple[DocumentSource, bytes]]:
    """Yield documents and their PDFs without end, made from the training documents' formulas or the held-out ones."""
    split = [formula for formula in formulas if is_held_out(f"{formula.source}/{formula.document}") == held_out]
    split = select_compilable(split)
    if len({formula.is_display for formula in split}) < 2:
        raise InputError("the LaTeX must have both inline and display formulas")
    pool, rng = FormulaPool(split), Random(seed)
    failure_count = 0
    while failure_count < _MAX_FAILED_DOCUMENTS:
        source = generate_document(pool, rng, block_count, held_out)
        pdf = typeset_document(source)
        failure_count = 0 if pdf else failure_count + 1
        if pdf:
            yield source, pdf
    raise InputError(f"pdflatex failed on {failure_count} documents in a row: check its packages and the formulas")


def create_labelled_pages(formulas: Sequence[LatexFormula], document_count: int, seed: int) -> list[LabelledPage]:
    """Typeset `document_count` documents, and label their pages."""
    rng = np.random.default_rng(seed)
    documents = iter_typeset_documents(formulas, seed, _BLOCKS_PER_DOCUMENT)
    pages = []
    for _ in tqdm(range(document_count), "typesetting", mininterval=2):
        source, pdf = next(documents)
        with pypdfium2.PdfDocument(pdf) as document:
            pages += [label_page(page, source.regions, rng) for page in document]
    return [page for page in pages if page.lines]


def train_page_model(
    formulas: list[LatexFormula], steps: int | None, seed: int, checkpoint: Path | None, initial_model: Model | None
) -> Model:
    """Train the line network for `steps`, and then the line tagger on its transcripts."""
    steps = steps or DEFAULT_STEPS
    pages = create_labelled_pages(formulas, min(steps // _STEPS_PER_DOCUMENT + 1, _MAX_DOCUMENTS), seed)
    create_config = partial(TrainingConfig, learning_rate=2e-3 if initial_model else 4e-3, seed=seed)
    initial_weights = initial_model.arrays if initial_model else {}
    arrays: dict[str, Any] = train_line_network(pages, create_config(steps, checkpoint=checkpoint), initial_weights)
    arrays |= train_line_tagger(pages, arrays, create_config(max(steps // 3, 2)), initial_weights)
    credits = sorted({"synthetic", *(formula.credit for formula in formulas)})
    return Model({"part": "page", "classes": CHARACTERS, "sources": describe_sources(credits)}, arrays)
