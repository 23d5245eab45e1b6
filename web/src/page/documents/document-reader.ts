/** One open PDF or image, and what has been read of it. */
import { openDocument, type PagedDocument } from "../../client/documents.ts";
import { joinPages, type PageContent, writePageMarkdown } from "../../client/page-reader.ts";
import type { Recognizer } from "../../client/recognizer.ts";
import type { IndexedFormula } from "../../protocol.ts";
import { getBoundingBox } from "../../shared/geometry.ts";
import type { Format, FormulaResult, PageFormula } from "../../types.ts";

/** A formula without its symbols and tree, which would fill the memory over a long PDF. */
export interface DocumentFormula extends Pick<PageFormula, Format | "page" | "boxes" | "display" | "tag"> {
  /** Only in a document that is searched. */
  searchIndex?: IndexedFormula;
}

/** `segments` is undefined until the page is complete. */
type PartialPage = Pick<PageContent<DocumentFormula>, "formulas"> & Partial<PageContent<DocumentFormula>>;

export function selectFormats({ latex, typst, unicode, mathml, markdown }: Record<Format, string>) {
  return { latex, typst, unicode, mathml, markdown };
}

function reduceFormula(formula: PageFormula): DocumentFormula {
  const { page, boxes, display, tag } = formula;
  return { ...selectFormats(formula), page, boxes, display, tag };
}

function createSingleFormulaPage(result: FormulaResult): PageContent {
  const box = getBoundingBox(result.symbols.map(({ box }) => [box.slice(0, 2), box.slice(2)]));
  return { formulas: [{ ...result, page: 1, box, boxes: [box], display: true }], segments: [0] };
}

/** Fires `change` after each step. */
export class DocumentReader extends EventTarget {
  /** 0 until the file has been opened. */
  pageCount = 0;
  /** Pages are read from this one on, so that the one on display comes first. */
  preferredPage = 1;
  /** Why the last run ended early, unless it was cancelled. */
  error?: { cause: unknown };
  readonly pages = new Map<number, PartialPage>();
  private pageProgress = 0;
  private source?: Promise<PagedDocument>;
  private abortController?: AbortController;

  /** @param isSearched Whether to index the formulas. An image that is no page is then read as one formula. */
  constructor(
    readonly name: string,
    readonly input: Blob | ImageBitmap,
    private readonly getRecognizer: () => Promise<Recognizer>,
    private readonly isSearched = false,
  ) {
    super();
  }

  get isReading(): boolean {
    return this.abortController !== undefined;
  }

  get completePageCount(): number {
    return [...this.pages.values()].filter((page) => page.segments).length;
  }

  get isComplete(): boolean {
    return this.pageCount > 0 && this.completePageCount === this.pageCount;
  }

  /** From 0 to 1. */
  get progress(): number {
    return (this.completePageCount + this.pageProgress) / (this.pageCount || 1);
  }

  listFormulas(): DocumentFormula[] {
    return [...this.pages.values()].flatMap((page) => page.formulas);
  }

  /** Returns undefined if the page is not complete. */
  getPageMarkdown(pageNumber: number): string | undefined {
    const { formulas = [], segments } = this.pages.get(pageNumber) ?? {};
    return segments && writePageMarkdown({ formulas, segments });
  }

  /** Returns the Markdown of the complete pages. */
  getMarkdown(): string {
    return joinPages(Array.from({ length: this.pageCount }, (_, index) => this.getPageMarkdown(index + 1) ?? ""));
  }

  /** Opens the file if necessary. It stays open until `closeSource`. */
  getSource(): Promise<PagedDocument> {
    this.source ??= openDocument(this.input);
    return this.source;
  }

  closeSource(): void {
    this.source?.then((source) => source.close()).catch(() => {});
    this.source = undefined;
  }

  /** Reads the pages that are not complete. It never rejects: see `error`. */
  async readPages(): Promise<void> {
    const abortController = new AbortController();
    const { signal } = abortController;
    this.cancel();
    if (this.error) this.closeSource(); // the failure may have been a download
    this.abortController = abortController;
    this.error = undefined;
    this.reportChange();
    try {
      const source = await this.getSource();
      this.pageCount = source.pageCount;
      this.reportChange();
      const recognizer = await this.getRecognizer();
      for (let page = this.findUnreadPage(); page && !signal.aborted; page = this.findUnreadPage()) {
        await this.readPage(recognizer, source, page, signal);
      }
    } catch (cause) {
      if (!signal.aborted) this.error = { cause };
    }
    if (!signal.aborted) this.cancel();
  }

  cancel(): void {
    this.abortController?.abort();
    this.abortController = undefined;
    this.pageProgress = 0;
    this.reportChange();
  }

  reportChange(): void {
    this.dispatchEvent(new Event("change"));
  }

  private findUnreadPage(): number | undefined {
    const pageNumbers = Array.from({ length: this.pageCount }, (_, index) => index + 1);
    const unreadNumbers = pageNumbers.filter((page) => !this.pages.get(page)?.segments);
    return unreadNumbers.find((page) => page >= this.preferredPage) ?? unreadNumbers[0];
  }

  /** A page that was cancelled is read again, and keeps the formulas that it had, with any corrections. */
  private async readPage(recognizer: Recognizer, source: PagedDocument, pageNumber: number, signal: AbortSignal) {
    const page = this.pages.get(pageNumber) ?? { formulas: [] };
    this.pages.set(pageNumber, page);
    let formulaCount = 0;
    const onStep = (formulas: PageFormula[], progress: number) => {
      for (const formula of formulas) page.formulas[formulaCount++] ??= reduceFormula(formula);
      this.pageProgress = progress;
      this.reportChange();
    };
    const image = this.isSearched ? source.image : undefined;
    const result = image && (await recognizer.recognizeUnlessPage(image, { mode: "auto", top: 1 }));
    const formula =
      result?.mode === "symbol" && image ? await recognizer.recognize(image, { mode: "formula" }) : result;
    const content =
      formula?.mode === "formula"
        ? createSingleFormulaPage(formula)
        : await recognizer.readPage(source, pageNumber, { top: 1, signal, onStep });
    const searchIndices = this.isSearched ? await recognizer.indexFormulas(content.formulas) : [];
    signal.throwIfAborted();
    page.formulas = content.formulas.map((formula, index) =>
      Object.assign(page.formulas[index] ?? reduceFormula(formula), { searchIndex: searchIndices[index] }),
    );
    page.segments = content.segments;
    this.pageProgress = 0;
    this.reportChange();
  }
}
