"""The browser runtime: its download, and its speed beside detypify-service and stock Pyodide in one Chromium run.

If INKMATH_BASELINE_SITE names another built site, the large gallery jobs are timed there too.
"""

import gzip
import os
import statistics
from pathlib import Path

from tests.bench.browser_harness import open_browser_harness, sample_symbols
from tests.bench.peers import NODE_MODULES, load_detypify
from tests.bench.speed import MEASURE_BATCH_LABELLING, format_gallery
from tests.support.datasets import CACHE
from tests.support.static_server import DIST

STARTUP_ASSETS = ("worker", "wasm", "library", "symbol", "main", "style")
STARTUP_RUN_COUNT = 6
STOCK_WORKER = """import { loadPyodide } from "./pyodide.mjs";
const pyodide = await loadPyodide();
pyodide.unpackArchive(await (await fetch("numpy.whl")).arrayBuffer(), "wheel");
pyodide.runPython("import numpy");
postMessage("ready");"""
MEASURE_STARTUP = {
    "inkmath": """async () => {
      const startTime = performance.now();
      await (await (await import("./inkmath.js")).createRecognizer()).recognize([[[0, 0], [1, 1]]]);
      return performance.now() - startTime;
    }""",
    "stock": """() => new Promise((resolve, reject) => {
      const startTime = performance.now();
      const worker = new Worker("stock/worker.js", { type: "module" });
      Object.assign(worker, { onmessage: () => resolve(performance.now() - startTime), onerror: reject });
    })""",
}
# Interleave batches of 100, so that both recognizers run under the same machine load.
MEASURE_LATENCY = """async () => {
  const [inkmathTimes, peerTimes] = [[], []];
  for (let start = 0; start < 600; start += 100) {
    const inks = bench.inputs.symbols.slice(start, start + 100);
    for (const ink of inks) inkmathTimes.push(await bench.measureTime(() => recognizer.recognize(ink)));
    for (const ink of inks) peerTimes.push(await bench.measureTime(() => detypify.infer(ink)));
  }
  return [inkmathTimes, peerTimes].map((times) => bench.summariseTimes(times.slice(100)));
}"""
MEASURE_IMPORT = """async () => {
  const file = await (await fetch("gallery.json")).blob();
  const importTime = await bench.measureTime(() => recognizer.gallery.import(file));
  return Math.round(importTime + (await bench.measureTime(() => recognizer.recognize(bench.inputs.symbols[0]))));
}"""


def measure_download():
    paths = [DIST / "index.html", *(next(DIST.glob(f"assets/{name}-*")) for name in STARTUP_ASSETS)]
    return round(sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths) / 1e6, 2)


def measure_latency(page, server):
    load_detypify(page, server)
    inkmath_times, peer_times = page.evaluate(MEASURE_LATENCY)
    ratios = {key: round(peer_times[key] / inkmath_times[key], 1) for key in inkmath_times}
    return {"inkmath": inkmath_times, "detypify": peer_times, "ratio": ratios}


def measure_return_visit(page, server):
    """The first run of each fills the caches, and is not counted."""
    stock_files = {path.name: path for path in NODE_MODULES.glob("pyodide/py*")}
    stock_files["numpy.whl"] = next(CACHE.glob("numpy-*.whl"))
    server.extra_files |= {f"stock/{name}": path.read_bytes() for name, path in stock_files.items()}
    server.extra_files["stock/worker.js"] = STOCK_WORKER
    times = {name: [] for name in MEASURE_STARTUP}
    for _ in range(STARTUP_RUN_COUNT):
        for name, script in MEASURE_STARTUP.items():
            page.goto(server.url + "bare.html")
            times[name].append(page.evaluate(script))
    medians = {name: round(statistics.median(values[1:])) for name, values in times.items()}
    return medians | {"ratio": round(medians["stock"] / medians["inkmath"], 1)}


def measure_gallery_jobs(inks, gallery, site_directory):
    with open_browser_harness({"symbols": inks[:1]}, site_directory) as (page, server):
        server.extra_files["gallery.json"] = gallery
        import_time = page.evaluate(MEASURE_IMPORT)
        labelling_times = page.evaluate(MEASURE_BATCH_LABELLING, ["gallery.json", 10_000])
    return {"import of 20,000 and a result": import_time, "correction among 10,000": labelling_times["a correction ms"]}


def measure():
    yield "fetched before the first result, with gzip, MB", measure_download()
    inks = sample_symbols(2000)
    with open_browser_harness({"symbols": inks}) as (page, server):
        yield "warm latency", measure_latency(page, server)
        yield "ready on a return visit, ms", measure_return_visit(page, server)
    gallery = format_gallery(inks, 20_000, 20_000)
    times = measure_gallery_jobs(inks, gallery, DIST)
    yield "gallery jobs, ms", times
    if baseline_directory := os.environ.get("INKMATH_BASELINE_SITE"):
        baseline_times = measure_gallery_jobs(inks, gallery, Path(baseline_directory))
        yield "gallery jobs on the baseline, ms", baseline_times
        yield "ratio", {job: round(baseline_times[job] / times[job], 1) for job in times}
