"""Convert pixels of any type, range, colour and transparency to grey levels."""

from typing import Any

import numpy as np

from ..arrays import Bytes
from ..errors import InputError
from .filters import compute_quantile, subsample

BLANK_MESSAGE = "the image is blank"
MIN_CONTRAST = 24  # grey levels


def convert_to_grey(pixels: Any) -> Bytes:
    """Reduce `pixels`, of shape (height, width, 1 to 4), to shape (height, width)."""
    pixels = _convert_to_bytes(pixels)
    grey = _select_channel(pixels) if pixels.shape[2] >= 3 else pixels[..., 0]
    has_alpha = pixels.shape[2] % 2 == 0
    if has_alpha and pixels[..., -1].min() < 255:
        return _remove_alpha(grey, pixels[..., -1])
    return grey


def _convert_to_bytes(pixels: Any) -> Bytes:
    """Stretch the colours of (rows, columns, channels) to 0..255. Alpha may have another range than they do."""
    if pixels.dtype == np.uint8:
        return np.asarray(pixels)
    if not np.isfinite(pixels).all():
        raise InputError("pixels must be finite")
    pixels = pixels.astype(np.promote_types(pixels.dtype, np.float32))
    has_alpha = pixels.shape[2] % 2 == 0
    colours = pixels[..., :-1] if has_alpha else pixels
    colours -= colours.min()
    colours /= colours.max() or 1
    if has_alpha:
        alpha = pixels[..., -1]
        alpha -= min(alpha.min(), 0)
        alpha /= alpha.max() or 1
    pixels *= 255.5
    return np.asarray(pixels, np.uint8)


def _select_channel(pixels: Bytes) -> Bytes:
    """Return the luma, or a colour channel with twice its contrast.

    Contrast is measured between neighbouring pixels, so that a large highlight does not count as ink.
    """
    sample = subsample(pixels)
    contrasts = []
    for channel in (_compute_luma(sample), sample[..., 0], sample[..., 1], sample[..., 2]):
        levels = channel.astype(np.int16)
        contrasts.append(int(abs(levels[1:] - levels[:-1]).sum()) + int(abs(levels[:, 1:] - levels[:, :-1]).sum()))
    luma_contrast, *channel_contrasts = contrasts
    if max(channel_contrasts) > 2 * luma_contrast:
        return np.ascontiguousarray(pixels[..., np.argmax(channel_contrasts)])
    return _compute_luma(pixels)


def _compute_luma(pixels: Bytes) -> Bytes:
    red, green, blue = pixels[..., 0], pixels[..., 1], pixels[..., 2]
    luma: Bytes = ((red * np.uint16(77) + green * np.uint16(150) + blue * np.uint16(29)) >> 8).astype(np.uint8)
    return luma


def _remove_alpha(grey: Bytes, alpha: Bytes) -> Bytes:
    """The opaque region is either the ink itself, or a card with ink on it whose colour then fills the margin."""
    is_opaque = alpha > alpha.max() * 0.9
    opaque_levels = grey[is_opaque]
    if not len(opaque_levels):
        raise InputError(BLANK_MESSAGE)
    opaque_box_area = np.count_nonzero(is_opaque.any(0)) * np.count_nonzero(is_opaque.any(1))
    is_card = np.ptp(opaque_levels) > 2 * MIN_CONTRAST and len(opaque_levels) > opaque_box_area * 0.6
    if not is_card:
        return 255 - alpha
    card_level = np.uint8(compute_quantile(opaque_levels, 0.5))
    return np.where(is_opaque, grey, card_level)
