/** Keeps Python's copy of the gallery, in this tab and in others, equal to the one in IndexedDB. */
import {
  type Annotation,
  type ArgumentsOf,
  type CallerOf,
  type Change,
  type FromWorker,
  type GalleryMethods,
  getErrorMessage,
  type RpcResponse,
  type StoredExample,
  type ValueOf,
} from "../protocol.ts";
import { packRecords } from "../shared/packed-strokes.ts";
import type { Example } from "../types.ts";
import type { Python } from "./python.ts";
import { editExamples, getAllExamples, getExamples } from "./store.ts";

/** Invalid input or a storage failure. The worker itself is still usable. */
export class GalleryError extends Error {}

/** Bounds Python's memory, and the time between heartbeats. */
const SYNC_BATCH_SIZE = 1000;

type Args<Name extends keyof GalleryMethods> = ArgumentsOf<GalleryMethods[Name]>;
type GalleryService = {
  [Name in keyof GalleryMethods]: (args: Args<Name>, buffers: Uint8Array[]) => Promise<ValueOf<GalleryMethods[Name]>>;
};

/** Carries the ids of edited examples. Receivers read the rows themselves, so the order of messages is irrelevant. */
export const channel = new BroadcastChannel("inkmath-gallery");

async function wrapStorageError<Value>(action: "read" | "saved", operation: Promise<Value>): Promise<Value> {
  try {
    return await operation;
  } catch (error) {
    if (error instanceof GalleryError) throw error;
    const isFull = error instanceof Error && error.name === "QuotaExceededError";
    const cause = isFull ? "the browser's storage is full" : getErrorMessage(error);
    throw new GalleryError(`the gallery could not be ${action}: ${cause}`);
  }
}

function getAnnotation({ id, label, guess, confidence }: Example): Annotation {
  return [id, label, guess ?? null, confidence ?? null];
}

function hasSameAnnotation(a?: Example | null, b?: Example | null): boolean {
  return a && b ? JSON.stringify(getAnnotation(a)) === JSON.stringify(getAnnotation(b)) : !a && !b;
}

/** Returns the file's records, and the file without them, or undefined unless it is UTF-8 JSON with `examples`. */
function splitGalleryFile(bytes?: Uint8Array): { records: Example[]; emptyFile: Uint8Array } | undefined {
  try {
    const content = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    if (!Array.isArray(content.examples)) return undefined;
    const emptyFile = new TextEncoder().encode(JSON.stringify({ ...content, examples: [] }));
    return { records: content.examples, emptyFile };
  } catch {
    return undefined;
  }
}

/** `JSON.stringify` exceeds the stack on a deeply nested record. */
function serialiseArguments(args: unknown): string {
  try {
    return JSON.stringify(args);
  } catch {
    throw new GalleryError("too many levels of nesting");
  }
}

export class GallerySync implements GalleryService {
  /** The examples whose strokes or pixels Python has kept from the last validation. */
  private stagedIds = new Set<string>();

  constructor(
    private readonly python: Python,
    private readonly sendMessage: (message: FromWorker) => void,
  ) {}

  /** A failure is reported, and recognition continues with the examples that could be loaded. */
  loadExamples(examples: Promise<Example[]>): Promise<void> {
    return this.reportLoadError(async () => this.syncPython(await examples, []));
  }

  /** Follows an edit in another tab. */
  async reloadExamples(ids: string[]): Promise<void> {
    this.stagedIds.clear(); // these rows have not been validated
    await this.reportLoadError(async () => {
      const stored = await wrapStorageError("read", getExamples(ids));
      const removedIds = ids.filter((id) => !stored.has(id));
      await this.syncPython([...stored.values()], removedIds);
    });
    this.sendMessage({ type: "galleryChange" });
  }

  listExamples(): Promise<Example[]> {
    return wrapStorageError("read", getAllExamples());
  }

  async addInput(args: Args<"addInput">, buffers: Uint8Array[]) {
    const example = await this.callPython("create_record", args, buffers);
    return { id: example.id, changes: await this.mergeExamples({ examples: [example], policy: "replace_labels" }) };
  }

  async mergeExamples({ examples, policy }: Args<"mergeExamples">): Promise<Change[]> {
    return this.mergeValidated({ examples: await this.validateRecords(examples), policy });
  }

  async importFile(args: Args<"importFile">, buffers: Uint8Array[]): Promise<Change[]> {
    const examples = await this.readGalleryFile(args, buffers);
    const changes = await this.mergeValidated({ examples, policy: "keep_labels" });
    return changes.map(({ after, ...change }) => ({ ...change, after: after && { ...after, strokes: [] } }));
  }

  removeExamples({ ids }: Args<"removeExamples">): Promise<Change[]> {
    return this.commitEdit(ids.map(String), async (stored) => new Map([...stored.keys()].map((id) => [id, null])));
  }

  async applyChanges({ changes }: Args<"applyChanges">): Promise<Change[]> {
    const records = changes.flatMap(({ after }) => after ?? []);
    const validated = await this.validateRecords(records);
    const replacements = new Map(validated.map((example) => [example.id, example]));
    const ids = changes.map(({ id }) => id);
    return this.commitEdit(ids, async (stored) => {
      const writes = new Map<string, StoredExample | null>();
      for (const { id, before, after } of changes) {
        if (!hasSameAnnotation(stored.get(id), before)) continue;
        writes.set(id, after && { ...(replacements.get(id) ?? after), added: after.added });
      }
      return writes;
    });
  }

  /** The browser parses JSON many times faster than Pyodide. Python still checks the header and every record. */
  private async readGalleryFile(args: Args<"importFile">, buffers: Uint8Array[]): Promise<Example[]> {
    const parts = splitGalleryFile(buffers[0]);
    if (!parts) return this.markStaged(await this.callPython("read_gallery_file", args, buffers));
    await this.callPython("read_gallery_file", args, [parts.emptyFile]);
    return this.validateRecords(parts.records);
  }

  private async validateRecords(examples: readonly Example[]): Promise<Example[]> {
    const [records, buffers] = packRecords(examples);
    const validated = await this.callPython("validate_records", { records }, buffers);
    const restoreStrokes = (record: (typeof validated)[number], index: number): Example =>
      "picture" in record || "strokes" in record ? record : { ...record, strokes: Object(examples[index]).strokes };
    return this.markStaged(validated.map(restoreStrokes));
  }

  private markStaged(examples: Example[]): Example[] {
    this.stagedIds = new Set(examples.map(({ id }) => id));
    return examples;
  }

  private mergeValidated({ examples, policy }: Args<"mergeExamples">): Promise<Change[]> {
    const ids = examples.map(({ id }) => id);
    return this.commitEdit(ids, async (stored) => {
      const annotations = { stored: [...stored.values()].map(getAnnotation), incoming: examples.map(getAnnotation) };
      const indices = await this.callPython("select_updates", { ...annotations, policy });
      const updates = indices.flatMap((index) => examples[index] ?? []);
      return new Map(updates.map((example) => [example.id, example]));
    });
  }

  private async commitEdit(...edit: Parameters<typeof editExamples>): Promise<Change[]> {
    const changes = await wrapStorageError("saved", editExamples(...edit));
    channel.postMessage(changes.map(({ id }) => id));
    const examples = changes.flatMap(({ after }) => after ?? []);
    const removedIds = changes.flatMap(({ id, after }) => (after ? [] : id));
    await this.syncPython(examples, removedIds);
    this.sendMessage({ type: "galleryChange" });
    return changes;
  }

  /** Loads every valid example, then throws if any was invalid. */
  private async syncPython(examples: Example[], removedIds: string[]): Promise<void> {
    if (removedIds.length) await this.callPython("sync_gallery", { records: [], removed_ids: removedIds });
    const errors = [];
    for (let start = 0; start < examples.length; start += SYNC_BATCH_SIZE) {
      errors.push(...(await this.syncBatch(examples.slice(start, start + SYNC_BATCH_SIZE))));
    }
    if (!errors.length) return;
    throw new GalleryError(`${errors.length} of the gallery's examples could not be loaded: ${errors[0]}`);
  }

  /** Returns one message for each invalid record. Python rejects a batch as a whole, so a rejected one is bisected. */
  private async syncBatch(records: Example[]): Promise<string[]> {
    this.sendMessage({ type: "heartbeat" });
    const response = await this.sendRecords(records);
    if (response.status === "ok") return [];
    if (records.length === 1) return [response.message];
    const middle = records.length >> 1;
    return [...(await this.syncBatch(records.slice(0, middle))), ...(await this.syncBatch(records.slice(middle)))];
  }

  private sendRecords(examples: Example[]): Promise<RpcResponse> {
    if (examples.every(({ id }) => this.stagedIds.has(id))) {
      return this.python("sync_staged", JSON.stringify({ annotations: examples.map(getAnnotation) }));
    }
    const [records, buffers] = packRecords(examples);
    return this.python("sync_gallery", JSON.stringify({ records, removed_ids: [] }), buffers);
  }

  private async reportLoadError(load: () => Promise<void>): Promise<void> {
    try {
      await load();
    } catch (error) {
      if (!(error instanceof GalleryError)) throw error;
      this.sendMessage({ type: "galleryError", message: error.message });
    }
  }

  private readonly callPython: CallerOf<"python"> = async (method, args, buffers) => {
    this.sendMessage({ type: "heartbeat" });
    const response = await this.python(method, serialiseArguments(args), buffers);
    this.sendMessage({ type: "heartbeat" });
    if (response.status !== "ok") throw new GalleryError(response.message);
    return response.value as never;
  };
}
