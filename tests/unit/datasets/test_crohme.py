from inkmath.datasets.junk import sample_junk
from tests.support.synthetic_inputs import (
    FRACTION,
)


def test_crohme_annotations_give_symbols_and_layout(annotated_fraction):
    assert (annotated_fraction.segments, annotated_fraction.labels) == (
        [(0, 1), (2,), (3,), (4,)],
        ["x", "2", "-", "3"],
    )
    assert sorted((e.parent, e.child, e.relation.name) for e in annotated_fraction.edges) == [
        (0, 1, "SUP"),
        (2, 0, "ABOVE"),
        (2, 3, "BELOW"),
    ]


def test_junk_samples_are_consecutive_strokes_that_are_not_a_symbol(annotated_fraction):
    runs = [[FRACTION.index(s.tolist()) for s in junk.ink] for junk in sample_junk([annotated_fraction])]
    assert runs and all(run == list(range(run[0], run[0] + len(run))) and len(run) <= 4 for run in runs)
    assert not any(run in ([0, 1], [2], [3], [4]) for run in runs)
