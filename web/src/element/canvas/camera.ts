/** Holds the canvas's viewport, and moves it for the user, for new content and after writing. */
import type { Box, Point } from "../../types.ts";
import type { DocumentState } from "../document-state.ts";
import { getInkBox } from "./hit-testing.ts";
import {
  exposeWritingSpace,
  fitImage,
  fitImageLegibly,
  fitInk,
  IDENTITY_VIEWPORT,
  panViewport,
  type Size,
  scrollViewport,
  type Viewport,
  zoomViewport,
} from "./viewport.ts";

/** The pause in writing after which the view makes space. */
const FOLLOW_DELAY_MS = 900;
const FOLLOW_DURATION_MS = 260;

function getContentBox({ image, strokes }: DocumentState): Box {
  return image ? [0, 0, image.bitmap.width, image.bitmap.height] : getInkBox(strokes);
}

export class Camera {
  viewport = IDENTITY_VIEWPORT;
  size: Size = { width: 0, height: 0 };
  /** Whether a resize fits the content again. It does until the user writes, pans or zooms. */
  private isAutomatic = true;
  private followTimer?: ReturnType<typeof setTimeout>;
  private animationFrame = 0;

  constructor(
    private readonly getState: () => DocumentState,
    private readonly onChange: () => void,
  ) {}

  /** A hidden canvas has no area. */
  get hasArea(): boolean {
    return this.size.width > 0 && this.size.height > 0;
  }

  resize(size: Size): void {
    if (size.width !== this.size.width) clearTimeout(this.followTimer); // the last stroke ended at another edge
    this.size = size;
    if (this.isAutomatic) this.reset();
  }

  /** Shows new content from its start. */
  reset(): void {
    const state = this.getState();
    const bounds = getContentBox(state);
    if (this.hasArea && !state.image) this.moveTo(fitInk(bounds, this.size));
    else if (this.hasArea) this.moveTo(fitImageLegibly(state.crop ?? bounds, this.size));
    this.isAutomatic = true;
  }

  /** Shows all the ink, the crop, or the whole image. */
  fit(): void {
    const state = this.getState();
    const bounds = state.crop ?? getContentBox(state);
    this.moveTo(state.image ? fitImage(bounds, this.size) : fitInk(bounds, this.size));
  }

  pan(dx: number, dy: number): void {
    this.moveTo(panViewport(this.viewport, dx, dy));
  }

  zoom(factor: number, centre: Point = [this.size.width / 2, this.size.height / 2]): void {
    this.moveTo(zoomViewport(this.viewport, factor, centre));
  }

  /** Returns whether there was hidden content to scroll to. */
  scroll(dx: number, dy: number): boolean {
    const state = this.getState();
    if (!state.image && !state.strokes.length) return false;
    const viewport = scrollViewport(this.viewport, dx, dy, getContentBox(state), this.size);
    if (viewport === this.viewport) return false;
    this.moveTo(viewport);
    return true;
  }

  /** After a pause, pans to make space after the stroke in `box`, if `isEnabled()` then holds. */
  followWriting(box: Box, isEnabled: () => boolean): void {
    this.followTimer = setTimeout(() => {
      const target = exposeWritingSpace(this.viewport, box, this.size);
      if (isEnabled() && this.hasArea && target !== this.viewport) this.animatePan(target);
    }, FOLLOW_DELAY_MS);
  }

  /** Cancels every automatic movement, scheduled or in progress. */
  hold(): void {
    clearTimeout(this.followTimer);
    cancelAnimationFrame(this.animationFrame);
    this.isAutomatic = false;
  }

  private moveTo(viewport: Viewport): void {
    this.hold();
    this.viewport = viewport;
    this.onChange();
  }

  private animatePan(target: Viewport): void {
    const start = this.viewport;
    const startTime = performance.now();
    const isMotionReduced = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const advance = () => {
      const progress = isMotionReduced ? 1 : Math.min((performance.now() - startTime) / FOLLOW_DURATION_MS, 1);
      const easedProgress = 1 - (1 - progress) ** 3;
      this.moveTo(panViewport(start, (target.x - start.x) * easedProgress, (target.y - start.y) * easedProgress));
      if (progress < 1) this.animationFrame = requestAnimationFrame(advance);
    };
    advance();
  }
}
