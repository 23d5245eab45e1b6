"""Choose `SpanConfig` by coordinate search, on held-out documents other than those that `bench documents` reports."""

from dataclasses import replace

import numpy as np
import pypdfium2

from inkmath import Recognizer
from inkmath.document.config import DEFAULT_PAGE_CONFIG
from inkmath.document.networks import LineKind
from inkmath.document.spans import select_math_glyphs
from inkmath.document.transcription import transcribe_strips
from inkmath.training.synthesis.page_labels import label_page
from tests.bench.documents import typeset_held_out_documents

GRID = {
    "logit_bias": (-0.5, 0.0, 0.5),
    "max_logit": (4.0, 6.0, 10.0),
    "span_cost": (-1.0, 0.5, 2.0),
    "lone_letter_bonus": (0.0, 2.0, 4.0, 7.0),
    "inside_word_cost": (3.0, 6.0, 10.0),
    "imbalance_cost": (2.0, 5.0, 9.0),
    "dangling_cost": (2.0, 4.0, 8.0),
}


def collect_lines(documents):
    """Return the transcript of each line of prose, and which of its glyphs are in formulas."""
    networks, rng, samples = Recognizer().get_component("page"), np.random.default_rng(0), []
    for source, pdf in documents:
        for page in pypdfium2.PdfDocument(pdf):
            for line in label_page(page, source.regions, rng).lines:
                if line.kind == LineKind.PROSE:
                    strip = line.strip._replace(columns=line.pixels / np.float32(255))
                    (transcript,) = transcribe_strips(
                        networks.weights, networks.characters, [strip], DEFAULT_PAGE_CONFIG
                    )
                    columns = ((transcript.centres - strip.left) / strip.step).astype(int)
                    samples.append((transcript, line.column_labels["is_math"][columns]))
    return samples


def list_spans(is_math):
    return set(map(tuple, np.flatnonzero(np.diff(is_math, prepend=False, append=False)).reshape(-1, 2).tolist()))


def compute_f1(samples, config):
    match_count = span_count = 0
    for transcript, is_math in samples:
        predicted = list_spans(
            select_math_glyphs(transcript.text, transcript.has_space, transcript.math_logits, config)
        )
        match_count += len(predicted & list_spans(is_math))
        span_count += len(predicted) + len(list_spans(is_math))
    return round(200 * match_count / span_count, 2)


def select_config(samples):
    config = DEFAULT_PAGE_CONFIG.spans
    for name, values in GRID.items():
        scores = {value: compute_f1(samples, replace(config, **{name: value})) for value in values}
        print(name, scores)
        config = replace(config, **{name: max(scores, key=scores.get)})
    return config


if __name__ == "__main__":
    print(select_config(collect_lines(typeset_held_out_documents(10, seed=7))))
