/** Supplies `inkmath:site`, which the build generates, to the modules under test. Its limits are small. */
import { registerHooks } from "node:module";

export const assets = { worker: { url: "https://site.test/worker.js", size: 0 } };
export const limits = {
  pixels: 100,
  sourcePixels: 400,
  points: 5,
  strokes: 5,
  fileBytes: 200,
  batchInputs: 5,
  labelLength: 20,
};
export const galleryHeader = { format: "inkmath-gallery", version: 1 };

registerHooks({
  resolve: (specifier, context, resolveNext) =>
    resolveNext(specifier === "inkmath:site" ? import.meta.url : specifier, context),
});
