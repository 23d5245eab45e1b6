import numpy as np
import pytest
from pytest import approx

from inkmath import propagate_labels
from inkmath.features.shape_context import compute_chi_squared_costs, compute_shape_contexts, match_shapes
from inkmath.image.point_sampling import sample_edge_points, sample_ink_points, sample_threshold_points
from inkmath.ink import coerce_ink
from inkmath.inputs import coerce_input
from tests.support.synthetic_inputs import CIRCLE, SYMBOLS, render_formula


def test_shape_context_of_two_points():
    contexts = compute_shape_contexts(np.array([0, 1j]))
    # Twice the mean distance is the last ring; down and up are angular bins 3 and 9.
    assert [np.flatnonzero(row).tolist() for row in contexts] == [[4 * 12 + 3], [4 * 12 + 9]]


def test_chi_squared_cost_matches_its_definition():
    g, h = np.random.default_rng(0).dirichlet(np.ones(60), 2)
    assert compute_chi_squared_costs(g[None], h[None])[0, 0] == approx(((g - h) ** 2 / (g + h)).sum() / 2, abs=1e-5)


def test_matching_is_invariant_to_translation_scale_and_point_order():
    points = sample_ink_points(coerce_ink(SYMBOLS["\\alpha"]))
    order = np.random.default_rng(0).permutation(len(points))
    matching = match_shapes(compute_shape_contexts(points), compute_shape_contexts(points[order] * 4 + 8j))
    assert matching.distance < 0.1 and (order[matching.correspondences] == np.arange(len(points))).all()
    assert (
        match_shapes(
            compute_shape_contexts(points), compute_shape_contexts(sample_ink_points(coerce_ink([CIRCLE])))
        ).distance
        > 5
    )


@pytest.mark.parametrize("sample_points", [sample_threshold_points, sample_edge_points])
def test_kempe_experiment_labels_three_symbols_in_another_font(sample_points):
    images = [render_formula(s, 64, font) for font in ("cm", "stix") for s in ("\\delta", "\\Sigma", "\\varepsilon")]
    contexts = [compute_shape_contexts(sample_points(coerce_input(image).to_float())) for image in images]
    distances = [[match_shapes(query, reference).distance for reference in contexts] for query in contexts]
    assert propagate_labels(distances, [0, 1, 2, -1, -1, -1], 2).argmax(1).tolist() == [0, 1, 2] * 2
