/** Search PDFs and images for a subexpression, which the user types or writes. */
import { html, nothing, render } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import { UnavailableError } from "../../client/connection.ts";
import { createMathElement } from "../../element/views/formula-preview.ts";
import { formatError } from "../../element/views/status.ts";
import type { InkMath } from "../../inkmath.ts";
import { DOCUMENT_FILE_TYPES } from "../../shared/files.ts";
import { formatCount } from "../../shared/text.ts";
import { renderButton, renderFileButton } from "../controls.ts";
import { copyWithNotice } from "../notices.ts";
import type { View } from "../view.ts";
import { type DocumentFormula, DocumentReader } from "./document-reader.ts";
import { DocumentViewer } from "./document-viewer.ts";
import { FormulaSearch, type Hit } from "./formula-search.ts";
import { renderReadingError, renderReadingStatus } from "./reading-status.ts";

const EMPTY_MESSAGE = "Drop or open PDFs and images. Then type or handwrite part of a formula, to see where it occurs.";
const QUERY_PLACEHOLDER = "LaTeX, such as x^2 + ? (a question mark matches any terms)";
const HIT_PAGE_SIZE = 50;

function isSameFile(a: Blob | ImageBitmap, b: File): boolean {
  return a instanceof File && a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;
}

export class SearchView implements View {
  private readers: DocumentReader[] = [];
  /** Whether the queue of unread files is being worked through. */
  private isReading = false;
  private readingRunId = 0;
  private queryText = "";
  private isHandwriting = false;
  private search?: FormulaSearch;
  private isSearching = false;
  private isSearchStale = false;
  private outcome?: { query: string; hits: Hit[] } | { error: unknown };
  private visibleHitCount = HIT_PAGE_SIZE;
  private readonly viewer = new DocumentViewer({
    onActivate: (formula) => {
      void copyWithNotice(formula[this.element.format]);
      this.show();
    },
  });

  constructor(
    private readonly section: HTMLElement,
    private readonly element: InkMath,
  ) {}

  openFiles(files: File[]): void {
    for (const file of files.filter((file) => !this.readers.some(({ input }) => isSameFile(input, file)))) {
      const reader = new DocumentReader(file.name, file, () => this.element.recognizer(), true);
      let completePageCount = 0;
      reader.addEventListener("change", () => {
        if (reader.completePageCount !== completePageCount) void this.updateHits();
        completePageCount = reader.completePageCount;
        if (!this.viewer.reader && reader.pageCount && this.readers.includes(reader)) this.showDocument(reader);
        this.show();
      });
      this.readers.push(reader);
    }
    if (!this.isReading) void this.readFiles();
    this.show();
  }

  show(): void {
    const { readers, viewer } = this;
    const handleInput = ({ target }: { target: HTMLInputElement }) => this.setQueries(target.value);
    const toggleHandwriting = () => {
      this.isHandwriting = !this.isHandwriting;
      this.show();
    };
    const handleInk = ({ target: { result } }: { target: InkMath }) => {
      const alternatives = result?.mode === "formula" ? result.alternatives.map(({ latex }) => latex) : [];
      this.setQueries(result?.mode === "formula" ? result.latex : "", ...alternatives);
    };
    const queryPad = html`<ink-math class="query-pad" mode="formula" results="none" aria-label="Handwritten query"
      @input=${handleInk}></ink-math>`;
    viewer.requestUpdate();
    const template = html`<div class="row search-bar">
        <input type="search" aria-label="Formula to find" placeholder=${QUERY_PLACEHOLDER} autocapitalize="off"
          autocomplete="off" spellcheck="false" .value=${live(this.queryText)} @input=${handleInput} />
        <button type="button" aria-pressed=${this.isHandwriting} @click=${toggleHandwriting}>Handwrite</button>
        ${renderFileButton("Add files…", DOCUMENT_FILE_TYPES, (files) => this.openFiles(files))}
        ${renderButton("Remove all", () => this.removeFiles(), readers.length > 0)}
      </div>
      <div class="document-columns search-columns">
        <div class="side-panel">
          ${this.isHandwriting ? queryPad : nothing}
          ${readers.length ? this.renderStatus() : nothing}
          <p class="hint" role="status">${this.renderOutcomeSummary()}</p>
          <div class="hit-list">${readers.map(renderReadingError)}${this.search ? this.renderHits() : this.renderFiles()}</div>
        </div>
        ${viewer.reader ? viewer : html`<div class="drop-zone"><p class="hint">${EMPTY_MESSAGE}</p></div>`}
      </div>`;
    render(template, this.section);
  }

  /** One file is open at a time, besides the one on display. A file that fails does not stop the others. */
  private async readFiles(): Promise<void> {
    const runId = ++this.readingRunId;
    this.isReading = true;
    for (const reader of this.readers) {
      if (!this.isUnread(reader)) continue;
      await reader.readPages();
      if (reader !== this.viewer.reader && !reader.isReading) reader.closeSource();
      if (runId !== this.readingRunId) return;
    }
    this.isReading = false;
    this.show();
  }

  private isUnread({ isComplete, error }: DocumentReader): boolean {
    return !isComplete && (!error || error.cause instanceof UnavailableError);
  }

  private cancelReading(): void {
    this.readingRunId++;
    this.isReading = false;
    for (const reader of this.readers) reader.cancel();
  }

  private removeFiles(): void {
    this.cancelReading();
    for (const reader of this.readers) reader.closeSource();
    this.readers = [];
    this.viewer.showDocument(undefined);
    this.setQueries(this.queryText);
  }

  private showDocument(reader: DocumentReader, formula?: DocumentFormula): void {
    const previousReader = this.viewer.reader;
    if (previousReader !== reader && !previousReader?.isReading) previousReader?.closeSource();
    this.viewer.showDocument(reader, formula);
    this.show();
  }

  /** In a narrow window the viewer is below the list. */
  private revealDocument(reader: DocumentReader, formula?: DocumentFormula): void {
    this.showDocument(reader, formula);
    this.viewer.scrollIntoView({ block: "nearest" });
  }

  private setQueries(latex: string, ...alternatives: string[]): void {
    this.queryText = latex;
    this.search = latex.trim() ? new FormulaSearch([latex, ...alternatives]) : undefined;
    this.visibleHitCount = HIT_PAGE_SIZE;
    this.viewer.selectedFormula = undefined;
    if (!this.search || !this.readers.length) this.outcome = this.viewer.hits = undefined;
    this.show();
    void this.updateHits();
  }

  /** One search runs at a time, and is repeated if the query or the documents changed meanwhile. */
  private async updateHits(): Promise<void> {
    this.isSearchStale = true;
    if (this.isSearching) return;
    this.isSearching = true;
    while (this.isSearchStale && this.search) {
      const { search } = this;
      this.isSearchStale = false;
      const outcome = await this.element
        .recognizer()
        .then((recognizer) => search.findHits(recognizer, this.readers))
        .catch((error: unknown) => ({ error }));
      if (search !== this.search) continue;
      this.outcome = outcome;
      const hits = "hits" in outcome ? outcome.hits : [];
      this.viewer.hits = new Set(hits.map(({ formula }) => formula));
      if (hits[0] && !this.viewer.selectedFormula) this.showDocument(hits[0].reader, hits[0].formula);
      this.show();
    }
    this.isSearching = false;
  }

  private renderStatus() {
    const { readers } = this;
    const formulaCount = readers.reduce((total, reader) => total + reader.listFormulas().length, 0);
    const progress = readers.reduce((total, reader) => total + (reader.error ? 1 : reader.progress), 0);
    const completeCount = readers.filter((reader) => reader.isComplete).length;
    const files = `${completeCount < readers.length ? `${completeCount} of ` : ""}${formatCount(readers.length, "file")}`;
    return renderReadingStatus({
      text: `${formatCount(formulaCount, "formula")} in ${files}.`,
      progress: this.isReading ? progress / readers.length : undefined,
      canResume: readers.some((reader) => this.isUnread(reader)),
      cancel: () => this.cancelReading(),
      resume: () => this.readFiles(),
    });
  }

  private renderOutcomeSummary() {
    const { outcome } = this;
    if (!outcome) return nothing;
    if ("error" in outcome) return html`<span class="error">${formatError(outcome.error)}</span>`;
    return html`${formatCount(outcome.hits.length, "hit")} for <code>${outcome.query}</code>`;
  }

  private renderFiles() {
    return this.readers
      .filter(({ pageCount }) => pageCount)
      .map(
        (reader) => html`<button type="button" class="hit-button" aria-current=${reader === this.viewer.reader}
          @click=${() => this.revealDocument(reader)}
          >${reader.name}<small>${formatCount(reader.pageCount, "page")}</small></button>`,
      );
  }

  private renderHits() {
    const hits = this.outcome && "hits" in this.outcome ? this.outcome.hits : [];
    const showMore = () => {
      this.visibleHitCount += HIT_PAGE_SIZE;
      this.show();
    };
    const buttons = hits.slice(0, this.visibleHitCount).map(({ reader, formula }) => {
      const location = reader.pageCount > 1 ? `${reader.name}, page ${formula.page}` : reader.name;
      return html`<button type="button" class="hit-button" title=${formula.latex}
        aria-current=${formula === this.viewer.selectedFormula} @click=${() => this.revealDocument(reader, formula)}>
        <span class="typeset">${guard([formula], () => createMathElement(formula.mathml))}</span><small>${location}</small>
      </button>`;
    });
    return [buttons, hits.length > this.visibleHitCount ? renderButton("Show more", showMore) : nothing];
  }
}
