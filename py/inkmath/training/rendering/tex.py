"""Typeset the catalogue's commands with TeX Live, each with only its own package loaded."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fontTools.misc.transform import Transform
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path

POINT_SIZE = 10
_XLINK = "{http://www.w3.org/1999/xlink}href"


def run_latex(preamble: str, pages: Sequence[str], directory: Path, point_size: int = POINT_SIZE) -> Path:
    """Compile one page for each of `pages` in `directory`, and return the DVI file's path.

    Raises:
        RuntimeError: LaTeX reported an error or a missing glyph.
    """
    body = "\n".join(f"\\shipout\\hbox{{\\smash{{{page}}}}}" for page in pages)
    source = f"\\documentclass[{point_size}pt]{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"
    (directory / "job.tex").write_text(source, "utf-8")
    command = ["latex", "-interaction=nonstopmode", "-no-shell-escape", "job.tex"]
    process = subprocess.run(command, cwd=directory, capture_output=True, check=False)
    log = (directory / "job.log").read_text("utf-8", "replace")
    errors = re.findall(r"^(?:!.*\n.*\n.*|Missing character.*|.*invalid in math mode.*)", log, re.M)
    if process.returncode or errors:
        raise RuntimeError(f"LaTeX failed with {preamble!r}:\n" + "\n".join(errors[:20]))
    return directory / "job.dvi"


def render_outlines(preamble: str, pages: Sequence[str]) -> list[Any]:
    """Return a `RecordingPen` for each page, in ems with y down and the baseline at 0."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        dvi = run_latex(preamble + "\\hoffset=-1in\\voffset=-1in", pages, directory)
        command = ["dvisvgm", "--no-fonts", "--cache=none", "--page=1-", "--output=%4p.svg"]
        subprocess.run([*command, dvi.name], cwd=directory, capture_output=True, check=True)
        images = [path.read_text() for path in sorted(directory.glob("*.svg"))]
    # dvisvgm 3.0 can lose a font's glyph 0 in a document of several pages.
    return [
        render_outlines(preamble, [page])[0]
        if "d=''" in image and len(pages) > 1
        else _record_svg_outlines(ElementTree.fromstring(image))
        for page, image in zip(pages, images, strict=True)
    ]


def _record_svg_outlines(svg: ElementTree.Element) -> Any:
    outlines = {f"#{path.get('id')}": path.get("d", "") for path in svg.findall(".//{*}path")}
    uses = svg.findall("{*}g//{*}use")
    pen = RecordingPen()
    for element in uses + svg.findall("{*}g//{*}rect"):
        x, y = float(element.get("x", 0)), float(element.get("y", 0))
        transform = Transform().scale(1 / POINT_SIZE).translate(x, y)
        reference = element.get(_XLINK)
        if reference is None:
            width, height = element.get("width"), element.get("height")
            parse_path(f"M0 0v{height}h{width}v-{height}z", TransformPen(pen, transform))
            continue
        if reference not in outlines:  # the same glyph at another size
            scaled = next(use for use in svg.findall("{*}defs/{*}use") if f"#{use.get('id')}" == reference)
            transform = transform.scale(float(scaled.attrib["transform"][len("scale(") : -1]))
            reference = scaled.attrib[_XLINK]
        parse_path(outlines[reference], TransformPen(pen, transform))
    return pen
