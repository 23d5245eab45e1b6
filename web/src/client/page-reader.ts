/** Page mode over the RPC. Python reads a page in short steps, so that it shows progress and can be cancelled. */
import type { CallerOf, MarkdownSegment } from "../protocol.ts";
import type { PageFormula, PageOptions, PageResult } from "../types.ts";
import { getReadingScale, openDocument, type PagedDocument } from "./documents.ts";
import { encodePixels } from "./inputs.ts";

export interface PageContent<Formula = PageFormula> {
  formulas: Formula[];
  segments: MarkdownSegment[];
}

export interface ReadingOptions extends Omit<PageOptions, "onFormula"> {
  /** Receives the new formulas after each step, and the fraction of the page that is done. */
  onStep?(formulas: PageFormula[], progress: number): void;
}

let lastReadingId = 0;

export function writePageMarkdown({ formulas, segments }: PageContent<{ markdown: string }>): string {
  return segments.map((segment) => (typeof segment === "string" ? segment : formulas[segment]?.markdown)).join("");
}

export function joinPages(pageMarkdowns: readonly string[]): string {
  return pageMarkdowns.filter(Boolean).join("\n\n");
}

export async function readPage(
  callPython: CallerOf<"python">,
  source: PagedDocument,
  page: number,
  { top, vocabulary, signal, onStep }: ReadingOptions,
): Promise<PageContent> {
  const scale = await getReadingScale(source, page);
  const bitmap = await source.renderPage(page, scale);
  const buffers: Uint8Array[] = [];
  const pixels = { ...(await encodePixels(bitmap, buffers).finally(() => bitmap.close())), scale: 1 / scale };
  const reading = { reading_id: ++lastReadingId };
  signal?.throwIfAborted();
  await callPython("start_page", { ...reading, source: pixels, page, top, vocabulary }, buffers);
  try {
    const formulas = [];
    for (let isComplete = false; !isComplete; ) {
      const step = await callPython("continue_page", reading);
      signal?.throwIfAborted();
      formulas.push(...step.formulas);
      onStep?.(step.formulas, step.progress);
      isComplete = step.is_complete;
    }
    const segments = await callPython("finish_page", { ...reading, text_layer: await source.readTextLayer(page) });
    return { formulas, segments };
  } finally {
    callPython("close_page", reading).catch(() => {});
  }
}

/** Reads every page of a PDF, or an image. */
export async function readDocument(
  callPython: CallerOf<"python">,
  input: unknown,
  { onFormula = () => {}, ...options }: PageOptions,
): Promise<PageResult> {
  const source = await openDocument(input);
  try {
    const pages = [];
    const onStep = (formulas: PageFormula[]) => {
      for (const formula of formulas) onFormula(formula);
    };
    for (let page = 1; page <= source.pageCount; page++) {
      pages.push(await readPage(callPython, source, page, { ...options, onStep }));
    }
    const formulas = pages.flatMap((page) => page.formulas);
    return { mode: "page", markdown: joinPages(pages.map(writePageMarkdown)), formulas };
  } finally {
    source.close();
  }
}
