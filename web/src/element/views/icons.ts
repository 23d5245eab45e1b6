/** Line icons on a grid of 20 by 20. */
import { html, type TemplateResult } from "lit";

const ICON_PATHS = {
  undo: "M8 4 4 8l4 4M4 8h8a4 4 0 0 1 0 8H9",
  redo: "m12 4 4 4-4 4M16 8H8a4 4 0 0 0 0 8h3",
  clear: "M3.5 5.5h13M8 5.5v-2h4v2M5.2 5.5 6 16.5h8l.8-11M8.5 9v4.5M11.5 9v4.5",
  write: "m3.5 16.5 1-4 9-9a2.1 2.1 0 0 1 3 3l-9 9zM12 5l3 3",
  erase: "M8 16.5h9M8 16.5H6.5L3 13l9-9.5 5 5-7.5 8zM7 9l5 5",
  lasso: "M10 3.5c4.5 0 7.5 2.5 7.5 6s-3.5 7-8 7-7-2.5-7-6 3-7 7.5-7z",
  pick: "M3 7V3h4M13 3h4v4M3 13v4h4M9 9l8.5 3-3.7 1.8L12 17.5z",
  more: "M4.5 10h.01M10 10h.01M15.5 10h.01",
  camera: "M2.5 6.5h3.5l1.5-2.5h5l1.5 2.5h3.5v9.5h-15zM10 8.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6z",
  previous: "m12.5 4.5-5.5 5.5 5.5 5.5",
  next: "m7.5 4.5 5.5 5.5-5.5 5.5",
  zoomIn: "M5 10h10M10 5v10",
  zoomOut: "M5 10h10",
};

export type IconName = keyof typeof ICON_PATHS;

export function renderIcon(name: IconName): TemplateResult {
  return html`<svg class="icon icon-${name}" viewBox="0 0 20 20" aria-hidden="true"><path d=${ICON_PATHS[name]} /></svg>`;
}
