/** `<document-viewer>`: one page of a document at a time, with zoom, paging and the outlines of its formulas. */
import { html, LitElement, nothing, svg } from "lit";
import { classMap } from "lit/directives/class-map.js";
import { live } from "lit/directives/live.js";
import { limitScale, type Size } from "../../client/documents.ts";
import { ZOOM_STEP } from "../../element/controllers/shortcuts-controller.ts";
import { formatError } from "../../element/views/status.ts";
import { renderIconButton } from "../../element/views/toolbar.ts";
import type { DocumentFormula, DocumentReader } from "./document-reader.ts";

const MIN_ZOOM = 0.25;
const MAX_ZOOM = 8;
/** At a zoom of 1 a page fills the viewer's width up to this many CSS pixels, or an image twice its own width. */
const MAX_FITTED_WIDTH = 1100;
const WHEEL_PIXELS_PER_STEP = 100;
/** Relative to the page's width. */
const OUTLINE_PADDING = 0.0025;

export interface ViewerListener {
  /** A click, Enter or Space on a formula. */
  onActivate(formula: DocumentFormula): void;
  onDoubleClick?(formula: DocumentFormula): void;
  onPageChange?(): void;
}

export class DocumentViewer extends LitElement {
  reader?: DocumentReader;
  pageNumber = 1;
  selectedFormula?: DocumentFormula;
  /** If there is a set, the other formulas have no outline. */
  hits?: ReadonlySet<DocumentFormula>;
  private zoom = 1;
  /** What the canvas shows. */
  private painted?: { reader: DocumentReader; pageNumber: number; size: Size; pixelWidth: number; maxWidth: number };
  private paintError?: { cause: unknown };
  private isPainting = false;
  private shouldRevealSelection = false;
  private readonly resizeObserver = new ResizeObserver(() => this.requestUpdate());

  constructor(private readonly listener: ViewerListener) {
    super();
    this.resizeObserver.observe(this);
  }

  private get scroller(): HTMLElement {
    return this.querySelector(".page-scroller") as HTMLElement;
  }

  private get isPagePainted(): boolean {
    return this.painted?.reader === this.reader && this.painted?.pageNumber === this.pageNumber;
  }

  /** Shows the page of `formula` and scrolls to it, or shows the first page. */
  showDocument(reader: DocumentReader | undefined, formula?: DocumentFormula): void {
    if (reader !== this.reader) this.zoom = 1;
    this.reader = reader;
    this.pageNumber = formula?.page ?? 1;
    this.selectedFormula = formula;
    this.shouldRevealSelection = true;
    this.paintError = undefined;
    this.requestUpdate();
  }

  protected override createRenderRoot(): HTMLElement {
    return this; // styled by the page
  }

  protected override render() {
    const { pageNumber, zoom } = this;
    const pageCount = this.reader?.pageCount ?? 0;
    const handlePageInput = ({ target }: { target: HTMLInputElement }) => this.setPage(target.valueAsNumber);
    const percentage = `${Math.round(zoom * 100)}%`;
    const { width = 1, height = 1 } = this.painted?.size ?? {};
    const formulas = (this.isPagePainted && this.reader?.pages.get(pageNumber)?.formulas) || [];
    const error = this.paintError && html`<p class="error" role="alert">${formatError(this.paintError.cause)}</p>`;
    return html`<div class="viewer-bar">
        <div class="row" role="group" aria-label="Paging" ?hidden=${pageCount < 2}>
          ${renderIconButton("previous", "Previous page", () => this.setPage(pageNumber - 1), pageNumber > 1)}
          <label><input type="number" aria-label="Page number" min="1" max=${pageCount} .value=${live(String(pageNumber))}
            @change=${handlePageInput} /> of ${pageCount}</label>
          ${renderIconButton("next", "Next page", () => this.setPage(pageNumber + 1), pageNumber < pageCount)}
        </div>
        <div class="row viewer-zoom" role="group" aria-label="Zoom">
          ${renderIconButton("zoomOut", "Zoom out", () => this.setZoom(zoom / ZOOM_STEP))}
          <button type="button" class="quiet" aria-label="${percentage}: fit the width" title="Fit the width"
            @click=${() => this.setZoom(1)}>${percentage}</button>
          ${renderIconButton("zoomIn", "Zoom in", () => this.setZoom(zoom * ZOOM_STEP))}
        </div>
      </div>
      <div class="page-scroller" tabindex="0" role="group" aria-label="Page ${pageNumber}"
        @keydown=${this.handleKeyDown} @wheel=${{ handleEvent: (event: WheelEvent) => this.handleWheel(event), passive: false }}>
        ${error}
        <div class="page-image" ?hidden=${!!error || !this.painted || this.painted.reader !== this.reader}>
          <canvas></canvas>
          <svg viewBox="0 0 ${width} ${height}">${formulas.map((formula) => this.renderOutline(formula, width))}</svg>
        </div>
      </div>`;
  }

  protected override updated(): void {
    this.resizePage();
    if (this.shouldRevealSelection && this.isPagePainted) {
      this.shouldRevealSelection = false;
      this.scrollToSelection();
    }
    void this.paintPage();
  }

  private renderOutline(formula: DocumentFormula, pageWidth: number) {
    const isHit = this.hits?.has(formula);
    if (isHit === false) return nothing;
    const padding = OUTLINE_PADDING * pageWidth;
    const activate = () => {
      this.selectedFormula = formula;
      this.requestUpdate();
      this.listener.onActivate(formula);
    };
    const handleKeyDown = (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      activate();
    };
    const rectangles = formula.boxes.map(
      ([left, top, right, bottom]) => svg`<rect x=${left - padding} y=${top - padding} rx=${padding}
        width=${right - left + 2 * padding} height=${bottom - top + 2 * padding} />`,
    );
    const classes = classMap({ outline: true, hit: !!isHit, selected: formula === this.selectedFormula });
    return svg`<g class=${classes} role="button" tabindex="0" aria-label="Copy ${formula.latex}" @click=${activate}
      @dblclick=${() => this.listener.onDoubleClick?.(formula)} @keydown=${handleKeyDown}
      ><title>${formula.latex}</title>${rectangles}</g>`;
  }

  private setPage(pageNumber: number): void {
    const { reader } = this;
    const clampedNumber = Math.min(Math.max(Math.round(pageNumber) || 1, 1), reader?.pageCount || 1);
    this.requestUpdate();
    if (!reader || clampedNumber === this.pageNumber) return;
    this.showDocument(reader);
    this.pageNumber = reader.preferredPage = clampedNumber;
    this.listener.onPageChange?.();
  }

  /** Keeps the point at the client coordinates `anchor` in place: by default, the centre of the view. */
  private setZoom(zoom: number, anchor?: { x: number; y: number }): void {
    const page = this.querySelector(".page-image") as HTMLElement;
    const view = this.scroller.getBoundingClientRect();
    const { x, y } = anchor ?? { x: view.x + view.width / 2, y: view.y + view.height / 2 };
    const before = page.getBoundingClientRect();
    this.zoom = Math.min(Math.max(zoom, MIN_ZOOM), MAX_ZOOM);
    this.resizePage();
    const after = page.getBoundingClientRect();
    const factor = after.width / before.width;
    this.scroller.scrollBy(after.x + (x - before.x) * factor - x, after.y + (y - before.y) * factor - y);
    this.requestUpdate();
  }

  /** A trackpad's pinch also arrives as Ctrl with the wheel. */
  private handleWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.setZoom(this.zoom * ZOOM_STEP ** (-event.deltaY / WHEEL_PIXELS_PER_STEP), event);
  }

  private handleKeyDown(event: KeyboardEvent): void {
    const actions: Record<string, () => void> = {
      n: () => this.setPage(this.pageNumber + 1),
      p: () => this.setPage(this.pageNumber - 1),
      "+": () => this.setZoom(this.zoom * ZOOM_STEP),
      "-": () => this.setZoom(this.zoom / ZOOM_STEP),
      0: () => this.setZoom(1),
    };
    if (!event.ctrlKey && !event.metaKey && !event.altKey) actions[event.key]?.();
  }

  private getPageWidth(maxWidth: number): number {
    return Math.floor(Math.min(this.scroller.clientWidth, maxWidth) * this.zoom);
  }

  /** Set through the CSS object model, because a content security policy may forbid `style` attributes. */
  private resizePage(): void {
    const page = this.querySelector(".page-image") as HTMLElement;
    if (this.painted) page.style.width = `${this.getPageWidth(this.painted.maxWidth)}px`;
  }

  private scrollToSelection(): void {
    const outline = this.querySelector(".selected")?.getBoundingClientRect();
    const view = this.scroller.getBoundingClientRect();
    if (!outline) this.scroller.scrollTo({ top: 0 });
    else {
      const left = outline.x + outline.width / 2 - (view.x + view.width / 2);
      this.scroller.scrollBy(left, outline.y + outline.height / 2 - (view.y + view.height / 2));
    }
  }

  /** Paints the page if it is not on the canvas at the screen's resolution. One painting runs at a time. */
  private async paintPage(): Promise<void> {
    const { reader, pageNumber, painted } = this;
    const getPixelWidth = (maxWidth: number) => this.getPageWidth(maxWidth) * devicePixelRatio;
    const isSharp = painted && this.isPagePainted && painted.pixelWidth === getPixelWidth(painted.maxWidth);
    if (!reader?.pageCount || !this.scroller.clientWidth || isSharp || this.isPainting || this.paintError) return;
    this.isPainting = true;
    try {
      const source = await reader.getSource();
      const size = await source.getPageSize(pageNumber);
      const maxWidth = Math.min(MAX_FITTED_WIDTH, source.image ? 2 * size.width : Infinity);
      const pixelWidth = getPixelWidth(maxWidth);
      const bitmap = await source.renderPage(pageNumber, limitScale(pixelWidth / size.width, size));
      const canvas = this.querySelector("canvas") as HTMLCanvasElement;
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
      canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
      this.painted = { reader, pageNumber, size, pixelWidth, maxWidth };
    } catch (cause) {
      if (reader === this.reader && pageNumber === this.pageNumber) this.paintError = { cause };
    }
    this.isPainting = false;
    this.requestUpdate();
  }
}

customElements.define("document-viewer", DocumentViewer);
