"""What the worker downloads for auto mode, gestures and `convert`."""

from inkmath import convert
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, SYMBOLS, draw_line

LATEX = "\\sum_{i=1}^n α² \\text{ if } \\mathbb R \\tag{1}"


def test_formula_model_and_latex_parser_are_downloaded_on_first_use(api_page, server):
    def count_requests(name):
        return sum(f"assets/{name}-" in path for path in server.request_paths)

    recognize = "(strokes) => recognizer.recognize(strokes, { mode: 'auto' })"
    assert api_page.evaluate(recognize, SYMBOLS["\\forall"])["mode"] == "symbol"
    scribble = draw_line(*((15 * index - 10, 120 * (index % 2) - 10) for index in range(9)))
    gesture = api_page.evaluate("([a, b]) => recognizer.classifyGesture(a, b)", [SYMBOLS["x"], scribble])
    assert gesture == {"kind": "scratch_out", "strokes": [0, 1]}
    assert count_requests("modules") == 0

    assert api_page.evaluate("(latex) => recognizer.convert(latex)", LATEX) == convert(LATEX).as_dict()
    assert "nonsense" in api_page.evaluate("recognizer.convert('\\\\nonsense').catch((error) => error.message)")
    assert (count_requests("modules"), count_requests("formula")) == (1, 0)

    assert api_page.evaluate(recognize, FRACTION)["latex"] == FRACTION_LATEX
    assert count_requests("formula") == 1
