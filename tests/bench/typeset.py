"""Accuracy on images of formulas, by the reference `same_formula`, and of search."""

import re
import tempfile
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from inkmath import InputError, Recognizer
from inkmath.datasets.image_dataset import LabelledImage, load_image_dataset
from inkmath.search import search
from inkmath.search.matching import count_matches
from inkmath.search.normalisation import list_labels, parse_query
from tests.bench.capture import score_image, summarise_outcomes
from tests.bench.pictures import IMAGE_TRANSFORMS, decode_on_white
from tests.support.browser import launch_browser
from tests.support.datasets import DATA, ROOT, load_dataset


def load_im2latex():
    return load_image_dataset(DATA / "typeset/im2latex.tar.xz")


def load_typeset_real_images():
    samples = load_image_dataset(DATA / "typeset/real-images.tar.xz")
    return [sample for sample in samples if not Path(sample.name).name.startswith(("photohand", "tablet"))]


def load_katex_screenshots():
    return load_image_dataset(DATA / "typeset/katex-screenshots.tar.xz")


def evaluate_images(samples, transform=None):
    recognizer = Recognizer()
    outcomes = []
    for sample in samples:
        image = transform(decode_on_white(sample.data)) if transform and sample.data else sample.data
        outcomes.append(score_image(recognizer, image, sample.latex))
    short_outcomes = [outcome for outcome, sample in zip(outcomes, samples, strict=True) if len(sample.latex) <= 60]
    short_rate = summarise_outcomes(short_outcomes)["exact match"]
    return summarise_outcomes(outcomes) | {"exact match, short formulas": short_rate}


def render_with_katex(sources, scale):
    """Render at 16 px. A formula that KaTeX rejects gets an empty image, and counts as an error."""
    katex, samples = ROOT / "web/node_modules/katex/dist", []
    render = "(latex) => { try { katex.render(latex, box, { displayMode: true }); return true; } catch {} }"
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as directory:
        (html_path := Path(directory, "formula.html")).write_text(
            f'<!doctype html><link rel="stylesheet" href="{katex.as_uri()}/katex.min.css">'
            f'<script src="{katex.as_uri()}/katex.min.js">'
            '</script><div id="box" style="display: inline-block; padding: 8px; font-size: 16px"></div>'
        )
        page = launch_browser(playwright).new_page(device_scale_factor=scale, viewport={"width": 1200, "height": 200})
        page.goto(html_path.as_uri())
        page.evaluate("Promise.all([...document.fonts].map((font) => font.load())).then(() => {})")
        for latex in sources:
            data = page.screenshot(clip=page.locator("#box").bounding_box()) if page.evaluate(render, latex) else b""
            samples.append(LabelledImage("", data, latex))
    return samples


def parse_for_search(latex):
    try:
        return parse_query(latex)
    except InputError:
        return ()


def sample_subexpression(targets, rng):
    """Sample a token span of a target that has at least three symbols and is a subexpression of its tree."""
    while True:
        tokens = re.findall(r"\\[A-Za-z]+|\\.|\S", target := rng.choice(targets))
        start = rng.randrange(len(tokens))
        query = " ".join(tokens[start : start + rng.randint(3, 14)])
        if (
            query.count("{") == query.count("}")
            and len(list_labels(parse_for_search(query))) >= 3
            and count_matches(parse_for_search(query), parse_for_search(target))
        ):
            return query


def evaluate_search(samples):
    rng, recognizer = Random(0), Recognizer()
    targets = {sample.name: parse_for_search(sample.latex) for sample in samples}
    true_positive_count = retrieved_count = relevant_count = 0
    with tempfile.TemporaryDirectory() as directory:
        for sample in samples:
            Path(directory, sample.name).write_bytes(sample.data)
        for _ in range(100):
            query = sample_subexpression([sample.latex for sample in samples], rng)
            hits = {
                Path(hit.path).name for hit in search(query, directory, recognizer=recognizer, cache=directory).hits
            }
            relevant = {name for name, target in targets.items() if count_matches(parse_for_search(query), target)}
            true_positive_count += len(hits & relevant)
            retrieved_count += len(hits)
            relevant_count += len(relevant)
    return {
        "recall": round(true_positive_count / relevant_count * 100, 1),
        "precision": round(true_positive_count / retrieved_count * 100, 1),
        "relevant files": relevant_count,
    }


def measure():
    for name, transform in IMAGE_TRANSFORMS.items():
        yield f"im2latex, {name}", evaluate_images(load_im2latex(), transform)
    sources = [f.latex for f in sorted(load_dataset("test2016").formulas, key=lambda f: Path(f.name).name)[:200]]
    yield from (
        (f"KaTeX at 16 px, scale {scale}", evaluate_images(render_with_katex(sources, scale))) for scale in (1, 2)
    )
    yield "real-images, typeset", evaluate_images(load_typeset_real_images())
    yield "katex-screenshots", evaluate_images(load_katex_screenshots())
    yield "search", evaluate_search(load_im2latex())
