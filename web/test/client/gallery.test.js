import assert from "node:assert/strict";
import { test } from "node:test";
import { createGalleryFiles } from "../../src/client/gallery.ts";
import { galleryHeader, limits } from "../site-module.js";

test("a large gallery is split into files within the import limit, counting bytes", async () => {
  const examples = Array.from({ length: 12 }, (_, index) => ({ id: String(index), label: "𝛼𝛼𝛼𝛼", strokes: [] }));
  const files = createGalleryFiles(examples);
  assert.ok(files.length > 1);
  assert.ok(files.every((file) => file.size <= limits.fileBytes));
  const galleries = await Promise.all(files.map(async (file) => JSON.parse(await file.text())));
  assert.ok(galleries.every(({ format }) => format === galleryHeader.format));
  assert.deepEqual(
    galleries.flatMap((gallery) => gallery.examples),
    examples,
  );
});
