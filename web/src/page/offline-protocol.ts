/** Messages between the page and its service worker. Each request carries a port for its response. */

export interface CacheRequest {
  /** `status` uses no network; `download` also fetches the first missing file. */
  action: "status" | "download";
  /** The hashed URL of the page's script, which identifies the deployment that the tab runs. */
  scriptUrl: string;
}

/** `missingBytes` is the total size of the deployment's files that are not cached. */
export type CacheResponse = { missingBytes: number } | { error: string };
