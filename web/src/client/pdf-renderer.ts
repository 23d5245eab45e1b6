/** Renders a PDF with pdf.js. The build makes it an asset of its own, which is imported on first use. */
import {
  AnnotationMode,
  GlobalWorkerOptions,
  getDocument,
  Util,
  VerbosityLevel,
} from "pdfjs-dist/legacy/build/pdf.mjs";
import type { TextRun } from "../protocol.ts";
import type { Box } from "../types.ts";
import type { PagedDocument } from "./documents.ts";

export interface PdfOptions {
  workerUrl: string;
  /** Returns a character map, a font or an image decoder. */
  loadFile(name: string): Promise<Uint8Array>;
}

/** Rejects with pdf.js's own errors. Lengths are in points. */
export async function openPdf(data: Uint8Array, { workerUrl, loadFile }: PdfOptions): Promise<PagedDocument> {
  /** After such an error pdf.js only warns, and renders the page without the image or the text. */
  let loadError: unknown;
  class BinaryDataFactory {
    fetch({ filename }: { filename: string }): Promise<Uint8Array> {
      return loadFile(filename).catch((error) => {
        loadError = error;
        throw error;
      });
    }
  }
  GlobalWorkerOptions.workerSrc = workerUrl;
  const loadingTask = getDocument({ data, BinaryDataFactory, verbosity: VerbosityLevel.ERRORS });
  const close = () => void loadingTask.destroy().catch(() => {});
  const pdf = await loadingTask.promise.catch((error) => {
    close();
    throw error;
  });

  return {
    pageCount: pdf.numPages,
    close,

    async getPageSize(pageNumber) {
      const { width, height } = (await pdf.getPage(pageNumber)).getViewport({ scale: 1 });
      return { width, height };
    },

    async renderPage(pageNumber, scale) {
      const page = await pdf.getPage(pageNumber);
      const viewport = page.getViewport({ scale });
      const canvas = document.createElement("canvas");
      Object.assign(canvas, { width: Math.ceil(viewport.width), height: Math.ceil(viewport.height) });
      // The intent "display" waits for animation frames, which a hidden tab does not get.
      await page.render({ canvas, viewport, intent: "print", annotationMode: AnnotationMode.DISABLE }).promise;
      page.cleanup();
      if (loadError) throw loadError;
      const bitmap = await createImageBitmap(canvas);
      canvas.width = 0; // frees its pixels now
      return bitmap;
    },

    async readTextLayer(pageNumber) {
      const page = await pdf.getPage(pageNumber);
      const viewport = page.getViewport({ scale: 1 });
      const { items } = await page.getTextContent();
      return items.flatMap((run): TextRun[] => {
        if (!("str" in run) || !run.str.trim()) return [];
        const [, , , , left = 0, baseline = 0] = Util.transform(viewport.transform, run.transform);
        const box: Box = [left, baseline - run.height, left + run.width, baseline];
        return box.every(Number.isFinite) ? [{ text: run.str, box }] : [];
      });
    },
  };
}
