/** MathML to an SVG of glyph outlines, by MathJax. It is large, so it is a bundle of its own that loads on first use. */
import { MathJaxTexFont } from "@mathjax/mathjax-tex-font/js/svg.js";
import type { LiteElement } from "@mathjax/src/js/adaptors/lite/Element.js";
import { liteAdaptor } from "@mathjax/src/js/adaptors/liteAdaptor.js";
import { RegisterHTMLHandler } from "@mathjax/src/js/handlers/html.js";
import { MathML } from "@mathjax/src/js/input/mathml.js";
import { mathjax } from "@mathjax/src/js/mathjax.js";
import { SVG } from "@mathjax/src/js/output/svg.js";

/** These are in the SVG's units. */
const UNITS_PER_EM = 1000;
const MARGIN = 150;
const RULE_WIDTH = 70;

const adaptor = liteAdaptor();
RegisterHTMLHandler(adaptor);
const mathDocument = mathjax.document("", {
  InputJax: new MathML(),
  OutputJax: new SVG({ fontData: MathJaxTexFont, fontCache: "none" }),
});

/** Returns a standalone SVG file in black, whose font size is `fontSize` pixels. */
export function typesetSvg(mathml: string, fontSize: number): string {
  const svg = adaptor.firstChild(mathDocument.convert(mathml) as LiteElement) as LiteElement;
  const [x = 0, y = 0, width = 0, height = 0] = adaptor.getAttribute(svg, "viewBox").split(" ").map(Number);
  const viewBox = [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN] as const;
  adaptor.setAttribute(svg, "viewBox", viewBox.join(" "));
  adaptor.setAttribute(svg, "width", Math.ceil((viewBox[2] * fontSize) / UNITS_PER_EM));
  adaptor.setAttribute(svg, "height", Math.ceil((viewBox[3] * fontSize) / UNITS_PER_EM));
  adaptor.removeAttribute(svg, "style");
  // In a page, MathJax's stylesheet would give a table's rules their width.
  for (const rule of adaptor.tags(svg, "line")) adaptor.setAttribute(rule, "stroke-width", RULE_WIDTH);
  return adaptor.serializeXML(svg).replaceAll('"currentColor"', '"#000"');
}
