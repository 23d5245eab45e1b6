/** The status line, the gallery's alert and the progress bar. */
import { html, nothing, type TemplateResult } from "lit";
import { UnavailableError } from "../../client/connection.ts";
import { getErrorMessage } from "../../protocol.ts";
import type { DocumentController } from "../controllers/document-controller.ts";
import type { StatusController } from "../controllers/status-controller.ts";
import type { DocumentState } from "../document-state.ts";

/** A download error ends with its HTTP status. Asset URLs are hashed, so a new deployment removes the old ones. */
const ASSET_REMOVED = /\b(404|410)$/;

export function formatError(error: unknown): string {
  const message = getErrorMessage(error);
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}

/** Returns the status message after an edit, which is usually empty. */
export function describeEdit(editor: DocumentController, previousState: DocumentState): string {
  const { state, lastEditKind } = editor;
  if (editor.isStorageFailing) return "The browser's storage is full or denied, so this ink will not survive a reload.";
  if (lastEditKind === "gesture") return "Erased. Undo brings it back.";
  const hasReplacedLatex = lastEditKind === "write" && previousState.latex !== undefined;
  if (hasReplacedLatex) return "The ink replaced the edited LaTeX. Undo brings it back.";
  return state.image && !state.crop ? "Drag across the image to crop it." : "";
}

/** `retry` is offered for an `UnavailableError`, unless repeating the request cannot succeed. */
function renderError(error: unknown, retry?: () => void): TemplateResult {
  const message = html`<span class="error">${formatError(error)}</span> `;
  if (!(error instanceof UnavailableError)) return message;
  if (ASSET_REMOVED.test(error.message)) {
    return html`${message}The site may have been updated since this page was opened.
      <button type="button" @click=${() => location.reload()}>Reload the page</button>`;
  }
  return html`${message}${retry ? html`<button type="button" @click=${retry}>Retry</button>` : nothing}`;
}

export function renderStatusLine({ message, error }: StatusController, retry: () => void): TemplateResult {
  const content = error ? renderError(error.cause, retry) : html`<span class="message">${message}</span>`;
  return html`<p class="status" role="status" part="status">${content}</p>`;
}

export function renderGalleryAlert({ galleryError }: StatusController): TemplateResult {
  const content = galleryError && html`${renderError(galleryError)}Results may ignore what you taught.`;
  return html`<p class="gallery-error" role="alert">${content}</p>`;
}

export function renderProgress({ progress }: StatusController): TemplateResult {
  return html`<progress part="progress" aria-label="Loading the recogniser" ?hidden=${progress === undefined}
    max=${progress?.total ?? nothing} value=${progress?.loaded ?? nothing}></progress>`;
}
