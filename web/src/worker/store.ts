/** The gallery in IndexedDB. Each example is one row, and each edit is one transaction. */
import { type DBSchema, unwrap } from "idb";
import type { Change, StoredExample } from "../protocol.ts";
import { createDatabaseRunner } from "../shared/database.ts";
import type { Example } from "../types.ts";

const DATABASE_NAME = "inkmath";
const DATABASE_VERSION = 1;
/** For more ids, one request for all keys costs less than a request for each id that is not stored. */
const MAX_UNFILTERED_IDS = 1000;

interface Schema extends DBSchema {
  examples: { key: string; value: StoredExample };
}

/** The stored examples among some ids. */
export type StoredExamples = Map<string, StoredExample>;

const useDatabase = createDatabaseRunner<Schema>(DATABASE_NAME, DATABASE_VERSION, {
  upgrade: (database) => database.createObjectStore("examples", { keyPath: "id" }),
});

interface ReadableStore {
  get(id: string): Promise<StoredExample | undefined>;
  getAllKeys(): Promise<string[]>;
}

async function getRows(store: ReadableStore, ids: readonly string[]): Promise<StoredExamples> {
  const storedIds = ids.length > MAX_UNFILTERED_IDS ? new Set(await store.getAllKeys()) : undefined;
  const rows = await Promise.all(ids.filter((id) => storedIds?.has(id) ?? true).map((id) => store.get(id)));
  return new Map(rows.flatMap((row) => (row ? [[row.id, row]] : [])));
}

/** Returns every example, oldest first. */
export async function getAllExamples(): Promise<Example[]> {
  const rows = await useDatabase((database) => database.getAll("examples"));
  return rows.sort((a, b) => (a.added ?? 0) - (b.added ?? 0)).map(({ added: _, ...example }) => example);
}

export function getExamples(ids: readonly string[]): Promise<StoredExamples> {
  return useDatabase(async (database) => {
    const transaction = database.transaction("examples");
    const [rows] = await Promise.all([getRows(transaction.store, ids), transaction.done]);
    return rows;
  });
}

/**
 * Reads the rows of `ids`, and writes what `planWrites` returns for them (null deletes), in one transaction.
 * IndexedDB serialises it with those of other tabs. `planWrites` may wait only for microtasks: the transaction
 * commits at the end of the task.
 */
export function editExamples(
  ids: readonly string[],
  planWrites: (stored: StoredExamples) => Promise<Map<string, StoredExample | null>>,
): Promise<Change[]> {
  return useDatabase(async (database) => {
    const { store, done } = database.transaction("examples", "readwrite");
    async function writeRows(): Promise<Change[]> {
      const stored = await getRows(store, ids);
      const writes = await planWrites(stored);
      const now = Date.now();
      const changes = [...writes].map(([id, example], index) => {
        const before = stored.get(id) ?? null;
        const added = before?.added ?? example?.added ?? now + index / writes.size;
        return { id, before, after: example && { ...example, added } };
      });
      // A failed request aborts the transaction and rejects `done`, so no request needs a promise of its own.
      const rawStore = unwrap(store);
      for (const { id, after } of changes) {
        if (after) rawStore.put(after);
        else rawStore.delete(id);
      }
      return changes;
    }
    const [changes] = await Promise.all([writeRows(), done]);
    return changes;
  });
}
