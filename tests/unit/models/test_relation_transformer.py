import jax
import numpy as np
import pytest

from inkmath import InputError
from inkmath.models.relation_transformer import Tokens, apply_relation_transformer, validate_relation_transformer
from inkmath.training.trainers.relation_transformer import TransformerConfig, initialise_transformer, reindex_classes

FEATURE_COUNT, CLASS_COUNT, RELATION_COUNT = 6, 5, 3


@pytest.fixture(params=[0, 1], ids=["one pass", "two passes"])
def weights(request):
    config = TransformerConfig(8, width=16, layer_count=2, link_width=8, refinement_layer_count=request.param)
    rng = np.random.default_rng(0)
    initial = initialise_transformer(rng, config, FEATURE_COUNT, CLASS_COUNT, RELATION_COUNT)
    return {name: array + rng.normal(0, 0.1, array.shape).astype(np.float32) for name, array in initial.items()}


@pytest.fixture
def tokens():
    """One sequence that packs formulas of 4 and 3 tokens."""
    rng = np.random.default_rng(1)
    corners = rng.random((1, 7, 2), np.float32) * 5
    return Tokens(
        features=rng.standard_normal((1, 7, FEATURE_COUNT), np.float32),
        boxes=np.concatenate([corners, corners + 1], 2),
        points=corners[:, :, None] + rng.random((1, 7, 3, 2), np.float32),
        order=np.arange(7, dtype=np.float32)[None],
        formula_ids=np.array([[0, 0, 0, 0, 1, 1, 1]]),
    )


def test_numpy_and_jax_forward_passes_agree(weights, tokens):
    with jax.default_matmul_precision("highest"):
        jax_output = jax.jit(apply_relation_transformer)(weights, tokens)
    for actual, expected in zip(apply_relation_transformer(weights, tokens), jax_output, strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


def test_packed_formulas_do_not_attend_to_each_other(weights, tokens):
    packed = apply_relation_transformer(weights, tokens)
    separate = apply_relation_transformer(weights, Tokens(*(values[:, 4:] for values in tokens)))
    np.testing.assert_allclose(packed.class_logits[:, 4:], separate.class_logits, atol=1e-4)
    np.testing.assert_allclose(packed.pair_logits[:, 4:, 4:], separate.pair_logits, atol=1e-4)
    assert packed.pair_logits[:, :4, 4:].max() < -1000


def test_reindexed_classes_keep_their_logits(weights, tokens):
    reindexed = reindex_classes(weights, list("abcde"), list("edcbaz"))
    reindexed["classes.shape.b"][-1] = -100  # so that the new class takes no probability into the second pass
    expected = apply_relation_transformer(weights, tokens).class_logits[..., ::-1]
    np.testing.assert_allclose(apply_relation_transformer(reindexed, tokens).class_logits[..., :5], expected, atol=1e-3)


def test_validation_rejects_every_missing_or_truncated_array(weights):
    assert validate_relation_transformer(weights, FEATURE_COUNT, RELATION_COUNT) == CLASS_COUNT
    for name, array in weights.items():
        missing = {other: weights[other] for other in weights if other != name}
        for corrupt in (missing, weights | {name: array[..., :-1]}):
            with pytest.raises(InputError, match="corrupt"):
                validate_relation_transformer(corrupt, FEATURE_COUNT, RELATION_COUNT)
