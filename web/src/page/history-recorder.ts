/** Keeps one history entry for each formula, however many results it goes through while it is written. */
import type { DocumentSnapshot } from "../element/document-snapshot.ts";
import type { InkMath, Markup } from "../inkmath.ts";
import { getErrorMessage } from "../protocol.ts";
import { getBoxDistance } from "../shared/geometry.ts";
import { createEntry, createEntryId } from "./history-entry.ts";
import { type HistoryEntry, updateEntries } from "./history-store.ts";
import { createTaskQueue } from "./notices.ts";
import { readStoredValue, writeStoredValue } from "./web-storage.ts";

const LAST_ID_KEY = "inkmath.history.last";

/** Another part of the same screenshot is another formula. */
function haveDisjointCrops(a: DocumentSnapshot, b: DocumentSnapshot): boolean {
  return !!a.crop && !!b.crop && getBoxDistance(a.crop, b.crop) > 0;
}

/** Fires `change` after each write, and after a failed one. */
export class HistoryRecorder extends EventTarget {
  /** Why the latest formula could not be stored. */
  errorMessage?: string;
  /** Orders every access to the store, so that a pending write cannot bring back a deleted entry. */
  readonly enqueueTask = createTaskQueue();
  /** The entry that the next result of the same document replaces. A copied or reopened entry is never one. */
  private draft?: { documentId: number; entry: HistoryEntry };
  /** It survives a reload as the ink does, so that the restored ink does not bring back a deleted entry. */
  private lastEntryId = readStoredValue("sessionStorage", LAST_ID_KEY);
  private lastDocumentId?: number;

  constructor(private readonly element: InkMath) {
    super();
    // `input` alone misses new ink with the same result, and `result` alone misses an edit of the text.
    for (const type of ["result", "input"]) element.addEventListener(type, () => this.handleResult());
    element.addEventListener("choose", () => this.enqueueTask(() => this.keepDraft()));
  }

  private handleResult(): void {
    const { result, pending, documentId, mode } = this.element;
    const snapshot = this.element.getSnapshot();
    if (pending) return;
    const formula = snapshot && result?.mode === "formula" && result.latex ? result : undefined;
    const entryId = snapshot && formula ? createEntryId(snapshot, formula.latex) : "";
    if (snapshot && !result) return; // recognition has failed
    const isSameDocument = documentId === (this.lastDocumentId ?? documentId);
    this.lastDocumentId = documentId;
    if (isSameDocument && entryId === this.lastEntryId) return;
    this.lastEntryId = entryId;
    writeStoredValue("sessionStorage", LAST_ID_KEY, entryId);
    if (snapshot && formula) this.enqueueWrite(() => this.storeFormula(documentId, snapshot, formula));
    else if (result && mode === "auto") this.enqueueWrite(() => this.deleteDraft(documentId));
  }

  private enqueueWrite(write: () => Promise<void>): void {
    void this.enqueueTask(async () => {
      try {
        await write();
      } catch (error) {
        this.errorMessage = getErrorMessage(error); // shown in the History view, because a notice would recur per stroke
      }
      this.dispatchEvent(new Event("change"));
    });
  }

  private async storeFormula(documentId: number, snapshot: DocumentSnapshot, formula: Markup): Promise<void> {
    const previous = this.draft?.documentId === documentId ? this.draft.entry : undefined;
    const replacedIds = previous && !haveDisjointCrops(previous.snapshot, snapshot) ? [previous.id] : [];
    const entry = await createEntry(snapshot, formula, previous);
    const addedIds = await updateEntries([entry], replacedIds);
    const isDraft = addedIds.length > 0 || entry.id === previous?.id;
    this.draft = isDraft ? { documentId, entry } : undefined;
    this.errorMessage = undefined;
  }

  /** The first strokes of one symbol may have been read as a formula. */
  private async deleteDraft(documentId: number): Promise<void> {
    if (this.draft?.documentId !== documentId) return;
    await updateEntries([], [this.draft.entry.id]);
    this.draft = undefined;
  }

  /** Makes the current entry permanent: a later edit of its formula gets a new one. */
  keepDraft(): void {
    this.draft = undefined;
  }
}
