/** Browses and searches every symbol, the user's own included. */
import { html, nothing, render } from "lit";
import { guard } from "lit/directives/guard.js";
import type { InkMath } from "../inkmath.ts";
import { type CatalogueEntry, listCustomEntries, loadCatalogue, renderEntryImage } from "../shared/catalogue.ts";
import { formatSymbol } from "../shared/formats.ts";
import { searchSymbols } from "../shared/symbol-search.ts";
import { formatCount } from "../shared/text.ts";
import { renderSearchField, renderSummary } from "./controls.ts";
import { copyWithNotice, runReportingErrors } from "./notices.ts";
import { TileGrid } from "./tile-grid.ts";
import type { View } from "./view.ts";

const NO_MATCH_MESSAGE = "inkmath does not know this symbol. You can draw it and teach it.";

export function createCatalogueView(section: HTMLElement, element: InkMath): View {
  const grid = new TileGrid<CatalogueEntry>(({ id }) => id, renderView);
  let symbols: CatalogueEntry[] = [];
  let customEntries: CatalogueEntry[] = [];
  let query = "";

  /** The catalogue is shown at once. The gallery follows when Python has started. */
  async function loadEntries(): Promise<void> {
    renderView();
    ({ symbols } = await loadCatalogue());
    renderView();
    const { gallery } = await element.recognizer();
    gallery.addEventListener("change", handleGalleryChange);
    customEntries = listCustomEntries(await gallery.list(), symbols);
    renderView();
  }

  function handleGalleryChange(): void {
    if (!section.hidden) void runReportingErrors(loadEntries);
  }

  function handleQuery(text: string): void {
    query = text;
    grid.resetLength();
    if (symbols.length) renderView();
    else void runReportingErrors(loadEntries);
  }

  function renderPackageButton({ package: packageName, usepackage }: CatalogueEntry) {
    if (!usepackage || element.format !== "latex") return nothing;
    return html`<button type="button" class="quiet small" title="Copy ${usepackage}" @click=${() => copyWithNotice(usepackage)}>
      ${packageName}
    </button>`;
  }

  function renderTile(entry: CatalogueEntry) {
    const text = formatSymbol(entry, element.format);
    const title = entry.name ? `${text}: ${entry.name.toLowerCase()}` : text;
    return html`<div class="tile-frame">
      <button type="button" class="tile" title=${title} @click=${() => copyWithNotice(text)}>
        ${guard([entry], () => renderEntryImage(entry))}<code>${text}</code>
      </button>
      ${entry.example ? html`<small>your symbol</small>` : renderPackageButton(entry)}
    </div>`;
  }

  function renderView(): void {
    const matches = searchSymbols([...customEntries, ...symbols], query).map(({ entry }) => entry);
    const summary = matches.length
      ? `${formatCount(matches.length, "symbol")}. Click one to copy it.`
      : NO_MATCH_MESSAGE;
    const template = [
      renderSearchField("Search by name, command or character", handleQuery),
      renderSummary(symbols.length ? summary : "Loading the catalogue…"),
      grid.renderTiles(matches, renderTile),
    ];
    render(template, section);
  }

  return { show: loadEntries };
}
