/** An off-screen bitmap of the image or the finished strokes, so that a frame during a stroke costs one copy. */
import type { Stroke } from "../../types.ts";
import type { DocumentState, Pressures } from "../document-state.ts";
import { createStrokeOutline } from "./stroke-outline.ts";
import type { Viewport } from "./viewport.ts";

/** Below this scale, outlines also get a hairline, so that the ink stays visible. */
const HAIRLINE_SCALE = 0.6;
/** Shows both black and white on a transparent image, and extends one pixel further as its border. */
const IMAGE_BACKGROUND = "#aaa";

const outlineCache = new WeakMap<Stroke, Path2D>();

/** The outline of an immutable stroke, cached. */
export function getStrokeOutline(stroke: Stroke, pressures: Pressures | undefined): Path2D {
  const outline = outlineCache.get(stroke) ?? createStrokeOutline(stroke, pressures ?? null);
  outlineCache.set(stroke, outline);
  return outline;
}

/** Makes `context` draw in document units. */
export function applyViewport(context: CanvasRenderingContext2D, { scale, x, y }: Viewport): void {
  const ratio = devicePixelRatio;
  context.setTransform(ratio * scale, 0, 0, ratio * scale, ratio * x, ratio * y);
}

export function fillOutline(context: CanvasRenderingContext2D, outline: Path2D, colour: string, scale: number): void {
  context.fillStyle = colour;
  context.fill(outline);
  if (scale >= HAIRLINE_SCALE) return;
  context.strokeStyle = colour;
  context.lineWidth = (HAIRLINE_SCALE - scale) / HAIRLINE_SCALE / scale;
  context.stroke(outline);
}

export class ContentLayer {
  readonly canvas = document.createElement("canvas");
  private readonly context = this.canvas.getContext("2d") as CanvasRenderingContext2D;
  private paintedStrokes: readonly Stroke[] = [];
  private paintedSettings: readonly unknown[] = [];

  /** Brings the bitmap up to date, without the strokes in `omittedStrokes`. Appended strokes are painted alone. */
  update(
    state: DocumentState,
    omittedStrokes: ReadonlySet<Stroke>,
    viewport: Viewport,
    colour: string,
    { width, height }: HTMLCanvasElement,
  ): void {
    const { context } = this;
    const strokes = state.strokes.filter((stroke) => !omittedStrokes.has(stroke));
    const settings = [state.image, viewport, colour, width, height];
    const isReusable =
      settings.every((setting, index) => setting === this.paintedSettings[index]) &&
      this.paintedStrokes.every((stroke, index) => stroke === strokes[index]);
    if (!isReusable) {
      Object.assign(this.canvas, { width, height }); // also clears it
      applyViewport(context, viewport);
      if (state.image) this.paintImage(state.image.bitmap, viewport.scale);
    }
    const newStrokes = new Set(strokes.slice(isReusable ? this.paintedStrokes.length : 0));
    for (const [index, stroke] of state.strokes.entries()) {
      if (!newStrokes.has(stroke)) continue;
      fillOutline(context, getStrokeOutline(stroke, state.pressures[index]), colour, viewport.scale);
    }
    this.paintedStrokes = strokes;
    this.paintedSettings = settings;
  }

  private paintImage(bitmap: ImageBitmap, scale: number): void {
    const border = 1 / scale;
    this.context.fillStyle = IMAGE_BACKGROUND;
    this.context.fillRect(-border, -border, bitmap.width + 2 * border, bitmap.height + 2 * border);
    this.context.imageSmoothingQuality = "high";
    this.context.drawImage(bitmap, 0, 0);
  }
}
