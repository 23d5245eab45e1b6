import os

# Two test processes on two cores gain nothing from more threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from inkmath import Recognizer
from inkmath.datasets.ink_dataset import load_ink_dataset
from tests.support.synthetic_inputs import format_annotated_fraction

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def recognizer():
    """A session-wide recognizer: tests must not modify its gallery."""
    return Recognizer()


@pytest.fixture
def annotated_fraction(tmp_path):
    """The synthetic FRACTION as a dataset formula, with its ground truth."""
    (tmp_path / "fraction.inkml").write_text(format_annotated_fraction())
    return load_ink_dataset([tmp_path / "fraction.inkml"]).formulas[0]
