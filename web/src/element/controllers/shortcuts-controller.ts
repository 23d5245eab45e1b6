/** Keyboard shortcuts. Text fields and dialogs keep their keys, and keys that delete act only on the canvas. */
import type { Box } from "../../types.ts";
import type { DrawingCanvas } from "../canvas/drawing-canvas.ts";
import type { DocumentController } from "./document-controller.ts";

export const ZOOM_STEP = 1.25;
const PAN_STEP_PIXELS = 60;
/** The number of key presses that move a crop's edge across the image. */
const CROP_STEP_COUNT = 40;
const ARROW_DIRECTIONS: Record<string, [dx: number, dy: number]> = {
  ArrowLeft: [-1, 0],
  ArrowUp: [0, -1],
  ArrowRight: [1, 0],
  ArrowDown: [0, 1],
};

export interface ShortcutActions {
  clear(): void;
  /** Activates the card, or the formula's Copy button, at `index`. */
  chooseResult(index: number): void;
}

export class ShortcutsController {
  constructor(
    private readonly editor: DocumentController,
    private readonly canvas: DrawingCanvas,
    private readonly actions: ShortcutActions,
  ) {}

  /** A listener for `keydown`. */
  handleEvent(event: KeyboardEvent): void {
    const isTyping = (event.target as HTMLElement).isContentEditable;
    if (event.defaultPrevented || event.altKey || isTyping || this.canvas.isDragging) return;
    const isHandled = event.ctrlKey || event.metaKey ? this.handleCommandKey(event) : this.handlePlainKey(event);
    if (isHandled) event.preventDefault();
  }

  private handleCommandKey(event: KeyboardEvent): boolean {
    const key = event.key.toLowerCase();
    if (key === "y" || (key === "z" && event.shiftKey)) this.editor.redo();
    else if (key === "z") this.editor.undo();
    else return false;
    return true;
  }

  private handlePlainKey({ key, shiftKey, target }: KeyboardEvent): boolean {
    const { editor, canvas } = this;
    const direction = ARROW_DIRECTIONS[key];
    if (/^[1-9]$/.test(key)) this.actions.chooseResult(Number(key) - 1);
    else if (target !== canvas.frame) return false;
    else if (key === "Escape" && (editor.selection.size || editor.tool !== "write")) editor.setTool("write");
    else if (key === "Delete" || key === "Backspace") this.deleteContent();
    else if (key === "+" || key === "=") canvas.camera.zoom(ZOOM_STEP);
    else if (key === "-") canvas.camera.zoom(1 / ZOOM_STEP);
    else if (key === "0") canvas.camera.fit();
    else if (direction && editor.state.image) this.moveCropCorner(editor.state.image.bitmap, direction, shiftKey);
    else if (direction) return canvas.camera.scroll(direction[0] * PAN_STEP_PIXELS, direction[1] * PAN_STEP_PIXELS);
    else return false;
    return true;
  }

  private deleteContent(): void {
    if (this.editor.selection.size) this.editor.eraseStrokes(this.editor.selection);
    else this.actions.clear();
  }

  private moveCropCorner({ width, height }: ImageBitmap, direction: [number, number], isBottomRight: boolean): void {
    const [left, top, right, bottom] = this.editor.state.crop ?? [0, 0, width, height];
    const dx = direction[0] * Math.ceil(width / CROP_STEP_COUNT);
    const dy = direction[1] * Math.ceil(height / CROP_STEP_COUNT);
    const crop: Box = isBottomRight ? [left, top, right + dx, bottom + dy] : [left + dx, top + dy, right, bottom];
    this.editor.cropImage(crop);
  }
}
