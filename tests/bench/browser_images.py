"""The time that pages, scans and photos take in the browser, once their models have loaded."""

import base64
import statistics

from PIL import Image

from tests.bench.browser_harness import load_formulas, open_browser_harness
from tests.bench.documents import load_planetmath
from tests.bench.photos import load_images
from tests.support.handwriting_images import add_ruling, draw_ink
from tests.support.synthetic_inputs import encode_image

PDF_COUNT = 5
PHOTO_COUNT = 5
SCAN_STEP = 15
MEASURE_PDF = """async (data) => {
  const file = bench.decodeInput(data);
  const startTime = performance.now();
  let firstFormulaTime;
  const onFormula = () => (firstFormulaTime ??= performance.now() - startTime);
  const { formulas } = await recognizer.recognize(file, { mode: "page", top: 1, onFormula });
  return [firstFormulaTime, (performance.now() - startTime) / formulas.at(-1).page];
}"""
MEASURE_IMAGES = """([name, type]) => bench.measureEach(
  bench.inputs[name].map((data) => new Blob([bench.decodeInput(data)], { type })),
  (file) => recognizer.recognize(file, { mode: "auto" }),
)"""


def create_photo(ink):
    """Return a 12-megapixel JPEG of `ink` on skewed ruled paper."""
    sheet = Image.new("L", (4000, 3000), 255)
    writing = draw_ink(ink, 150, 10, 40)
    sheet.paste(writing, ((sheet.width - writing.width) // 2, (sheet.height - writing.height) // 2))
    photo = add_ruling(sheet, 300).rotate(4, Image.Resampling.BILINEAR, fillcolor=255)
    return encode_image(photo.point(lambda level: level * 0.8).convert("RGB"), "JPEG")


def measure():
    files = {
        "pdfs": [pdf for pdf, _ in load_planetmath().values()][:PDF_COUNT],
        "photos": [create_photo(ink) for ink in load_formulas()[::100][:PHOTO_COUNT]],
        "scans": [data for data, _ in load_images("scans/test", SCAN_STEP)],
    }
    inputs = {name: [base64.b64encode(data).decode() for data in contents] for name, contents in files.items()}
    with open_browser_harness(inputs) as (page, _):
        _, *times = (page.evaluate(MEASURE_PDF, pdf) for pdf in [inputs["pdfs"][0], *inputs["pdfs"]])
        first_times, page_times = zip(*times, strict=True)
        yield "a PDF, until its first formula, median ms", round(statistics.median(first_times))
        yield "a PDF, for each page, median ms", round(statistics.median(page_times))
        yield "a scan", page.evaluate(MEASURE_IMAGES, ["scans", "image/png"])
        yield "a 12-megapixel photo", page.evaluate(MEASURE_IMAGES, ["photos", "image/jpeg"])
