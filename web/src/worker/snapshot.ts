/** A snapshot of Python after initialisation, cached so that a later visit starts faster. */
import { joinFiles, type PackedFile, splitFiles } from "../shared/file-pack.ts";

const CACHE_NAME = "inkmath-snapshot";

export interface Snapshot {
  memory: Uint8Array;
  /** The files that Python may still read. They are not compressed, unlike the library's. */
  files: PackedFile[];
}

/** Returns undefined if there is none for `key`, or if Cache Storage is unavailable. Its body is read on demand. */
export async function findSnapshot(key: string): Promise<(() => Promise<Snapshot>) | undefined> {
  const response = await globalThis.caches?.match(key, { cacheName: CACHE_NAME }).catch(() => undefined);
  if (!response) return undefined;
  return async () => {
    const [memory, ...files] = splitFiles(new Uint8Array(await response.arrayBuffer()));
    if (!memory) throw new Error("the snapshot is empty");
    return { memory: memory[1], files };
  };
}

/** Deletes any cached snapshot, and stores `snapshot` if it is given. */
export async function replaceSnapshot(key: string, snapshot?: Snapshot): Promise<void> {
  // Copied before the first `await`, because Python may change the files.
  const content = snapshot && joinFiles([["memory", snapshot.memory], ...snapshot.files]);
  try {
    await caches.delete(CACHE_NAME);
    if (!content) return;
    const cache = await caches.open(CACHE_NAME);
    await cache.put(key, new Response(content));
  } catch {
    // Cache Storage is unavailable or full, so the next visit starts without a snapshot.
  }
}
