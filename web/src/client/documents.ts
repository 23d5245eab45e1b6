/** A PDF or an image as a sequence of pages. */
import { assets, limits } from "inkmath:site";
import { getErrorMessage, type TextRun } from "../protocol.ts";
import { downloadFile } from "../shared/download.ts";
import { unpackFiles } from "../shared/file-pack.ts";
import { UnavailableError } from "./connection.ts";
import { checkLimit, decodeImage } from "./inputs.ts";

const POINTS_PER_INCH = 72;
/** PDF readers accept the header anywhere in this many bytes. */
const PDF_HEADER_RANGE = 1024;

export interface Size {
  width: number;
  height: number;
}

/** Pages are numbered from 1. Their unit of length is the point for a PDF, and the pixel for an image. */
export interface PagedDocument {
  pageCount: number;
  /** The only page, if the document is an image. */
  image?: ImageBitmap;
  getPageSize(pageNumber: number): Promise<Size>;
  /** `scale` is in pixels for each unit. The caller closes the bitmap. */
  renderPage(pageNumber: number, scale: number): Promise<ImageBitmap>;
  readTextLayer(pageNumber: number): Promise<TextRun[]>;
  close(): void;
}

let failedImportCount = 0;

export async function isPdf(input: unknown): Promise<boolean> {
  return input instanceof Blob && /%PDF-\d/.test(await input.slice(0, PDF_HEADER_RANGE).text());
}

/** Returns the scale at which a page is rendered for recognition. */
export async function getReadingScale(source: PagedDocument, pageNumber: number): Promise<number> {
  const size = await source.getPageSize(pageNumber);
  return limitScale(source.image ? 1 : limits.pdfDpi / POINTS_PER_INCH, size);
}

/** Returns `scale`, or less if a page of this size would have too many pixels. */
export function limitScale(scale: number, { width, height }: Size): number {
  return Math.min(scale, Math.sqrt(limits.pagePixels / (width * height)));
}

async function loadPdfFile(name: string): Promise<Uint8Array> {
  const asset = assets[name.endsWith(".bcmap") ? "pdf-cmaps" : "pdf-data"] ?? { url: "" };
  const archive = await downloadFile(asset).catch((error) => Promise.reject(new UnavailableError(error.message)));
  const file = (await unpackFiles(archive)).find(([path]) => path === name);
  return file?.[1].slice() ?? new Uint8Array();
}

function describePdfError(error: unknown): Error {
  const message = getErrorMessage(error).replace(/\.$/, "");
  if (error instanceof UnavailableError) return error;
  if (Object(error).name === "PasswordException") {
    return new Error("the PDF is encrypted: save a copy without the password");
  }
  return new Error(`the PDF is corrupt: ${message}`);
}

async function openPdfFile(file: Blob): Promise<PagedDocument> {
  checkLimit(file.size, limits.fileBytes, "bytes in a file");
  const rejectAsUnavailable = (error: unknown) => {
    failedImportCount++;
    return Promise.reject(new UnavailableError(`the PDF renderer could not start: ${getErrorMessage(error)}`));
  };
  const rejectAsInvalid = (error: unknown) => Promise.reject(describePdfError(error));
  // A browser remembers a failed import, and pdf.js a failed worker, so each retry has a URL of its own.
  const fragment = failedImportCount ? `#${failedImportCount}` : "";
  const renderer: typeof import("./pdf-renderer.ts") = await import(`${assets.pdf?.url}${fragment}`).catch(
    rejectAsUnavailable,
  );
  const options = { workerUrl: `${assets["pdf-worker"]?.url}${fragment}`, loadFile: loadPdfFile };
  const pdf = await renderer
    .openPdf(new Uint8Array(await file.arrayBuffer()), options)
    .catch((error) => (/fake worker/.test(error.message) ? rejectAsUnavailable(error) : rejectAsInvalid(error)));
  if (pdf.pageCount > limits.pdfPages) pdf.close();
  checkLimit(pdf.pageCount, limits.pdfPages, "pages");
  return {
    ...pdf,
    async getPageSize(pageNumber) {
      const size = await pdf.getPageSize(pageNumber).catch(rejectAsInvalid);
      checkLimit(Math.max(size.width, size.height), limits.pagePoints, `points along a side of page ${pageNumber}`);
      return size;
    },
    renderPage: (pageNumber, scale) => pdf.renderPage(pageNumber, scale).catch(rejectAsInvalid),
    // The pixels suffice where the text layer is broken.
    readTextLayer: (pageNumber) => pdf.readTextLayer(pageNumber).catch(() => []),
  };
}

function wrapImage(image: ImageBitmap): PagedDocument {
  const { width, height } = image;
  const scaleSide = (side: number, scale: number) => Math.max(Math.round(side * scale), 1);
  return {
    pageCount: 1,
    image,
    getPageSize: async () => ({ width, height }),
    renderPage: (_, scale) =>
      createImageBitmap(image, {
        resizeWidth: scaleSide(width, scale),
        resizeHeight: scaleSide(height, scale),
        resizeQuality: "high",
      }),
    readTextLayer: async () => [],
    close: () => {},
  };
}

/** Rejects with the cause if `input` is neither a PDF nor an image, or is encrypted, corrupt or beyond a limit. */
export async function openDocument(input: unknown): Promise<PagedDocument> {
  if (await isPdf(input)) return openPdfFile(input as Blob);
  if (input instanceof ImageBitmap) return wrapImage(input);
  const decoding = input instanceof Blob ? decodeImage(input) : input instanceof ImageData && createImageBitmap(input);
  const image = await decoding;
  if (!image) throw new Error("page mode needs a PDF, or an image that this browser can read");
  return wrapImage(image);
}
