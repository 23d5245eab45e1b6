/** Starts Pyodide from files that are already in memory. */
import { loadPyodide, type PyodideAPI, type PyodideConfig } from "pyodide";
import createModule from "pyodide/pyodide.asm.mjs";
import type { PackedFile } from "../shared/file-pack.ts";

declare const LOCK_FILE: string;

/** Pyodide requires an index URL. No request is sent to it. */
const PLACEHOLDER_URL = "https://unused.invalid/";
const HEAP_GROWTH_BYTES = 1 << 20;
export const LIBRARY_DIRECTORY = "/lib/python3.14";

/** The members of Emscripten's module that Pyodide's types omit. */
interface EmscriptenModule {
  HEAP8: Int8Array;
  _malloc(byteCount: number): number;
}

/** Returns the size of the WebAssembly memory, in bytes. */
export function getHeapSize(pyodide: PyodideAPI): number {
  return (pyodide as unknown as { _module: EmscriptenModule })._module.HEAP8.length;
}

export function writeFiles(fileSystem: PyodideAPI["FS"], files: readonly PackedFile[]): void {
  for (const [path, bytes] of files) {
    fileSystem.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    fileSystem.writeFile(path, bytes, { canOwn: true });
  }
}

/** Pyodide copies a snapshot into its memory without growing the memory first. */
function growHeap(module: EmscriptenModule, minByteCount: number): void {
  while (module.HEAP8.length < minByteCount) {
    if (!module._malloc(HEAP_GROWTH_BYTES)) return;
  }
}

/**
 * @param wasmModule Pyodide's compiled `.wasm`.
 * @param files The content of the file system.
 * @param snapshot The memory to restore. Without one, the interpreter is able to make one.
 */
export function startPyodide(
  wasmModule: WebAssembly.Module,
  files: readonly PackedFile[],
  snapshot?: Uint8Array,
): Promise<PyodideAPI> {
  const { promise, resolve, reject } = Promise.withResolvers<PyodideAPI>();
  // Pyodide would fetch its own files, and never settle if that or the instantiation failed.
  const filesByUrl = new Map(files.map(([path, bytes]) => [PLACEHOLDER_URL + path, bytes as BodyInit]));
  globalThis.fetch = async (url) => new Response(filesByUrl.get(String(url)));
  WebAssembly.instantiateStreaming = async (_, imports) => {
    const instance = WebAssembly.instantiate(wasmModule, imports);
    instance.catch(reject);
    return { module: wasmModule, instance: await instance };
  };
  const config: PyodideConfig & Record<string, unknown> = {
    indexURL: PLACEHOLDER_URL,
    lockFileContents: LOCK_FILE,
    env: { PYTHONPATH: LIBRARY_DIRECTORY },
    _makeSnapshot: !snapshot,
    _loadSnapshot: snapshot,
    fsInit: async (fileSystem) => writeFiles(fileSystem, files),
    // Linked before Python starts, NumPy has the same memory addresses in every run, as a snapshot requires.
    async createPyodideModule(settings) {
      const dynamicLibraries = files.map(([path]) => path).filter((path) => path.endsWith(".so"));
      const module = await createModule(Object.assign(settings, { dynamicLibraries }));
      if (snapshot) growHeap(module as typeof module & EmscriptenModule, snapshot.length);
      return module;
    },
  };
  loadPyodide(config).then(resolve, reject);
  return promise;
}
