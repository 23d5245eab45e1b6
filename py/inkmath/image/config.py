"""The tuned constants of image normalisation. `python -m tests.bench.capture_tuning` evaluates their alternatives.

A glyph size is the median of the longer sides of an image's glyphs, about 0.6 em.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class BackgroundConfig:
    """Settings of `flatten_background`."""

    window_stroke_widths: float = 4.0  # a region that contains a square of this side is background, not a stroke
    tolerance: float = 0.08  # of the contrast: the deviation that a uniform background may have
    max_uniform_noise: float = 1.5  # standard deviation, in grey levels
    stroke_width: float = 3.5  # pixels; the image is reduced by the number of times that its strokes are wider
    max_relative_noise: float = 0.03  # standard deviation over contrast; a noisier image is smoothed
    noise_floor_deviations: float = 2.0
    max_texture: float = 0.12  # the background's deviation over the ink's contrast, above which an image is refused
    max_stray_fraction: float = 0.6  # the same for the part of the foreground that is faint or reaches the border


@dataclass(frozen=True)
class ClutterConfig:
    """Settings of `find_edge_fragments` and `find_speckles`. Lengths are in glyph sizes."""

    max_fragment_depth: float = 0.7
    max_line_fragment_depth: float = 1.5  # if several fragments show that the edge cuts a line of text
    max_attachment_gap: float = 0.45  # between an accent, a script or a limit and its base
    min_side_gap: float = 0.7  # between the formula and a fragment at the left or right edge
    max_fraction_gap: float = 1.3  # between a fraction bar and its numerator or denominator
    max_speckle_side: float = 0.11  # of a square of full ink with the same mass
    max_dot_side: float = 0.3
    min_isolation_gap: float = 1.0
    max_box_padding: float = 0.8  # around the content of `\boxed`, averaged over the sides; a card has more
    min_peak_intensity: float = 0.35


@dataclass(frozen=True)
class SkewConfig:
    """Settings of `estimate_skew`. Angles are in degrees."""

    max_angle: float = 16.0
    min_angle: float = 0.8
    min_components: int = 6  # with fewer, the rotation is only an alternative
    min_glyph_gain: float = 1.01  # in the sharpness of each component's own profile, relative to the unrotated image
    min_line_gain: float = 1.1  # the same for the profile of the whole image


@dataclass(frozen=True)
class RestorationConfig:
    """Settings of `smooth_binary_image`, `sharpen_blurred_image` and `enlarge_small_type`."""

    binary_sigma: float = 0.6  # pixels
    binary_gain: float = 1.0
    max_blurred_steepness: float = 0.5  # the intensity's change between adjacent pixels, at the steepest edges
    sharpening_radius: float = 0.5  # over the steepness
    sharpening_amount: float = 1.5
    max_small_glyph_size: float = 14  # pixels
    enlarged_glyph_size: float = 18


@dataclass(frozen=True)
class NormalisationConfig:
    """The settings of every normalisation step."""

    background: BackgroundConfig = BackgroundConfig()
    clutter: ClutterConfig = ClutterConfig()
    skew: SkewConfig = SkewConfig()
    restoration: RestorationConfig = RestorationConfig()


DEFAULT_NORMALISATION_CONFIG = NormalisationConfig()
