import pytest

from inkmath.document.markdown import Chunk, write_paragraph


def write_lines(*lines, is_heading=False):
    """Write words that spaces separate. `{0}` is a formula, and `~` separates chunks without a space."""
    chunks = []
    for line in lines:
        line_chunks = [(text, index == 0) for word in line.split() for index, text in enumerate(word.split("~"))]
        for index, (text, has_space) in enumerate(line_chunks, 1):
            chunks.append(Chunk(0 if text == "{0}" else text, has_space, index == len(line_chunks)))
    return "".join("$x$" if segment == 0 else segment for segment in write_paragraph(chunks, is_heading))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["a poly-", "nomial"], "a polynomial"),
        (["the Cauchy-", "Schwarz bound"], "the Cauchy-Schwarz bound"),
        (["one-to-", "one"], "one-to-one"),
        (["an {0}~-", "dimensional space"], "an $x$-dimensional space"),
        (["a dash -", "here"], "a dash - here"),
        (["ends with-"], "ends with-"),
        (["if {0}~,", "{0} holds"], "if $x$, $x$ holds"),
        (["• an item"], "- an item"),
    ],
)
def test_lines_are_joined(lines, expected):
    assert write_lines(*lines) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<script>alert(1)</script>", "&lt;script>alert(1)&lt;/script>"),
        ("![a](http://b) [1] [c]: d", "![a&#93;(http://b) [1] [c&#93;: d"),
        ("*a* _b_ `c` | \\(", "\\*a\\* \\_b\\_ \\`c\\` \\| \\\\("),
        ("$5 and $6", "\\$5 and \\$6"),
        ("&lt; & more", "&amp;lt; & more"),
        ("# title", "\\# title"),
        ("> quote", "\\> quote"),
        ("---", "\\---"),
        ("3. item", "3\\. item"),
        ("3.5 items", "3.5 items"),
    ],
)
def test_text_is_escaped(text, expected):
    assert write_lines(text) == expected


def test_heading_has_a_marker():
    assert write_lines("Results", is_heading=True) == "## Results"
