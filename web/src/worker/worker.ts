/** The worker's entry point. It handles requests one at a time, in order. An unexpected error is fatal. */
import {
  type Assets,
  type FromWorker,
  type GalleryMethods,
  getErrorMessage,
  type RpcCall,
  type RpcResponse,
  type ToWorker,
} from "../protocol.ts";
import { channel, GalleryError, GallerySync } from "./gallery.ts";
import { type Python, startPython } from "./python.ts";

let python: Python;
let gallery: GallerySync;
let queue = Promise.resolve();

function sendMessage(message: FromWorker): void {
  postMessage(message);
}

function enqueueTask(task: () => Promise<void>): void {
  queue = queue.then(task).catch((error) => sendMessage({ type: "fatal", message: getErrorMessage(error) }));
}

async function startWorker(assets: Assets): Promise<void> {
  gallery = new GallerySync((...call) => python(...call), sendMessage);
  channel.onmessage = ({ data }) => enqueueTask(() => gallery.reloadExamples(data));
  const storedExamples = gallery.listExamples(); // read while Python starts
  storedExamples.catch(() => {}); // `loadExamples` reports it
  python = await startPython(assets, (progress) => sendMessage({ type: "progress", progress }));
  await gallery.loadExamples(storedExamples);
  sendMessage({ type: "ready" });
}

async function dispatchCall({ service, method, args, buffers }: RpcCall): Promise<RpcResponse> {
  if (service === "python") return python(method, args, buffers);
  try {
    return { status: "ok", value: await gallery[method as keyof GalleryMethods](JSON.parse(args), buffers) };
  } catch (error) {
    if (error instanceof GalleryError) return { status: "error", message: error.message };
    throw error;
  }
}

/** Exported because a blob worker receives its first messages before this module has loaded, and replays them. */
export function handleMessage({ data }: MessageEvent<ToWorker>): void {
  enqueueTask(async () => {
    if (data.type === "start") await startWorker(data.assets);
    else sendMessage({ type: "response", id: data.id, response: await dispatchCall(data) });
  });
}

self.onmessage = handleMessage;
self.onunhandledrejection = ({ reason }) => sendMessage({ type: "fatal", message: getErrorMessage(reason) });
