import pytest

from inkmath import InputError
from inkmath.catalogue import vocabulary
from inkmath.catalogue.vocabulary import PriorConfig, assign_homoglyphs, compute_mixture_prior, compute_vocabulary_prior


def test_list_has_the_default_prior_renormalised():
    default, listed = compute_vocabulary_prior("default"), compute_vocabulary_prior(["x", "\\aleph"])
    assert sum(listed.values()) == pytest.approx(1)
    assert listed["x"] / listed["\\aleph"] == pytest.approx(default["x"] / default["\\aleph"])


def test_homoglyph_goes_to_the_listed_symbol_with_its_character():
    targets = assign_homoglyphs(["\\sum", "\\Sigma", "\\mathcal{A}"])
    assert targets == {"\\Upsigma": "\\Sigma", "\\mathscr{A}": "\\mathcal{A}"}


def test_list_accepts_commands_and_characters():
    assert compute_vocabulary_prior(["α", "\\le"]).keys() == {"\\alpha", "\\leq"}
    with pytest.raises(InputError, match="alhpa"):
        compute_vocabulary_prior(["\\alhpa"])


def test_default_prior_does_not_depend_on_crohme_counts(monkeypatch):
    expected = compute_mixture_prior(PriorConfig())
    usage = {id_: counts._replace(crohme=0) for id_, counts in vocabulary.load_usage().items()}
    monkeypatch.setattr(vocabulary, "load_usage", lambda: usage)
    assert compute_mixture_prior(PriorConfig()) == expected == pytest.approx(compute_vocabulary_prior("default"))


def test_rare_commands_have_a_far_lower_prior_than_common_ones():
    prior = compute_vocabulary_prior("default")
    assert prior["\\leq"] > 10 * prior["\\lesdot"]
    assert prior["\\rightarrow"] > 10 * prior["\\rightfilledspoon"]
