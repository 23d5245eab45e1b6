"""Accuracy floors for images of handwriting, each within 2 points of the figure on the same images."""

import pytest

from tests.bench import photos
from tests.support.datasets import DATA

pytestmark = pytest.mark.skipif(not DATA.exists(), reason=f"accuracy tests need the datasets at {DATA}")


@pytest.mark.parametrize(
    ("name", "step", "floor"),
    [("scans", 4, 62), ("CROHME 2014 on white", 20, 66), ("CROHME 2014 as photos of ruled paper", 20, 50)],
)
def test_accuracy_on_a_sample(name, step, floor):
    assert photos.evaluate_images(photos.DATASETS[name](step))["exactly right"] >= floor


def test_typeset_formulas_are_not_taken_for_handwriting():
    assert photos.evaluate_style("typeset/im2latex", is_handwritten=False, step=4)["correct style"] >= 99
