import pytest

from inkmath import Recognizer
from inkmath.catalogue import load_symbols
from inkmath.models import deserialise_model
from inkmath.models.serialisation import WEIGHTS_DIRECTORY
from tests.support.synthetic_inputs import SYMBOLS

MODEL = deserialise_model((WEIGHTS_DIRECTORY / "commercial/symbol.npz").read_bytes())


def test_model_covers_the_catalogue_and_lists_only_open_sources():
    assert set(MODEL.header["classes"]) >= load_symbols().keys()
    sources = {source["id"] for source in MODEL.header["sources"]}
    assert sources == {"detexify", "detypify", "mathnote", "omniglot", "pendigits", "synthetic", "uji"}


@pytest.mark.parametrize("label", ["\\alpha", "\\infty", "\\forall", "2", "+", "="])
def test_common_symbol_ranks_first(label):
    assert Recognizer(MODEL).recognize(SYMBOLS[label]).candidates[0].id == label
