"""Accuracy floors for page mode, within 2 points of its figures on every sixth document: 94.7 and 95.2."""

import pytest

from tests.bench import documents
from tests.support.datasets import DATA

pytestmark = pytest.mark.skipif(not DATA.exists(), reason=f"accuracy tests need the datasets at {DATA}")


def test_planetmath_accuracy_from_pixels_alone():
    sample = dict(list(documents.load_planetmath().items())[::6])
    metrics = documents.evaluate_planetmath(sample, dpi=150)
    assert metrics["found and exact"] >= 92.7
    assert metrics["prose words"] >= 93.5
