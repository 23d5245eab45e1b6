/** Opens one formula of a document in an `<ink-math>` of its own, whose result then replaces the formula. */
import { html } from "lit";
import { getReadingScale } from "../../client/documents.ts";
import type { Recognizer } from "../../client/recognizer.ts";
import { openDialog } from "../../shared/dialog.ts";
import { runReportingErrors } from "../notices.ts";
import { type DocumentFormula, type DocumentReader, selectFormats } from "./document-reader.ts";

/** In pixels. The boxes are tight, so a crop needs a little more for the glyphs' faint edges. */
const CROP_PADDING = 2;
const IMAGE_MARGIN = 12;

/** Returns the formula's pixels as a PNG. The lines of an inline formula are set side by side. */
async function cropFormula(reader: DocumentReader, { page, boxes }: DocumentFormula): Promise<Blob> {
  const source = await reader.getSource();
  const scale = await getReadingScale(source, page);
  const bitmap = await source.renderPage(page, scale);
  const crops = boxes.map(([left, top, right, bottom]) => ({
    x: Math.floor(left * scale) - CROP_PADDING,
    y: Math.floor(top * scale) - CROP_PADDING,
    width: Math.ceil((right - left) * scale) + 2 * CROP_PADDING,
    height: Math.ceil((bottom - top) * scale) + 2 * CROP_PADDING,
  }));
  const canvas = new OffscreenCanvas(
    crops.reduce((total, { width }) => total + width + IMAGE_MARGIN, IMAGE_MARGIN),
    Math.max(...crops.map(({ height }) => height)) + 2 * IMAGE_MARGIN,
  );
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  // The margin takes the colour of the paper at a corner of the crop.
  context.drawImage(bitmap, Math.max(crops[0]?.x ?? 0, 0), Math.max(crops[0]?.y ?? 0, 0), 1, 1, 0, 0, 1, 1);
  context.imageSmoothingEnabled = false;
  context.drawImage(canvas, 0, 0, 1, 1, 0, 0, canvas.width, canvas.height);
  let left = IMAGE_MARGIN;
  for (const { x, y, width, height } of crops) {
    context.drawImage(bitmap, x, y, width, height, left, Math.round((canvas.height - height) / 2), width, height);
    left += width + IMAGE_MARGIN;
  }
  bitmap.close();
  return canvas.convertToBlob();
}

export async function openFormulaCorrection(reader: DocumentReader, formula: DocumentFormula, recognizer: Recognizer) {
  const image = await cropFormula(reader, formula);
  if (document.querySelector("dialog")) return; // after a double click on the button
  const editor = document.createElement("ink-math");
  editor.mode = "formula";
  editor.toggleAttribute("teach", true);

  async function applyCorrection(): Promise<void> {
    await editor.whenSettled();
    const { result } = editor;
    if (result?.mode !== "formula") return; // the editor shows why
    const tag = result.tag ?? formula.tag;
    const markdown = await recognizer.writeFormulaMarkdown(result.latex, tag, formula.display);
    Object.assign(formula, selectFormats(result), { tag, markdown });
    reader.reportChange();
    dialog.close();
  }

  const applyButton = html`<button type="button" class="primary" @click=${() => runReportingErrors(applyCorrection)}
    >Apply to the document</button>`;
  const dialog = openDialog(document.body, "Correct the formula", editor, applyButton);
  await editor.open(image);
}
