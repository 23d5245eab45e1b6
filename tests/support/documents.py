"""Small PDFs and page images. Typst sets them, whereas the page model was trained on TeX's output alone."""

import io
from functools import cache

import pypdfium2
import typst

ARTICLE = """
= Sums of squares

Let $n$ be a positive integer, and suppose that $x^2 + y^2 = n$ has a solution in the integers. Every prime factor of
this number then satisfies a simple congruence, which gives the following well known identity:
$ sum_(k=1)^n k = (n(n+1))/2 $
The proof is a short induction, and it is left to the reader as an exercise in elementary algebra.
#pagebreak()
The second page repeats the argument for the integral of a function over the unit interval, where we find that
#math.equation(block: true, numbering: "(1)", $ f(x) = a x + b $)
holds whenever the coefficients satisfy $a + b = 1$ and the function is continuous on the whole interval.
"""
ARTICLE_FORMULAS = [
    (1, False, "n"),
    (1, False, "x^2+y^2=n"),
    (1, True, "\\sum_{k=1}^nk=\\frac{n(n+1)}{2}"),
    (2, True, "f(x)=ax+b"),
    (2, False, "a+b=1"),
]


@cache
def typeset_pdf(body=ARTICLE, width="12cm", height="7cm"):
    """Return the PDF of Typst markup, in Computer Modern."""
    settings = (
        f"#set page(width: {width}, height: {height}, margin: 1cm)\n"
        '#set text(font: "New Computer Modern", size: 10pt)\n#set par(justify: true)\n'
    )
    return typst.compile((settings + body).encode(), ignore_system_fonts=True)


def render_page(pdf, dpi=150, index=0):
    """Return one page as a greyscale Pillow image."""
    with pypdfium2.PdfDocument(pdf) as document:
        return document[index].render(dpi / 72, grayscale=True).to_pil().copy()


def save_pdf(document):
    """Return the bytes of a `PdfDocument`."""
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def create_blank_pdf(page_count=1, size=(100, 100)):
    document = pypdfium2.PdfDocument.new()
    for _ in range(page_count):
        document.new_page(*size)
    return save_pdf(document)


def create_encrypted_pdf():
    """Return a PDF whose user password is not the empty one."""
    encryption = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%b>/U<%b>>>/Root" % (b"ab" * 32, b"cd" * 32)
    head, _, tail = create_blank_pdf().rpartition(b"/Root")
    return head + encryption + tail
