import { getErrorMessage } from "../protocol.ts";

/** The longest wait for the response, and for each chunk of its body. */
const IDLE_TIMEOUT_MS = 20_000;
// Bound at import, because the worker replaces the global `fetch` while Pyodide starts.
export const networkFetch = fetch.bind(globalThis);

function concatenateChunks(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const byteCount = chunks.reduce((total, chunk) => total + chunk.length, 0);
  const bytes = new Uint8Array(byteCount);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/**
 * Downloads a whole file. Rejects with an error that names it after an HTTP error, a timeout or a truncated body.
 *
 * @param file Its URL, and its expected size in bytes if that is known.
 * @param onChunk Receives the length of each chunk, in bytes.
 */
export async function downloadFile(
  file: { url: string; size?: number },
  onChunk: (byteCount: number) => void = () => {},
): Promise<Uint8Array<ArrayBuffer>> {
  const abortController = new AbortController();
  const { signal } = abortController;
  const startTimeout = () => setTimeout(() => abortController.abort(new Error("it timed out")), IDLE_TIMEOUT_MS);
  let timeoutId = startTimeout();
  try {
    const response = await networkFetch(file.url, { signal });
    if (!response.ok || !response.body) throw new Error(`the server returned HTTP ${response.status}`);
    const reader = response.body.getReader();
    const chunks = [];
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(timeoutId);
      timeoutId = startTimeout();
      chunks.push(chunk.value);
      onChunk(chunk.value.length);
    }
    const bytes = concatenateChunks(chunks);
    if (file.size !== undefined && bytes.length !== file.size) {
      // Otherwise a retry could get the same corrupt copy from the HTTP cache.
      await networkFetch(file.url, { cache: "reload", signal });
      throw new Error(`it was cut short (${bytes.length} of ${file.size} bytes)`);
    }
    return bytes;
  } catch (error) {
    const fileName = file.url.split("/").pop();
    throw new Error(`could not download ${fileName}: ${getErrorMessage(error)}`);
  } finally {
    clearTimeout(timeoutId);
  }
}
