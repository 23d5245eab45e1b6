/** The toolbar above the canvas, and the zoom controls below it. No edit of the ink moves a control. */
import { html, nothing, type TemplateResult } from "lit";
import { INPUT_FILE_TYPES, saveFile } from "../../shared/files.ts";
import type { Camera } from "../canvas/camera.ts";
import type { Tool } from "../canvas/drag.ts";
import type { DocumentController } from "../controllers/document-controller.ts";
import { ZOOM_STEP } from "../controllers/shortcuts-controller.ts";
import { isEmpty } from "../document-state.ts";
import { exportInkml, exportSvg } from "../ink-export.ts";
import { type IconName, renderIcon } from "./icons.ts";

const TOOLS: [tool: Tool, label: string, description: string][] = [
  ["write", "Write", "Write"],
  ["erase", "Erase", "Erase the strokes that you cross"],
  ["lasso", "Lasso", "Circle strokes to move or delete them (or hold Shift)"],
  ["pick", "Pick", "Tap a symbol to correct it"],
];

export interface ToolbarOptions {
  editor: DocumentController;
  /** Whether the tools and the Save buttons, which serve formulas, are shown. */
  hasFormulaTools: boolean;
  clear(): void;
  /** Whether Open… also offers PDFs. */
  canOpenPdf: boolean;
  openFile(file: File): void;
  openPhoto(file: File): void;
  setTool(tool: Tool): void;
}

export function renderIconButton(icon: IconName, label: string, action: () => void, isEnabled = true): TemplateResult {
  return html`<button type="button" class="quiet" title=${label} aria-label=${label} ?disabled=${!isEnabled}
    @click=${action}>${renderIcon(icon)}</button>`;
}

function renderTools({ editor, setTool }: ToolbarOptions): TemplateResult {
  const buttons = TOOLS.map(
    ([tool, label, description]) => html`<button type="button" class="quiet" title=${description} aria-label=${label}
      aria-pressed=${tool === editor.tool} @click=${() => setTool(tool)}
      >${renderIcon(tool)}<span class="label">${label}</span></button>`,
  );
  return html`<div class="tools" role="group" aria-label="Tool">${buttons}</div>`;
}

function renderImageTools({ editor }: ToolbarOptions): TemplateResult {
  return html`<div class="tools">
    <button type="button" class="quiet" ?disabled=${!editor.state.crop} @click=${() => editor.cropImage(undefined)}
      >Whole image</button>
  </div>`;
}

function createFileListener(openFile: (file: File) => void) {
  return ({ target }: { target: HTMLInputElement }) => {
    const [file] = target.files ?? [];
    target.value = "";
    if (file) openFile(file);
  };
}

/** Only a phone or a tablet opens its camera for a file input. */
function renderCameraButton({ openPhoto }: ToolbarOptions): TemplateResult | typeof nothing {
  if (!matchMedia("(pointer: coarse)").matches) return nothing;
  return html`<label class="button quiet" title="Camera"><input type="file" class="visually-hidden" aria-label="Camera"
    accept="image/*" capture="environment" @change=${createFileListener(openPhoto)}
    >${renderIcon("camera")}<span class="label">Camera</span></label>`;
}

/** In a narrow element the stylesheet collapses these into a popover. */
function renderFileControls({ editor, hasFormulaTools, canOpenPdf, openFile }: ToolbarOptions): TemplateResult {
  const fileTypes = canOpenPdf ? `${INPUT_FILE_TYPES},.pdf` : INPUT_FILE_TYPES;
  const openButton = html`<label class="button quiet"
    ><input type="file" class="visually-hidden" accept=${fileTypes} @change=${createFileListener(openFile)}>Open…</label>`;
  if (!hasFormulaTools) return html`<div class="files">${openButton}</div>`;

  const hasInk = editor.state.strokes.length > 0;
  const closePopover = ({ currentTarget }: { currentTarget: HTMLElement }) => currentTarget.togglePopover(false);
  return html`
    <button type="button" class="quiet file-menu" popovertarget="files" title="Open or save" aria-label="Open or save"
      >${renderIcon("more")}</button>
    <div class="files" id="files" popover @click=${closePopover}>
      <button type="button" class="quiet" ?disabled=${!hasInk}
        @click=${() => saveFile("formula.inkml", exportInkml(editor.state))}>Save InkML</button>
      <button type="button" class="quiet" ?disabled=${!hasInk}
        @click=${() => saveFile("formula.svg", exportSvg(editor.state.strokes))}>Save SVG</button>
      ${openButton}
    </div>`;
}

export function renderToolbar(options: ToolbarOptions): TemplateResult {
  const { editor, hasFormulaTools } = options;
  const inkTools = hasFormulaTools ? renderTools(options) : nothing;
  return html`<div class="toolbar" part="toolbar">
    ${renderIconButton("undo", "Undo", () => editor.undo(), editor.canUndo)}
    ${renderIconButton("redo", "Redo", () => editor.redo(), editor.canRedo)}
    <button type="button" class="quiet" title="Clear" aria-label="Clear" ?disabled=${isEmpty(editor.state)}
      @click=${options.clear}>${renderIcon("clear")}<span class="label">Clear</span></button>
    ${editor.state.image ? renderImageTools(options) : inkTools}
    ${renderFileControls(options)}${renderCameraButton(options)}
  </div>`;
}

export function renderZoomControls(camera: Camera): TemplateResult {
  const percentage = `${Math.round(camera.viewport.scale * 100)}%`;
  return html`<div class="zoom" role="group" aria-label="Zoom">
    ${renderIconButton("zoomOut", "Zoom out", () => camera.zoom(1 / ZOOM_STEP))}
    <button type="button" class="quiet zoom-level" title="Fit to the canvas" aria-label="${percentage}: fit to the canvas"
      @click=${() => camera.fit()}>${percentage}</button>
    ${renderIconButton("zoomIn", "Zoom in", () => camera.zoom(ZOOM_STEP))}
  </div>`;
}
