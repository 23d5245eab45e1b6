"""Accuracy with a gallery, and ablations of label propagation."""

import time
import warnings
from random import Random

import numpy as np

from inkmath import Gallery, Recognizer, propagate_labels
from inkmath.algorithms.knn_graph import DEFAULT_NEIGHBOUR_COUNT, select_nearest_neighbours
from inkmath.algorithms.label_propagation import estimate_kernel_width
from inkmath.evaluation.formulas import compare_formula
from inkmath.evaluation.symbols import compute_symbol_metrics
from inkmath.features.shape_context import compute_shape_contexts, match_shapes
from inkmath.image.point_sampling import sample_ink_points
from inkmath.models import load_shipped_model
from tests.bench import unseen_model
from tests.support.datasets import load_dataset


def split_by_writer(samples):
    """Split each writer's samples, in file order, into a support half and a query half."""
    writers = {}
    for sample in samples:
        writers.setdefault(sample.writer, []).append(sample)
    return [(group[: len(group) // 2], group[len(group) // 2 :]) for group in writers.values() if len(group) > 1]


def compute_ranks(model, examples, test_samples, vocabulary="crohme"):
    gallery = Gallery()
    for ink, label in examples:
        gallery.add(ink, label)
    return compute_symbol_metrics(
        Recognizer(model, gallery), [s[0] for s in test_samples], [s[1] for s in test_samples], vocabulary
    ).ranks


def compute_error_rate(writers, select_examples, is_scored=lambda sample, support: True):
    model = load_shipped_model("symbol")
    results = [
        compute_ranks(model, select_examples(support), test_samples)
        for support, queries in writers
        if (test_samples := [s for s in queries if is_scored(s, support)])
    ]
    return round(float((np.concatenate(results) > 0).mean() * 100), 2)


def make_examples(samples):
    return [(sample.ink, sample.label) for sample in samples]


def compute_embedding_distances(component, rows, columns):
    similarities = component.embed_inputs(rows) @ component.embed_inputs(columns).T
    return np.maximum(1 - similarities, 0).astype(float)


def evaluate_kernel_vote(writers):
    """Return the error rate of classifier scores plus heat-kernel weights, with constants tuned on held-out writers."""
    component, errors = Recognizer().get_component("symbol"), []
    for support, queries in writers:
        scores, ranking = component.compute_scores([s.ink for s in queries], "crohme")
        distances = compute_embedding_distances(component, [s.ink for s in queries], [s.ink for s in support])
        np.add.at(
            scores.T,
            [ranking.index_by_label[s.label] for s in support],
            np.exp((0.1 - distances) / 0.07).T,
        )
        errors += [ranking.labels[best] != s.label for best, s in zip(scores.argmax(1), queries, strict=True)]
    return round(float(np.mean(errors) * 100), 2)


def evaluate_side_effects(writers):
    """Return the error rate on the other classes, without and with an imbalanced or a mislabelled gallery."""

    def get_most_frequent_label(support):
        return max(labels := [sample.label for sample in support], key=labels.count)

    def select_imbalanced_examples(support):
        label = get_most_frequent_label(support)
        samples = support + [sample for _, queries in writers for sample in queries]
        return make_examples([sample for sample in samples if sample.label == label][:20])

    def select_mislabelled_example(support):
        return [(support[0].ink, next((s.label for s in support if s.label != support[0].label), "x"))]

    cases = {
        "20 of one symbol": (
            select_imbalanced_examples,
            lambda sample, support: sample.label != get_most_frequent_label(support),
        ),
        "one mislabelled": (
            select_mislabelled_example,
            lambda sample, support: sample.label != select_mislabelled_example(support)[0][1],
        ),
    }
    return {
        name: [compute_error_rate(writers, lambda _: [], is_scored), compute_error_rate(writers, examples, is_scored)]
        for name, (examples, is_scored) in cases.items()
    }


def evaluate_formula_teaching(formulas, model=None):
    """Return the error rates on the second half of each writer's formulas, by what was taught from the first half."""
    recognizer, outcomes = Recognizer(model), {"no gallery": [], "every symbol": [], "corrections only": []}
    for support, queries in split_by_writer(formulas):
        examples, corrections = [], []
        for formula in support:
            result = recognizer.recognize(formula.ink, "formula", 1)
            predictions = {tuple(symbol.strokes): symbol.candidates[0].id for symbol in result.symbols}
            for segment, label in zip(formula.segments, formula.labels, strict=True):
                examples.append(([formula.ink[stroke] for stroke in segment], label))
                corrections += examples[-1:] * (predictions.get(segment, label) != label)
        for name, taught in zip(outcomes, ([], examples, corrections), strict=True):
            example_ids = {recognizer.gallery.add(ink, label) for ink, label in taught}
            outcomes[name] += [compare_formula(recognizer.recognize(f.ink, "formula", 1), f) for f in queries]
            for example_id in example_ids:
                recognizer.gallery.remove(example_id)
    return {
        name: {
            "formulas": round(100 * float(np.mean([outcome.error_count > 0 for outcome in results])), 2),
            "labels": round(
                100 - 100 * sum(o.labelled_count for o in results) / sum(o.segmented_count for o in results), 2
            ),
        }
        for name, results in outcomes.items()
    }


def evaluate_new_classes(classes, example_count):
    ink_by_class = unseen_model.load_ink_by_class()
    examples = [(ink, label) for label in classes for ink in ink_by_class[label][:example_count]]
    test_samples = [(ink, label) for label in classes for ink in ink_by_class[label][3:]]
    results = compute_ranks(unseen_model.ensure_model_file(), examples, test_samples, "default")
    return {f"top-{count}": round(float((results < count).mean() * 100), 2) for count in (1, 5)}


def sample_batch(classes, seed, sizes):
    """Return drawings of 20 classes, their targets, and labels that are -1 except for one drawing per class."""
    rng = Random(seed)
    class_inks = [
        rng.sample(unseen_model.load_ink_by_class()[c], size)
        for c, size in zip(rng.sample(classes, 20), sizes, strict=True)
    ]
    targets = np.repeat(range(20), sizes)
    labels = np.where(np.diff(targets, prepend=-1) > 0, targets, -1)
    return [ink for inks in class_inks for ink in inks], targets, labels


def compute_accuracy(predictions, targets, labels):
    return float((np.asarray(predictions) == targets)[labels < 0].mean() * 100)


def evaluate_batch_labelling(classes, sizes, trial_count=20):
    recognizer, accuracies = Recognizer(unseen_model.ensure_model_file()), []
    for seed in range(trial_count):
        inks, targets, labels = sample_batch(classes, seed, sizes)
        results = recognizer.label(inks, [None if label < 0 else f"c{label}" for label in labels])
        labelled_inks = [inks[index] for index in np.flatnonzero(labels >= 0)]
        neighbour = compute_embedding_distances(recognizer.get_component("symbol"), inks, labelled_inks).argmin(1)
        accuracies.append(
            [compute_accuracy(a, targets, labels) for a in ([int((f.label or "c-1")[1:]) for f in results], neighbour)]
        )
    return dict(zip(("spectral", "nearest neighbour"), np.mean(accuracies, 0).round(2).tolist(), strict=True))


def sweep_kernel_width(classes):
    component, accuracies = Recognizer(unseen_model.ensure_model_file()).get_component("symbol"), {}
    for seed in range(4):
        inks, targets, labels = sample_batch(classes, seed, [50] * 20)
        distances = compute_embedding_distances(component, inks, inks)
        accuracies.setdefault("estimated t", []).append(
            [estimate_kernel_width(select_nearest_neighbours(distances + np.diag([np.inf] * len(inks)), 7))] * 2
        )
        for t in (0.01, 0.03, 0.1, 0.3, 1, None):
            distributions = (
                propagate_labels(distances, labels, t, **o)
                for o in ({}, {"neighbours": DEFAULT_NEIGHBOUR_COUNT, "normalise_mass": True})
            )
            accuracies.setdefault(str(t), []).append(
                [compute_accuracy(soft_labels.argmax(1), targets, labels) for soft_labels in distributions]
            )
    return {t: np.mean(pairs, 0).round(2).tolist() for t, pairs in accuracies.items()}


def measure_solvers(classes):
    """Return each solver's time in milliseconds, with a tenth of the nodes labelled."""
    inks = Random(0).sample([ink for label in classes for ink in unseen_model.load_ink_by_class()[label]], 2000)
    distances = compute_embedding_distances(
        Recognizer(unseen_model.ensure_model_file()).get_component("symbol"), inks, inks
    )
    times = {}
    for count in (125, 500, 2000):
        labels = np.where(np.arange(count) % 10, -1, np.arange(count) // 10 % 12)
        for method in ("direct", "iterative"):
            start_time = time.process_time()
            with warnings.catch_warnings(action="error"):
                propagate_labels(distances[:count, :count], labels, 0.2, method=method)
            times.setdefault(count, []).append(round((time.process_time() - start_time) * 1000))
    return times


def compare_distances(writers):
    """Return the nearest-neighbour error rate of each distance, on up to 8 samples per writer."""
    component, errors = Recognizer().get_component("symbol"), []
    for support, queries in writers:
        support = support[:60]
        contexts = [compute_shape_contexts(sample_ink_points(s.ink)) for s in support]
        for sample in [s for s in queries if s.label in {f.label for f in support}][:8]:
            query = compute_shape_contexts(sample_ink_points(sample.ink))
            by_shape = np.argmin([match_shapes(query, reference).distance for reference in contexts])
            by_embedding = compute_embedding_distances(component, [sample.ink], [s.ink for s in support]).argmin()
            errors.append([support[index].label != sample.label for index in (by_shape, by_embedding)])
    return dict(zip(("shape contexts", "embedding"), (np.mean(errors, 0) * 100).round(1).tolist(), strict=True)) | {
        "symbols": len(errors)
    }


def measure():
    writers = split_by_writer(load_dataset("test2016").samples)
    yield (
        "errors on the second halves of CROHME 2016's writers, %",
        {
            "no gallery": compute_error_rate(writers, lambda _: []),
            "first half": compute_error_rate(writers, make_examples),
            "plain kernel vote": evaluate_kernel_vote(writers),
            "ten labelled": compute_error_rate(writers, lambda support: make_examples(support[:10])),
            "ten labelled, the others not": compute_error_rate(
                writers, lambda support: make_examples(support[:10]) + [(s.ink, None) for s in support[10:]]
            ),
        },
    )
    yield (
        "errors on the second halves of their formulas, %",
        evaluate_formula_teaching(load_dataset("test2016").formulas),
    )
    yield "errors on other classes, before and after", evaluate_side_effects(writers)
    yield "errors of the nearest example", compare_distances(writers)
    classes = unseen_model.select_withheld_classes()["unseen"]
    yield from ((f"50 unseen classes, {count} taught", evaluate_new_classes(classes, count)) for count in (1, 3))
    yield "batch labelling, 20 x 50", evaluate_batch_labelling(classes, [50] * 20)
    yield (
        "batch labelling, 5 to 50 in a class",
        evaluate_batch_labelling(classes, np.geomspace(5, 50, 20).round().astype(int).tolist()),
    )
    yield "accuracy by t: the paper's graph, and the sparse one with equal masses", sweep_kernel_width(classes)
    yield "ms by points: direct, iterative", measure_solvers(classes)
