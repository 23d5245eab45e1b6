/** The taught examples: list, relabel, delete, undo, export and import. */
import { html, nothing, render } from "lit";
import type { Example, Gallery, InkMath } from "../inkmath.ts";
import { type Change, getErrorMessage } from "../protocol.ts";
import { openChooser } from "../shared/chooser.ts";
import { formatCount, formatPercent } from "../shared/text.ts";
import { renderThumbnail } from "../shared/thumbnail.ts";
import {
  focusSummary,
  renderButton,
  renderDeleteButton,
  renderFileButton,
  renderSearchField,
  renderSummary,
} from "./controls.ts";
import { renderExampleTile } from "./example-tile.ts";
import { combineChanges, findReplacedLabels, getDisplayLabel, invertChanges } from "./gallery-changes.ts";
import { saveGallery } from "./gallery-export.ts";
import { createTaskQueue, runReportingErrors, showNotice, showPersistentNotice } from "./notices.ts";
import { TileGrid } from "./tile-grid.ts";
import type { View } from "./view.ts";

const EMPTY_MESSAGE =
  "Nothing here yet. Draw a symbol and press Teach beside the right card: inkmath learns your hand, and symbols of your own.";

export function createGalleryView(section: HTMLElement, element: InkMath): View {
  /** Every edit made in this tab, in any view, oldest first. */
  const undoStack: Change[][] = [];
  const enqueueTask = createTaskQueue();
  const grid = new TileGrid<Example>(({ id }) => id, renderView);
  /** Undefined until the gallery has loaded. */
  let examples: Example[] | undefined;
  let replacedLabels = new Map<string, string>();
  let query = "";

  /** Adding the same listener again has no effect. */
  async function getGallery(): Promise<Gallery> {
    const { gallery } = await element.recognizer();
    gallery.addEventListener("change", refreshList);
    gallery.addEventListener("edit", handleEdit);
    return gallery;
  }

  function enqueueGalleryTask(task: (gallery: Gallery) => unknown): Promise<void> {
    return enqueueTask(async () => task(await getGallery()));
  }

  function handleEdit(event: Event): void {
    pushUndo((event as CustomEvent<Change[]>).detail);
  }

  function pushUndo(changes: Change[]): void {
    undoStack.push(changes);
    renderView();
  }

  async function undoLastEdit(gallery: Gallery): Promise<void> {
    const changes = undoStack.at(-1);
    if (!changes) return;
    const appliedChanges = await gallery.applyChanges(invertChanges(changes));
    const conflictCount = changes.length - appliedChanges.length;
    undoStack.splice(undoStack.lastIndexOf(changes), 1);
    renderView();
    if (conflictCount)
      showNotice(`Not undone for ${formatCount(conflictCount, "example")} since changed in another tab.`);
  }

  /** Applies `changes` as one undo step, except to examples that have been edited since they were rendered. */
  function editExamples(changes: Change[]): Promise<void> {
    return enqueueGalleryTask(async (gallery) => {
      const appliedChanges = await gallery.applyChanges(changes);
      if (appliedChanges.length) pushUndo(appliedChanges);
      focusSummary(section);
      const conflictCount = changes.length - appliedChanges.length;
      if (!conflictCount) return;
      throw new Error(`${formatCount(conflictCount, "example")} changed in the meantime, so the newer edit was kept`);
    });
  }

  function deleteExamples(deleted: Example[]): Promise<void> {
    return editExamples(deleted.map((example) => ({ id: example.id, before: example, after: null })));
  }

  async function exportGallery(gallery: Gallery): Promise<void> {
    saveGallery("inkmath-gallery", await gallery.list());
  }

  /** Imports every valid file, as one undo step, and reports the others. */
  function importFiles(files: File[]): Promise<void> {
    return enqueueGalleryTask(async (gallery) => {
      const undoDepth = undoStack.length;
      const errors = [];
      let importedCount = 0;
      for (const file of files) {
        try {
          importedCount += await gallery.import(file);
        } catch (error) {
          errors.push(`${file.name}: ${getErrorMessage(error)}`);
        }
      }
      const changes = undoStack.splice(undoDepth).flat();
      if (changes.length) pushUndo(combineChanges(changes));
      const message = `Imported ${formatCount(importedCount, "new example")}.`;
      if (errors.length) showPersistentNotice(`${message} Could not import ${errors.join("; ")}.`);
      else showNotice(message);
    });
  }

  async function refreshList(): Promise<void> {
    if (section.hidden) return;
    await runReportingErrors(async () => {
      const gallery = await getGallery();
      const updated = await gallery.list();
      replacedLabels = findReplacedLabels(examples ?? [], updated);
      examples = updated;
      renderView();
    });
  }

  function handleQuery(text: string): void {
    query = text;
    grid.resetLength();
    renderView();
  }

  function renderTile(example: Example) {
    const { id, guess, confidence = 0 } = example;
    const text = getDisplayLabel(example) ?? "no label";
    const title = `Relabel ${text}`;
    const onChoice = (label: string) => editExamples([{ id, before: example, after: { ...example, label } }]);
    const onClick = () => {
      const suggestions = guess ? [{ id: guess }] : [];
      openChooser(document.body, { title, header: renderThumbnail(example), suggestions, examples, onChoice });
    };
    const footer = [
      guess ? html`<small>guess, ${formatPercent(confidence)}</small>` : nothing,
      renderDeleteButton(text, () => deleteExamples([example])),
      grid.renderCheckbox(example, text),
    ];
    const previousLabel = replacedLabels.get(id);
    return renderExampleTile({ example, text, title: "Relabel", ariaLabel: title, previousLabel, footer, onClick });
  }

  function getSummary(matchCount: number): string {
    if (!examples) return "Loading the gallery…";
    if (!examples.length) return EMPTY_MESSAGE;
    return `${formatCount(matchCount, "example")}, kept in this browser. Export them to keep a copy.`;
  }

  function renderView(): void {
    const matchesQuery = (example: Example) => (getDisplayLabel(example) ?? "").includes(query);
    const matches = examples?.filter(matchesQuery).reverse() ?? [];
    const template = html`<div class="row bar">
        ${renderSearchField("Filter by label", handleQuery)}
        ${renderButton("Undo", () => enqueueGalleryTask(undoLastEdit), undoStack.length > 0)}
        ${renderButton("Export", () => enqueueGalleryTask(exportGallery), !!examples?.length)}
        ${renderFileButton("Import…", ".json", importFiles)} ${grid.renderSelectionButtons(matches, deleteExamples)}
      </div>
      ${renderSummary(getSummary(matches.length))} ${grid.renderTiles(matches, renderTile)}`;
    render(template, section);
  }

  element.addEventListener("ready", () => runReportingErrors(getGallery));
  renderView();
  return { show: refreshList, openFiles: importFiles };
}
