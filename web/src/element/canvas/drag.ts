/** What a drag on the canvas does with each tool, while it lasts and when it ends. */
import { getBoundingBox } from "../../shared/geometry.ts";
import type { Box, Point, Stroke } from "../../types.ts";
import { type DocumentState, type Pressures, roundCoordinate } from "../document-state.ts";
import {
  findEnclosedStrokes,
  findNearestBox,
  findTouchedStrokes,
  getDistanceToBox,
  getInkBox,
  isTap,
} from "./hit-testing.ts";
import type { PointerSample } from "./pointer-input.ts";
import { toDocumentPoint, type Viewport } from "./viewport.ts";

export type Tool = "write" | "erase" | "lasso" | "pick";

/** These radii are in CSS pixels, at any zoom. */
export const ERASER_RADIUS = 9;
export const SELECTION_PADDING = 10;
const DOT_RADIUS = 2;
const TAP_RADIUS = 8;
const PICK_RADIUS = 24;

/** What the canvas shows, apart from a drag in progress. */
export interface CanvasContent {
  state: DocumentState;
  tool: Tool;
  /** The indices of the strokes that the lasso selected. */
  selection: ReadonlySet<number>;
  /** The boxes of the recognised symbols, in document units. */
  symbolBoxes: readonly Box[];
  /** Whether the next stroke starts new ink. */
  isFinished: boolean;
  /** Whether the view pans to make space after a stroke near its edge. */
  followsWriting: boolean;
}

export interface DragActions {
  addStroke(stroke: Stroke, pressures: Pressures): void;
  eraseStrokes(indices: ReadonlySet<number>): void;
  selectStrokes(indices: ReadonlySet<number>): void;
  moveSelection(dx: number, dy: number): void;
  /** `box` may extend past the image. */
  cropImage(box: Box): void;
  pickSymbol(symbolIndex: number): void;
}

export function getSelectionBox({ state, selection }: CanvasContent): Box {
  return getInkBox(state.strokes.filter((_, index) => selection.has(index)));
}

export class Drag {
  readonly kind: Tool | "move" | "crop";
  /** In document units. */
  readonly points: Point[] = [];
  /** The strokes that the eraser has touched so far. */
  readonly erasedStrokes = new Set<Stroke>();
  private readonly pressureSamples: number[] = [];

  constructor(
    content: CanvasContent,
    private readonly viewport: Viewport,
    firstSample: PointerSample,
    overridingTool?: Tool,
  ) {
    const distanceToSelection = getDistanceToBox(
      toDocumentPoint(viewport, firstSample.position),
      getSelectionBox(content),
    );
    const isOnSelection = content.selection.size > 0 && distanceToSelection * viewport.scale <= SELECTION_PADDING;
    if (content.state.image) this.kind = "crop";
    else this.kind = isOnSelection && !overridingTool ? "move" : (overridingTool ?? content.tool);
    this.extend([firstSample], content);
  }

  get pressures(): Pressures {
    return this.pressureSamples.length ? this.pressureSamples : null;
  }

  /** From the first point to the last. */
  get offset(): [dx: number, dy: number] {
    const [startX = 0, startY = 0] = this.points[0] ?? [];
    const [endX = 0, endY = 0] = this.points.at(-1) ?? [];
    return [endX - startX, endY - startY];
  }

  /** The box that the first and last points span. */
  get box(): Box {
    return getBoundingBox([[this.points[0] ?? [], this.points.at(-1) ?? []]]);
  }

  get isDot(): boolean {
    return isTap(this.points, DOT_RADIUS / this.viewport.scale);
  }

  extend(samples: readonly PointerSample[], { state }: CanvasContent): void {
    const previousPointIndex = Math.max(this.points.length - 1, 0);
    for (const { position, pressure } of samples) {
      this.points.push(toDocumentPoint(this.viewport, position).map(roundCoordinate));
      if (pressure !== undefined) this.pressureSamples.push(roundCoordinate(pressure));
    }
    if (this.kind !== "erase") return;
    const newPath = this.points.slice(previousPointIndex);
    for (const index of findTouchedStrokes(state.strokes, newPath, ERASER_RADIUS / this.viewport.scale)) {
      this.erasedStrokes.add(state.strokes[index] as Stroke);
    }
  }

  commit({ state, symbolBoxes, selection }: CanvasContent, actions: DragActions): void {
    const { kind, points } = this;
    const { scale } = this.viewport;
    const isTapped = isTap(points, TAP_RADIUS / scale);
    if (kind === "write") {
      // A tap beside a selection only dismisses it.
      if (selection.size && isTapped) actions.selectStrokes(new Set());
      else if (this.isDot) actions.addStroke(points.slice(0, 1), null);
      else actions.addStroke(points, this.pressures);
    } else if (kind === "erase") {
      const indices = state.strokes.flatMap((stroke, index) => (this.erasedStrokes.has(stroke) ? [index] : []));
      actions.eraseStrokes(new Set(indices));
    } else if (kind === "lasso") {
      const indices = isTapped
        ? findTouchedStrokes(state.strokes, points, TAP_RADIUS / scale)
        : findEnclosedStrokes(state.strokes, points);
      actions.selectStrokes(new Set(indices));
    } else if (kind === "move") {
      if (!this.isDot) actions.moveSelection(...this.offset);
    } else if (isTapped) {
      const symbolIndex = findNearestBox(symbolBoxes, points[0] ?? [], PICK_RADIUS / scale);
      if (symbolIndex >= 0) actions.pickSymbol(symbolIndex);
    } else if (kind === "crop") {
      actions.cropImage(this.box);
    }
  }
}
