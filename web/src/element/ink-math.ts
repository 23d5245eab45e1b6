/** `<ink-math>`: the public interface, and the wiring of its controllers and views. */
import { html, nothing, type TemplateResult } from "lit";
import type { Recognizer } from "../client/recognizer.ts";
import { listenForFiles } from "../shared/files.ts";
import { formatSymbol, parseFormat } from "../shared/formats.ts";
import type { Format, Mode, Result, Stroke } from "../types.ts";
import type { CanvasContent } from "./canvas/drag.ts";
import { DrawingCanvas } from "./canvas/drawing-canvas.ts";
import { ChoiceController } from "./controllers/choice-controller.ts";
import { CustomSymbolsController } from "./controllers/custom-symbols-controller.ts";
import { DialogController } from "./controllers/dialog-controller.ts";
import { DocumentController } from "./controllers/document-controller.ts";
import { FileController } from "./controllers/file-controller.ts";
import { FocusController } from "./controllers/focus-controller.ts";
import { FormController } from "./controllers/form-controller.ts";
import { RecognitionController } from "./controllers/recognition-controller.ts";
import { ShortcutsController } from "./controllers/shortcuts-controller.ts";
import { StatusController } from "./controllers/status-controller.ts";
import { createSnapshot, type DocumentSnapshot } from "./document-snapshot.ts";
import {
  createDocument,
  type DocumentState,
  hasInput,
  isEmpty,
  parseStrokes,
  toDocumentBox,
} from "./document-state.ts";
import { emitEvent, type TypedListenerMethod } from "./events.ts";
import { FormControlElement } from "./form-control-element.ts";
import { parseInk, serialiseInk } from "./ink-storage.ts";
import { createInput } from "./recognizer-session.ts";
import { styles } from "./styles/index.ts";
import { revealSymbol } from "./views/formula-preview.ts";
import { renderPad } from "./views/pad.ts";
import { renderResults } from "./views/results.ts";
import { describeEdit, formatError, renderGalleryAlert, renderStatusLine } from "./views/status.ts";
import { renderToolbar, renderZoomControls } from "./views/toolbar.ts";

const RECOGNITION_ATTRIBUTES = ["mode", "vocabulary", "top"];
const REACTIVE_NAMES = [
  ...RECOGNITION_ATTRIBUTES,
  "format",
  "model",
  "teach",
  "name",
  "required",
  "disabled",
  "strokes",
  "value",
];

/**
 * A canvas for handwritten or pasted mathematics, whose form value is the recognised markup.
 *
 * @tagname ink-math
 *
 * @attr {number} top - The number of candidates. The default is 10.
 * @attr {string} model - The URL of a model file.
 * @attr {boolean} teach - Shows the buttons that teach.
 * @attr {string} storage-key - Keeps the ink over a reload, under this key of `sessionStorage`.
 * @attr {"none"} results - Hides the results.
 * @attr {boolean} fill - The canvas takes the height that the element has to spare.
 *
 * @fires {CustomEvent<null>} ready - The element can recognise.
 * @fires {CustomEvent<Result>} result - A result has arrived.
 * @fires {CustomEvent<null>} input - `value` has changed.
 * @fires {CustomEvent<null>} change - `value` has changed, and the user is not typing it.
 * @fires {CustomEvent<{ text: string }>} choose - The user takes a result. Cancel it to leave the clipboard alone.
 * @fires {CustomEvent<{ label: string }>} taught - An example was stored.
 * @fires {CustomEvent<{ message: string }>} fault - An error is shown.
 *
 * @csspart toolbar - The row of buttons above the canvas.
 * @csspart pad - The bordered area around the canvas.
 * @csspart canvas - The canvas.
 * @csspart progress - The download's progress bar.
 * @csspart status - The status line.
 * @csspart results - The container of the cards, or of the preview and the markup.
 * @csspart card - One candidate of a symbol.
 * @csspart preview - The typeset formula.
 *
 * @cssprop --inkmath-accent - The colour of selected and primary controls.
 * @cssprop --inkmath-text - The colour of text.
 * @cssprop --inkmath-muted - The colour of secondary text.
 * @cssprop --inkmath-surface - The background of the canvas, cards and dialogs.
 * @cssprop --inkmath-border - The colour of borders and of the grid.
 * @cssprop --inkmath-ink - The colour of the ink.
 * @cssprop --inkmath-radius - The radius of corners.
 * @cssprop --inkmath-font - The `font` shorthand.
 * @cssprop --inkmath-height - The height of the canvas.
 */
export class InkMath extends FormControlElement {
  /** @internal */
  static override readonly styles = styles;

  /**
   * As in a native control, the attributes hold the state, so that a change reaches the form synchronously. Lit only
   * observes them, and applies any property that was set before the element was defined.
   * @internal
   */
  static override readonly properties = Object.fromEntries(REACTIVE_NAMES.map((name) => [name, { noAccessor: true }]));

  declare addEventListener: TypedListenerMethod<this> & HTMLElement["addEventListener"];
  declare removeEventListener: TypedListenerMethod<this> & HTMLElement["removeEventListener"];

  /**
   * Set by a page that can show a PDF, or an image that auto mode takes for a page.
   * @internal
   */
  openDocument?: (input: Blob | ImageBitmap) => void;

  readonly #status = new StatusController(this);
  readonly #editor = new DocumentController({
    getStorageKey: () => this.getAttribute("storage-key"),
    onStateChange: (previousState) => this.#handleStateChange(previousState),
    onViewChange: () => this.requestUpdate(),
  });
  readonly #recognition: RecognitionController = new RecognitionController(this, this.#editor, this.#status, {
    getOptions: () => ({
      mode: this.mode,
      vocabulary: this.vocabulary,
      top: Number(this.getAttribute("top")) || undefined,
    }),
    isDragging: () => this.#canvas.isDragging,
    onChange: () => this.#updateValue(),
    onPage: () => this.#handlePage(),
  });
  readonly #canvas: DrawingCanvas = new DrawingCanvas(
    () => this.#getCanvasContent(),
    {
      addStroke: (stroke, pressures) => this.#editor.addStroke(stroke, pressures),
      eraseStrokes: (indices) => this.#editor.eraseStrokes(indices),
      selectStrokes: (indices) => this.#editor.selectStrokes(indices),
      moveSelection: (dx, dy) => this.#editor.moveSelection(dx, dy),
      cropImage: (box) => this.#editor.cropImage(box),
      pickSymbol: (symbolIndex) => this.#dialogs.openCorrection(symbolIndex),
    },
    () => this.requestUpdate(),
  );
  readonly #form = new FormController(this, this.internals, this.#canvas.frame, (error) =>
    this.#status.showError(error),
  );
  readonly #focus = new FocusController(this, this.#canvas);
  readonly #customSymbols = new CustomSymbolsController(this, this.#recognition);
  readonly #files = new FileController(this.#editor, this.#recognition, (file) => {
    this.openDocument?.(file);
    return !!this.openDocument;
  });
  readonly #dialogs = new DialogController(this, this.#editor, this.#recognition, this.#status);
  readonly #choices = new ChoiceController(this, this.#editor, this.#recognition, this.#status);
  readonly #shortcuts = new ShortcutsController(this.#editor, this.#canvas, {
    clear: () => this.clear(),
    chooseResult: (index) => this.renderRoot.querySelectorAll<HTMLElement>(".result-button")[index]?.click(),
  });
  #value = "";
  /** The value at the last `change` event. */
  #committedValue = "";
  #isDisabled = false;
  /** The result that the preview last scrolled for. */
  #revealedResult: Result | null = null;

  constructor() {
    super();
    listenForFiles(this, ([file]) => file && !this.#isDisabled && this.open(file));
  }

  /**
   * What the input is read as.
   * @attr
   */
  get mode(): Mode {
    const mode = this.getAttribute("mode");
    return mode === "auto" || mode === "formula" ? mode : "symbol";
  }
  set mode(mode: Mode) {
    this.setAttribute("mode", mode);
  }

  /**
   * The format of `value`.
   * @attr
   */
  get format(): Format {
    return parseFormat(this.getAttribute("format"));
  }
  set format(format: Format) {
    this.setAttribute("format", format);
  }

  /**
   * A vocabulary's name, or commands and characters. The attribute separates them with spaces.
   * @attr
   */
  get vocabulary(): string | readonly string[] | null {
    const words = this.getAttribute("vocabulary")?.match(/\S+/g);
    return words?.length === 1 && /^[a-z]{2,}$/.test(words[0]) ? words[0] : (words ?? null);
  }
  set vocabulary(vocabulary: string | readonly string[] | null) {
    this.setAttribute("vocabulary", [vocabulary ?? []].flat().join(" "));
  }

  /**
   * The first result in the chosen format, or the one that the user took or typed. Setting another value replaces the
   * ink with that text, which is read as LaTeX.
   */
  get value(): string {
    return this.#value;
  }
  set value(value: string | null) {
    const latex = String(value ?? "");
    if (latex !== this.#value) this.#editor.push(createDocument({ latex: latex || undefined }));
  }

  /**
   * The LaTeX that the element starts with, and returns to when its form is reset.
   * @attr value
   */
  get defaultValue(): string {
    return this.getAttribute("value") ?? "";
  }
  set defaultValue(latex: string) {
    this.setAttribute("value", latex);
  }

  /** Whether `value` and `result` are out of date with the ink or image. */
  get pending(): boolean {
    return this.#form.isPending;
  }

  get result(): Result | null {
    return this.#recognition.result;
  }

  /** The ink. Setting it is one undo step, and null clears it. Anything but strokes throws a `TypeError`. */
  get strokes(): readonly Stroke[] {
    return this.#editor.state.strokes;
  }
  set strokes(strokes: readonly Stroke[] | null) {
    this.#editor.push(createDocument({ strokes: parseStrokes(strokes ?? []) }));
  }

  /**
   * Identifies the current formula across its edits.
   * @internal
   */
  get documentId(): number {
    return this.#editor.state.id;
  }

  /** Resolves when `pending` is false: the result has arrived, or recognition has failed. */
  whenSettled(): Promise<void> {
    return this.#form.waitUntilSettled();
  }

  /** The recogniser behind the element, for as long as the element is in a document. */
  recognizer(): Promise<Recognizer> {
    return this.#recognition.getRecognizer();
  }

  clear(): void {
    this.#form.cancelDeferredSubmit();
    this.#editor.clear();
  }

  undo(): void {
    this.#editor.undo();
  }

  redo(): void {
    this.#editor.redo();
  }

  /** Shows an image, or the ink and corrections of an InkML or JSON file. An error shows in the element. */
  open(file: Blob): Promise<void> {
    return this.#files.openFile(file);
  }

  /** Focuses the canvas. */
  override focus(options?: FocusOptions): void {
    this.#canvas.frame.focus(options);
  }

  override blur(): void {
    this.#focus.activeElement?.blur();
  }

  override setCustomValidity(message: string): void {
    this.#form.customMessage = message;
    this.#updateValue();
  }

  /** @internal */
  getSnapshot(): DocumentSnapshot | undefined {
    return isEmpty(this.#editor.state) ? undefined : createSnapshot(this.#editor.state);
  }

  /** @internal */
  restoreSnapshot(snapshot: DocumentSnapshot): Promise<void> {
    return this.#files.restoreSnapshot(snapshot);
  }

  /** @internal */
  override connectedCallback(): void {
    if (!this.hasUpdated && isEmpty(this.#editor.state)) {
      this.#editor.reset(this.#editor.loadStoredInk() ?? this.#createDefaultDocument());
    }
    super.connectedCallback();
    // The canvas is then in the shadow root at once, for `focus()` and as the anchor of validation messages.
    this.performUpdate();
    this.#updateValue();
  }

  /** @internal */
  override attributeChangedCallback(name: string, oldValue: string | null, value: string | null): void {
    if (oldValue === value || !this.hasUpdated) return;
    if (name === "mode") this.#editor.setTool("write");
    const isPristine = !this.#editor.canUndo && !hasInput(this.#editor.state);
    if (name === "value" && isPristine) this.#editor.reset(this.#createDefaultDocument());
    else if (name === "model") this.#recognition.restart();
    else if (RECOGNITION_ATTRIBUTES.includes(name)) this.#recognizeAgain();
    else this.#updateValue();
  }

  /** @internal */
  formResetCallback(): void {
    this.#files.cancel();
    this.#form.cancelDeferredSubmit();
    this.#editor.reset(this.#createDefaultDocument());
  }

  /** @internal */
  formDisabledCallback(isDisabled: boolean): void {
    this.#isDisabled = isDisabled;
    this.#dialogs.closeAll();
    this.requestUpdate();
  }

  /** @internal */
  formStateRestoreCallback(storedInk: unknown): void {
    const state = typeof storedInk === "string" ? parseInk(storedInk) : undefined;
    if (state && !this.#editor.canUndo) this.#editor.reset(state);
  }

  /** @internal */
  protected override firstUpdated(): void {
    this.internals.role = "group";
    // The `input` events of the element's own text fields are composed, but do not mean that `value` has changed.
    this.renderRoot.addEventListener("input", (event) => event.stopPropagation());
  }

  /** @internal */
  protected override render(): TemplateResult {
    const editor = this.#editor;
    const toolbar = renderToolbar({
      editor,
      hasFormulaTools: this.mode !== "symbol",
      clear: () => this.clear(),
      canOpenPdf: !!this.openDocument,
      openFile: (file) => this.open(file),
      openPhoto: (file) => this.#files.openPhoto(file),
      setTool: (tool) => {
        this.#canvas.allowFingerWriting();
        editor.setTool(tool);
      },
    });
    const results = renderResults({
      editor,
      recognition: this.#recognition,
      choices: this.#choices,
      dialogs: this.#dialogs,
      customSymbols: this.#customSymbols,
      format: this.format,
      value: this.#value,
      canTeach: this.hasAttribute("teach"),
      finishTyping: () => this.#commitValue(),
    });
    return html`
      <div class="layout" data-mode=${this.mode} ?inert=${this.#isDisabled} @keydown=${this.#shortcuts}>
        ${toolbar}
        ${renderPad({ canvas: this.#canvas, editor, status: this.#status, mode: this.mode })}
        <div class="footer">
          ${renderStatusLine(this.#status, () => this.#recognizeAgain())}
          ${renderZoomControls(this.#canvas.camera)}
          ${renderGalleryAlert(this.#status)}
        </div>
        <div class="results" part="results" ?data-empty=${results === nothing}>${results}</div>
      </div>
      <p class="visually-hidden" role="status">${this.result && `Best result: ${this.#value}`}</p>`;
  }

  /** @internal */
  protected override updated(): void {
    this.#canvas.update();
    if (this.result === this.#revealedResult) return;
    this.#revealedResult = this.result;
    if (!["write", "gesture"].includes(this.#editor.lastEditKind)) return;
    const lastStrokeIndex = this.strokes.length - 1;
    const symbolIndex = this.#recognition.symbols.findIndex((symbol) => symbol.strokes.includes(lastStrokeIndex));
    revealSymbol(this.renderRoot, symbolIndex);
  }

  #getCanvasContent(): CanvasContent {
    const { state, tool, selection, isFinished } = this.#editor;
    const symbolBoxes = this.#recognition.symbols.map((symbol) => toDocumentBox(state, symbol.box));
    const followsWriting = this.mode === "formula" || this.result?.mode === "formula";
    return { state, tool, selection, isFinished, symbolBoxes, followsWriting };
  }

  #createDefaultDocument(): DocumentState {
    return createDocument({ latex: this.defaultValue || undefined });
  }

  #handleStateChange(previousState: DocumentState): void {
    const { state, lastEditKind } = this.#editor;
    if (state.id !== previousState.id && lastEditKind !== "write") this.#canvas.camera.reset();
    this.#status.showMessage(describeEdit(this.#editor, previousState));
    this.#recognition.handleEdit();
  }

  async #handlePage(): Promise<void> {
    const { state } = this.#editor;
    this.#status.showMessage("This is a paragraph or a page. Drag across one formula to read it.");
    this.openDocument?.((!state.crop && state.image?.file) || ((await createInput(state)) as ImageBitmap));
  }

  #recognizeAgain(): void {
    this.#status.showMessage("");
    this.#recognition.recognizeAgain();
  }

  /** Derives `value` from the result and passes it to the form, synchronously, unlike rendering. */
  #updateValue(): void {
    const { result, currentCandidate, typedLatex, isPending, error } = this.#recognition;
    const previousValue = this.#value;
    if (typedLatex !== undefined && this.format === "latex") this.#value = typedLatex;
    else if (currentCandidate) this.#value = formatSymbol(currentCandidate, this.format);
    else this.#value = result?.mode === "formula" ? result[this.format] : "";
    this.requestUpdate();
    if (!this.hasUpdated) {
      this.#committedValue = this.#value;
      return;
    }
    const ink = this.form && this.#editor.latestInk;
    this.#form.update({
      value: this.#value,
      isPending,
      errorMessage: error && formatError(error.cause),
      restorationState: ink ? serialiseInk(ink) : null,
    });
    if (this.#value !== previousValue) emitEvent(this, "input", null);
    if (!this.#focus.activeElement?.isContentEditable) this.#commitValue();
  }

  #commitValue(): void {
    if (this.#value === this.#committedValue) return;
    this.#committedValue = this.#value;
    emitEvent(this, "change", null);
  }
}
