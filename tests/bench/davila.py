"""The browser's speed with the models that `inkmath experiment --report .cache/davila` wrote."""

from tests.bench.browser_harness import open_browser_harness, sample_symbols
from tests.support.datasets import CACHE

MEASURE_MODEL = """async (model) => {
  const customRecognizer = await inkmath.createRecognizer({ model });
  const times = await bench.measureEach(bench.inputs.symbols, (ink) => customRecognizer.recognize(ink));
  customRecognizer.dispose();
  return times;
}"""


def measure():
    models = sorted(CACHE.glob("davila/*.npz"))
    if not models:
        yield "Skipped", "first run inkmath experiment with --report .cache/davila"
        return
    with open_browser_harness({"symbols": sample_symbols(200)}) as (page, server):
        for path in models:
            server.extra_files[path.name] = path.read_bytes()
            yield path.stem, page.evaluate(MEASURE_MODEL, path.name) | {"MB": round(path.stat().st_size / 1e6, 1)}
