/** The catalogue's entries and glyph outlines, downloaded on first use. */
import { assets } from "inkmath:site";
import { html, render } from "lit";
import type { Example, SymbolNames } from "../types.ts";
import { downloadFile } from "./download.ts";
import type { SearchableSymbol } from "./symbol-search.ts";
import { renderThumbnail } from "./thumbnail.ts";

/** Written by `build/site_data.py`, except for the user's own symbols. */
export interface CatalogueEntry extends SearchableSymbol, Partial<Omit<SymbolNames, keyof SearchableSymbol>> {
  /** An expression with placeholders, such as a fraction. It cannot be a symbol's label. */
  isConstruct?: boolean;
  /** For an accent: a letter with that accent. */
  sample?: string;
  /** For a symbol that the user has defined: its latest example. */
  example?: Example;
}

interface Catalogue {
  symbols: CatalogueEntry[];
  unitsPerEm: number;
  glyphs: Record<string, [x: number, y: number, width: number, height: number, path: string]>;
}

/** Glyphs up to this size, in em, share one scale, so that c and C differ. */
const MIN_VIEW_BOX_SIZE = 1.05;

let cataloguePromise: Promise<Catalogue> | undefined;
let loadedCatalogue: Catalogue | undefined;

async function downloadCatalogue(): Promise<Catalogue> {
  const bytes = await downloadFile(assets.catalogue ?? { url: "" });
  const catalogue: Catalogue = JSON.parse(new TextDecoder().decode(bytes));
  loadedCatalogue = catalogue;
  return catalogue;
}

/** Downloads the catalogue once. A call after a failure tries again. */
export function loadCatalogue(): Promise<Catalogue> {
  cataloguePromise ??= downloadCatalogue().catch((error) => {
    cataloguePromise = undefined;
    throw error;
  });
  return cataloguePromise;
}

/** Returns an entry for each label of `examples` that is not among `symbols`. */
export function listCustomEntries(examples: readonly Example[], symbols: readonly CatalogueEntry[]): CatalogueEntry[] {
  const knownIds = new Set(symbols.map(({ id }) => id));
  const entries = new Map<string, CatalogueEntry>();
  for (const example of examples) {
    const id = example.label;
    if (id && !knownIds.has(id)) entries.set(id, { id, latex: id, prior: 1, example });
  }
  return [...entries.values()];
}

/** Returns the typeset glyph of symbol `id`. It shows `fallbackText` until the catalogue has loaded, or if it has none. */
export function renderGlyph(id: string, fallbackText?: string | null): HTMLElement {
  const container = document.createElement("span");
  const text = fallbackText ?? "✎";
  container.className = "glyph";
  container.ariaHidden = "true";
  render(html`<span class=${/^.\P{M}/u.test(text) ? "word" : ""}>${text}</span>`, container);

  function renderOutline({ glyphs, unitsPerEm }: Catalogue): void {
    const glyph = Object.hasOwn(glyphs, id) && glyphs[id];
    if (!glyph) return;
    const [x, y, width, height, pathData] = glyph;
    const size = Math.max(unitsPerEm * MIN_VIEW_BOX_SIZE, width, height);
    const viewBox = [x + (width - size) / 2, y + (height - size) / 2, size, size].join(" ");
    render(html`<svg viewBox=${viewBox}><path d=${pathData} /></svg>`, container);
  }

  if (loadedCatalogue) renderOutline(loadedCatalogue);
  else loadCatalogue().then(renderOutline, () => {});
  return container;
}

/** Returns the user's drawing for a symbol of their own, and otherwise the glyph. */
export function renderEntryImage({ id, unicode, sample, example }: CatalogueEntry): Node {
  return example ? renderThumbnail(example) : renderGlyph(id, sample || unicode);
}
