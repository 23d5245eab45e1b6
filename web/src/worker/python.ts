/** Starts Python from the site's own files, and calls the methods of its `Bridge`. */
import type { PyodideAPI } from "pyodide";
import { type Assets, getErrorMessage, type RpcResponse } from "../protocol.ts";
import { downloadFile, networkFetch } from "../shared/download.ts";
import { type PackedFile, unpackFiles } from "../shared/file-pack.ts";
import type { Progress } from "../types.ts";
import { getHeapSize, LIBRARY_DIRECTORY, startPyodide, writeFiles } from "./pyodide.ts";
import { findSnapshot, replaceSnapshot, type Snapshot } from "./snapshot.ts";

/** `warm_up` loads the symbol model, so that the snapshot includes it. The value lists the imported files. */
const STARTUP_SCRIPT = `
import gc, sys
from inkmath.browser.bridge import Bridge
bridge = Bridge()
bridge.warm_up()
call = bridge.call
gc.freeze()
"\\n".join(getattr(module, "__file__", None) or "" for module in sys.modules.values())
`;

/** After this time the `.wasm` is evidently not cached, and it is downloaded with progress instead. */
const CACHED_WASM_TIMEOUT_MS = 5000;

type ProgressListener = (progress: Progress) => void;
/** The call must be repeated after an asset has been downloaded. */
type MissingAssetResponse =
  { status: "missing_model"; part: string; message: string } | { status: "missing_modules"; message: string };
/** Calls a method of `Bridge` with JSON arguments, and downloads any model component or modules that it needs. */
export type Python = (method: string, args: string, buffers?: Uint8Array[]) => Promise<RpcResponse>;

function getWeightsPath(componentName: string): string {
  return `${LIBRARY_DIRECTORY}/site-packages/inkmath/weights/${componentName}.npz`;
}

/** Returns a function that downloads an asset by name. `onProgress` receives the totals of all its downloads. */
function createDownloader(assets: Assets, onProgress: ProgressListener) {
  const progress = { loaded: 0, total: 0 };
  return (name: string) => {
    const file = assets[name];
    if (!file) throw new Error(`the site has no asset named ${name}`);
    progress.total += file.size;
    return downloadFile(file, (byteCount) => {
      progress.loaded += byteCount;
      onProgress(progress);
    });
  };
}

async function startFromLibrary(assets: Assets, snapshotKey: string, onProgress: ProgressListener) {
  const downloadAsset = createDownloader(assets, onProgress);
  const [wasmModule, files, weights] = await Promise.all([
    downloadAsset("wasm").then(WebAssembly.compile),
    downloadAsset("library").then(unpackFiles),
    downloadAsset("symbol"),
  ]);
  files.push([getWeightsPath("symbol"), weights]);
  const pyodide = await startPyodide(wasmModule, files);
  const importedPaths = new Set(pyodide.runPython(STARTUP_SCRIPT).split("\n"));
  const remainingFiles = files.filter(([path]) => !path.endsWith(".pyc") || !importedPaths.has(path));
  void replaceSnapshot(snapshotKey, { memory: pyodide.makeMemorySnapshot(), files: remainingFiles });
  return pyodide;
}

/** The `.wasm` is usually in a cache now, so it is compiled as it streams unless its MIME type forbids that. */
async function startFromSnapshot(assets: Assets, readSnapshot: () => Promise<Snapshot>, onProgress: ProgressListener) {
  const downloadWasm = () => createDownloader(assets, onProgress)("wasm").then(WebAssembly.compile);
  const response = networkFetch(assets.wasm?.url ?? "", { signal: AbortSignal.timeout(CACHED_WASM_TIMEOUT_MS) });
  const [wasmModule, { files, memory }] = await Promise.all([
    WebAssembly.compileStreaming(response).catch(downloadWasm),
    readSnapshot(),
  ]);
  return startPyodide(wasmModule, files, memory);
}

async function startInterpreter(assets: Assets, onProgress: ProgressListener): Promise<PyodideAPI> {
  // The library's URL contains a hash of everything that the snapshot depends on.
  const snapshotKey = `${assets.library?.url}.snapshot`;
  const readSnapshot = await findSnapshot(snapshotKey);
  try {
    if (readSnapshot) return await startFromSnapshot(assets, readSnapshot, onProgress);
  } catch {
    await replaceSnapshot(snapshotKey);
  }
  return startFromLibrary(assets, snapshotKey, onProgress);
}

/** Resolves when the symbol model can respond. */
export async function startPython(assets: Assets, onProgress: ProgressListener): Promise<Python> {
  const pyodide = await startInterpreter(assets, onProgress);
  const callBridge = pyodide.globals.get("call");

  let hasAllModules = false;

  async function downloadMissingFiles(name: string): Promise<PackedFile[]> {
    const bytes = await createDownloader(assets, onProgress)(name);
    return name === "modules" ? unpackFiles(bytes) : [[getWeightsPath(name), bytes]];
  }

  return async function callPython(method, args, buffers = []): Promise<RpcResponse> {
    if (method === "get_heap_size") return { status: "ok", value: getHeapSize(pyodide) };
    const json: string = buffers.length ? callBridge(method, args, buffers) : callBridge(method, args);
    const response: RpcResponse | MissingAssetResponse = JSON.parse(json);
    if (response.status !== "missing_model" && response.status !== "missing_modules") return response;
    const name = "part" in response ? response.part : "modules";
    if (!assets[name] || (name === "modules" && hasAllModules)) return { status: "error", message: response.message };
    try {
      writeFiles(pyodide.FS, await downloadMissingFiles(name));
    } catch (error) {
      return { status: "unavailable", message: getErrorMessage(error) };
    }
    hasAllModules ||= name === "modules";
    return callPython(method, args, buffers);
  };
}
