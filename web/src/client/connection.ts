/** One worker, shared by everything that uses the same model, and replaced if it crashes or times out. */
import { assets } from "inkmath:site";
import type { FromWorker, RpcCall, RpcRequest, RpcResponse, ToWorker } from "../protocol.ts";
import type { Progress } from "../types.ts";

const WORKER_TIMEOUT_MS = 60_000;
const WATCHDOG_INTERVAL_MS = 2000;

/** The recogniser could not be downloaded or has failed. Unlike invalid input, it may be worth a retry. */
export class UnavailableError extends Error {
  override name = "UnavailableError";
}

interface PendingRequest {
  request: RpcRequest;
  hasRetried: boolean;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

function spawnWorker(): Worker {
  const url = assets.worker?.url ?? "";
  if (new URL(url).origin === location.origin) return new Worker(url, { type: "module" });
  // A worker cannot start from another origin, but it can import from one.
  const source = `const queued = []; onmessage = (event) => queued.push(event);
    import(${JSON.stringify(url)}).then(
      (worker) => queued.forEach(worker.handleMessage),
      (error) => postMessage({ type: "fatal", message: error.message }),
    );`;
  const blobUrl = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(blobUrl, { type: "module" });
  worker.addEventListener("message", () => URL.revokeObjectURL(blobUrl), { once: true });
  return worker;
}

function createLoadModelCall(model: Uint8Array): RpcCall {
  return { service: "python", method: "load_model", args: '{"source": {"file": 0}}', buffers: [model] };
}

/** Fires `progress` (with `Progress` as its detail), `galleryChange` and `galleryError`. */
export class Connection extends EventTarget {
  referenceCount = 0;
  /** Why the current worker could not load the stored gallery. */
  galleryError?: Error;
  private worker?: Worker;
  private hasStarted = false;
  private readonly pendingRequests = new Map<number, PendingRequest>();
  private lastRequestId = 0;
  private lastMessageTime = 0;
  private watchdog?: ReturnType<typeof setInterval>;
  private readonly model?: Uint8Array;

  /** @param model A model file, which every worker of this connection loads first. */
  constructor(model?: Uint8Array) {
    super();
    this.model = model;
  }

  /** Resolves once the worker can respond, with the model loaded if there is one. */
  waitUntilReady(): Promise<unknown> {
    if (this.model) return this.call(createLoadModelCall(this.model));
    return this.call({ service: "python", method: "get_heap_size", args: "{}", buffers: [] });
  }

  /** Resolves with the response's value. Starts a worker if there is none. */
  call(call: RpcCall): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const request: RpcRequest = { type: "request", id: ++this.lastRequestId, ...call };
      if (!this.pendingRequests.size) this.lastMessageTime = Date.now();
      const worker = this.worker ?? this.startWorker(call.method !== "load_model");
      this.pendingRequests.set(request.id, { request, hasRetried: false, resolve, reject });
      worker.postMessage(request);
    });
  }

  /** Terminates the worker, and rejects every pending request. */
  close(): void {
    this.stopWorker();
    for (const { reject } of this.pendingRequests.values()) reject(new Error("the recogniser was disposed"));
    this.pendingRequests.clear();
  }

  private startWorker(shouldLoadModel: boolean): Worker {
    const worker = spawnWorker();
    worker.onmessage = ({ data }) => this.handleMessage(data);
    worker.onerror = (event) => this.handleFailure(event.message || "its script could not be loaded");
    worker.postMessage({ type: "start", assets } satisfies ToWorker);
    if (this.model && shouldLoadModel) {
      worker.postMessage({ type: "request", id: 0, ...createLoadModelCall(this.model) } satisfies ToWorker);
    }
    this.worker = worker;
    this.galleryError = undefined;
    this.lastMessageTime = Date.now();
    this.watchdog = setInterval(() => {
      const hasTimedOut = Date.now() - this.lastMessageTime > WORKER_TIMEOUT_MS;
      if (this.pendingRequests.size && hasTimedOut) this.handleFailure("it stopped responding");
    }, WATCHDOG_INTERVAL_MS);
    return worker;
  }

  private stopWorker(): void {
    clearInterval(this.watchdog);
    this.worker?.terminate();
    this.worker = undefined;
    this.hasStarted = false;
  }

  private handleMessage(message: FromWorker): void {
    this.lastMessageTime = Date.now();
    switch (message.type) {
      case "response":
        this.settleRequest(message.id, message.response);
        break;
      case "progress":
        this.dispatchEvent(new CustomEvent<Progress>("progress", { detail: message.progress }));
        break;
      case "galleryChange":
        this.dispatchEvent(new Event("galleryChange"));
        break;
      case "galleryError":
        this.galleryError = new Error(message.message);
        this.dispatchEvent(new Event("galleryError"));
        break;
      case "ready":
        this.hasStarted = true;
        break;
      case "fatal":
        this.handleFailure(message.message);
    }
  }

  private settleRequest(id: number, response: RpcResponse): void {
    const pending = this.pendingRequests.get(id);
    this.pendingRequests.delete(id);
    if (response.status === "ok") pending?.resolve(response.value);
    else if (response.status === "unavailable") pending?.reject(new UnavailableError(response.message));
    else pending?.reject(new Error(response.message));
  }

  /** Retries the running request once on a new worker. After a failed start, every request is rejected. */
  private handleFailure(reason: string): void {
    const { hasStarted } = this;
    const requests = [...this.pendingRequests.values()];
    const [running] = requests;
    this.stopWorker();
    for (const pending of requests) {
      if (!hasStarted || (pending === running && pending.hasRetried)) {
        this.pendingRequests.delete(pending.request.id);
        pending.reject(new UnavailableError(`the recogniser ${hasStarted ? "failed" : "could not start"}: ${reason}`));
      } else (this.worker ?? this.startWorker(true)).postMessage(pending.request);
    }
    if (running) running.hasRetried = true;
  }
}
