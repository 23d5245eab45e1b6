/** The editing state: the document with its undo history and storage, the current tool, and the selection. */
import type { Box, Pin, Stroke } from "../../types.ts";
import type { Tool } from "../canvas/drag.ts";
import {
  addPins,
  appendStroke,
  clampCrop,
  createDocument,
  type DocumentState,
  hasInput,
  isEmpty,
  moveStrokes,
  type Pressures,
  removeStrokes,
  setCrop,
} from "../document-state.ts";
import { loadInk, storeInk } from "../ink-storage.ts";
import { UndoHistory } from "../undo-history.ts";

/** "write" appended a stroke, "gesture" removed what a stroke crossed out or replaced, and "type" edited the LaTeX. */
export type EditKind = "write" | "gesture" | "type" | "other";

export interface DocumentListener {
  getStorageKey(): string | null;
  onStateChange(previousState: DocumentState): void;
  /** The tool, the selection or `isFinished` has changed. */
  onViewChange(): void;
}

export class DocumentController {
  tool: Tool = "write";
  selection: ReadonlySet<number> = new Set();
  /** Whether the next stroke starts new ink, as it does once a symbol has been copied. */
  isFinished = false;
  lastEditKind: EditKind = "other";
  /** Whether `sessionStorage` refused the current ink. */
  isStorageFailing = false;
  private history = new UndoHistory(createDocument());

  constructor(private readonly listener: DocumentListener) {}

  get state(): DocumentState {
    return this.history.current;
  }

  get canUndo(): boolean {
    return this.history.canUndo;
  }

  get canRedo(): boolean {
    return this.history.canRedo;
  }

  /** The latest state that is not an image. Images are not stored, so the ink that they replaced is. */
  get latestInk(): DocumentState | undefined {
    return this.history.findLatest((state) => !state.image);
  }

  setTool(tool: Tool): void {
    this.tool = tool;
    this.isFinished = false;
    this.selectStrokes(new Set());
  }

  selectStrokes(indices: ReadonlySet<number>): void {
    this.selection = indices;
    this.listener.onViewChange();
  }

  markFinished(): void {
    this.isFinished = this.state.strokes.length > 0;
    this.listener.onViewChange();
  }

  addStroke(stroke: Stroke, pressures: Pressures): void {
    this.push(appendStroke(this.isFinished ? createDocument() : this.state, stroke, pressures), "write");
  }

  /** Adds the removal of `removedStrokes` to the undo step that wrote `stroke`, and so to every state after it. */
  amendStroke(stroke: Stroke, removedStrokes: ReadonlySet<Stroke>): void {
    const amend = (state: DocumentState) => {
      if (!state.strokes.includes(stroke)) return state;
      const indices = [...state.strokes.keys()].filter((index) => removedStrokes.has(state.strokes[index] ?? []));
      return removeStrokes(state, new Set(indices));
    };
    this.change(() => this.history.rewrite(amend), "gesture");
  }

  /** Undefined returns to the recognised formula. */
  setLatex(latex: string | undefined): void {
    this.push({ ...this.state, latex });
  }

  /** As `setLatex`, but consecutive calls share one undo step. */
  typeLatex(latex: string): void {
    const previousState = this.state;
    const state = { ...previousState, latex };
    if (this.lastEditKind !== "type") this.push(state, "type");
    else this.change(() => this.history.rewrite((other) => (other === previousState ? state : other)), "type");
  }

  eraseStrokes(indices: ReadonlySet<number>): void {
    if (indices.size) this.push(removeStrokes(this.state, indices));
  }

  moveSelection(dx: number, dy: number): void {
    const { selection } = this;
    this.push(moveStrokes(this.state, selection, dx, dy));
    this.selectStrokes(selection);
  }

  /** Crops to the part of `box` that is inside the image, if there is one. Undefined restores the whole image. */
  cropImage(box: Box | undefined): void {
    const { image } = this.state;
    const crop = box && image && clampCrop(box, image.bitmap);
    if (crop || !box) this.push(setCrop(this.state, crop));
  }

  addPins(pins: readonly Pin[]): void {
    this.push(addPins(this.state, pins));
  }

  clear(): void {
    if (!isEmpty(this.state)) this.push(createDocument());
  }

  undo(): void {
    if (this.canUndo) this.change(() => this.history.undo());
  }

  redo(): void {
    if (this.canRedo) this.change(() => this.history.redo());
  }

  /** Makes `state` current as one undo step. */
  push(state: DocumentState, kind: EditKind = "other"): void {
    this.change(() => this.history.push(state), kind);
  }

  /** Makes `state` current and forgets the undo history. */
  reset(state: DocumentState): void {
    this.change(() => (this.history = new UndoHistory(state)));
  }

  loadStoredInk(): DocumentState | undefined {
    const key = this.listener.getStorageKey();
    return key ? loadInk(key) : undefined;
  }

  private change(mutateHistory: () => void, kind: EditKind = "other"): void {
    const previousState = this.state;
    mutateHistory();
    this.lastEditKind = kind;
    this.selection = new Set();
    this.isFinished = false;
    if (!hasInput(this.state) || this.state.id !== previousState.id) this.tool = "write";
    const key = this.listener.getStorageKey();
    const ink = this.latestInk;
    this.isStorageFailing = !!key && !!ink && !storeInk(key, ink) && !isEmpty(ink);
    this.listener.onStateChange(previousState);
  }
}
