import sys
from pathlib import Path

import pytest

import inkmath
from inkmath.search import search
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, format_inkml, render_formula


@pytest.fixture
def search_directory(tmp_path, recognizer):
    """Return a function that searches `tmp_path` and returns the names of the hits and the error messages."""

    def run_search(query, **options):
        result = search(query, tmp_path, recognizer=recognizer, cache=tmp_path / "cache", **options)
        return [Path(hit.path).name for hit in result.hits], result.unreadable

    return run_search


def read_cache_bytes(directory):
    return b"".join(path.read_bytes() for path in directory.iterdir())


def test_search_finds_ink_and_images_and_recognises_each_file_once(tmp_path, search_directory):
    (tmp_path / "ink.inkml").write_text(format_inkml(FRACTION))
    (tmp_path / "broken.png").write_text("no image")
    render_formula("y = x^{2} + ax + b").save(tmp_path / "long.png")
    render_formula("a + b").save(tmp_path / "other.png")
    progress_calls = []

    def list_hits():
        names, errors = search_directory("x^2", progress=lambda *counts: progress_calls.append(counts))
        assert [message.split(":")[0] for message in errors] == [str(tmp_path / "broken.png")]
        return names

    assert list_hits() == list_hits() == ["ink.inkml", "long.png"]
    assert len(progress_calls) == 4
    render_formula("x^{2}").save(tmp_path / "other.png")
    assert "other.png" in list_hits()
    assert len(progress_calls) == 5


def test_equivalent_spellings_of_a_query_find_the_same_file(tmp_path, search_directory):
    (Path(__file__).parents[1] / "fixtures/search/reals.png").copy_into(tmp_path)
    render_formula("x^{2} + 1").save(tmp_path / "square.png")
    for query in [r"\mathbb R", r"\mathbb{R}", "ℝ"]:
        assert search_directory(query) == (["reals.png"], []), query
    for query in [r"\(x^2\)", r"\[x^2\]", "$x^2$", "x²"]:
        assert search_directory(query) == (["square.png"], []), query


def test_binomial_query_does_not_find_a_bracketed_fraction(tmp_path, search_directory):
    render_formula(r"\left(\frac{a}{b}\right)").save(tmp_path / "fraction.png")
    assert search_directory(r"(\frac{?}{?})") == (["fraction.png"], [])
    assert search_directory(r"\binom{?}{?}") == ([], [])


@pytest.mark.parametrize(
    ("query", "cause"),
    [("x^", "missing an argument"), (r"\frac{a", "unbalanced braces"), (r"\alpah", "alpah"), (r"\,", "no symbols")],
)
def test_invalid_query_is_rejected_with_its_cause(search_directory, query, cause):
    with pytest.raises(inkmath.InputError, match=cause):
        search_directory(query)


def test_avif_is_searched_and_svg_is_reported(tmp_path, search_directory):
    render_formula("x^{2}").save(tmp_path / "f.avif", quality=95)
    (tmp_path / "f.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    names, errors = search_directory("x^2")
    assert names == ["f.avif"]
    assert [message.partition(": ")[0] for message in errors] == [str(tmp_path / "f.svg")]
    assert "SVG" in errors[0]


def test_deleted_file_leaves_the_cache_on_a_search_of_any_directory(tmp_path, recognizer):
    cache, path = tmp_path / "cache", tmp_path / "private-note.inkml"
    path.write_text(format_inkml(FRACTION))
    search("x", path, recognizer=recognizer, cache=cache)
    private_values = [b"private-note", FRACTION_LATEX.encode()]
    assert all(value in read_cache_bytes(cache) for value in private_values)

    path.unlink()
    (cache / "search-1.sqlite").write_bytes(b" ".join(private_values))
    (tmp_path / "empty").mkdir()
    search("x", tmp_path / "empty", recognizer=recognizer, cache=cache)
    assert not any(value in read_cache_bytes(cache) for value in private_values)

    assert len(search("x", path, recognizer=recognizer, cache=cache).unreadable) == 1
    assert b"private-note" not in read_cache_bytes(cache)


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME and POSIX permissions")
def test_default_cache_is_readable_only_by_its_owner(tmp_path, recognizer, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    search("x", tmp_path, recognizer=recognizer)
    cache = tmp_path / "inkmath"
    assert [path.stat().st_mode & 0o777 for path in (cache, *cache.iterdir())] == [0o700, 0o600]
