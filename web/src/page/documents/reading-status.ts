import { html, nothing } from "lit";
import { formatError } from "../../element/views/status.ts";
import { renderButton } from "../controls.ts";
import type { DocumentReader } from "./document-reader.ts";

interface ReadingStatus {
  text: string;
  /** From 0 to 1, or undefined if nothing is being read. */
  progress?: number;
  canResume: boolean;
  cancel(): void;
  resume(): void;
}

/** The summary of what has been read, with the progress bar and its Cancel or Resume button. */
export function renderReadingStatus({ text, progress, canResume, cancel, resume }: ReadingStatus) {
  const isReading = progress !== undefined;
  const button = renderButton(isReading ? "Cancel" : "Resume", isReading ? cancel : resume);
  return html`<div class="row reading-status">
    <p class="hint summary">${text}</p>
    ${isReading ? html`<progress aria-label="Reading" value=${progress}></progress>` : nothing}
    ${isReading || canResume ? button : nothing}
  </div>`;
}

export function renderReadingError({ name, error }: DocumentReader) {
  return error ? html`<p class="hint error" role="alert">${name}: ${formatError(error.cause)}</p>` : nothing;
}
