import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from inkmath.image import extract_intensity
from inkmath.image.clutter import find_components
from inkmath.image.config import DEFAULT_NORMALISATION_CONFIG as CONFIG
from inkmath.image.filters import blur, dilate, erode
from inkmath.image.normalisation import correct_formula_image
from inkmath.image.resampling import resample_image
from inkmath.image.skew import estimate_skew
from inkmath.training.augmentation.capture_degradation import DEGRADATIONS
from tests.support.synthetic_inputs import render_formula

FORMULA = render_formula("f(x) = \\dfrac{a + b}{2} - x^3")


@pytest.mark.parametrize("radius", [1, 2, 5, 20])
def test_filters_match_scipy(radius):
    values = np.random.default_rng(0).integers(256, size=(17, 31), dtype=np.uint8)
    assert np.array_equal(dilate(values, radius), ndimage.maximum_filter(values, 2 * radius + 1, mode="nearest"))
    assert np.array_equal(erode(values, radius), ndimage.minimum_filter(values, 2 * radius + 1, mode="nearest"))
    expected = ndimage.gaussian_filter(values * 1.0, radius * 0.4, mode="nearest", radius=radius)
    assert blur(values, radius * 0.4) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("is_tight", [False, True])
@pytest.mark.parametrize(
    "latex",
    [
        "\\dfrac{1}{x} + \\sum_{i=1}^{n} \\dot{y}_i",
        "|x| + |y|",
        "\\overline{AB}",
        "a_1, \\ldots, a_n\\ .",
        "x \\bullet y \\ \\blacksquare",
        "\\boxdot",
        "\\clubsuit",
        "\\equiv",
        "\\ddots",
    ],
)
def test_clean_render_is_unchanged(latex, is_tight):
    ink = ImageOps.invert(render_formula(latex))
    if is_tight:
        ink = ink.crop(ink.getbbox())
    image = extract_intensity(255 - np.asarray(ink))
    assert image.intensity.sum() == pytest.approx(np.asarray(ink).sum() * 255 / np.asarray(ink).max(), rel=0.005)
    assert correct_formula_image(image, find_components(image.intensity), CONFIG) is image


@pytest.mark.parametrize("angle", [-15, -6.5, 0, 2, 11])
def test_skew_is_estimated(angle):
    rotated = FORMULA.rotate(-angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    components = find_components(extract_intensity(np.asarray(rotated)).intensity)
    assert math.degrees(estimate_skew(components, CONFIG.skew)) == pytest.approx(angle, abs=0.5)


@pytest.mark.parametrize(("angle", "zoom"), [(0.25, 1), (0, 2), (-0.1, 0.8)])
def test_resampling_keeps_the_centroid_in_original_pixels(angle, zoom):
    def compute_centroid(image):
        row, column = ndimage.center_of_mass(image.intensity)
        return image.map_to_original(complex(column + 0.5, row + 0.5))

    image = extract_intensity(np.asarray(render_formula("\\blacksquare")), scale=3)
    assert compute_centroid(resample_image(image, angle, zoom)) == pytest.approx(compute_centroid(image), abs=0.3)


@pytest.mark.parametrize("kind", DEGRADATIONS)
def test_degradation_is_reproducible_and_changes_the_image(kind):
    first, second = (DEGRADATIONS[kind](FORMULA, 32, np.random.default_rng(1)) for _ in range(2))
    assert first.tobytes() == second.tobytes()
    assert not np.array_equal(first.convert("L"), FORMULA)


@pytest.mark.parametrize(("padding", "is_retained"), [(9, True), (30, False)])
def test_frame_is_a_box_if_it_is_tight_and_a_card_otherwise(padding, is_retained):
    formula = render_formula("E = mc^2", 32)
    pixels = ImageOps.expand(formula.crop(ImageOps.invert(formula).getbbox()), padding + 20, 255)
    ImageDraw.Draw(pixels).rectangle((20, 20, pixels.width - 20, pixels.height - 20), outline=0)
    image = extract_intensity(np.asarray(pixels))
    assert (correct_formula_image(image, find_components(image.intensity), CONFIG) is image) == is_retained
