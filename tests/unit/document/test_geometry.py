import math

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from inkmath.document.config import GeometryConfig
from inkmath.document.lines import find_lines
from inkmath.document.page_image import extract_page_intensity, prepare_page
from inkmath.image import IntensityImage
from tests.support.documents import render_page, typeset_pdf

CONFIG = GeometryConfig()


def analyse_image(image):
    page = prepare_page(extract_page_intensity(np.asarray(image)), CONFIG)
    return page, find_lines(page, CONFIG)


def test_components_equal_those_of_scipy():
    is_ink = np.random.default_rng(0).random((40, 60)) < 0.35
    page = prepare_page(IntensityImage(is_ink * np.uint8(255)), GeometryConfig(min_skew_drift=math.inf))
    labels, _ = ndimage.label(is_ink, np.ones((3, 3)))
    assert np.array_equal(page.label_map, labels)
    assert page.boxes.tolist() == [[x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(labels)]


def test_title_spans_two_columns_that_are_read_in_order():
    body = "#align(center)[A title that crosses the gutter]\n#columns(2)[#lorem(40) #colbreak() #lorem(35)]"
    page, lines = analyse_image(render_page(typeset_pdf(body, "16cm")))
    middle = page.label_map.shape[1] / 2
    sides = [(line.column, bool(line.box[0] < middle), bool(line.box[2] > middle)) for line in lines]
    assert list(dict.fromkeys(sides)) == [(0, True, True), (1, True, False), (2, False, True)]


def test_drawing_is_skipped_but_framed_text_is_kept():
    body = "#circle(radius: 1.2cm)[label]\n#rect(inset: 8pt)[one \\ two \\ three \\ four]"
    _, lines = analyse_image(render_page(typeset_pdf(body, height="9cm")))
    assert len(lines) == 4


@pytest.mark.parametrize("degrees", [0, 0.5, -3])
def test_skew_is_undone(degrees):
    image = render_page(typeset_pdf("#lorem(60)"))
    page, lines = analyse_image(image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255))
    assert math.degrees(page.image.angle) == pytest.approx(-degrees, abs=0.1)
    assert len(lines) == len(analyse_image(image)[1]) > 5
