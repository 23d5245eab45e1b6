"""Load the public datasets from the directory beside the checkout. Only accuracy tests and benchmarks use them."""

import importlib.util
import os
from functools import cache
from pathlib import Path

from inkmath.datasets.ink_dataset import load_ink_dataset

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("INKMATH_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
CACHE = ROOT / ".cache"
HELD_OUT_WRITERS = ("uji10", "uji11")
SYMBOL_SETS = ("detexify-train", "detypify", "omniglot", "pendigits", "uji")


@cache
def load_dataset(name):
    if "/" in name:
        return load_ink_dataset([DATA / f"{name}.tar.xz"])
    if name.startswith(("train", "test")):
        return load_ink_dataset([DATA / f"crohme/{name}.tar.xz"], source="crohme")
    return load_ink_dataset([DATA / f"symbols/{name}.jsonl.xz"])


def load_training_samples():
    samples = (sample for name in ("train", *SYMBOL_SETS) for sample in load_dataset(name).samples)
    return [sample for sample in samples if sample.writer not in HELD_OUT_WRITERS]


@cache
def import_formula_match():
    """Import the reference implementation of LaTeX equality that is distributed with the datasets."""
    spec = importlib.util.spec_from_file_location("formula_match", SHARED / "formula_match.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
