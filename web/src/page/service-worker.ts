/** Caches one whole deployment for offline use. A new one activates only when its files have arrived intact. */
import type { CacheRequest, CacheResponse } from "./offline-protocol.ts";

interface SiteFile {
  path: string;
  integrity: string;
  size: number;
  /** The asset's name, if the first result does not need it. A first installation does not wait for such a file. */
  deferredName?: string;
}

declare const SITE: { version: string; files: SiteFile[] };
declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
const CACHE_PREFIX = `inkmath ${scope} `;
const CACHE_NAME = CACHE_PREFIX + SITE.version;
const ASSETS_URL = `${scope}assets/`;
const ASSET_NAME = /([\w-]+)-\w+\.\w+$/;
const getUrl = (file: SiteFile) => new URL(file.path, scope).href;
const filesByUrl = new Map(SITE.files.map((file) => [getUrl(file), file]));

/** Rejects, and stores nothing, unless the body has the file's digest. */
async function storeResponse(file: SiteFile, response: Response): Promise<void> {
  const bytes = await response.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  if (`sha256-${btoa(String.fromCharCode(...digest))}` !== file.integrity) {
    throw new Error(`${file.path} does not match ${file.integrity}`);
  }
  const headers = new Headers({ "Content-Type": response.headers.get("Content-Type") ?? "" });
  const policy = response.headers.get("Content-Security-Policy");
  if (policy) headers.set("Content-Security-Policy", policy);
  const cache = await caches.open(CACHE_NAME);
  await cache.put(getUrl(file), new Response(bytes, { headers }));
}

/** A deployment that no longer has a listed file has been replaced, so a 404 starts an update. */
async function fetchFromNetwork(request: RequestInfo, options?: RequestInit): Promise<Response> {
  const response = await fetch(request, options);
  if (response.status === 404 || response.status === 410) self.registration.update().catch(() => {});
  return response;
}

/** Copies a hashed asset from another deployment's cache or the HTTP cache. Rejects if neither has it intact. */
async function copyLocalAsset(file: SiteFile): Promise<void> {
  const url = getUrl(file);
  const response = (await caches.match(url)) ?? (await fetch(url, { cache: "only-if-cached", mode: "same-origin" }));
  await storeResponse(file, response);
}

async function cacheFile(file: SiteFile): Promise<void> {
  const url = getUrl(file);
  const download = async () => storeResponse(file, await fetchFromNetwork(url, { cache: "reload", priority: "low" }));
  await (url.startsWith(ASSETS_URL) ? copyLocalAsset(file).catch(download) : download());
}

async function listCachedUrls(cacheName: string): Promise<string[]> {
  const cache = await caches.open(cacheName);
  return (await cache.keys()).map((request) => request.url);
}

async function listMissingFiles(): Promise<SiteFile[]> {
  const cachedUrls = new Set(await listCachedUrls(CACHE_NAME));
  return SITE.files.filter((file) => !cachedUrls.has(getUrl(file)));
}

async function listCacheNames(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX));
}

/** An update also waits for each deferred asset that was cached before, so that what worked offline still does. */
async function installDeployment(): Promise<void> {
  const cachedUrls = await Promise.all((await listCacheNames()).map(listCachedUrls));
  const cachedAssetNames = new Set(cachedUrls.flat().map((url) => ASSET_NAME.exec(url)?.[1]));
  const isRequired = ({ deferredName }: SiteFile) => !deferredName || cachedAssetNames.has(deferredName);
  await Promise.all((await listMissingFiles()).filter(isRequired).map(cacheFile));
  await self.skipWaiting();
}

/** Any other tab may run any earlier deployment, so this acts only if the sole tab runs the current one. */
async function deleteUnusedCaches(scriptUrl: string): Promise<void> {
  const cacheNames = await listCacheNames();
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const tabCount = tabs.filter((tab) => tab.url.startsWith(scope)).length;
  const isUpdating = self.registration.installing || self.registration.waiting;
  if (tabCount !== 1 || !filesByUrl.has(scriptUrl) || isUpdating) return;
  await Promise.all(cacheNames.filter((name) => name !== CACHE_NAME).map((name) => caches.delete(name)));
}

async function handleCacheRequest({ action, scriptUrl }: CacheRequest): Promise<CacheResponse> {
  try {
    const missingFiles = await listMissingFiles();
    if (action === "status") {
      await Promise.allSettled(missingFiles.filter((file) => file.deferredName).map(copyLocalAsset));
      await deleteUnusedCaches(scriptUrl);
    } else if (missingFiles[0]) {
      await cacheFile(missingFiles[0]);
    }
    const missingBytes = (await listMissingFiles()).reduce((total, file) => total + file.size, 0);
    return { missingBytes };
  } catch (error) {
    return { error: String(error) };
  }
}

/** A hashed asset comes from any deployment's cache, which serves tabs that were opened before an update. */
async function handleFetch(event: FetchEvent, url: string): Promise<Response> {
  const cachedResponse = await caches.match(url, url.startsWith(ASSETS_URL) ? {} : { cacheName: CACHE_NAME });
  if (cachedResponse) return cachedResponse;
  const response = await fetchFromNetwork(event.request);
  const file = filesByUrl.get(url);
  if (file && response.ok) event.waitUntil(storeResponse(file, response.clone()).catch(() => {}));
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(installDeployment()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  const isSiteFile = filesByUrl.has(url) || url.startsWith(ASSETS_URL);
  if (isSiteFile && event.request.method === "GET") event.respondWith(handleFetch(event, url));
});
self.addEventListener("message", (event) => {
  const [port] = event.ports;
  if (port) event.waitUntil(handleCacheRequest(event.data).then((response) => port.postMessage(response)));
});
