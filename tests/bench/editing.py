"""Gestures, line segmentation, and the latency of one more stroke on a full canvas."""

from random import Random
from statistics import fmean, median

from inkmath import Recognizer
from inkmath.ink.gestures import classify_gesture
from inkmath.training.editing_thresholds import apply_edit, count_lines
from inkmath.training.synthesis.edits import (
    iter_partial_formulas,
    stack_lines,
    synthesise_overwrite,
    synthesise_scratch_out,
)
from tests.bench.browser_harness import open_browser_harness
from tests.support.datasets import load_dataset

LINE_COUNT = 10
STROKES_PER_LINE = 30
TIME_LAST_STROKES = """async (strokes) => {
  const options = { mode: "auto", top: 5 };
  let result = await recognizer.recognize(strokes.slice(0, -11), options);
  const times = [];
  for (let count = strokes.length - 10; count < strokes.length; count++) {
    const groups = result.symbols.map((symbol) => symbol.strokes);
    const start = performance.now();
    await recognizer.classifyGesture(strokes.slice(0, count), strokes[count], groups);
    const middle = performance.now();
    result = await recognizer.recognize(strokes.slice(0, count + 1), options);
    times.push([middle - start, performance.now() - middle]);
  }
  return times;
}"""


def compute_percentage(values):
    return round(100 * fmean(values), 2)


def evaluate_edits(formulas, synthesise, kind):
    rng = Random(0)
    outcomes = [(edit, apply_edit(edit)) for formula in formulas if (edit := synthesise(formula, rng))]
    return {
        "edits": len(outcomes),
        "fires": compute_percentage(bool(gesture) and gesture.kind == kind for _, gesture in outcomes),
        "removes exactly the target": compute_percentage(
            bool(gesture) and gesture.strokes == edit.target_indices for edit, gesture in outcomes
        ),
    }


def fires_in_replay(formula, recognizer):
    """The groups are the ground truth's or, with a `recognizer`, those that it finds in the earlier strokes."""
    for ink, stroke, groups in iter_partial_formulas(formula):
        if recognizer:
            # Recognition is slow, and a stroke that meets no earlier one's box is never a gesture.
            if not any(
                (earlier.min(0) <= stroke.max(0)).all() and (earlier.max(0) >= stroke.min(0)).all() for earlier in ink
            ):
                continue
            groups = [symbol.strokes for symbol in recognizer.recognize(ink, "formula", 1).symbols]
        if classify_gesture(ink, stroke, groups):
            return True
    return False


def evaluate_replay(formulas, recognizer=None):
    return compute_percentage(fires_in_replay(formula, recognizer) for formula in formulas)


def evaluate_lines(formulas):
    rng = Random(0)
    long_inks = [formula.ink for formula in formulas if len(formula.ink) >= 15]
    pairs = [stack_lines(rng.sample(long_inks, 2), rng) for _ in range(300)]
    return {
        "single formulas split": compute_percentage(count_lines(formula.ink) > 1 for formula in formulas),
        "stacked pairs split": compute_percentage(count_lines(ink) == 2 for ink in pairs),
    }


def create_full_canvas(formulas, rng):
    inks = [formula.ink for formula in formulas if abs(len(formula.ink) - STROKES_PER_LINE) <= 2]
    return [(stroke * 30).round(2).tolist() for stroke in stack_lines(rng.sample(inks, LINE_COUNT), rng)]


def time_further_strokes(formulas, canvas_count=3):
    rng = Random(0)
    canvases = [create_full_canvas(formulas, rng) for _ in range(canvas_count)]
    with open_browser_harness({}) as (page, _):
        times = [pair for strokes in canvases for pair in page.evaluate(TIME_LAST_STROKES, strokes)]
    gesture_times, recognition_times = zip(*times, strict=True)
    return {
        "strokes": [len(strokes) for strokes in canvases],
        "gesture, median ms": round(median(gesture_times), 1),
        "recognition, median ms": round(median(recognition_times)),
        "recognition, slowest ms": round(max(recognition_times)),
    }


def measure():
    formulas = load_dataset("test2016").formulas
    yield "scratch-out", evaluate_edits(formulas, synthesise_scratch_out, "scratch_out")
    yield "overwrite", evaluate_edits(formulas, synthesise_overwrite, "overwrite")
    yield (
        "CROHME 2016 formulas in which a gesture fires",
        {"true groups": evaluate_replay(formulas), "recognised groups": evaluate_replay(formulas, Recognizer())},
    )
    yield "lines", evaluate_lines(formulas)
    yield "one more stroke on ten lines, in Chromium", time_further_strokes(formulas)
