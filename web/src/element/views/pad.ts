/** The canvas with what floats over it: the prompt, the selection's Delete button and the progress bar. */
import { html, nothing, type TemplateResult } from "lit";
import type { Mode } from "../../types.ts";
import type { DrawingCanvas } from "../canvas/drawing-canvas.ts";
import type { DocumentController } from "../controllers/document-controller.ts";
import type { StatusController } from "../controllers/status-controller.ts";
import { hasInput } from "../document-state.ts";
import { renderIcon } from "./icons.ts";
import { renderProgress } from "./status.ts";

const PROMPTS: Record<Mode, string> = {
  auto: "Draw a symbol, write a formula, or paste a picture",
  symbol: "Draw a symbol here, or paste a picture of one",
  formula: "Write a formula here, or paste a picture of one",
};

export interface PadOptions {
  canvas: DrawingCanvas;
  editor: DocumentController;
  status: StatusController;
  mode: Mode;
}

export function renderPad({ canvas, editor, status, mode }: PadOptions): TemplateResult {
  const deleteButton = html`<button type="button" class="delete-selection"
    @click=${() => editor.eraseStrokes(editor.selection)}>${renderIcon("clear")}Delete selection</button>`;
  return html`<div class="paper" part="pad">
    ${canvas.frame}
    <p class="prompt" ?hidden=${hasInput(editor.state) || canvas.isDragging}>${PROMPTS[mode]}</p>
    ${editor.selection.size && !canvas.isDragging ? deleteButton : nothing}
    ${renderProgress(status)}
  </div>`;
}
