/** Which strokes or symbols a tap, an eraser path or a lasso refers to. All coordinates are in document units. */
import { getBoundingBox, getBoxDistance } from "../../shared/geometry.ts";
import type { Box, Point, Stroke } from "../../types.ts";

/** The fraction of a stroke's points that a lasso must enclose. */
const MIN_ENCLOSED_FRACTION = 0.6;
/** The cost of a box's half perimeter, relative to its distance from a tap. */
const BOX_SIZE_WEIGHT = 0.05;

type Segment = readonly [start: Point, end: Point];

const boxCache = new WeakMap<Stroke, Box>();

/** The bounding box of an immutable stroke, cached. */
export function getStrokeBox(stroke: Stroke): Box {
  const box = boxCache.get(stroke) ?? getBoundingBox([stroke]);
  boxCache.set(stroke, box);
  return box;
}

/** As `getBoundingBox`, in time proportional to the number of strokes. */
export function getInkBox(strokes: readonly Stroke[]): Box {
  const boxes = strokes.filter((stroke) => stroke.length).map(getStrokeBox);
  return getBoundingBox(boxes.map((box) => [box.slice(0, 2), box.slice(2)]));
}

export function getDistanceToBox([x = 0, y = 0]: Point, box: Box): number {
  return getBoxDistance(box, [x, y, x, y]);
}

/** Whether every point lies within `radius` of the first. */
export function isTap(points: readonly Point[], radius: number): boolean {
  const [startX = 0, startY = 0] = points[0] ?? [];
  return points.every(([x = 0, y = 0]) => Math.hypot(x - startX, y - startY) <= radius);
}

/** A single point gives one segment of length zero. */
function getSegments(points: readonly Point[]): Segment[] {
  return points.map((point, index) => [points[index - 1] ?? point, point]);
}

function getDistanceToSegment([x = 0, y = 0]: Point, [[x0 = 0, y0 = 0], [x1 = 0, y1 = 0]]: Segment): number {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const projection = ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1);
  const fraction = Math.min(Math.max(projection, 0), 1);
  return Math.hypot(x - x0 - fraction * dx, y - y0 - fraction * dy);
}

/** Whether the ends of `other` lie on opposite sides of the line through the first segment. */
function separatesEnds([[x0 = 0, y0 = 0], [x1 = 0, y1 = 0]]: Segment, other: Segment): boolean {
  const getSide = ([x = 0, y = 0]: Point) => (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);
  return getSide(other[0]) * getSide(other[1]) < 0;
}

function areSegmentsNear(a: Segment, b: Segment, radius: number): boolean {
  if (separatesEnds(a, b) && separatesEnds(b, a)) return true;
  return (
    a.some((end) => getDistanceToSegment(end, b) <= radius) || b.some((end) => getDistanceToSegment(end, a) <= radius)
  );
}

/** Returns the indices of the strokes within `radius` of `path`. Segments are compared, so sparse samples miss nothing. */
export function findTouchedStrokes(strokes: readonly Stroke[], path: readonly Point[], radius: number): number[] {
  const pathBox = getBoundingBox([path]);
  const pathSegments = getSegments(path);
  const isTouched = (stroke: Stroke) =>
    getBoxDistance(getStrokeBox(stroke), pathBox) <= radius &&
    getSegments(stroke).some((segment) => pathSegments.some((other) => areSegmentsNear(segment, other, radius)));
  return strokes.flatMap((stroke, index) => (isTouched(stroke) ? [index] : []));
}

/** By the non-zero winding rule, so that a lasso may overlap itself. */
function isInsidePolygon([x = 0, y = 0]: Point, polygon: readonly Point[]): boolean {
  let windingNumber = 0;
  for (const [index, [x1 = 0, y1 = 0]] of polygon.entries()) {
    const [x0 = 0, y0 = 0] = polygon.at(index - 1) ?? [];
    const spansRow = y0 > y !== y1 > y;
    if (spansRow && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) windingNumber += Math.sign(y1 - y0);
  }
  return windingNumber !== 0;
}

/** Returns the indices of the strokes that lie mostly inside `lasso`, which is closed by a straight line. */
export function findEnclosedStrokes(strokes: readonly Stroke[], lasso: readonly Point[]): number[] {
  const lassoBox = getBoundingBox([lasso]);
  const isEnclosed = (stroke: Stroke) =>
    getBoxDistance(getStrokeBox(stroke), lassoBox) === 0 &&
    stroke.filter((point) => isInsidePolygon(point, lasso)).length >= MIN_ENCLOSED_FRACTION * stroke.length;
  return strokes.flatMap((stroke, index) => (isEnclosed(stroke) ? [index] : []));
}

/** Returns the index of the nearest box within `radius`, or -1. Of nested boxes, as in a root, the smallest wins. */
export function findNearestBox(boxes: readonly Box[], point: Point, radius: number): number {
  const costs = boxes.map((box) => {
    const distance = getDistanceToBox(point, box);
    const halfPerimeter = box[2] - box[0] + box[3] - box[1];
    return distance > radius ? Infinity : distance + BOX_SIZE_WEIGHT * halfPerimeter;
  });
  const minCost = Math.min(...costs);
  return Number.isFinite(minCost) ? costs.indexOf(minCost) : -1;
}
