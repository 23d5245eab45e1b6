"""Accuracy, speed and memory of page mode, and search inside PDFs. Formulas are compared by `same_formula`."""

import ctypes
import html
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import pypdfium2

from inkmath import Recognizer
from inkmath.datasets.latex_dataset import load_latex_dataset
from inkmath.document.page_image import extract_page_intensity
from inkmath.document.pdf import iter_rendered_pages
from inkmath.document.text_layer import compose_accents
from inkmath.io.files import walk_files
from inkmath.search import search
from inkmath.search.matching import count_matches
from tests.support.datasets import DATA, import_formula_match
from tests.support.documents import typeset_pdf

_FINAL_PUNCTUATION = re.compile(r"(?:\\[,;:! ]|\\q?quad|(?<!\\right)[\s.,;:])+(?=(?:\s*\\end\{aligned\})?$)")


def compute_percentage(count, total):
    return round(100 * count / max(total, 1), 1)


def is_same(prediction, truth):
    """Compare without final punctuation."""
    same_formula = import_formula_match().same_formula
    return same_formula(_FINAL_PUNCTUATION.sub("", prediction), _FINAL_PUNCTUATION.sub("", truth))


def load_planetmath():
    """Return each PDF's bytes and its display formulas, by name."""
    files = {Path(file.name).name: file.data for file in walk_files(DATA / "pdf/planetmath.tar.xz", (".pdf", ".json"))}
    return {name: (files[name], formulas) for name, formulas in json.loads(files["truth.json"]).items()}


def read_pages(recognizer, pdf, dpi=None):
    """Yield each page's result, its text segments and its CPU seconds. With `dpi`, only pixels are given."""
    pages = iter_rendered_pages(pdf)
    with pypdfium2.PdfDocument(pdf) as document:
        for number, pdf_page in enumerate(document, 1):
            pixels = np.asarray(pdf_page.render(dpi / 72, grayscale=True).to_pil()) if dpi else None
            start = time.process_time()
            _, image, text_layer = (number, extract_page_intensity(pixels, 72 / dpi), None) if dpi else next(pages)
            reading = recognizer.read_page(image, number, text_layer)
            yield reading.finish(), reading.segments, time.process_time() - start


def list_words(text):
    """Return the runs of two or more letters, with the words that a line break divided made whole."""
    return re.findall(r"[^\W\d_]{2,}", compose_accents(re.sub("[\x02\ufffe](\r\n)?", "", text)))


def list_prose_words(pdf_page):
    """Return the words of the text layer that are not in a mathematics font. Names such as `sin` are among them."""
    text_page = pdf_page.get_textpage()
    name = (ctypes.c_char * 128)()
    characters = []
    for index in range(text_page.count_chars()):
        name.value = b""
        pypdfium2.raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None)
        is_math = re.search(rb"CM(MI|SY|EX|BSY)|MS[AB]M|EU[FS]M|RSFS|Math|[a-z]MI|txmi|pxmi", name.value)
        characters.append(" " if is_math else chr(pypdfium2.raw.FPDFText_GetUnicode(text_page, index)))
    return list_words("".join(characters))


def count_matching_words(segments, expected_words):
    """Count the words that an alignment in reading order pairs. A word inside a formula is not found."""
    text = html.unescape(" ".join(segment for segment in segments if isinstance(segment, str)))
    matcher = SequenceMatcher(None, expected_words, list_words(text), autojunk=False)
    return sum(block.size for block in matcher.get_matching_blocks())


def evaluate_planetmath(documents, dpi=None):
    recognizer, counts, seconds = Recognizer(), Counter(), []
    for pdf, truths in documents.values():
        predictions = []
        with pypdfium2.PdfDocument(pdf) as document:
            for pdf_page, (result, segments, duration) in zip(document, read_pages(recognizer, pdf, dpi), strict=True):
                predictions += [formula.latex for formula in result.formulas if formula.display]
                words = list_prose_words(pdf_page)
                counts.update(words=len(words), matching_words=count_matching_words(segments, words))
                seconds.append(duration)
        for truth in truths:
            match = next((prediction for prediction in predictions if is_same(prediction, truth)), None)
            counts.update(formulas=1, exact=match is not None)
            if match is not None:
                predictions.remove(match)
    return {
        "pages": len(seconds),
        "display formulas": counts["formulas"],
        "found and exact": compute_percentage(counts["exact"], counts["formulas"]),
        "prose words": compute_percentage(counts["matching_words"], counts["words"]),
        "CPU seconds a page, median": round(statistics.median(seconds), 2),
        "95th percentile": round(statistics.quantiles(seconds, n=20)[-1], 2),
    }


def typeset_held_out_documents(count, seed):
    """Return sources and PDFs of two or three pages. Needs TeX Live."""
    from inkmath.training.tasks.pages import iter_typeset_documents

    formulas = load_latex_dataset([DATA / "latex/formulas.jsonl.xz"])
    return list(islice(iter_typeset_documents(formulas, seed, 12, held_out=True), count))


def iter_formula_matches(source, pdf_page, result):
    """Yield each formula region that starts on the page, and the recognised formula at its first glyph or None."""
    from inkmath.training.rendering.documents import read_glyphs

    first_boxes = {glyph.region: glyph.box for glyph in reversed(read_glyphs(pdf_page))}
    for index, (left, top, right, bottom) in sorted(first_boxes.items()):
        if source.regions[index].latex:
            x, y = (left + right) / 2, (top + bottom) / 2
            hits = (f for f in result.formulas for x0, y0, x1, y1 in f.boxes if x0 <= x <= x1 and y0 <= y <= y1)
            yield source.regions[index], next(hits, None)


def evaluate_held_out(documents, dpi=None):
    recognizer, counts = Recognizer(), Counter()
    for source, pdf in documents:
        with pypdfium2.PdfDocument(pdf) as document:
            for pdf_page, (result, _, _) in zip(document, read_pages(recognizer, pdf, dpi), strict=True):
                counts.update(pages=1, predicted=len(result.formulas))
                for region, formula in iter_formula_matches(source, pdf_page, result):
                    kind = region.role.name.lower()
                    is_found = formula is not None and formula.display == (kind == "display")
                    is_exact = is_found and is_same(formula.latex, region.latex)
                    counts.update({kind: 1, f"exact {kind}": is_exact, "found": is_found})
    return {
        "pages": counts["pages"],
        "inline formulas": counts["inline"],
        "inline exact": compute_percentage(counts["exact inline"], counts["inline"]),
        "display formulas": counts["display"],
        "display exact": compute_percentage(counts["exact display"], counts["display"]),
        "reported formulas that are formulas": compute_percentage(counts["found"], counts["predicted"]),
    }


def evaluate_search(documents):
    """Recall is over the documents whose truth has the query. The repeated search is the command, with its start."""
    from tests.bench.typeset import parse_for_search, sample_subexpression

    rng, recognizer, counts = Random(0), Recognizer(), Counter()
    targets = {name: [parse_for_search(truth) for truth in truths] for name, (_, truths) in documents.items()}
    all_truths = [truth for _, truths in documents.values() for truth in truths]
    with tempfile.TemporaryDirectory() as directory:
        for name, (pdf, _) in documents.items():
            Path(directory, name).write_bytes(pdf)
        for _ in range(100):
            query = sample_subexpression(all_truths, rng)
            hits = search(query, directory, recognizer=recognizer, cache=directory).hits
            pattern = parse_for_search(query)
            relevant = {name for name, rows in targets.items() if any(count_matches(pattern, row) for row in rows)}
            counts.update(relevant=len(relevant), found=len(relevant & {Path(hit.path).name for hit in hits}))
        usage = run_command("search", query, directory, "--cache", directory)
    return {"recall": compute_percentage(counts["found"], counts["relevant"]), "repeated search": usage}


def run_command(*arguments):
    """Return the command's CPU seconds and its peak memory."""
    script = (
        "import resource, sys; from inkmath.cli import main; main(sys.argv[1:]);"
        "usage = resource.getrusage(resource.RUSAGE_SELF); status = open('/proc/self/status').read().split();"
        "print(usage.ru_utime + usage.ru_stime, status[status.index('VmHWM:') + 1], file=sys.stderr)"
    )
    command = [sys.executable, "-c", script, *map(str, arguments)]
    process = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True, text=True)
    seconds, kilobytes = process.stderr.split()[-2:]
    return {"CPU seconds": round(float(seconds), 2), "peak MB": int(kilobytes) // 1024}


def measure_memory(page_count):
    """Run `inkmath recognize --json` on A4 pages that each have a paragraph and five formulas of their own."""
    pages = (
        f"Let $n = {index}$ and suppose that $x^2 + y^2 = {index} n$ has a solution with $x < {index}$. Then"
        f"$ sum_(k=1)^{index} k = (n(n+1))/2 $ holds for every $a_{index}$ in the sequence, as an induction shows."
        for index in range(page_count)
    )
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "long.pdf")).write_bytes(typeset_pdf("#pagebreak()".join(pages), "21cm", "29.7cm"))
        return run_command("recognize", "--json", path)


def measure():
    planetmath = load_planetmath()
    yield "PlanetMath PDFs", evaluate_planetmath(planetmath)
    yield "PlanetMath at 150 dpi, no text layer", evaluate_planetmath(planetmath, 150)
    held_out = typeset_held_out_documents(24, seed=0)
    for column_count in (1, 2):
        documents = [(source, pdf) for source, pdf in held_out if source.column_count == column_count]
        yield f"held-out documents, {column_count} column(s)", evaluate_held_out(documents)
    yield "search", evaluate_search(planetmath)
    for page_count in (30, 300):
        yield f"a PDF of {page_count} pages", measure_memory(page_count)
