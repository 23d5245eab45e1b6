import { type IDBPDatabase, type OpenDBCallbacks, openDB } from "idb";

/**
 * Returns a function that runs an operation on its own connection to an IndexedDB database. No connection stays open,
 * so none blocks an upgrade or a deletion in another tab.
 */
export function createDatabaseRunner<Schema>(name: string, version: number, callbacks: OpenDBCallbacks<Schema>) {
  return async <Value>(operation: (database: IDBPDatabase<Schema>) => Promise<Value>): Promise<Value> => {
    const database = await openDB<Schema>(name, version, callbacks);
    return operation(database).finally(() => database.close());
  };
}
