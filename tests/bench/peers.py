"""In Chromium: accuracy beside detypify-service, the heap's growth, and agreement with CPython."""

import json
import subprocess

from inkmath import Recognizer
from inkmath.catalogue import find_symbol, resolve_symbol
from tests.bench.browser_harness import convert_to_lists, open_browser_harness, sample_symbols
from tests.support.datasets import DATA, ROOT, load_dataset

NODE_MODULES = ROOT / "web/node_modules"
MEASURE_ACCURACY = """async (vocabulary) => {
  const hits = { inkmath: [], detypify: [] };
  for (const [ink, char] of bench.inputs.labelled) {
    const scores = await detypify.infer(ink);
    const targetScore = scores[peer.inferSyms.findIndex((symbol) => symbol.char === char)];
    hits.detypify.push(scores.filter((score) => score > targetScore).length);
    const { candidates } = await recognizer.recognize(ink, { vocabulary: Object.keys(vocabulary), top: 40 });
    hits.inkmath.push([...new Set(candidates.map(({ id }) => vocabulary[id])), char].indexOf(char));
  }
  const top = (ranks, n) => Math.round((ranks.filter((rank) => rank < n).length / ranks.length) * 1000) / 10;
  return Object.entries(hits).map(([name, r]) => ({ name, of: r.length, "top-1": top(r, 1), "top-5": top(r, 5) }));
}"""


def load_detypify(page, server):
    """Serve detypify-service, and give `page` the globals `peer`, its module, and `detypify`."""
    bundle = [NODE_MODULES / ".bin/esbuild", "--bundle", "--format=esm", "detypify-service/dist/index.mjs"]
    server.extra_files["peer/dist/index.js"] = subprocess.check_output(bundle, cwd=NODE_MODULES)
    server.extra_files["peer/train/model.onnx"] = (NODE_MODULES / "detypify-service/train/model.onnx").read_bytes()
    for path in NODE_MODULES.glob("onnxruntime-web/dist/ort-wasm-simd-threaded.[mw]*"):
        server.extra_files[f"peer/dist/{path.name}"] = path.read_bytes()
    page.evaluate("""async () => {
      window.peer = await import("./peer/dist/index.js");
      window.detypify = await peer.Detypify.create();
    }""")


def load_detypify_vocabulary():
    """Return Detypify's characters, keyed by the id of each one's canonical command."""
    chars = [entry["char"] for entry in json.loads((NODE_MODULES / "detypify-service/train/infer.json").read_text())]
    return {symbol.id: char for char in chars if (symbol := find_symbol(char))}


def measure():
    inks, vocabulary = sample_symbols(2000), load_detypify_vocabulary()
    test_samples = load_dataset("detexify-test").samples if DATA.exists() else []
    canonical_samples = [
        (sample.ink, find_symbol(resolve_symbol(sample.label).unicode or "")) for sample in test_samples
    ]
    labelled = [
        (convert_to_lists(ink), vocabulary[symbol.id])
        for ink, symbol in canonical_samples
        if symbol and symbol.id in vocabulary
    ]
    with open_browser_harness({"symbols": inks, "labelled": labelled}) as (page, server):
        load_detypify(page, server)
        if labelled:
            yield (
                f"detexify-test, {len(vocabulary)} of Detypify's characters",
                page.evaluate(MEASURE_ACCURACY, vocabulary),
            )

        predict_script = (
            "Promise.all(bench.inputs.symbols.map(async (ink) => (await recognizer.recognize(ink)).candidates[0].id))"
        )
        heap_sizes = []
        for _ in range(10):
            predictions = page.evaluate(predict_script)
            heap_sizes.append(round(page.evaluate("recognizer.heapSize()") / 1e6, 1))
        yield "heap after each 2,000 predictions, MB", heap_sizes
        agreement_count = sum(
            a == b.candidates[0].id for a, b in zip(predictions, Recognizer().recognize_symbols(inks), strict=True)
        )
        yield "top-1 predictions equal to CPython's, of 2,000", agreement_count
