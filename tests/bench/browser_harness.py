"""A Chromium with the built site and some inputs, for the benchmarks."""

import json
import tempfile
from contextlib import contextmanager
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from tests.support.browser import find_browser
from tests.support.datasets import DATA, load_dataset
from tests.support.static_server import DIST, StaticServer
from tests.support.synthetic_inputs import FRACTION, PLUS_TWO, SYMBOLS, jitter_strokes


def convert_to_lists(ink):
    return [stroke.tolist() for stroke in ink]


def sample_symbols(count):
    """Return `count` drawings from the test splits, or synthetic ones if the datasets are absent."""
    if DATA.exists():
        return [
            convert_to_lists(s.ink)
            for s in Random(0).sample(load_dataset("test2014").samples + load_dataset("detexify-test").samples, count)
        ]
    return [jitter_strokes(Random(seed).choice(list(SYMBOLS.values())), seed) for seed in range(count)]


def load_formulas():
    if DATA.exists():
        return [convert_to_lists(formula.ink) for formula in load_dataset("test2014").formulas]
    return [jitter_strokes(FRACTION + PLUS_TWO, seed) for seed in range(100)]


@contextmanager
def open_browser_harness(inputs, site_directory=DIST):
    """Yield a page with `inkmath`, `bench` and a `recognizer` as globals, and its server."""
    with (
        sync_playwright() as playwright,
        StaticServer(site_directory) as server,
        tempfile.TemporaryDirectory() as profile,
    ):
        server.extra_files |= {"inputs.json": json.dumps(inputs), "bare.html": "<!doctype html><title>bench</title>"}
        server.extra_files["bench.js"] = Path(__file__).with_name("bench.js").read_text()
        with playwright.chromium.launch_persistent_context(
            profile, executable_path=find_browser(playwright)
        ) as context:
            page = context.new_page()
            page.goto(server.url + "bare.html")
            page.evaluate("""async () => {
              window.bench = await import("./bench.js");
              window.inkmath = await import("./inkmath.js");
              window.recognizer = await inkmath.createRecognizer();
            }""")
            yield page, server
