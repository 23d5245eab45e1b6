import pytest

from inkmath.training.rendering.outlines import load_catalogue_outlines


def test_catalogue_outlines_have_one_baseline_at_the_documented_offset():
    baselines = [load_catalogue_outlines()[label].get_extents().y1 for label in "xnA2"]
    assert baselines == pytest.approx([-7.2] * 4, abs=0.05)
