"""A symbol model trained without some classes and writers, to measure teaching and to tune hyperparameters."""

from collections import Counter
from functools import cache
from random import Random

import numpy as np

from inkmath.catalogue import load_symbols
from inkmath.datasets.splits import is_held_out
from inkmath.models import serialise_model
from inkmath.training.loop import TrainingConfig
from inkmath.training.synthesis.symbol_ink import synthesise_scribbles, synthesise_symbol_ink
from inkmath.training.tasks.ink_symbols import train_symbols
from inkmath.training.trainers.mlp import MlpConfig
from tests.support.datasets import CACHE, load_dataset, load_training_samples


@cache
def load_ink_by_class():
    """Return all of Detexify's ink, by class."""
    by_class = {}
    for sample in load_dataset("detexify-train").samples + load_dataset("detexify-test").samples:
        by_class.setdefault(sample.label, []).append(sample.ink)
    return by_class


@cache
def select_withheld_classes():
    """Select classes that have at least 50 drawings and no homoglyph, whose ink would leak into training."""
    group_sizes = Counter(symbol.group for symbol in load_symbols().values())
    eligible = [
        c for c, inks in load_ink_by_class().items() if len(inks) >= 50 and group_sizes[load_symbols()[c].group] == 1
    ]
    selected = Random(0).sample(sorted(eligible), 140)
    return {"synthetic only": selected[:50], "unseen": selected[50:100], "unseen, for tuning": selected[100:]}


def ensure_model_file():
    """Return the path of the cached model. The first call trains it, in about five minutes."""
    path = CACHE / "unseen.npz"
    if not path.exists():
        without_ink = {label for labels in select_withheld_classes().values() for label in labels}
        unseen = without_ink - set(select_withheld_classes()["synthetic only"])
        real = [
            sample
            for sample in load_training_samples()
            if sample.label not in without_ink and not is_held_out(sample.writer)
        ]
        rng = np.random.default_rng(0)
        synthetic = [sample for sample in synthesise_symbol_ink(real, rng) if sample.label not in unseen]
        trained = train_symbols(
            real + synthetic + synthesise_scribbles(1500, rng),
            "default",
            MlpConfig(),
            TrainingConfig(1300, weight_decay=0.2),
        )
        CACHE.mkdir(exist_ok=True)
        path.write_bytes(serialise_model(trained, 31))
    return path
