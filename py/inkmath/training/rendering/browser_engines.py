"""Set formulas in Chromium, with KaTeX, MathJax or its own MathML layout, and take screenshots of them."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from PIL import Image
lazy from playwright.sync_api import sync_playwright

from ...arrays import iter_batch_slices
from .font_setups import FontSetup

_KATEX_DIRECTORY = Path("web/node_modules/katex/dist")
_MATHJAX_SCRIPT = Path("/usr/share/javascript/mathjax/MathJax.js")
_FORMULAS_PER_SCREENSHOT = 100
_KATEX_SCALE = 1.21  # of its font size, over that of the surrounding text
_STYLE = """<!doctype html><style>body{margin:0}body>div{float:left;padding:.7em .5em;white-space:nowrap}
.katex-display,.MathJax_SVG_Display{margin:0!important}#MathJax_Message{display:none}</style>"""
_MATHJAX_CONFIG = """<script type="text/x-mathjax-config">MathJax.Hub.Config({
  jax: ["input/TeX", "output/SVG"], skipStartupTypeset: true, showMathMenu: false, messageStyle: "none",
  TeX: { extensions: ["AMSmath.js", "AMSsymbols.js", "color.js", "boldsymbol.js"] }, SVG: { matchFontHeight: false },
}); MathJax.Hub.processSectionDelay = 0;</script>"""
_RENDER_SCRIPT = """async ([sources, sizes, engine, font]) => {
  for (const cell of document.querySelectorAll("body > .cell")) cell.remove();
  const cells = sources.map((source, index) => {
    const cell = Object.assign(document.body.appendChild(document.createElement("div")), { className: "cell" });
    cell.style.fontSize = `${sizes[index]}px`;
    if (engine === "mathjax") {
      cell.append(Object.assign(document.createElement("script"), { type: "math/tex", text: source }));
      return cell;
    }
    try {
      katex.render(source, cell, { displayMode: true, output: engine === "katex" ? "html" : "mathml", strict: false });
    } catch {
      cell.replaceChildren();
    }
    // A colour switch nests the rest of its row, which would change the forms of the operators.
    for (const style of cell.querySelectorAll("mstyle[mathcolor]")) {
      if (!["mrow", "mtd", "msqrt"].includes(style.parentNode.localName)) continue;
      for (const child of style.children) {
        child.setAttribute("mathcolor", child.getAttribute("mathcolor") ?? style.getAttribute("mathcolor"));
      }
      style.replaceWith(...style.children);
    }
    for (const math of cell.querySelectorAll("math")) math.style.fontFamily = `"${font}"`;
    return cell;
  });
  if (engine === "mathjax") await new Promise((resolve) => MathJax.Hub.Queue(["Typeset", MathJax.Hub], resolve));
  await Promise.all([...document.fonts].map((face) => face.load()));
  return cells.map((cell) => cell.getBoundingClientRect()).map((r) => [r.left, r.top, r.right, r.bottom]);
}"""


def render_in_browser(
    sources: Sequence[str], font_sizes: Sequence[float], setup: FontSetup, rng: Random
) -> Iterator[Image.Image]:
    """Yield an RGBA image with a transparent background for each LaTeX source; it is blank if the source is rejected.

    The working directory must be a checkout with its npm packages. `font_sizes` are in pixels.
    """
    scale = rng.choice([1, 1, 2])
    css_sizes = [size / scale / (_KATEX_SCALE if setup.engine == "katex" else 1) for size in font_sizes]
    flags = ["--font-render-hinting=none"] if rng.random() < 0.4 else []
    katex_url = _KATEX_DIRECTORY.absolute().as_uri()
    if setup.engine == "mathjax":
        head = f'{_MATHJAX_CONFIG}<script src="{_MATHJAX_SCRIPT.as_uri()}"></script>'
    else:
        head = f'<script src="{katex_url}/katex.min.js"></script>'
        head += f'<link rel="stylesheet" href="{katex_url}/katex.min.css">' * (setup.engine == "katex")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as name:
        page_path = Path(name, "page.html")
        page_path.write_text(f"{_STYLE}{head}<body>")
        executable = os.environ.get("INKMATH_BROWSER") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=executable, args=flags)
        page = browser.new_page(viewport={"width": 1600, "height": 400}, device_scale_factor=scale)
        page.goto(page_path.as_uri())
        for batch in iter_batch_slices(len(sources), _FORMULAS_PER_SCREENSHOT):
            cells = page.evaluate(_RENDER_SCRIPT, [sources[batch], css_sizes[batch], setup.engine, setup.font])
            screenshot = Image.open(io.BytesIO(page.screenshot(full_page=True, omit_background=True))).convert("RGBA")
            for cell in cells:
                left, top, right, bottom = (round(edge * scale) for edge in cell)
                yield screenshot.crop((left, top, right, bottom))
