import type { Box, Stroke } from "../types.ts";

/** Returns the bounding box of all points, or an empty box at the origin if there are none. */
export function getBoundingBox(strokes: readonly Stroke[]): Box {
  const box: Box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x = 0, y = 0] of strokes.flat()) {
    box[0] = Math.min(box[0], x);
    box[1] = Math.min(box[1], y);
    box[2] = Math.max(box[2], x);
    box[3] = Math.max(box[3], y);
  }
  return box[0] <= box[2] ? box : [0, 0, 0, 0];
}

/** Returns the Euclidean distance between the nearest points of two boxes: 0 if they overlap. */
export function getBoxDistance(a: Box, b: Box): number {
  const horizontalGap = Math.max(a[0] - b[2], b[0] - a[2], 0);
  const verticalGap = Math.max(a[1] - b[3], b[1] - a[3], 0);
  return Math.hypot(horizontalGap, verticalGap);
}

/** Returns SVG path data with one polyline for each stroke. With round caps, a single point renders as a dot. */
export function createPathData(strokes: readonly Stroke[]): string {
  const formatPoints = (stroke: Stroke) => stroke.map(([x, y]) => `${x} ${y}`).join(" ");
  return strokes.map((stroke) => (stroke.length ? `M${formatPoints(stroke)}h0` : "")).join("");
}
