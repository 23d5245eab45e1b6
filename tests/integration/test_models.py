import pytest

from inkmath import InputError, Recognizer
from inkmath.catalogue import load_symbols
from inkmath.models import MODEL_COMPONENTS, Model, load_shipped_model, serialise_model
from inkmath.models.serialisation import WEIGHTS_DIRECTORY
from tests.support.synthetic_inputs import SYMBOLS


def serialise_with_header(**header):
    model = load_shipped_model("symbol")
    return serialise_model(Model(model.header | header, model.arrays), 31)


@pytest.mark.parametrize("component", MODEL_COMPONENTS)
def test_shipped_model_lists_its_sources_and_licences(component):
    header = load_shipped_model(component).header
    assert header["part"] == component and header["sources"] and all(source["licence"] for source in header["sources"])


def test_shipped_symbol_model_has_a_class_for_every_catalogue_symbol():
    assert set(load_shipped_model("symbol").header["classes"]) >= load_symbols().keys()


@pytest.mark.parametrize(
    ("make_file", "cause"),
    [
        (lambda: (WEIGHTS_DIRECTORY / "symbol.npz").read_bytes()[:100_000], "corrupt"),
        (lambda: serialise_with_header(format=2), "format 2"),
        (lambda: serialise_with_header(classes=["x"]), "do not fit"),
        (lambda: serialise_with_header(part="other"), "unknown part"),
        (lambda: b"", "not an inkmath model"),
    ],
)
def test_invalid_model_is_refused_with_cause_and_leaves_the_recognizer_unchanged(make_file, cause):
    recognizer = Recognizer()
    with pytest.raises(InputError, match=cause):
        recognizer.load(make_file())
    assert recognizer.recognize(SYMBOLS["\\alpha"]).candidates[0].latex == "\\alpha"
