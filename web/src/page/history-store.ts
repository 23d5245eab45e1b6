/** Recent formulas, in an IndexedDB database that only the page opens. */
import type { DBSchema } from "idb";
import type { DocumentSnapshot } from "../element/document-snapshot.ts";
import { createDatabaseRunner } from "../shared/database.ts";
import type { Format } from "../types.ts";

const DATABASE_NAME = "inkmath-history";
const DATABASE_VERSION = 1;
export const MAX_ENTRY_COUNT = 100;
const MAX_IMAGE_BYTES = 100_000_000;

export interface HistoryEntry {
  id: string;
  /** Milliseconds since the epoch. */
  time: number;
  markup: Record<Format, string>;
  snapshot: DocumentSnapshot;
  /** A reduced copy of the snapshot's image, within its crop. */
  thumbnail?: Blob;
  imageBytes: number;
}

interface Schema extends DBSchema {
  entries: { key: string; value: HistoryEntry; indexes: { timeAndSize: [number, number] } };
}

const useDatabase = createDatabaseRunner<Schema>(DATABASE_NAME, DATABASE_VERSION, {
  upgrade(database) {
    const store = database.createObjectStore("entries", { keyPath: "id" });
    store.createIndex("timeAndSize", ["time", "imageBytes"]);
  },
});

/** Returns every entry, newest first. */
export async function listEntries(): Promise<HistoryEntry[]> {
  const entries = await useDatabase((database) => database.getAllFromIndex("entries", "timeAndSize"));
  return entries.reverse();
}

/**
 * In one transaction, deletes the entries `deletedIds`, stores `entries`, and evicts the oldest beyond the limits.
 *
 * @returns The ids among `entries` that were not stored before.
 */
export function updateEntries(entries: readonly HistoryEntry[], deletedIds: readonly string[]): Promise<string[]> {
  return useDatabase(async (database) => {
    const { store, done } = database.transaction("entries", "readwrite");

    async function evictEntries(): Promise<void> {
      let entryCount = 0;
      let imageBytes = 0;
      // A key cursor, so that no entry's ink is deserialised.
      let cursor = await store.index("timeAndSize").openKeyCursor(null, "prev");
      for (; cursor; cursor = await cursor.continue()) {
        const entryBytes = cursor.key[1];
        entryCount += 1;
        imageBytes += entryBytes;
        const exceedsImageLimit = entryBytes > 0 && imageBytes > MAX_IMAGE_BYTES && entryCount > 1;
        if (entryCount > MAX_ENTRY_COUNT || exceedsImageLimit) await store.delete(cursor.primaryKey);
      }
    }

    async function writeEntries(): Promise<string[]> {
      const storedIds = new Set(await store.getAllKeys());
      await Promise.all([...deletedIds.map((id) => store.delete(id)), ...entries.map((entry) => store.put(entry))]);
      await evictEntries();
      return entries.map(({ id }) => id).filter((id) => !storedIds.has(id));
    }

    const [addedIds] = await Promise.all([writeEntries(), done]);
    return addedIds;
  });
}
