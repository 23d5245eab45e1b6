"""Runs in Pyodide under Node: exports the limits and the catalogue, which the page needs before Python has started."""

import json
from typing import Any

from inkmath import limits
from inkmath.catalogue import load_symbols
from inkmath.catalogue.formula_symbols import ACCENTS, BAR, FRAME, ROOT
from inkmath.catalogue.symbols import SYMBOL_TABLE_PATH
from inkmath.catalogue.vocabulary import compute_vocabulary_prior
from inkmath.gallery import store
from inkmath.recognizer.results import create_candidate
from inkmath.tree import collect_packages, to_latex, to_mathml, to_typst, to_unicode
from inkmath.tree.nodes import FUNCTIONS, Atom, Fraction, Node, Root, Scripts, Word

type Entry = dict[str, Any]
"""See `CatalogueEntry` in `src/shared/catalogue.ts`."""


def _create_symbol_entry(label: str, aliases: tuple[str, ...]) -> Entry:
    names = {key: value for key, value in create_candidate(label, 0, 0)._asdict().items() if "score" not in key}
    return names | {"aliases": list(aliases)}


def _create_atoms(*labels: str) -> tuple[Atom, ...]:
    return tuple(Atom(load_symbols()[label], 0) for label in labels)


def _list_expressions() -> list[Node]:
    """Return the function names, and the constructs with letters as placeholders."""
    a, b, k, n, x, bar, radical = _create_atoms(*"abknx", BAR, ROOT)
    return [
        *(Word(name, _create_atoms(*name)) for name in [*sorted(FUNCTIONS), "mod"]),
        Fraction(bar, (a,), (b,)),
        Fraction(None, (n,), (k,)),
        Root(radical, (x,), (n,)),
        Scripts(x, (), (n,), limits=False),
        Scripts(x, (n,), (), limits=False),
    ]


def _create_expression_entry(node: Node) -> Entry:
    tree = (node,)
    latex = to_latex(tree)
    package = next(iter(collect_packages(tree)), None)
    return _create_symbol_entry(latex, ()) | {
        "typst": to_typst(tree),
        "unicode": to_unicode(tree),
        "mathml": to_mathml(tree),
        "package": package,
        "usepackage": package and f"\\usepackage{{{package}}}",
        "isConstruct": not isinstance(node, Word),
    }


def _list_entries(search_terms: str) -> list[Entry]:
    entries = {label: _create_symbol_entry(label, symbol.aliases) for label, symbol in load_symbols().items()}
    for label, spec in ACCENTS.items():
        aliases = (spec.wide,) if spec.wide else ()
        sample = spec.combining and f"x{spec.combining}"
        entries[label] = _create_symbol_entry(label, aliases) | {"sample": sample}
    entries[FRAME] = _create_symbol_entry(FRAME, ())
    for entry in map(_create_expression_entry, _list_expressions()):
        entries.setdefault(entry["id"], entry)
    for row in search_terms.splitlines()[1:]:
        label, keywords, spellings = f"{row}\t".split("\t")[:3]
        entries[label]["keywords"] = keywords.split(", ")
        entries[label]["aliases"] += spellings.split()
    priors = compute_vocabulary_prior("default")
    return [entry | {"prior": float(f"{priors.get(label, 0):.2g}")} for label, entry in entries.items()]


def export_site_data(search_terms: str) -> str:
    """Return JSON with the constants of the module `inkmath:site`, and the `catalogue` asset.

    Args:
        search_terms: The text of `data/search-terms.tsv`.
    """
    page_limits = {
        "pixels": limits.MAX_PIXELS,
        "sourcePixels": limits.MAX_SOURCE_PIXELS,
        "points": limits.MAX_POINTS,
        "strokes": limits.MAX_STROKES,
        "fileBytes": limits.MAX_FILE_BYTES,
        "batchInputs": limits.MAX_BATCH_INPUTS,
        "pdfPages": limits.MAX_PDF_PAGES,
        "pdfDpi": limits.PDF_DPI,
        "pagePoints": limits.MAX_PAGE_POINTS,
        "pagePixels": limits.MAX_PAGE_PIXELS,
        "labelLength": limits.MAX_LABEL_LENGTH,
    }
    glyphs = json.loads(SYMBOL_TABLE_PATH.with_name("glyphs.json").read_text())
    gallery_header = {"format": store.FORMAT, "version": store.VERSION}
    catalogue = {"symbols": _list_entries(search_terms), **glyphs}
    return json.dumps({"limits": page_limits, "galleryHeader": gallery_header, "catalogue": catalogue})
