/** Registers the service worker, has it cache every model in the background, and shows the state of that cache. */

import { render } from "lit";
import type { InkMath } from "../inkmath.ts";
import { renderButton } from "./controls.ts";
import { showNotice } from "./notices.ts";
import type { CacheRequest, CacheResponse } from "./offline-protocol.ts";
import { getElementById } from "./view.ts";

/** The Network Information API, which only Chromium has. */
interface NetworkInformation {
  saveData?: boolean;
  type?: string;
}

function isConnectionMetered(): boolean {
  const { connection } = navigator as { connection?: NetworkInformation };
  return !!connection?.saveData || connection?.type === "cellular";
}

function formatMegabytes(byteCount: number): string {
  return `${Math.max(byteCount / 1e6, 0.1).toFixed(1)} MB`;
}

/** Unlike `navigator.serviceWorker.ready`, it rejects if the first installation fails. */
async function getActiveWorker(): Promise<ServiceWorker> {
  const registration = await navigator.serviceWorker.register("service-worker.js");
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker && worker.state !== "redundant") {
    if (worker.state === "activated") return worker;
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  throw new Error("the service worker could not be installed");
}

/** Returns the number of bytes that are still missing after the action. */
async function sendRequest(worker: ServiceWorker, action: CacheRequest["action"]): Promise<number> {
  const { port1, port2 } = new MessageChannel();
  const response = await new Promise<CacheResponse>((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    worker.postMessage({ action, scriptUrl: import.meta.url } satisfies CacheRequest, [port2]);
  });
  port1.close();
  if ("error" in response) throw new Error(response.error);
  return response.missingBytes;
}

/** Starts when `element` is ready. No download starts while it has a result pending. */
export function enableOfflineUse(element: InkMath): void {
  const container = navigator.serviceWorker;
  if (!container) return; // not a secure context
  const showStatus = (...content: unknown[]) => render(content, getElementById("offline"));
  let isMeteredDownloadAllowed = false;
  let latestRunId = 0;

  function allowMeteredDownload(): void {
    isMeteredDownloadAllowed = true;
    void synchroniseCache();
  }

  /** One request for each file, because browsers terminate a service worker whose event runs for minutes. */
  async function synchroniseCache(): Promise<void> {
    const runId = ++latestRunId;
    try {
      await element.whenSettled();
      const worker = await getActiveWorker();
      let missingBytes = await sendRequest(worker, "status");
      while (runId === latestRunId) {
        const size = formatMegabytes(missingBytes);
        if (missingBytes === 0) {
          showStatus("Ready to work offline.");
          return;
        }
        if (isConnectionMetered() && !isMeteredDownloadAllowed) {
          showStatus(renderButton(`Download for offline use (${size})`, allowMeteredDownload));
          return;
        }
        showStatus(`Downloading for offline use: ${size} left.`);
        await element.whenSettled();
        missingBytes = await sendRequest(worker, "download");
      }
    } catch {
      if (runId === latestRunId)
        showStatus("The download for offline use failed. ", renderButton("Resume", synchroniseCache));
    }
  }

  let hasController = container.controller !== null;
  container.addEventListener("controllerchange", () => {
    if (hasController) showNotice("A new version is ready.", { label: "Reload", run: () => location.reload() });
    hasController = true;
    if (latestRunId > 0) void synchroniseCache();
  });
  addEventListener("online", () => latestRunId > 0 && synchroniseCache());
  element.addEventListener("ready", synchroniseCache, { once: true });
}
