"""The size limits on input, and the check that enforces them."""

from .errors import InputError

MAX_POINTS = 200_000
MAX_STROKES = 1_000
MAX_COORDINATE = 1e12
MAX_NESTING = 200
MAX_PIXELS = 25_000_000  # a larger image is reduced to this
MAX_SOURCE_PIXELS = 160_000_000
MAX_FORMULA_PRIMITIVES = 500
MAX_PDF_PAGES = 2_000
MAX_PAGE_POINTS = 7_200  # each side of a PDF's page: 100 inches
PDF_DPI = 200
MAX_PAGE_PIXELS = 16_000_000  # a page that would exceed this at `PDF_DPI` is rendered smaller
MAX_PAGE_COMPONENTS = 500_000
MAX_GALLERY_EXAMPLES = 50_000
MAX_LABEL_LENGTH = 200
MAX_VOCABULARY = 100_000
MAX_BATCH_INPUTS = 10_000
MAX_INK_BYTES = 16_000_000
MAX_FILE_BYTES = 256_000_000
MAX_MODEL_BYTES = 400_000_000
MAX_ARCHIVE_BYTES = 4_000_000_000


def check_limit(count: float, limit: float, description: str) -> None:
    """Raise `InputError` if `count` exceeds `limit`. `description` is the plural noun for what was counted."""
    if count > limit:
        raise InputError(f"too many {description}: the limit is {limit:,.0f}")
