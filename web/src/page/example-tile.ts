import { html, nothing } from "lit";
import { classMap } from "lit/directives/class-map.js";
import { guard } from "lit/directives/guard.js";
import { renderThumbnail } from "../shared/thumbnail.ts";
import type { Example } from "../types.ts";

interface ExampleTile {
  example: Example;
  text: string;
  title: string;
  ariaLabel?: string;
  /** The label that the last edit replaced, which marks the tile as changed. */
  previousLabel?: string;
  isHighlighted?: boolean;
  /** Templates to show below the button. */
  footer: unknown[];
  onClick(): unknown;
}

/** A tile of the Gallery or of Label many. */
export function renderExampleTile(tile: ExampleTile) {
  const { example, previousLabel } = tile;
  return html`<div class=${classMap({ "tile-frame": true, given: !!tile.isHighlighted, changed: !!previousLabel })}>
    <button type="button" class="tile" title=${tile.title} aria-label=${tile.ariaLabel ?? nothing} @click=${tile.onClick}>
      ${guard([example.id], () => renderThumbnail(example))}<code>${tile.text}</code>
    </button>
    ${previousLabel ? html`<small class="previous">was ${previousLabel}</small>` : nothing} ${tile.footer}
  </div>`;
}
