/** Recent formulas, to copy, reopen or delete. */
import { html, nothing, render } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import type { InkMath } from "../inkmath.ts";
import { formatCount } from "../shared/text.ts";
import { renderThumbnail } from "../shared/thumbnail.ts";
import { focusSummary, renderButton, renderDeleteButton, renderSummary } from "./controls.ts";
import { HistoryRecorder } from "./history-recorder.ts";
import { type HistoryEntry, listEntries, MAX_ENTRY_COUNT, updateEntries } from "./history-store.ts";
import { copyWithNotice, runReportingErrors, showNotice } from "./notices.ts";
import type { View } from "./view.ts";

const EMPTY_MESSAGE = "No formulas yet. Those that you write or paste are kept here, on this device.";
const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** An image is drawn on a canvas, because an `<img>` would need `blob:` in the content security policy. */
function renderInput({ snapshot, thumbnail }: HistoryEntry): Element {
  if (!thumbnail) return renderThumbnail({ strokes: snapshot.strokes });
  const canvas = document.createElement("canvas");
  void runReportingErrors(async () => {
    const bitmap = await createImageBitmap(thumbnail);
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  });
  return canvas;
}

/** Also starts recording. `showFormula` is called before an entry is reopened, to show the element. */
export function createHistoryView(section: HTMLElement, element: InkMath, showFormula: () => void): View {
  const recorder = new HistoryRecorder(element);
  let entries: HistoryEntry[] = [];

  function refreshList(): Promise<void> {
    return recorder.enqueueTask(async () => {
      if (section.hidden) return;
      entries = await listEntries();
      renderView();
    });
  }

  /** Deletes `entry`, or else every stored entry, including any that another tab has added. */
  async function deleteEntries(entry?: HistoryEntry): Promise<void> {
    await recorder.enqueueTask(async () => {
      const deleted = entry ? [entry] : await listEntries();
      if (!deleted.length) return; // a double click must not replace the undo action
      const deletedIds = deleted.map(({ id }) => id);
      await updateEntries([], deletedIds);
      showNotice(`Deleted ${formatCount(deleted.length, "formula")}.`, {
        label: "Undo",
        run: () => restoreEntries(deleted),
      });
    });
    await refreshList();
    focusSummary(section);
  }

  async function restoreEntries(deleted: HistoryEntry[]): Promise<void> {
    await recorder.enqueueTask(() => updateEntries(deleted, []));
    await refreshList();
  }

  async function reopenEntry({ snapshot }: HistoryEntry): Promise<void> {
    await recorder.enqueueTask(() => recorder.keepDraft());
    showFormula();
    await element.restoreSnapshot(snapshot);
    element.focus();
  }

  function renderEntry(entry: HistoryEntry) {
    const { latex } = entry.markup;
    const text = entry.markup[element.format];
    const handleReopen = () => runReportingErrors(() => reopenEntry(entry));
    return html`<li class="tile-frame">
      <button type="button" class="input" aria-label="Reopen ${latex}" title="Reopen" @click=${handleReopen}>
        ${guard([entry.id], () => renderInput(entry))}
      </button>
      <code>${text}</code>
      <div class="row">
        <time>${timeFormat.format(entry.time)}</time>
        ${renderDeleteButton(latex, () => deleteEntries(entry))}
        <button type="button" aria-label="Copy ${latex}" @click=${() => copyWithNotice(text)}>Copy</button>
      </div>
    </li>`;
  }

  function renderView(): void {
    const summary = `${formatCount(entries.length, "formula")}. This device keeps the last ${MAX_ENTRY_COUNT}. Click one to reopen it.`;
    const { errorMessage } = recorder;
    const template = html`<div class="row heading">
        ${renderSummary(entries.length ? summary : EMPTY_MESSAGE)}
        ${renderButton("Delete all", deleteEntries, entries.length > 0)}
      </div>
      ${errorMessage ? html`<p class="hint error">The last formula could not be saved: ${errorMessage}</p>` : nothing}
      <ul class="grid history">
        ${repeat(entries, ({ id }) => id, renderEntry)}
      </ul>`;
    render(template, section);
  }

  recorder.addEventListener("change", refreshList);
  return { show: refreshList };
}
