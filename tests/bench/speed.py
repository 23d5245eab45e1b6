"""Every feature through every interface, at its typical size and ten times that, with peak memory."""

import base64
import json
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from inkmath import Gallery, Recognizer
from inkmath.features import extract_davila_features
from inkmath.ink import coerce_ink, preprocess_ink
from inkmath.search import search
from tests.bench.browser_harness import load_formulas, open_browser_harness, sample_symbols
from tests.bench.typeset import load_im2latex
from tests.support.datasets import DATA
from tests.support.page_actions import open_page
from tests.support.synthetic_inputs import encode_image, jitter_strokes, render_formula, write_json_ink

RECOGNIZE_SCRIPTS = {
    "JavaScript": "(input, mode) => recognizer.recognize(input, { mode })",
    "page": """(input, mode) => new Promise((resolve) => {
      const element = document.querySelector("ink-math");
      element.addEventListener("result", () => resolve(element.offsetHeight), { once: true });
      element.mode = mode;
      if (input instanceof Blob) element.open(input);
      else element.strokes = input;
    })""",
}
MEASURE_GALLERY = """async (file) => {
  const importing = await bench.measureTime(async () => recognizer.gallery.import(await (await fetch(file)).blob()));
  const first = await bench.measureTime(() => recognizer.recognize(bench.inputs.symbol[0]));
  const latency = await bench.measureEach(bench.inputs.symbol, (ink) => recognizer.recognize(ink));
  const teaching = await bench.measureEach(bench.inputs.symbol.slice(0, 5), async (ink) => {
    const id = await recognizer.gallery.add(ink, "x");
    await recognizer.recognize(ink);
    await recognizer.gallery.remove(id);
  });
  const rest = { "teach, recognise and remove ms": teaching["median ms"], "import ms": Math.round(importing + first) };
  return { ...latency, ...rest };
}"""
MEASURE_BATCH_LABELLING = """async ([file, count]) => {
  const all = (await (await fetch(file)).json()).examples;
  const examples = all.slice(0, count).map((e, n) => ({ ...e, label: n < 20 ? e.label : null }));
  const first = await bench.measureTime(() => recognizer.label(examples));
  examples[20].label = examples[0].label;
  const again = await bench.measureTime(() => recognizer.label(examples));
  return { "first ms": Math.round(first), "a correction ms": Math.round(again) };
}"""


def concatenate_formulas(inks, stroke_count):
    """Concatenate formulas horizontally, truncated to `stroke_count` strokes."""
    row, left = [], 0
    for ink in cycle(inks):
        points, size = np.concatenate(ink), np.median([np.ptp(stroke, axis=0).max() for stroke in ink])
        row += [
            ((stroke - np.array([points[:, 0].min(), points[:, 1].mean()])) * 40 / size + (left, 150)).tolist()
            for stroke in ink
        ]
        left += np.ptp(points[:, 0]) * 40 / size + 30
        if len(row) >= stroke_count:
            return row[:stroke_count]


def stack_vertically(image, count):
    stacked = Image.new("L", (image.width, image.height * count), 255)
    for line in range(count):
        stacked.paste(image, (0, line * image.height))
    return encode_image(stacked)


def build_inputs():
    """Return the inputs by name. A name that contains `formula` selects formula mode."""
    inks, formula_inks, formula_image = (
        sample_symbols(200),
        load_formulas(),
        render_formula("f(x) = \\sum_{n=1}^{k} \\frac{a_n}{x^2 + n}"),
    )
    glyphs = ["\\" + name for name in "xi lambda infty oplus aleph partial subset Psi".split()]
    return {
        "symbol": inks,
        "symbol, 10 x the points": [[np.repeat(stroke, 10, 0).tolist() for stroke in ink] for ink in inks[:50]],
        "formula": formula_inks[::3],
        "formula, 30 strokes": [concatenate_formulas(formula_inks[n:], 30) for n in range(0, 50, 10)],
        "formula, 300 strokes": [concatenate_formulas(formula_inks[n:], 300) for n in range(3)],
        "symbol image": [encode_image(render_formula(glyph, 32)) for glyph in glyphs],
        "symbol image, 10 x as high": [encode_image(render_formula(glyph, 320)) for glyph in glyphs],
        "formula image": [p.data for p in load_im2latex()[::12]]
        if DATA.exists()
        else [encode_image(formula_image)] * 5,
        "formula image, 1 line": [stack_vertically(formula_image, 1)] * 3,
        "formula image, 10 lines": [stack_vertically(formula_image, 10)] * 3,
    }


def get_mode(name):
    return "formula" if "formula" in name else "symbol"


def measure_call(operation, inputs=(None,)):
    tracemalloc.start()
    operation(inputs[0])
    peak, times = tracemalloc.get_traced_memory()[1], []
    tracemalloc.stop()
    for sample in inputs:
        start_time = time.perf_counter()
        operation(sample)
        times.append(time.perf_counter() - start_time)
    return {"median ms": round(statistics.median(times) * 1000, 2), "peak MB": round(peak / 1e6, 1)}


def measure_command(*arguments):
    """Measure the command from a minimal parent process, because a child's peak memory includes its parent's."""
    parent = (
        "import os, sys, subprocess as s; print(os.wait4(s.Popen(sys.argv[1:], stdout=s.DEVNULL).pid, 0)[2].ru_maxrss)"
    )
    start_time = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-Sc", parent, sys.executable, "-m", "inkmath", *arguments])
    return {"ms": round((time.perf_counter() - start_time) * 1000), "peak MB": round(int(peak) / 1000)}


def format_gallery(inks, count, labelled_count):
    labels = [result.candidates[0].id for result in Recognizer().recognize_symbols(inks, 1)]
    examples = [
        {"id": str(n), "label": label if n < labelled_count else None, "strokes": jitter_strokes(ink, n)}
        for n, (ink, label) in enumerate(islice(cycle(zip(inks, labels, strict=True)), count))
    ]
    return json.dumps(json.loads(Gallery().export()) | {"examples": examples})


def measure_browser(inputs, inks):
    as_json = {
        name: [base64.b64encode(i).decode() if isinstance(i, bytes) else i for i in samples]
        for name, samples in inputs.items()
    }
    with open_browser_harness(as_json) as (page, server):

        def add_heap_size(metrics):
            return metrics | {"heap MB": round(page.evaluate("recognizer.heapSize()") / 1e6)}

        for interface, recognize_script in RECOGNIZE_SCRIPTS.items():
            if interface == "page":
                page = open_page(page.context.new_page(), server.url)
                page.evaluate(
                    """async () => {
                  window.bench = await import("./bench.js");
                  window.recognizer = await document.querySelector("ink-math").recognizer();
                }"""
                )
            for name in inputs:
                samples = (
                    f"bench.inputs[{name!r}].slice(0, {40 if interface == 'page' else 999}).map(bench.decodeInput)"
                )
                yield (
                    f"{interface}, {name}",
                    add_heap_size(
                        page.evaluate(
                            f"bench.measureEach({samples}, (i) => ({recognize_script})(i, {get_mode(name)!r}))"
                        )
                    ),
                )
        page.evaluate(
            "document.querySelector('ink-math').clear()"
        )  # otherwise each gallery change repeats its recognition
        for count in (0, 2000, 20_000):
            server.extra_files["gallery.json"] = format_gallery(inks, count, count)
            yield (
                f"JavaScript, a symbol with {count} examples",
                add_heap_size(page.evaluate(MEASURE_GALLERY, "gallery.json")),
            )
        for count in (1000, 10_000):
            yield (
                f"JavaScript, labelling {count}",
                add_heap_size(page.evaluate(MEASURE_BATCH_LABELLING, ["gallery.json", count])),
            )


def measure_python_and_command(inputs, inks, directory):
    recognizer = Recognizer()
    for name, samples in inputs.items():
        yield (
            f"Python, {name}",
            measure_call(lambda sample, name=name: recognizer.recognize(sample, get_mode(name)), samples),
        )
        (file := directory / "input").write_bytes(
            samples[0] if isinstance(samples[0], bytes) else json.dumps(samples[0]).encode()
        )
        yield f"command, {name}", measure_command("recognize", file, "--mode", get_mode(name))
    for count in (2000, 20_000):
        (gallery := directory / "gallery").write_text(format_gallery(inks, count, count))
        yield (
            f"Python, a symbol with {count} examples",
            measure_call(Recognizer(gallery=gallery).recognize, inputs["symbol"]),
        )
    gallery.write_text(format_gallery(inks, 20, 20))
    for count in (1000, 10_000):
        (input_directory := directory / str(count)).mkdir()
        batch = [jitter_strokes(ink, n) for n, ink in enumerate(islice(cycle(inks), count - 20))]
        for index, ink in enumerate(batch):
            write_json_ink(input_directory / f"{index}.json", ink)
        yield f"command, recognising {len(batch)} files", measure_command("recognize", input_directory, "--json")
        yield f"command, labelling {count}", measure_command("label", input_directory, "--gallery", gallery)
        labels = [*"abcdefghijklmnopqrst", *[None] * (len(batch) - 20)]
        yield f"Python, labelling {count}", measure_call(lambda _, m=batch, k=labels: recognizer.label(m, k))
    for count in (500, 5000):
        (input_directory := directory / f"search{count}").mkdir()
        for index, ink in enumerate(islice(cycle(inks), count)):
            write_json_ink(input_directory / f"{index}.json", ink[:1])
        yield (
            f"command, a first search of {count}",
            measure_command("search", "x^2", input_directory, "--cache", directory),
        )
        yield (
            f"command, a repeated search of {count}",
            measure_command("search", "2", input_directory, "--cache", directory),
        )
        yield (
            f"Python, a repeated search of {count}",
            measure_call(lambda _, p=input_directory: search("2", p, cache=directory)),
        )
    coerced_inks = [coerce_ink(ink) for ink in inks[:1000]]
    yield (
        "Python, Davila's features for each 1,000 symbols",
        measure_call(lambda _: extract_davila_features(preprocess_ink(coerced_inks))),
    )


def measure():
    inputs, inks = build_inputs(), sample_symbols(2000)
    yield from measure_browser(inputs, inks)
    with tempfile.TemporaryDirectory() as directory:
        yield from measure_python_and_command(inputs, inks, Path(directory))
