/** Batch labelling: the user labels one example of each class, and the others get guesses. */
import { limits } from "inkmath:site";
import { html, nothing, render } from "lit";
import { checkLimit } from "../client/inputs.ts";
import type { InkMath } from "../inkmath.ts";
import { openChooser } from "../shared/chooser.ts";
import { INPUT_FILE_TYPES } from "../shared/files.ts";
import { formatCount, formatPercent } from "../shared/text.ts";
import { renderThumbnail } from "../shared/thumbnail.ts";
import {
  appendEntries,
  applyResult,
  type BatchEntry,
  getEntryKey,
  isConfidentGuess,
  MIN_CONFIRMED_CONFIDENCE,
  sortForReview,
} from "./batch-entries.ts";
import { focusSummary, renderButton, renderFileButton, renderSummary } from "./controls.ts";
import { renderExampleTile } from "./example-tile.ts";
import { findReplacedLabels, getDisplayLabel } from "./gallery-changes.ts";
import { saveGallery } from "./gallery-export.ts";
import { createTaskQueue, runReportingErrors, showNotice } from "./notices.ts";
import { TileGrid } from "./tile-grid.ts";
import type { View } from "./view.ts";

const EMPTY_MESSAGE =
  "Drop or open many drawings or images (InkML, JSON, PNG and others), one symbol to a file. Name one of each kind, and inkmath names the rest.";
const MAX_LISTED_ERRORS = 20;
const SUGGESTION_COUNT = 6;

export function createBatchView(section: HTMLElement, element: InkMath): View {
  /** Every read and write of `entries` after a user action goes through this queue, so none overwrites another. */
  const enqueueTask = createTaskQueue();
  const grid = new TileGrid(getEntryKey, renderView);
  let entries: BatchEntry[] = [];
  let replacedLabels = new Map<string, string>();
  let showsChangedOnly = false;
  let fileErrors: string[] = [];

  /** Replaces `entries`, with new guesses. After an error they are unchanged. */
  async function setEntries(updated: BatchEntry[]): Promise<void> {
    const recognizer = await element.recognizer();
    const examples = [...new Map(updated.map((entry) => [entry.id, entry])).values()];
    const results = examples.some(({ label }) => label) ? await recognizer.label(examples) : [];
    const resultsById = new Map(examples.map(({ id }, index) => [id, results[index]]));
    const previousEntries = entries;
    entries = updated.map((entry) => applyResult(entry, resultsById.get(entry.id)));
    replacedLabels = findReplacedLabels(previousEntries, entries);
    showsChangedOnly = false;
    renderView();
  }

  function setLabels(labels: Map<string, string | undefined>): Promise<void> {
    return setEntries(entries.map((entry) => ({ ...entry, label: labels.get(entry.id) ?? entry.label })));
  }

  function offerUndo(message: string, undo: () => Promise<void>): void {
    const run = () => enqueueTask(() => undo().then(() => showNotice("Restored.")));
    showNotice(message, { label: "Undo", run });
  }

  /** Confirms the guesses that were visible at the click, not those that a pending task produces. */
  function confirmGuesses(): Promise<void> {
    const confirmed = entries.filter(isConfidentGuess);
    return enqueueTask(async () => {
      const labelledIds = new Set(entries.flatMap(({ id, label }) => (label ? id : [])));
      const labels = new Map(confirmed.filter(({ id }) => !labelledIds.has(id)).map(({ id, guess }) => [id, guess]));
      await setLabels(labels);
      const clearLabel = (entry: BatchEntry) =>
        labels.get(entry.id) === entry.label ? { ...entry, label: null } : entry;
      offerUndo(`Confirmed ${formatCount(labels.size, "example")}.`, () => setEntries(entries.map(clearLabel)));
    });
  }

  /** Removes `selection`, or every entry. */
  function removeEntries(selection?: BatchEntry[]): Promise<void> {
    return enqueueTask(async () => {
      const keys = new Set((selection ?? entries).map(getEntryKey));
      const removed = entries.filter((entry) => keys.has(getEntryKey(entry)));
      if (!removed.length) return; // a double click must not replace the undo action
      await setEntries(entries.filter((entry) => !keys.has(getEntryKey(entry))));
      focusSummary(section);
      const restoreEntries = () => setEntries(appendEntries(entries, removed));
      offerUndo(`Removed ${formatCount(removed.length, "symbol")} from the list.`, restoreEntries);
    });
  }

  async function addToGallery(): Promise<void> {
    const { gallery } = await element.recognizer();
    const examples = entries.map(({ file: _, ...example }) => example);
    const changes = await gallery.mergeExamples(examples, "replace_labels");
    const addedCount = changes.filter(({ before }) => !before).length;
    const updatedCount = changes.length - addedCount;
    const updates = updatedCount ? `, and updated ${updatedCount}` : "";
    const advice = entries.some(({ guess }) => guess) ? " Guesses teach nothing until you confirm them." : "";
    showNotice(`Added ${formatCount(addedCount, "example")} to the gallery${updates}.${advice}`);
  }

  function addFiles(files: File[]): Promise<void> {
    showNotice(`Reading ${formatCount(files.length, "file")}…`);
    return enqueueTask(async () => {
      const recognizer = await element.recognizer();
      const results = await recognizer.readBatchFiles(files);
      fileErrors = [];
      const added = results.flatMap((result, index) => {
        const file = files[index]?.name ?? "";
        if (!("error" in result)) return result.map((example) => ({ file, ...example }));
        fileErrors.push(`${file}: ${result.error}.`);
        return [];
      });
      const updated = appendEntries(entries, added);
      checkLimit(updated.length, limits.batchInputs, "items to label");
      await setEntries(updated);
      showNotice(`Read ${formatCount(files.length - fileErrors.length, "file")}.`);
    });
  }

  async function chooseLabel(entry: BatchEntry): Promise<void> {
    const recognizer = await element.recognizer();
    const { candidates } = await recognizer.recognize(entry, { mode: "symbol", top: SUGGESTION_COUNT });
    // A double click, or navigation, may have happened during the recognition.
    if (section.hidden || document.querySelector("dialog")) return;
    const currentLabel = getDisplayLabel(entry);
    const suggestions = currentLabel ? [{ id: currentLabel }, ...candidates] : candidates;
    const onChoice = (label: string) =>
      enqueueTask(async () => {
        await setLabels(new Map([[entry.id, label]]));
        focusSummary(section);
      });
    const header = renderThumbnail(entry);
    openChooser(document.body, { title: `Name ${entry.file}`, header, suggestions, examples: entries, onChoice });
  }

  function renderTile(entry: BatchEntry) {
    const { label, guess, confidence = 0 } = entry;
    const caption = label ? "your label" : guess && formatPercent(confidence);
    return renderExampleTile({
      example: entry,
      text: getDisplayLabel(entry) ?? "name it",
      title: entry.file,
      previousLabel: replacedLabels.get(entry.id),
      isHighlighted: !!label,
      footer: [caption ? html`<small>${caption}</small>` : nothing, grid.renderCheckbox(entry, entry.file)],
      onClick: () => runReportingErrors(() => chooseLabel(entry)),
    });
  }

  function getSummary(changedCount: number): string {
    if (!entries.length) return EMPTY_MESSAGE;
    const labelledCount = entries.filter(({ label }) => label).length;
    const changes = changedCount ? ` The last edit changed ${changedCount}.` : "";
    const advice = labelledCount
      ? "The least sure come first: click one to correct or confirm it."
      : "Click one of each kind to name it.";
    return `${formatCount(entries.length, "symbol")}, ${labelledCount} named by you.${changes} ${advice}`;
  }

  function renderFileErrors() {
    if (!fileErrors.length) return nothing;
    const details = fileErrors.slice(0, MAX_LISTED_ERRORS).join(" ");
    return html`<p class="hint error">Could not read ${formatCount(fileErrors.length, "file")}. ${details}</p>`;
  }

  function toggleChangedOnly(): void {
    showsChangedOnly = !showsChangedOnly;
    renderView();
  }

  function renderView(): void {
    const changedEntries = entries.filter(({ id }) => replacedLabels.has(id));
    const listedEntries = sortForReview(showsChangedOnly ? changedEntries : entries);
    const hasEntries = entries.length > 0;
    const confirmLabel = `Confirm guesses from ${formatPercent(MIN_CONFIRMED_CONFIDENCE)}`;
    const template = html`<div class="row bar">
        ${renderFileButton("Open files…", INPUT_FILE_TYPES, addFiles)}
        ${renderButton(confirmLabel, confirmGuesses, entries.some(isConfidentGuess))}
        ${renderButton("Export", () => enqueueTask(() => saveGallery("inkmath-labelled", entries)), hasEntries)}
        ${renderButton("Add to my gallery", () => enqueueTask(addToGallery), hasEntries)}
        ${renderButton("Start again", removeEntries, hasEntries)}
        <button type="button" aria-pressed=${showsChangedOnly} ?disabled=${!changedEntries.length} @click=${toggleChangedOnly}>
          Changed only
        </button>
        ${grid.renderSelectionButtons(listedEntries, removeEntries)}
      </div>
      ${renderSummary(getSummary(changedEntries.length))} ${renderFileErrors()}
      ${grid.renderTiles(listedEntries, renderTile)}`;
    render(template, section);
  }

  addEventListener("beforeunload", (event) => {
    if (entries.some(({ label }) => label)) event.preventDefault();
  });
  return { show: renderView, openFiles: addFiles };
}
