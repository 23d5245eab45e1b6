/** Paints one frame: the content layer, then the selection, the crop, symbol boxes and the drag in progress. */
import { createPathData } from "../../shared/geometry.ts";
import type { Box } from "../../types.ts";
import { applyViewport, ContentLayer, fillOutline, getStrokeOutline } from "./content-layer.ts";
import { type CanvasContent, type Drag, ERASER_RADIUS, getSelectionBox, SELECTION_PADDING } from "./drag.ts";
import { createStrokeOutline } from "./stroke-outline.ts";
import type { Size, Viewport } from "./viewport.ts";

const FINISHED_INK_OPACITY = 0.35;
const TINT_OPACITY = 0.08;
const CROP_SHADE = "#8888";
/** In CSS pixels. */
const GUIDE_WIDTH = 1.5;
const GUIDE_RADIUS = 5;
const DASH_LENGTH = 5;
const SYMBOL_PADDING = 4;

export interface Frame {
  content: CanvasContent;
  drag: Drag | undefined;
  viewport: Viewport;
  size: Size;
  inkColour: string;
  accentColour: string;
}

function createBoxPath([left, top, right, bottom]: Box, padding = 0, radius = 0): Path2D {
  const path = new Path2D();
  path.roundRect(left - padding, top - padding, right - left + 2 * padding, bottom - top + 2 * padding, radius);
  return path;
}

export class CanvasRenderer {
  private readonly context: CanvasRenderingContext2D;
  private readonly layer = new ContentLayer();

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.context = canvas.getContext("2d") as CanvasRenderingContext2D;
  }

  paint(frame: Frame): void {
    const { content, drag, viewport } = frame;
    this.paintLayer(frame);
    applyViewport(this.context, viewport);
    if (content.state.image) this.paintCrop(frame, content.state.image.bitmap);
    else if (content.tool === "pick") this.paintSymbolBoxes(frame);
    if (drag) this.paintDrag(frame, drag);
    if (content.selection.size) this.paintSelection(frame);
  }

  private paintLayer({ content, drag, viewport, size, inkColour }: Frame): void {
    const { canvas, context } = this;
    const width = Math.round(size.width * devicePixelRatio);
    const height = Math.round(size.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const selectedStrokes = content.state.strokes.filter((_, index) => content.selection.has(index));
    const omittedStrokes = new Set([...selectedStrokes, ...(drag?.erasedStrokes ?? [])]);
    this.layer.update(content.state, omittedStrokes, viewport, inkColour, canvas);

    context.resetTransform();
    context.clearRect(0, 0, width, height);
    if (content.isFinished && drag?.kind === "write") return;
    context.globalAlpha = content.isFinished ? FINISHED_INK_OPACITY : 1;
    context.drawImage(this.layer.canvas, 0, 0);
    context.globalAlpha = 1;
  }

  private paintDrag(frame: Frame, { kind, points, pressures, isDot }: Drag): void {
    const { scale } = frame.viewport;
    if (kind === "write") {
      const outline = createStrokeOutline(isDot ? points.slice(0, 1) : points, pressures);
      fillOutline(this.context, outline, frame.inkColour, scale);
    } else if (kind === "lasso") {
      this.paintGuide(frame, new Path2D(createPathData([points])), { isDashed: true });
    } else if (kind === "erase") {
      const [x = 0, y = 0] = points.at(-1) ?? [];
      const radius = ERASER_RADIUS / scale;
      this.paintGuide(frame, createBoxPath([x, y, x, y], radius, radius));
    }
  }

  private paintSelection(frame: Frame): void {
    const { content, drag, viewport, accentColour } = frame;
    const { strokes, pressures } = content.state;
    if (drag?.kind === "move") this.context.translate(...drag.offset);
    const box = createBoxPath(
      getSelectionBox(content),
      SELECTION_PADDING / viewport.scale,
      GUIDE_RADIUS / viewport.scale,
    );
    this.paintGuide(frame, box, { isDashed: true });
    for (const index of content.selection) {
      fillOutline(this.context, getStrokeOutline(strokes[index] ?? [], pressures[index]), accentColour, viewport.scale);
    }
  }

  private paintSymbolBoxes(frame: Frame): void {
    const { scale } = frame.viewport;
    for (const box of frame.content.symbolBoxes) {
      this.paintGuide(frame, createBoxPath(box, SYMBOL_PADDING / scale, GUIDE_RADIUS / scale));
    }
  }

  private paintCrop(frame: Frame, { width, height }: ImageBitmap): void {
    const { drag, content } = frame;
    const crop = drag && !drag.isDot ? drag.box : content.state.crop;
    if (!crop) return;
    const shadedArea = createBoxPath([0, 0, width, height]);
    shadedArea.addPath(createBoxPath(crop));
    this.context.fillStyle = CROP_SHADE;
    this.context.fill(shadedArea, "evenodd");
    this.paintGuide(frame, createBoxPath(crop), { isTinted: false });
  }

  /** Strokes `path` in the accent colour, with a width that does not depend on the zoom. */
  private paintGuide(
    { viewport, accentColour }: Frame,
    path: Path2D,
    { isDashed = false, isTinted = true } = {},
  ): void {
    const { context } = this;
    context.save();
    context.strokeStyle = accentColour;
    context.lineWidth = GUIDE_WIDTH / viewport.scale;
    context.setLineDash(isDashed ? [DASH_LENGTH / viewport.scale] : []);
    context.stroke(path);
    context.fillStyle = accentColour;
    context.globalAlpha = TINT_OPACITY;
    if (isTinted) context.fill(path);
    context.restore();
  }
}
