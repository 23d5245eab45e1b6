import assert from "node:assert/strict";
import { mock, test } from "node:test";

// The module binds `fetch` at import.
const fetchMock = mock.method(globalThis, "fetch", () => {});
const { downloadFile } = await import("../../src/shared/download.ts");
const url = "https://site.test/model.npz";

function mockResponse(chunks, options) {
  const createBody = () => ReadableStream.from(chunks.map((chunk) => Uint8Array.from(chunk)));
  fetchMock.mock.mockImplementation(async () => new Response(createBody(), options));
}

test("chunks are concatenated and reported", async () => {
  mockResponse([[1, 2], [3]]);
  const chunkSizes = [];
  const bytes = await downloadFile({ url, size: 3 }, (size) => chunkSizes.push(size));
  assert.deepEqual([...bytes], [1, 2, 3]);
  assert.deepEqual(chunkSizes, [2, 1]);
});

test("an HTTP error names the file and ends with the status", async () => {
  mockResponse([], { status: 404 });
  await assert.rejects(downloadFile({ url }), /model\.npz.* 404$/);
});

test("a truncated file is rejected and reloaded into the HTTP cache", async () => {
  mockResponse([[1]]);
  await assert.rejects(downloadFile({ url, size: 3 }), /1 of 3 bytes/);
  assert.equal(fetchMock.mock.calls.at(-1).arguments[1].cache, "reload");
});

test("a request without a response times out", async ({ mock: { timers } }) => {
  timers.enable({ apis: ["setTimeout"] });
  fetchMock.mock.mockImplementation(
    (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
  );
  const download = downloadFile({ url });
  timers.runAll();
  await assert.rejects(download, /timed out/);
});
