import { galleryHeader, limits } from "inkmath:site";
import type { CallerOf, Change, MergePolicy } from "../protocol.ts";
import type { Example, Input } from "../types.ts";
import { encodeFile, encodeInput } from "./inputs.ts";

let hasRequestedPersistence = false;

/** Without it, a browser may evict the gallery when storage is low, or after a week without a visit. */
function requestPersistentStorage(): void {
  if (hasRequestedPersistence) return;
  hasRequestedPersistence = true;
  navigator.storage?.persist?.().catch(() => {});
}

function createGalleryFile(examples: readonly Example[]): Blob {
  return new Blob([JSON.stringify({ ...galleryHeader, examples })], { type: "application/json" });
}

/** Returns one gallery file, or several if one would be too large to import. */
export function createGalleryFiles(examples: readonly Example[]): Blob[] {
  const headerSize = createGalleryFile([]).size;
  const encoder = new TextEncoder();
  const files = [];
  let start = 0;
  let fileSize = headerSize;
  for (const [index, example] of examples.entries()) {
    const recordSize = encoder.encode(JSON.stringify(example)).length + 1; // with its comma
    if (fileSize + recordSize > limits.fileBytes) {
      files.push(createGalleryFile(examples.slice(start, index)));
      start = index;
      fileSize = headerSize;
    }
    fileSize += recordSize;
  }
  return [...files, createGalleryFile(examples.slice(start))];
}

/**
 * Taught examples, stored in this origin's IndexedDB. Fires `change`, also for an edit in another tab, and `error`
 * when `loadError` is set.
 */
export class Gallery extends EventTarget {
  private readonly callGallery: CallerOf<"gallery">;
  private readonly getLoadError: () => Error | undefined;

  /** @internal */
  constructor(callGallery: CallerOf<"gallery">, getLoadError: () => Error | undefined) {
    super();
    this.callGallery = callGallery;
    this.getLoadError = getLoadError;
  }

  /** Why some or all stored examples take no part in recognition, or undefined if all were loaded. */
  get loadError(): Error | undefined {
    return this.getLoadError();
  }

  /** Teaches an example, or adds an unlabelled one if `label` is null. Returns its id. */
  async add(input: Input, label: string | null): Promise<string> {
    const buffers: Uint8Array[] = [];
    const source = await encodeInput(input, buffers);
    const { id, changes } = await this.callGallery("addInput", { source, label: label ?? null }, buffers);
    this.reportEdit(changes);
    return id;
  }

  /** Returns every example, oldest first. */
  list(): Promise<Example[]> {
    return this.callGallery("listExamples", {});
  }

  /** Stores examples as `list` returns them, with these labels: to relabel, or to undo a removal. */
  async put(examples: readonly Example[]): Promise<void> {
    await this.mergeExamples(examples, "replace_all");
  }

  /** Deletes examples by id. An unknown id is ignored. */
  async remove(ids: string | readonly string[]): Promise<void> {
    this.reportEdit(await this.callGallery("removeExamples", { ids: [ids].flat() }));
  }

  /** Returns every example as a gallery file. */
  async export(): Promise<Blob> {
    return createGalleryFile(await this.list());
  }

  /** Merges a gallery file. Stored labels stay. Returns the number of examples that were added or changed. */
  async import(file: Blob): Promise<number> {
    const buffers: Uint8Array[] = [];
    const source = await encodeFile(file, buffers);
    return this.reportEdit(await this.callGallery("importFile", { source }, buffers)).length;
  }

  /** @internal */
  async mergeExamples(examples: readonly Example[], policy: MergePolicy): Promise<Change[]> {
    return this.reportEdit(await this.callGallery("mergeExamples", { examples, policy }));
  }

  /**
   * Applies those changes whose `before` still matches the stored example, and returns them. Fires no `edit`.
   * @internal
   */
  applyChanges(changes: readonly Change[]): Promise<Change[]> {
    return this.callGallery("applyChanges", { changes });
  }

  /** Fires the internal `edit` event, from which the page builds its undo history. */
  private reportEdit(changes: Change[]): Change[] {
    if (changes.some((change) => change.after)) requestPersistentStorage();
    if (changes.length) this.dispatchEvent(new CustomEvent<Change[]>("edit", { detail: changes }));
    return changes;
  }
}
