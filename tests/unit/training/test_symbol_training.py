import numpy as np
import pytest
from matplotlib.transforms import Affine2D

from inkmath import InputError
from inkmath.datasets.ink_dataset import Sample
from inkmath.datasets.latex_dataset import LatexFormula
from inkmath.gallery.config import TeachingConfig
from inkmath.gallery.teaching import SupportSet, rescore_with_support_set
from inkmath.models import Classifier, Model
from inkmath.models.classifier import normalise_rows
from inkmath.models.layers import apply_mlp_classifier
from inkmath.training.loop import TrainingConfig, initialise_layers
from inkmath.training.pruning import prune_classifier
from inkmath.training.rendering.homoglyphs import NormalisedGlyphs
from inkmath.training.rendering.outlines import load_catalogue_outlines
from inkmath.training.symbol_usage import count_written_symbols
from inkmath.training.tasks.ink_symbols import train_symbols
from inkmath.training.trainers import style_embedding
from inkmath.training.trainers.mlp import MlpConfig
from tests.support.synthetic_inputs import SYMBOLS, jitter_strokes

SMALL_CONFIG = MlpConfig(widths=(24, 12), batch_size=32)


def create_samples(labels, source, writers=("w",)):
    return [
        Sample([np.array(stroke, float) for stroke in jitter_strokes(SYMBOLS[label], seed)], label, writer, source)
        for writer in writers
        for seed in range(6)
        for label in labels
    ]


def test_pruning_removes_redundant_units_without_changing_the_logits():
    rng = np.random.default_rng(0)
    weights = initialise_layers(rng, {"hidden": (6, 16, 12), "classes": (12, 5)})
    weights["hidden0.w"][8:] = 2 * weights["hidden0.w"][:8]
    features = rng.standard_normal((400, 6), np.float32)
    pruned = prune_classifier(weights, features, (8, 8))
    assert (pruned["hidden1.w"].shape, pruned["classes.w"].shape) == ((8, 8), (5, 8))
    expected, _ = apply_mlp_classifier(weights, features)
    assert apply_mlp_classifier(pruned, features)[0] == pytest.approx(expected, abs=0.1 * float(abs(expected).max()))


def test_continued_model_keeps_classes_and_credits_and_gains_a_style_embedding(monkeypatch):
    for name, value in {
        "MIN_WRITER_COUNT": 2,
        "MIN_WRITER_SAMPLES": 8,
        "MIN_WRITER_CLASSES": 2,
        "STEP_COUNT": 2,
    }.items():
        monkeypatch.setattr(style_embedding, f"_{name}", value)
    first, second, third = list(SYMBOLS)[:3]
    initial = train_symbols(create_samples([first, second], "crohme"), "default", SMALL_CONFIG, TrainingConfig(2))
    samples = create_samples([second, third], "own", writers="ab")
    model = train_symbols(samples, "default", SMALL_CONFIG._replace(widths=(16, 12)), TrainingConfig(2), initial)
    assert set(model.header["classes"]) == {first, second, third}
    assert [source["id"] for source in model.header["sources"]] == ["own", "crohme"]
    assert len(model.arrays["hidden0.w"]) == 16
    assert (Classifier(initial).has_style, Classifier(model).has_style) == (False, True)
    with pytest.raises(InputError, match="must be an mlp with davila features"):
        train_symbols(samples, "davila", SMALL_CONFIG, TrainingConfig(2), initial)
    with pytest.raises(InputError, match=r"style\.w"):
        Classifier(Model(model.header, model.arrays | {"style.w": np.ones((4, 5), np.float32)}))


def test_episode_loss_is_the_cross_entropy_of_the_inference_code():
    rng, config = np.random.default_rng(0), TeachingConfig().with_style
    query, *examples = normalise_rows(1 + 0.5 * rng.standard_normal((6, 8)))
    labels, scores = np.array([0, 0, 0, 1, 3]), np.array([0.1, 0.2, 0.6, 0.1])
    counts = np.bincount(labels)
    discounts = (1.0 + counts) ** -config.classifier_discount_exponent
    support_set = SupportSet(
        np.array(examples), labels, counts[labels], np.zeros((5, 0), int), np.zeros((5, 0)), discounts, 4
    )
    expected = -np.log(rescore_with_support_set(scores, query, support_set, config)[1])
    queries = style_embedding.EpisodeSamples(None, None, np.log(scores)[None, None], np.array([[1]]))
    constants = {name: getattr(config, name) for name in style_embedding.KERNEL_FIELDS}
    similarities = (support_set.embeddings @ query)[None, None]
    loss = style_embedding.compute_episode_loss(constants, config, similarities, labels[None], queries)
    assert float(loss) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("matrix", [[[-1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, -1], [1, 0]], [[-1, 0], [0, -1]]])
def test_symmetry_of_a_raster_matches_that_of_the_outline(matrix):
    outline = load_catalogue_outlines()["F"]
    (a, b), (c, d) = matrix
    expected = NormalisedGlyphs([outline.transformed(Affine2D.from_values(a, c, b, d, 0, 0))])
    transformed = NormalisedGlyphs([outline]).apply_symmetry(np.array(matrix))
    assert transformed.edges[0] @ expected.edges[0] > 0.98
    assert transformed.is_match(0, expected, 0)


def test_written_symbols_are_counted_as_a_hand_writes_them():
    counts = count_written_symbols([LatexFormula(r"\frac{\sin \mathbf{x}}{\hat x}", "book", "1", False)])
    assert counts == {"-": 200_000, "\\sin": 200_000, "x": 400_000}
