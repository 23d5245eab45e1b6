/** An archive of files: one line of JSON with each file's path and size, followed by the files' bytes. */

export type PackedFile = [path: string, bytes: Uint8Array];

const LINE_FEED = 10;
/** Pyodide reads a snapshot through a `Uint32Array`. */
const ALIGNMENT_BYTES = 4;

/** Returns views of `bytes`. */
export function splitFiles(bytes: Uint8Array): PackedFile[] {
  let offset = bytes.indexOf(LINE_FEED) + 1;
  const indexJson = new TextDecoder().decode(bytes.subarray(0, offset));
  const index: [path: string, size: number][] = JSON.parse(indexJson);
  const files: PackedFile[] = [];
  for (const [path, size] of index) {
    files.push([path, bytes.subarray(offset, offset + size)]);
    offset += size;
  }
  return files;
}

/** The inverse of `splitFiles`. The first file starts at an aligned offset. */
export function joinFiles(files: readonly PackedFile[]): Blob {
  const index = new Blob([JSON.stringify(files.map(([path, bytes]) => [path, bytes.length]))]);
  const padding = " ".repeat(ALIGNMENT_BYTES - 1 - (index.size % ALIGNMENT_BYTES));
  return new Blob([index, padding, "\n", ...files.map(([, bytes]) => bytes as BlobPart)]);
}

/** As `splitFiles`, for the gzip archives that the build writes. */
export async function unpackFiles(archive: Uint8Array<ArrayBuffer>): Promise<PackedFile[]> {
  const stream = new Blob([archive]).stream().pipeThrough(new DecompressionStream("gzip"));
  return splitFiles(new Uint8Array(await new Response(stream).arrayBuffer()));
}
