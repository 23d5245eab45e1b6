"""A transformer encoder over the primitives or symbols of a formula, with pairwise geometry as attention bias.

It outputs class logits for each token and relation logits for each ordered pair. One instance
segments primitives into symbols; another classifies the symbols and predicts their layout. Time and
memory are quadratic in the number of tokens.

Shapes: B is the batch size, T the tokens in a sequence, D the model width, P the pair embedding's
width and H the number of heads. The weight names are part of the model file format:

    shape, own, pair      MLPs that embed shape features, token geometry and pair geometry
    bias                  pair embedding to the attention bias of every layer and head
    attend{n}, think{n}.  layer n's self-attention and feed-forward blocks
    from, to, between     the hidden layer of the pair head, and `links` its output layer
    classes, pieces       the class head and the token head; `classes.shape` sees no context
    refine.*              an optional second pass with layers and heads of its own, named as above;
                          `refine.labels` and `refine.pair` feed it the first pass's labels and layout
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..arrays import dot_rows, softmax
from .layers import (
    Dropout,
    Weights,
    apply_linear,
    apply_mlp,
    apply_rms_norm,
    relu,
    skip_dropout,
    validate_linear,
    validate_mlp,
)
from .validation import InvalidModelError

HEAD_COUNT = 4
TOKEN_GEOMETRY_WIDTH = 7
PAIR_GEOMETRY_WIDTH = 44
EXTRA_TOKEN_OUTPUTS = 2  # the root logit and the segmentation-error logit
MASKED_LOGIT = -1e4
REFINEMENT = "refine."
_MIN_ATTENTION_LOGIT = -60
_MIN_FEEDBACK_LOGIT = -20  # products of smaller probabilities would be denormal numbers, which are slow


class Tokens(NamedTuple):
    """The primitives or symbols of one or more formulas. The transformer takes a leading batch axis too."""

    features: Any  # (T, feature_count)
    boxes: Any  # (T, 4): x0, y0, x1, y1, in units of the formula's typical primitive size
    points: Any  # (T, point_count, 2): points on the token, in the same units
    order: Any  # (T,): increases in writing order
    formula_ids: Any  # (T,): a token attends only to those with the same id


class TransformerOutput(NamedTuple):
    """The logits of each output head."""

    class_logits: Any  # (B, T, class_count)
    shape_class_logits: Any  # (B, T, class_count), without context; for an auxiliary loss
    token_logits: Any  # (B, T, relation_count + 2): no child in each relation, root, segmentation error
    pair_logits: Any  # (B, T, T, relation_count); masked between different formulas


def apply_relation_transformer(weights: Weights, tokens: Tokens) -> TransformerOutput:
    """Return the output of the last pass."""
    *_, output = iter_transformer_passes(weights, tokens, embed_shapes(weights, tokens.features))
    return output


def embed_shapes(weights: Weights, features: Any, dropout: Dropout = skip_dropout) -> Any:
    """Map (..., feature_count) to (..., D). A token's embedding does not depend on the other tokens."""
    return apply_mlp(weights, "shape", features, dropout)


def iter_transformer_passes(weights: Weights, tokens: Tokens, shape_embeddings: Any) -> Iterator[TransformerOutput]:
    """Run the forward pass on NumPy or JAX arrays, and then the refinement pass if `weights` has one.

    Args:
        weights: One network.
        tokens: A batch. Its `features` are not read.
        shape_embeddings: From `embed_shapes`, shape (B, T, D).
    """
    xp = tokens.boxes.__array_namespace__()
    is_same_formula = tokens.formula_ids[:, :, None] == tokens.formula_ids[:, None, :]  # (B, T, T)
    mask = (~is_same_formula).astype(xp.float32) * MASKED_LOGIT
    token_geometry, pair_geometry = _compute_geometry(tokens, is_same_formula)
    pair_embeddings = relu(apply_mlp(weights, "pair", pair_geometry))  # (B, T, T, P)
    hidden = shape_embeddings + apply_mlp(weights, "own", token_geometry)
    shape_class_logits = apply_linear(weights, "classes.shape", shape_embeddings)

    hidden = _apply_layers(weights, "", hidden, pair_embeddings, mask)
    output = TransformerOutput(shape_class_logits, shape_class_logits, 0, mask[..., None])
    output = _add_head_logits(weights, "", hidden, pair_embeddings, output)
    yield output

    if REFINEMENT + "bias.w" in weights:
        class_probabilities = softmax(output.class_logits, _MIN_FEEDBACK_LOGIT)
        hidden = hidden + apply_linear(weights, REFINEMENT + "labels", class_probabilities)
        pair_feedback = _describe_predictions(output, class_probabilities, shape_embeddings)
        pair_embeddings = relu(pair_embeddings + apply_linear(weights, REFINEMENT + "pair", pair_feedback))
        hidden = _apply_layers(weights, REFINEMENT, hidden, pair_embeddings, mask)
        yield _add_head_logits(weights, REFINEMENT, hidden, pair_embeddings, output)


def gather_slot_logits(pair_logits: Any, token_logits: Any) -> Any:
    """Return each token's logits for every (parent, relation) and then for the root: (..., T * relation_count + 1)."""
    *token_shape, _, relation_count = pair_logits.shape
    root_logits = token_logits[..., relation_count, None]
    return pair_logits.__array_namespace__().concat([pair_logits.reshape(*token_shape, -1), root_logits], axis=-1)


def count_pair_feedback(relation_count: int) -> int:
    """Return the number of pair features that the refinement pass takes from the first."""
    return 2 * relation_count + 7


def validate_relation_transformer(weights: Weights, feature_count: int, relation_count: int) -> int:
    """Check the arrays of `apply_relation_transformer`, and return the number of classes."""
    width = validate_mlp(weights, "shape", feature_count)
    validate_mlp(weights, "own", TOKEN_GEOMETRY_WIDTH, width)
    pair_width = validate_mlp(weights, "pair", PAIR_GEOMETRY_WIDTH)
    class_count = validate_linear(weights, "classes.shape", width)
    prefixes = [""]
    if any(name.startswith(REFINEMENT) for name in weights):
        prefixes.append(REFINEMENT)
        validate_linear(weights, REFINEMENT + "labels", class_count, width)
        validate_linear(weights, REFINEMENT + "pair", count_pair_feedback(relation_count), pair_width)
    for prefix in prefixes:
        bias_count = validate_linear(weights, prefix + "bias", pair_width)
        if width % HEAD_COUNT or bias_count % HEAD_COUNT:
            raise InvalidModelError(f"width {width} and bias count {bias_count} must be multiples of {HEAD_COUNT}")
        for layer in range(bias_count // HEAD_COUNT):
            validate_linear(weights, f"{prefix}attend{layer}.in", width, 3 * width)
            validate_linear(weights, f"{prefix}attend{layer}.out", width + HEAD_COUNT * pair_width, width)
            validate_mlp(weights, f"{prefix}think{layer}.", width, width)
        link_width = validate_linear(weights, prefix + "from", width)
        validate_linear(weights, prefix + "to", width, link_width)
        validate_linear(weights, prefix + "between", pair_width, link_width)
        validate_linear(weights, prefix + "links", link_width, relation_count)
        validate_linear(weights, prefix + "pieces", width, relation_count + EXTRA_TOKEN_OUTPUTS)
        validate_linear(weights, prefix + "classes", width, class_count)
    return class_count


def _apply_layers(weights: Weights, prefix: str, hidden: Any, pair_embeddings: Any, mask: Any) -> Any:
    """Apply the pre-norm encoder layers of one pass to `hidden` (B, T, D)."""
    xp = hidden.__array_namespace__()
    biases = xp.moveaxis(apply_linear(weights, prefix + "bias", pair_embeddings), -1, 1)  # (B, layers * H, T, T)
    for layer in range(biases.shape[1] // HEAD_COUNT):
        bias = biases[:, layer * HEAD_COUNT : (layer + 1) * HEAD_COUNT] + mask[:, None]
        attention_name = f"{prefix}attend{layer}"
        hidden = hidden + _apply_attention(weights, attention_name, apply_rms_norm(hidden), bias, pair_embeddings)
        hidden = hidden + apply_mlp(weights, f"{prefix}think{layer}.", apply_rms_norm(hidden))
    return hidden


def _add_head_logits(
    weights: Weights, prefix: str, hidden: Any, pair_embeddings: Any, previous: TransformerOutput
) -> TransformerOutput:
    """Apply the output heads of one pass, which predict residuals to the `previous` logits."""
    hidden = apply_rms_norm(hidden)
    sources = apply_linear(weights, prefix + "from", hidden)[:, :, None]  # (B, T, 1, link_width)
    destinations = apply_linear(weights, prefix + "to", hidden)[:, None]  # (B, 1, T, link_width)
    pair_hidden = relu(sources + destinations + apply_linear(weights, prefix + "between", pair_embeddings))
    return previous._replace(
        class_logits=previous.class_logits + apply_linear(weights, prefix + "classes", hidden),
        token_logits=previous.token_logits + apply_linear(weights, prefix + "pieces", hidden),
        pair_logits=previous.pair_logits + apply_linear(weights, prefix + "links", pair_hidden),
    )


def _describe_predictions(output: TransformerOutput, class_probabilities: Any, shape_embeddings: Any) -> Any:
    """Return (B, T, T, count_pair_feedback): how each two tokens are related in the first pass's soft tree."""
    xp = shape_embeddings.__array_namespace__()
    slot_logits = gather_slot_logits(output.pair_logits, output.token_logits)
    slot_probabilities = softmax(slot_logits, _MIN_FEEDBACK_LOGIT)[..., :-1]
    edges = slot_probabilities.reshape(output.pair_logits.shape)  # (B, child, parent, relation)
    parents = edges.sum(-1)  # (B, T, T)
    grandparents = parents @ parents
    same_row = edges[..., 0]  # relation 0 joins neighbours in a row
    second_neighbours = same_row @ same_row
    shapes = apply_rms_norm(shape_embeddings)
    derived = [
        grandparents,
        grandparents.swapaxes(1, 2),
        second_neighbours,
        second_neighbours.swapaxes(1, 2),
        dot_rows(parents, parents),  # siblings
        dot_rows(class_probabilities, class_probabilities),
        dot_rows(shapes, shapes) / shapes.shape[-1],
    ]
    return 3 * xp.concat([edges, edges.swapaxes(1, 2), xp.stack(derived, axis=-1)], axis=-1)


def _apply_attention(weights: Weights, name: str, hidden: Any, bias: Any, pair_embeddings: Any) -> Any:
    """Multi-head self-attention in which each head averages the pair embeddings as well as the values."""
    xp = hidden.__array_namespace__()
    batch_size, token_count, width = hidden.shape
    projections = apply_linear(weights, name + ".in", hidden).reshape(batch_size, token_count, 3, HEAD_COUNT, -1)
    queries, keys, values = projections.transpose(2, 0, 3, 1, 4)  # each (B, H, T, D / H)
    logits = dot_rows(queries, keys) * (width / HEAD_COUNT) ** -0.5 + bias  # (B, H, T, T)
    attention = softmax(logits, _MIN_ATTENTION_LOGIT)
    value_context = (attention @ values).swapaxes(1, 2).reshape(batch_size, token_count, -1)  # (B, T, D)
    pair_context = (attention.swapaxes(1, 2) @ pair_embeddings).reshape(batch_size, token_count, -1)  # (B, T, H * P)
    return apply_linear(weights, name + ".out", xp.concat([value_context, pair_context], axis=-1))


def _compute_geometry(tokens: Tokens, is_same_formula: Any) -> tuple[Any, Any]:
    """Return features of shapes (B, T, TOKEN_GEOMETRY_WIDTH) and (B, T, T, PAIR_GEOMETRY_WIDTH)."""
    xp = tokens.boxes.__array_namespace__()
    low = tokens.boxes[..., :2]
    high = tokens.boxes[..., 2:]
    size = high - low
    centre = (low + high) / 2
    log_size = xp.log(size + 0.08)

    # Each token's rank within its formula, in writing order and from left to right.
    sort_keys = xp.stack([tokens.order, low[..., 0]], axis=-1)
    is_earlier = is_same_formula[..., None] & (_subtract_pairwise(sort_keys) < 0)
    ranks = is_earlier.sum(2).astype(xp.float32)  # (B, T, 2)
    centroid_offset = (tokens.points.mean(2) - centre) / (size + 0.1) * 3
    formula_length = is_same_formula.sum(2, keepdims=True).astype(xp.float32)
    token_geometry = xp.concat([log_size, centroid_offset, 1 / (1 + ranks), 1 / formula_length], axis=-1)

    # Offsets between corresponding edges and centres, then between facing edges.
    source_anchors = xp.stack([low, high, centre, high, low], axis=-2)
    destination_anchors = xp.stack([low, high, centre, low, high], axis=-2)
    offsets = destination_anchors[:, None] - source_anchors[:, :, None]  # (B, T, T, 5, 2)
    magnitudes = abs(offsets)
    padded_size = (size + 0.15)[..., None, :]
    offset_features = [
        xp.sign(offsets) * xp.log1p(magnitudes * 4) * 0.6,
        offsets / (magnitudes + padded_size[:, :, None]) * 2,  # relative to the source's size
        offsets / (magnitudes + padded_size[:, None]) * 2,  # relative to the destination's size
    ]
    rank_differences = _subtract_pairwise(ranks)
    pair_features = [
        *(features.reshape(*is_same_formula.shape, -1) for features in offset_features),
        _subtract_pairwise(log_size) * 0.7,
        rank_differences / (abs(rank_differences) + 2) * 2,
        (rank_differences == 1).astype(xp.float32) * 2,
        (rank_differences == -1).astype(xp.float32) * 2,
        (rank_differences[..., :1] == 0).astype(xp.float32) * 2,
        0.3 / (0.15 + _compute_point_distances(tokens.points)),
    ]
    return token_geometry, xp.concat(pair_features, axis=-1)


def _subtract_pairwise(values: Any) -> Any:
    """Map (B, T, ...) to (B, T, T, ...), where [b, i, j] is values[b, j] - values[b, i]."""
    return values[:, None] - values[:, :, None]


def _compute_point_distances(points: Any) -> Any:
    """Return (B, T, T, 5): the minimum distance between two tokens' points, and the four between their endpoints."""
    xp = points.__array_namespace__()
    x, y = xp.moveaxis(points, (3, 2), (0, 1))  # each (point_count, B, T): NumPy is faster with long last axes
    min_squares = xp.inf
    endpoint_squares = []
    for index in range(len(x)):
        x_squares = (x[..., None, :] - x[index, ..., None]) ** 2
        y_squares = (y[..., None, :] - y[index, ..., None]) ** 2
        squares = x_squares + y_squares  # (point_count, B, T, T)
        min_squares = xp.minimum(min_squares, squares.min(0))
        endpoint_squares.append([squares[0], squares[-1]])
    return xp.stack([min_squares, *endpoint_squares[0], *endpoint_squares[-1]], axis=-1) ** 0.5
