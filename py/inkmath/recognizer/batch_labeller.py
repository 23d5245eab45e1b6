"""Batch labelling: propagate the labels of a few inputs to many others."""

from collections.abc import Callable, Sequence

import numpy as np

from ..catalogue.formula_symbols import resolve_formula_symbol
from ..errors import InputError
from ..gallery.batch_labelling import BatchGraph
from ..inputs import Input, partition_by_type
from ..limits import MAX_BATCH_INPUTS, check_limit
from .results import Labelled
from .symbol_recognizer import SymbolRecognizer


class BatchLabeller:
    """Builds the nearest-neighbour graph of `inputs` once, and updates the solution when labels change."""

    def __init__(self, inputs: Sequence[Input], get_recognizer: Callable[[Input], SymbolRecognizer]) -> None:
        check_limit(len(inputs), MAX_BATCH_INPUTS, "items to label")
        self._input_count = len(inputs)
        self._id_by_label: dict[str, int] = {}
        self._graphs = []
        for indices in partition_by_type(inputs):  # ink and images have different embedding spaces
            if len(indices) > 1:
                nodes = [inputs[index] for index in indices]
                embeddings = get_recognizer(nodes[0]).embed_inputs(nodes)
                self._graphs.append((np.array(indices), BatchGraph(embeddings)))

    def label(self, labels: Sequence[str | None]) -> list[Labelled]:
        """Label every input. `labels` is None where unknown, and stays None where no label propagates."""
        if len(labels) != self._input_count:
            raise InputError(f"give one label, or None, for each item: got {len(labels)} for {self._input_count}")
        class_ids = np.array([-1 if label is None else self._get_class_id(label) for label in labels], np.intp)
        is_given = class_ids >= 0
        confidences = np.zeros(len(labels))
        for indices, graph in self._graphs:
            class_ids[indices], confidences[indices] = graph.infer_labels(class_ids[indices])
        confidences[is_given] = 1
        names = [*self._id_by_label, None]
        inferred_labels = [names[class_id] for class_id in class_ids.tolist()]
        return list(map(Labelled, inferred_labels, confidences.round(4).tolist(), is_given.tolist(), strict=True))

    def _get_class_id(self, label: str) -> int:
        return self._id_by_label.setdefault(resolve_formula_symbol(label).id, len(self._id_by_label))
