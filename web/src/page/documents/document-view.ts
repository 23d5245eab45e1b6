/** Page mode: a PDF or an image of a page, its formulas and its Markdown. */
import { html, nothing, render } from "lit";
import { guard } from "lit/directives/guard.js";
import { UnavailableError } from "../../client/connection.ts";
import { createMathElement } from "../../element/views/formula-preview.ts";
import type { InkMath } from "../../inkmath.ts";
import { DOCUMENT_FILE_TYPES, saveFile } from "../../shared/files.ts";
import { FORMAT_NAMES } from "../../shared/formats.ts";
import { formatCount } from "../../shared/text.ts";
import { renderButton, renderFileButton } from "../controls.ts";
import { copyWithNotice, runReportingErrors, showNotice } from "../notices.ts";
import { type DocumentFormula, DocumentReader } from "./document-reader.ts";
import { DocumentViewer } from "./document-viewer.ts";
import { openFormulaCorrection } from "./formula-correction.ts";
import { renderReadingError, renderReadingStatus } from "./reading-status.ts";

const EMPTY_MESSAGE = "Drop, paste or open a PDF, a scan or a screenshot of a page.";
const UNNAMED_IMAGE = "Image";

export class DocumentView {
  private reader?: DocumentReader;
  private readonly viewer = new DocumentViewer({
    onActivate: (formula) => {
      void this.copyFormula(formula);
      this.render();
    },
    onDoubleClick: (formula) => this.correctFormula(formula),
    onPageChange: () => this.render(),
  });

  /** @param onClose Called after the user has closed the document. */
  constructor(
    private readonly container: HTMLElement,
    private readonly element: InkMath,
    private readonly onClose: () => void,
  ) {}

  get isOpen(): boolean {
    return this.reader !== undefined;
  }

  /** Replaces the current document, and starts to read the new one. */
  openDocument(input: Blob | ImageBitmap): void {
    this.closeDocument();
    this.reader = new DocumentReader(input instanceof File ? input.name : UNNAMED_IMAGE, input, () =>
      this.element.recognizer(),
    );
    this.reader.addEventListener("change", () => this.render());
    this.viewer.showDocument(this.reader);
    void this.reader.readPages();
  }

  closeDocument(): void {
    const { reader } = this;
    this.reader = undefined;
    this.viewer.showDocument(undefined);
    reader?.cancel();
    reader?.closeSource();
  }

  render(): void {
    const { reader, viewer } = this;
    const openButton = renderFileButton("Open…", DOCUMENT_FILE_TYPES, ([file]) => file && this.openDocument(file));
    if (!reader) {
      const dropZone = html`<div class="drop-zone"><p class="hint">${EMPTY_MESSAGE}</p>${openButton}</div>`;
      render(this.container.hidden ? nothing : dropZone, this.container);
      return;
    }
    const close = () => {
      this.closeDocument();
      this.onClose();
    };
    viewer.requestUpdate();
    const template = html`<div class="row document-bar">
        <h2>${reader.name}</h2>
        ${this.renderStatus(reader)}
        <div class="row">${openButton}${renderButton("Close", close)}</div>
      </div>
      ${renderReadingError(reader)}
      <div class="document-columns" ?hidden=${!reader.pageCount && !reader.isReading}>
        ${viewer}
        <div class="side-panel">${this.renderSelection()}${this.renderMarkdown(reader)}</div>
      </div>`;
    render(template, this.container);
  }

  private renderStatus(reader: DocumentReader) {
    const { pageCount, completePageCount, isReading, isComplete, error } = reader;
    const formulas = formatCount(reader.listFormulas().length, "formula");
    const pages = `${isComplete ? "" : `${completePageCount} of `}${formatCount(pageCount, "page")}`;
    return renderReadingStatus({
      text: pageCount ? `${formulas} in ${pages}.` : "",
      progress: isReading ? reader.progress : undefined,
      canResume: !isComplete && (!error || error.cause instanceof UnavailableError),
      cancel: () => reader.cancel(),
      resume: () => reader.readPages(),
    });
  }

  private renderSelection() {
    const formula = this.viewer.selectedFormula;
    if (!formula) return html`<p class="hint selection">Click a formula to copy or correct it.</p>`;
    const { format } = this.element;
    return html`<div class="selection" role="group" aria-label="Selected formula">
      <div class="typeset" tabindex="0">${guard([formula.mathml], () => createMathElement(formula.mathml))}</div>
      <code tabindex="0">${formula[format]}</code>
      <div class="row">
        <button type="button" class="primary" @click=${() => this.copyFormula(formula)}>Copy ${FORMAT_NAMES[format]}</button>
        ${renderButton("Correct", () => this.correctFormula(formula))}
      </div>
    </div>`;
  }

  private renderMarkdown(reader: DocumentReader) {
    const { pageNumber } = this.viewer;
    const { pageCount, completePageCount, isComplete } = reader;
    const scope = isComplete ? formatCount(pageCount, "page") : `only ${completePageCount} of ${pageCount} pages`;
    const copyMarkdown = async () => {
      await navigator.clipboard.writeText(reader.getMarkdown());
      showNotice(`Copied the Markdown of ${scope}.`);
    };
    const saveMarkdown = () => {
      saveFile(`${reader.name.replace(/\.\w+$/, "")}.md`, new Blob([reader.getMarkdown()], { type: "text/markdown" }));
      showNotice(`Saved the Markdown of ${scope}.`);
    };
    const placeholder = html`<span class="hint">${reader.isReading ? "Reading…" : "This page has not been read."}</span>`;
    return html`<div class="row">
        ${renderButton("Copy all as Markdown", () => runReportingErrors(copyMarkdown), completePageCount > 0)}
        ${renderButton("Save Markdown", saveMarkdown, completePageCount > 0)}
      </div>
      <code class="page-markdown" tabindex="0" role="region" aria-label="Markdown of this page"
        >${reader.getPageMarkdown(pageNumber) ?? (reader.error ? nothing : placeholder)}</code>`;
  }

  private copyFormula(formula: DocumentFormula): Promise<void> {
    return copyWithNotice(formula[this.element.format]);
  }

  private correctFormula(formula: DocumentFormula): Promise<void> {
    const { reader, element } = this;
    return runReportingErrors(async () => reader && openFormulaCorrection(reader, formula, await element.recognizer()));
  }
}
