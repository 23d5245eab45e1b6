/** The typeset preview of a formula, whose symbols are buttons that open the correction dialog. */
import { assets } from "inkmath:site";
import { downloadFile } from "../../shared/download.ts";
import type { FormulaResult } from "../../types.ts";

/** Below this score, a symbol is underlined. */
const MIN_CONFIDENT_SYMBOL_SCORE = 0.6;
const SCROLL_MARGIN_PIXELS = 40;

let fontRequest: Promise<unknown> | undefined;

/** MathML needs a math font, which few devices have. From bytes, it needs no `font-src`. */
function loadMathFont(): void {
  fontRequest ??= downloadFile(assets.font ?? { url: "" })
    .then((bytes) => document.fonts.add(new FontFace("inkmath", bytes)))
    .catch(() => (fontRequest = undefined));
}

/** `mathml` is a `<math>` element as the recogniser writes it. */
export function createMathElement(mathml: string): Element {
  loadMathFont();
  return document.importNode(new DOMParser().parseFromString(mathml, "application/xml").documentElement, true);
}

export function createPreview(result: FormulaResult, correctSymbol: (symbolIndex: number) => void): Element {
  const math = createMathElement(result.preview);
  // The role `math` would hide the buttons inside it from screen readers.
  math.role = "group";
  math.ariaLabel = result.unicode;
  for (const element of math.querySelectorAll<MathMLElement>("[data-symbol]")) {
    const symbolIndex = Number(element.dataset.symbol);
    const [best] = result.symbols[symbolIndex]?.candidates ?? [];
    // A fraction or a root contains other symbols, and a button may not.
    const isContainer = element.children.length > 0;
    const handleActivation = (event: Event) => {
      if (event instanceof KeyboardEvent && event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      event.stopPropagation();
      correctSymbol(symbolIndex);
    };
    element.tabIndex = 0;
    element.role = isContainer ? "group" : "button";
    element.ariaLabel = `Correct ${best?.id}`;
    element.classList.toggle("unsure", !isContainer && (best?.group_score ?? 1) < MIN_CONFIDENT_SYMBOL_SCORE);
    element.addEventListener("click", handleActivation);
    element.addEventListener("keydown", handleActivation);
  }
  return math;
}

/** Scrolls the preview, and nothing around it, until the symbol at `symbolIndex` is visible. */
export function revealSymbol(root: ParentNode, symbolIndex: number): void {
  const preview = root.querySelector(".preview");
  const symbol = preview?.querySelector(`[data-symbol="${symbolIndex}"]`);
  if (!preview || !symbol) return;
  const outer = preview.getBoundingClientRect();
  const inner = symbol.getBoundingClientRect();
  const getDelta = (startGap: number, endGap: number) => {
    if (endGap < 0) return SCROLL_MARGIN_PIXELS - endGap;
    return startGap < 0 ? startGap - SCROLL_MARGIN_PIXELS : 0;
  };
  preview.scrollBy(
    getDelta(inner.left - outer.left, outer.right - inner.right),
    getDelta(inner.top - outer.top, outer.bottom - inner.bottom),
  );
}
