/** The mapping from document units to canvas pixels, and the ways in which it pans and zooms. */
import type { Box, Point } from "../../types.ts";

/** A document point p is shown at p * scale + (x, y), in CSS pixels. */
export interface Viewport {
  readonly scale: number;
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export const IDENTITY_VIEWPORT: Viewport = { scale: 1, x: 0, y: 0 };

const MIN_SCALE = 0.02;
const MAX_SCALE = 12;
const FIT_MARGIN = 12;
const MAX_IMAGE_FIT_SCALE = 3;
/** Below this scale the text of a screenshot is illegible. */
const MIN_LEGIBLE_SCALE = 0.4;
/** The free pixels that writing needs to the right of a stroke, and below it. */
const MIN_SPACE_RIGHT = 100;
const MIN_SPACE_BELOW = 36;
/** The free pixels that scrolling exposes to the right of the content, and below it. */
const WRITING_SPACE = 220;

export function toDocumentPoint({ scale, x, y }: Viewport, [canvasX = 0, canvasY = 0]: Point): [number, number] {
  return [(canvasX - x) / scale, (canvasY - y) / scale];
}

export function toCanvasBox({ scale, x, y }: Viewport, [left, top, right, bottom]: Box): Box {
  return [left * scale + x, top * scale + y, right * scale + x, bottom * scale + y];
}

export function panViewport(viewport: Viewport, dx: number, dy: number): Viewport {
  return { scale: viewport.scale, x: viewport.x + dx, y: viewport.y + dy };
}

/** Multiplies the scale by `factor`, within its limits. The document point under `centre` stays there. */
export function zoomViewport(viewport: Viewport, factor: number, centre: Point): Viewport {
  const minScale = Math.min(MIN_SCALE, viewport.scale);
  const scale = Math.min(Math.max(viewport.scale * factor, minScale), MAX_SCALE);
  const [documentX, documentY] = toDocumentPoint(viewport, centre);
  const [centreX = 0, centreY = 0] = centre;
  return { scale, x: centreX - documentX * scale, y: centreY - documentY * scale };
}

export function isBoxVisible(viewport: Viewport, box: Box, { width, height }: Size): boolean {
  const [left, top, right, bottom] = toCanvasBox(viewport, box);
  return left >= 0 && top >= 0 && right <= width && bottom <= height;
}

/** Centres `box` at the largest scale, up to `maxScale`, at which all of it is visible. */
export function fitBox([left, top, right, bottom]: Box, { width, height }: Size, maxScale: number): Viewport {
  const widthScale = (width - 2 * FIT_MARGIN) / (right - left);
  const heightScale = (height - 2 * FIT_MARGIN) / (bottom - top);
  const scale = Math.min(widthScale, heightScale, maxScale);
  return { scale, x: (width - (left + right) * scale) / 2, y: (height - (top + bottom) * scale) / 2 };
}

/** Shows ink at its own coordinates if it is visible there, and fits it otherwise. */
export function fitInk(bounds: Box, size: Size): Viewport {
  return isBoxVisible(IDENTITY_VIEWPORT, bounds, size) ? IDENTITY_VIEWPORT : fitBox(bounds, size, 1);
}

export function fitImage(bounds: Box, size: Size): Viewport {
  return fitBox(bounds, size, MAX_IMAGE_FIT_SCALE);
}

/** As `fitImage`, but a tall image that would be illegible is fitted to the width and shown from its top. */
export function fitImageLegibly(bounds: Box, size: Size): Viewport {
  const wholeImage = fitImage(bounds, size);
  const fullWidth = fitBox(bounds, { width: size.width, height: Number.MAX_SAFE_INTEGER }, 1);
  if (wholeImage.scale >= Math.min(MIN_LEGIBLE_SCALE, fullWidth.scale)) return wholeImage;
  return { ...fullWidth, y: FIT_MARGIN - bounds[1] * fullWidth.scale };
}

/** Pans so that there is space to write after the stroke in `box`. Returns `viewport` itself if there already is. */
export function exposeWritingSpace(viewport: Viewport, box: Box, { width, height }: Size): Viewport {
  const [, , right, bottom] = toCanvasBox(viewport, box);
  const dx = width - right < MIN_SPACE_RIGHT ? width - right - Math.min(WRITING_SPACE, width / 2) : 0;
  const dy = height - bottom < MIN_SPACE_BELOW ? height - bottom - Math.min(WRITING_SPACE, height / 3) : 0;
  return dx || dy ? panViewport(viewport, dx, dy) : viewport;
}

/**
 * Scrolls by up to (`dx`, `dy`), as a scroll container around `bounds` would.
 * Returns `viewport` itself if no content is hidden in that direction.
 */
export function scrollViewport(viewport: Viewport, dx: number, dy: number, bounds: Box, size: Size): Viewport {
  const [left, top, right, bottom] = toCanvasBox(viewport, bounds);
  const clampDelta = (delta: number, start: number, end: number, length: number) => {
    const hiddenBefore = Math.max(FIT_MARGIN - start, 0);
    const isScrollable = start < 0 || end > length;
    const hiddenAfter = isScrollable ? Math.max(end + Math.min(WRITING_SPACE, length / 3) - length, 0) : 0;
    return Math.min(Math.max(delta, -hiddenBefore), hiddenAfter);
  };
  const scrollX = clampDelta(dx, left, right, size.width);
  const scrollY = clampDelta(dy, top, bottom, size.height);
  return Math.hypot(scrollX, scrollY) < 0.01 ? viewport : panViewport(viewport, -scrollX, -scrollY);
}
