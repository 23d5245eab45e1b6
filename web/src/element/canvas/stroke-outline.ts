/** The filled outline of a stroke, whose width follows the pen's pressure or else its speed. */
import { getStroke } from "perfect-freehand";
import type { Stroke } from "../../types.ts";
import type { Pressures } from "../document-state.ts";

const STROKE_WIDTH = 3.8;
/** perfect-freehand smooths between samples, which would cut the corners of a sparse stroke. */
const MAX_SAMPLE_SPACING = 4;
const MAX_SUBDIVISIONS = 32;
const DEFAULT_PRESSURE = 0.5;

/** Returns [x, y, pressure] samples, with long segments subdivided. */
function resampleStroke(stroke: Stroke, pressures: Pressures): number[][] {
  return stroke.flatMap(([x = 0, y = 0], index) => {
    const [previousX = x, previousY = y] = stroke[index - 1] ?? [];
    const length = Math.hypot(x - previousX, y - previousY);
    const stepCount = Math.min(Math.ceil(length / MAX_SAMPLE_SPACING) || 1, MAX_SUBDIVISIONS);
    return Array.from({ length: stepCount }, (_, step) => {
      const fraction = (step + 1) / stepCount;
      const pressure = pressures?.[index] ?? DEFAULT_PRESSURE;
      return [previousX + (x - previousX) * fraction, previousY + (y - previousY) * fraction, pressure];
    });
  });
}

export function createStrokeOutline(stroke: Stroke, pressures: Pressures): Path2D {
  const path = new Path2D();
  if (stroke.length === 1) {
    const [x = 0, y = 0] = stroke[0] ?? [];
    path.arc(x, y, 0.75 * STROKE_WIDTH, 0, 2 * Math.PI);
    return path;
  }
  const outline = getStroke(resampleStroke(stroke, pressures), {
    size: STROKE_WIDTH,
    thinning: pressures ? 0.65 : 0.28,
    simulatePressure: !pressures,
    smoothing: 0.4,
    streamline: 0.4,
    last: true,
  });
  for (const [x, y] of outline) path.lineTo(x, y);
  path.closePath();
  return path;
}
