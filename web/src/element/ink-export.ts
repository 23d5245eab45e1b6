/** Ink as files. */
import { createPathData, getBoundingBox } from "../shared/geometry.ts";
import type { Pin, Stroke } from "../types.ts";

const MARGIN = 8;

function serialiseTrace(stroke: Stroke, strokeIndex: number): string {
  const points = stroke.map(([x = 0, y = 0]) => `${x.toFixed(2)} ${y.toFixed(2)}`);
  return `<trace xml:id="t${strokeIndex}">${points.join(", ")}</trace>`;
}

/** A pin without a label, which is a split or a merge, has an empty annotation. */
function serialisePin({ strokes = [], label }: Pin): string {
  const escapedLabel = new XMLSerializer().serializeToString(new Text(label ?? ""));
  const traceViews = strokes.map((strokeIndex) => `<traceView traceDataRef="#t${strokeIndex}"/>`);
  return `<traceGroup><annotation type="inkmath-pin">${escapedLabel}</annotation>${traceViews.join("")}</traceGroup>`;
}

export function exportInkml({ strokes, pins }: { strokes: readonly Stroke[]; pins: readonly Pin[] }): Blob {
  const elements = [...strokes.map(serialiseTrace), ...pins.map(serialisePin)];
  const text = `<ink xmlns="http://www.w3.org/2003/InkML">\n${elements.join("\n")}\n</ink>\n`;
  return new Blob([text], { type: "application/inkml+xml" });
}

export function exportSvg(strokes: readonly Stroke[]): Blob {
  const [left, top, right, bottom] = getBoundingBox(strokes);
  const [width, height] = [right - left + 2 * MARGIN, bottom - top + 2 * MARGIN];
  const text = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="${left - MARGIN} ${top - MARGIN} ${width} ${height}">
<path fill="none" stroke="#000" stroke-width="3" stroke-linecap="round" stroke-linejoin="round" d="${createPathData(strokes)}"/>
</svg>\n`;
  return new Blob([text], { type: "image/svg+xml" });
}
