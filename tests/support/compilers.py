"""Typeset formulas with the real compilers. Each function raises on a compiler error."""

import json
import re
import subprocess
from pathlib import Path

import typst

from inkmath.training.rendering.tex import run_latex

# Typst's MathML export omits overlines and underlines, so these definitions make them accents.
_TYPST_PRELUDE = """
#let overline(body) = math.accent(body, "\\u{305}")
#let underline(body) = math.accent(body, "\\u{332}")
"""
_KATEX_SCRIPT = """
const katex = require("katex");
for (const source of JSON.parse(require("fs").readFileSync(0, "utf8")))
  katex.renderToString(source, { displayMode: true, strict: false });
"""


def compile_typst(*sources):
    """Return a PDF with one display formula for each source."""
    return typst.compile("\n\n".join(f"$ {source} $" for source in sources).encode(), ignore_system_fonts=True)


def convert_typst_to_mathml(sources):
    """Return Typst's own MathML for each source."""
    document = _TYPST_PRELUDE + "".join(f"#html.article[$ {source} $]\n" for source in sources)
    html = typst.compile(document.encode(), ignore_system_fonts=True, format="html").decode()
    return re.findall(r"<article>\s*(.*?)\s*</article>", html, re.DOTALL)


def compile_katex(sources):
    """Render each source with the KaTeX that the web package installs."""
    web_directory = Path(__file__).parents[2] / "web"
    subprocess.run(["node", "-e", _KATEX_SCRIPT], input=json.dumps(sources), text=True, cwd=web_directory, check=True)


def compile_latex(formulas, output_directory):
    """Typeset each (source, packages) with its own packages alone, and return whether all gave output."""
    pages_by_packages = {}
    for source, packages in formulas:
        pages_by_packages.setdefault(",".join(packages), []).append(f"${source}$")
    return all(
        run_latex(packages and f"\\usepackage{{{packages}}}", pages, output_directory).stat().st_size
        for packages, pages in pages_by_packages.items()
    )
