/** Web Storage that may be denied or full. A value then lasts only as long as its caller keeps it. */

type StorageName = "localStorage" | "sessionStorage";

export function readStoredValue(storageName: StorageName, key: string): string | null {
  try {
    return window[storageName].getItem(key);
  } catch {
    return null;
  }
}

export function writeStoredValue(storageName: StorageName, key: string, value: string): void {
  try {
    window[storageName].setItem(key, value);
  } catch {
    // Nothing depends on the write.
  }
}
