import json
import os
import pickle
import re

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps

from inkmath import InputError, Recognizer
from inkmath.cli import main
from inkmath.document.page_image import extract_page_intensity
from inkmath.limits import MAX_PAGE_POINTS, MAX_PDF_PAGES
from inkmath.search import search
from tests.support.documents import (
    ARTICLE_FORMULAS,
    create_blank_pdf,
    create_encrypted_pdf,
    render_page,
    save_pdf,
    typeset_pdf,
)
from tests.support.synthetic_inputs import FRACTION, encode_image, render_formula

FIRST_PAGE_FORMULAS = ARTICLE_FORMULAS[:3]


def list_formulas(result):
    """Drop the spaces, and the braces of one-character scripts."""
    return [(f.page, f.display, re.sub(r"([_^])\{(.)\}", r"\1\2", f.latex).replace(" ", "")) for f in result.formulas]


@pytest.fixture(scope="module")
def article(recognizer):
    return recognizer.recognize(typeset_pdf(), "auto")


def test_pdf_gives_markdown_and_formulas(article):
    assert list_formulas(article) == ARTICLE_FORMULAS
    assert [formula.tag for formula in article.formulas] == [None, None, None, "1", None]
    heading, paragraph, display, *_ = article.markdown.split("\n\n")
    assert heading == "## Sums of squares"
    assert paragraph.startswith(f"Let $n$ be a positive integer, and suppose that ${article.formulas[1].latex}$ has a")
    assert paragraph.endswith("which gives the following well known identity:")
    assert display == f"$${article.formulas[2].latex}$$"
    assert f"$${article.formulas[3].latex} \\tag{{1}}$$" in article.markdown


def test_box_of_a_pdf_formula_is_in_points_and_holds_its_symbols(article, recognizer):
    formula = article.formulas[2]
    crop = render_page(typeset_pdf(), 216).crop(tuple(np.multiply(formula.box, 3).round() + np.array([-3, -3, 3, 3])))
    assert recognizer.recognize(crop, "formula").latex == formula.latex
    boxes = np.array([symbol.box for symbol in formula.symbols])
    assert [*boxes[:, :2].min(0), *boxes[:, 2:].max(0)] == pytest.approx(formula.box, abs=1)


@pytest.mark.parametrize(
    "transform",
    [
        lambda image: image,
        ImageOps.invert,
        lambda image: image.rotate(2, Image.Resampling.BICUBIC, expand=True, fillcolor=255),
        lambda image: image.resize((image.width * 3, image.height * 3), Image.Resampling.BICUBIC),
    ],
    ids=["screenshot", "dark theme", "skewed", "600 dpi"],
)
def test_auto_mode_reads_a_page_image(recognizer, transform):
    result = recognizer.recognize(transform(render_page(typeset_pdf(), 200)), "auto")
    assert list_formulas(result) == FIRST_PAGE_FORMULAS
    assert "The proof is a short induction, and it is left to the reader" in result.markdown


def test_auto_mode_keeps_a_formula_with_words_and_rows(recognizer):
    body = '$ f(x) = cases(x^2 + 2 x + 1 & "if" x "is even", 3 x - 7 & "if" x "is odd and small", 0 & "otherwise") $'
    assert recognizer.recognize(render_page(typeset_pdf(body)), "auto").mode == "formula"


def test_inline_formula_is_joined_across_a_line_break(recognizer):
    body = "It remains to show that the two sides of the equation $a + b =$#linebreak(justify: true)$c + d$ agree."
    result = recognizer.recognize(typeset_pdf(body), "page")
    assert list_formulas(result) == [(1, False, "a+b=c+d")]
    first_box, second_box = result.formulas[0].boxes
    assert second_box[2] < first_box[0] and second_box[1] > first_box[3]


def test_columns_are_read_in_order_and_figures_are_skipped(recognizer):
    text = "This sentence is repeated so that the column has enough lines of ordinary text. " * 3
    photo = np.random.default_rng(0).integers(0, 200, (8, 8), np.uint8).ravel().tolist()
    image = f'#image(bytes({tuple(photo)}), format: (encoding: "luma8", width: 8, height: 8), width: 3cm)'
    body = f"#columns(2)[{text} First $x + 1$ ends.\n\n{image} #colbreak() Second $y - 2$ starts. {text}]"
    result = recognizer.recognize(typeset_pdf(body, "16cm", "9cm"), "page")
    assert list_formulas(result) == [(1, False, "x+1"), (1, False, "y-2")]
    assert result.markdown.count("the column has enough lines") == 6


def test_rows_of_a_ruled_table_are_separate_paragraphs(recognizer):
    body = "#table(columns: (3cm, 3cm), [Name], [Value], [mass], [large], [speed], [small], [length], [unknown])"
    markdown = recognizer.recognize(
        typeset_pdf(f"The quantities of this problem are as follows.{body}"), "page"
    ).markdown
    assert markdown.split("\n\n")[1:] == ["Name Value", "mass large", "speed small", "length unknown"]


def test_markup_in_a_document_stays_text(recognizer):
    body = "The page says `<b>` and `[a](b)` in the middle of a sentence that is long enough to fill a line."
    markdown = recognizer.recognize(typeset_pdf(body), "page").markdown
    assert "&lt;b>" in markdown
    assert "<" not in markdown and "](" not in markdown


def test_reading_is_incremental(recognizer):
    image = extract_page_intensity(np.asarray(render_page(typeset_pdf())))
    reading = recognizer.read_page(image, page=7)
    first = next(reading)
    assert (first.page, first.latex) == (7, "n")
    assert 0 < reading.progress < 0.6
    result = reading.finish()
    assert result.formulas[0] is first and reading.progress == 1
    assert [segment for segment in reading.segments if isinstance(segment, int)] == [0, 1, 2]


def test_rotated_cropped_and_blank_pages_keep_their_numbers(recognizer):
    document = pypdfium2.PdfDocument(typeset_pdf("#set page(flipped: true)\n#rotate(-90deg, reflow: true)[$ x + 1 $]"))
    document[0].set_rotation(90)
    document[0].set_cropbox(10, 10, 190, 330)
    document.new_page(100, 100, 0)
    result = recognizer.recognize(b"\xef\xbb\xbf\r\n" + save_pdf(document), "page")
    assert [(formula.page, formula.latex.replace(" ", "")) for formula in result.formulas] == [(2, "x+1")]


@pytest.mark.parametrize(
    ("create_input", "mode", "message"),
    [
        (create_encrypted_pdf, "page", "the PDF is encrypted"),
        (lambda: typeset_pdf()[:2000], "auto", "the PDF is corrupt"),
        (lambda: create_blank_pdf(MAX_PDF_PAGES + 1), "page", "too many pages: the limit is 2,000"),
        (lambda: create_blank_pdf(size=(MAX_PAGE_POINTS + 1, 100)), "page", "side of page 1 .* the limit is 7,200"),
        (typeset_pdf, "formula", "read it in mode 'page'"),
        (lambda: FRACTION, "page", "not ink"),
    ],
)
def test_invalid_input_is_rejected_with_its_cause(recognizer, create_input, mode, message):
    with pytest.raises(InputError, match=message):
        recognizer.recognize(create_input(), mode)


def test_command_prints_pages_and_continues_after_an_invalid_pdf(article, tmp_path, capsys):
    (tmp_path / "a.pdf").write_bytes(create_encrypted_pdf())
    (tmp_path / "b.PDF").write_bytes(typeset_pdf())
    assert main(["recognize", str(tmp_path), "--json"]) == 1
    failure, success = map(json.loads, capsys.readouterr().out.splitlines())
    assert "encrypted" in failure["error"]
    assert success == json.loads(json.dumps({"file": str(tmp_path / "b.PDF")} | article.as_dict()))
    assert main(["recognize", str(tmp_path / "b.PDF")]) == 0
    assert capsys.readouterr().out == article.markdown + "\n"
    (tmp_path / "c.pdf").write_bytes(typeset_pdf().replace(b"\n", b"\r\n"))  # as after a transfer in text mode
    main(["recognize", str(tmp_path / "c.pdf")])
    assert "corrupt" in capsys.readouterr().err


def test_search_reports_page_and_box_from_several_processes(article, tmp_path, capsys):
    (tmp_path / "a.pdf").write_bytes(typeset_pdf()[:2000])
    (tmp_path / "b.pdf").write_bytes(typeset_pdf())
    (tmp_path / "c.pdf").write_bytes(create_blank_pdf(5))
    render_page(typeset_pdf(), 200, index=1).save(tmp_path / "d.png")
    render_formula("a + b").save(tmp_path / "e.png")
    arguments = ["search", "a+b", str(tmp_path), "--cache", str(tmp_path / "cache"), "--jobs", "2"]
    assert main([*arguments, "--json"]) == 1
    output, errors = capsys.readouterr()
    hits = {os.path.basename(hit["file"]): hit for hit in map(json.loads, output.splitlines())}
    assert {name: hit["page"] for name, hit in hits.items()} == {"b.pdf": 2, "d.png": 1, "e.png": None}
    assert hits["b.pdf"]["box"] == article.formulas[4].box
    assert np.multiply(hits["d.png"]["box"], 72 / 200) == pytest.approx(article.formulas[4].box, abs=1)
    assert "a.pdf: the PDF is corrupt" in errors

    progress_calls = []
    cached = search("a+b", tmp_path, cache=tmp_path / "cache", progress=lambda *counts: progress_calls.append(counts))
    assert ([hit.box for hit in cached.hits], progress_calls) == ([hit["box"] for hit in hits.values()], [])
    main(arguments)
    assert re.search(r"b\.pdf\t.*\tpage 2\t[\d.]+(,[\d.]+){3}\n", capsys.readouterr().out)


class CrashingRecognizer(Recognizer):
    """Ends its process on a blank page, as pdfium might on a corrupt one."""

    def __reduce__(self):
        return CrashingRecognizer, ()

    def read_page(self, image, *arguments, **options):
        return super().read_page(image, *arguments, **options) if image else os._exit(1)


def test_crashed_process_does_not_stop_the_other_files_and_is_not_cached(tmp_path):
    (tmp_path / "a.pdf").write_bytes(create_blank_pdf(4))
    (tmp_path / "b.pdf").write_bytes(typeset_pdf())
    result = search("a+b", tmp_path, recognizer=CrashingRecognizer(), cache=tmp_path / "cache", jobs=2)
    assert [hit.page for hit in result.hits] == [2]
    assert [message.split(": ")[:2] for message in result.unreadable] == [
        [str(tmp_path / "a.pdf"), "the process that read this file stopped"]
    ]
    assert search("a+b", tmp_path, cache=tmp_path / "cache") == (result.hits, [])


def test_worker_process_gets_the_gallery():
    recognizer = Recognizer()
    recognizer.gallery.add(encode_image(render_formula("x")), "\\myop")
    assert pickle.loads(pickle.dumps(recognizer)).compute_fingerprint() == recognizer.compute_fingerprint()
    assert recognizer.compute_fingerprint() != Recognizer().compute_fingerprint()
