"""Accuracy floors for images of typeset formulas, each within 2 points of its figure in docs/results.md."""

import pytest

from tests.bench import capture, typeset
from tests.support.datasets import DATA

pytestmark = pytest.mark.skipif(not DATA.exists(), reason=f"accuracy tests need the datasets at {DATA}")


@pytest.mark.parametrize(
    ("load_samples", "min_exact_match", "min_confident_accuracy"),
    [
        (typeset.load_im2latex, 81, 93),
        (typeset.load_typeset_real_images, 80, 93),
        (typeset.load_katex_screenshots, 33, 67.5),
    ],
)
def test_accuracy_on_images_rendered_by_others(load_samples, min_exact_match, min_confident_accuracy):
    metrics = typeset.evaluate_images(load_samples())
    assert metrics["exact match"] >= min_exact_match
    assert metrics["right among those"] >= min_confident_accuracy


@pytest.mark.full
def test_accuracy_in_the_held_out_font_families():
    results = dict(capture.measure_held_out_families())
    for kind, min_exact_match in {"150 dpi": 88.5, "96 dpi": 80.5, "photo": 77.5}.items():
        metrics = results[f"held-out families, {kind}"]
        assert metrics["exact match"] >= min_exact_match
        assert metrics["right among those"] >= 94.5
