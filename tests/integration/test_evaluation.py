from inkmath import Pin
from inkmath.evaluation.formulas import compare_formula, format_label_graph
from inkmath.evaluation.symbols import compute_symbol_metrics
from tests.support.synthetic_inputs import CIRCLE, FRACTION, SYMBOLS


def test_label_and_segmentation_errors_are_counted(recognizer, annotated_fraction):
    def compare_with_pins(*pins):
        return compare_formula(recognizer.recognize(FRACTION, "formula", pins=pins), annotated_fraction)[:3]

    assert compare_with_pins() == (0, True, True)
    assert compare_with_pins(Pin([4], label="8")) == (1, True, True)
    assert compare_with_pins(Pin([0]), Pin([1]))[1:] == (False, False)


def test_label_graph_uses_the_trace_ids_of_the_input(recognizer, annotated_fraction):
    lines = format_label_graph(recognizer.recognize(FRACTION, "formula"), annotated_fraction.trace_ids).splitlines()
    assert {"O, s0, x, 1.0, t0, t1", "R, s0, s1, Sup, 1.0"} <= set(lines)


def test_symbol_metrics(recognizer):
    inks = [SYMBOLS["2"], SYMBOLS["2"], [CIRCLE], SYMBOLS["3"]]
    metrics = compute_symbol_metrics(recognizer, inks, ["2", "2", "o", "+"], ("2", "3", "0", "+"))
    assert (
        metrics.compute_top_k_accuracy(1),
        metrics.compute_top_k_accuracy(5),
        metrics.compute_lenient_accuracy(),
    ) == (
        50,
        75,
        75,
    )
    assert (
        metrics.compute_class_accuracies() == {"2": 100, "o": 0, "+": 0} and metrics.count_confusions()["+", "3"] == 1
    )
