import type { Content, Stroke } from "../types.ts";
import { createPathData, getBoundingBox } from "./geometry.ts";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
/** On each side, as a fraction of the ink's longer dimension. */
const MARGIN_FRACTION = 0.05;

function renderStrokes(strokes: readonly Stroke[]): SVGElement {
  const [left, top, right, bottom] = getBoundingBox(strokes);
  const margin = MARGIN_FRACTION * Math.max(right - left, bottom - top) || 1;
  const viewBox = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
  const svg = document.createElementNS(SVG_NAMESPACE, "svg");
  svg.setAttribute("viewBox", viewBox.join(" "));
  const path = svg.appendChild(document.createElementNS(SVG_NAMESPACE, "path"));
  path.setAttribute("d", createPathData(strokes));
  return svg;
}

/** `intensities` is base64, with one byte for each pixel. They become the alpha channel. */
function renderImage(width: number, height: number, intensities: string): HTMLCanvasElement {
  const pixels = new ImageData(width, height);
  const bytes = atob(intensities);
  for (let index = 0; index < bytes.length; index++) pixels.data[index * 4 + 3] = bytes.charCodeAt(index);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return canvas;
}

/** Returns a decorative `.thumbnail` element with an example's ink or image. */
export function renderThumbnail(content: Content): Element {
  const element =
    "strokes" in content
      ? renderStrokes(content.strokes)
      : renderImage(content.picture.width, content.picture.height, content.picture.darkness);
  element.classList.add("thumbnail");
  element.ariaHidden = "true";
  return element;
}
