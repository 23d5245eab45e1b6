/** Keeps the result up to date with the document. One request runs at a time, and only the newest one's result counts. */
import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { Recognizer } from "../../client/recognizer.ts";
import type { Candidate, FormulaResult, FormulaSymbol, RecognizeOptions, Result } from "../../types.ts";
import { groupCandidates } from "../candidate-groups.ts";
import { type DocumentState, hasSameInput, isEmpty } from "../document-state.ts";
import { emitEvent } from "../events.ts";
import { getModeForGrownInk, ModeFilter } from "../mode-filter.ts";
import { getActiveLatex, type Outcome, Predictor, predict } from "../predictor.ts";
import { RecognizerSession } from "../recognizer-session.ts";
import type { DocumentController } from "./document-controller.ts";
import { GestureController } from "./gesture-controller.ts";
import type { StatusController } from "./status-controller.ts";

/** The pause in the writing after which `auto` switches between cards and a formula. */
const MODE_SWITCH_DELAY_MS = 600;

export interface RecognitionListener {
  getOptions(): RecognizeOptions;
  isDragging(): boolean;
  /** Auto mode has taken the image or its crop for a page, so there is no result. */
  onPage(): void;
  /** The result, the chosen candidate or `isPending` may have changed. */
  onChange(): void;
}

export class RecognitionController implements ReactiveController {
  /** Why the current document has no result. */
  error?: { cause: unknown };
  /** The latest formula result. It stays on display while the typed LaTeX does not parse. */
  lastFormula?: FormulaResult;
  private outcome?: Outcome;
  /** The user's choice among the cards. It holds until the input or the options change. */
  private selectedCandidate?: Candidate;
  private session?: RecognizerSession;
  private isReady = false;
  private isStale = false;
  private runningTaskCount = 0;
  /** Incremented whenever a running request becomes obsolete. */
  private revision = 0;
  private isRunning = false;
  private readonly predictor = new Predictor();
  private readonly modeFilter = new ModeFilter();
  private readonly gestures: GestureController;

  constructor(
    private readonly host: ReactiveControllerHost & HTMLElement,
    private readonly editor: DocumentController,
    private readonly status: StatusController,
    private readonly listener: RecognitionListener,
  ) {
    this.gestures = new GestureController(editor);
    host.addController(this);
  }

  get result(): Result | null {
    return this.outcome?.result ?? null;
  }

  /** The formula that was read in the ink or image, whatever the user has typed since. */
  get predictedFormula(): FormulaResult | undefined {
    return this.outcome?.prediction?.mode === "formula" ? this.outcome.prediction : undefined;
  }

  /** The LaTeX that overrides the prediction, if there is any. */
  get typedLatex(): string | undefined {
    return getActiveLatex(this.editor.state, this.listener.getOptions());
  }

  get syntaxError(): unknown {
    return this.typedLatex === undefined ? undefined : this.outcome?.syntaxError;
  }

  /** Whether `result` is out of date, or a task that will change the document is running. */
  get isPending(): boolean {
    return this.isStale || this.runningTaskCount > 0;
  }

  /** The candidate that gives the element's value, if the result is a symbol. */
  get currentCandidate(): Candidate | undefined {
    if (this.result?.mode !== "symbol") return undefined;
    return this.selectedCandidate ?? groupCandidates(this.result.candidates)[0]?.[0];
  }

  /** The symbols of the formula, provided that they refer to the current strokes or image. */
  get symbols(): readonly FormulaSymbol[] {
    const isCurrent = this.outcome && hasSameInput(this.outcome.state, this.editor.state);
    return (isCurrent && this.predictedFormula?.symbols) || [];
  }

  hostConnected(): void {
    if (!this.session) this.startSession();
  }

  hostDisconnected(): void {
    queueMicrotask(() => {
      if (this.host.isConnected) return; // it was only moved
      this.session?.close();
      this.session = undefined;
    });
  }

  /** Replaces the recogniser, after a change of `model`. */
  restart(): void {
    if (this.session) this.startSession();
  }

  getRecognizer(): Promise<Recognizer> {
    return this.session?.getRecognizer() ?? Promise.reject(new Error("the element is not in a document"));
  }

  /** Predicts `state` as a formula, and leaves the element's result as it is. */
  async predictFormula(state: DocumentState): Promise<Result | null> {
    return predict(await this.getRecognizer(), state, { ...this.listener.getOptions(), mode: "formula" });
  }

  selectCandidate(candidate: Candidate | undefined): void {
    this.selectedCandidate = candidate;
    this.listener.onChange();
  }

  /** Computes the result of the edited document. */
  handleEdit(): void {
    const isGesturePossible = this.editor.lastEditKind === "write" && this.listener.getOptions().mode !== "symbol";
    if (isGesturePossible) {
      const symbols = this.hasInkGrown ? this.predictedFormula?.symbols : undefined;
      this.gestures.enqueueLastStroke(symbols?.map(({ strokes }) => strokes) ?? []);
    }
    this.invalidate();
  }

  /** Computes the result of the same document again, after a change of the options or a failure. */
  recognizeAgain(): void {
    this.predictor.clearCache();
    this.invalidate();
  }

  /** Runs a `task` that will change the document. The result counts as pending meanwhile, and an error is shown. */
  async runTask(task: () => Promise<unknown>): Promise<void> {
    this.runningTaskCount++;
    this.listener.onChange();
    await this.status.reportErrors(task);
    this.runningTaskCount--;
    this.listener.onChange();
  }

  /** Whether strokes were only added since the shown result. */
  private get hasInkGrown(): boolean {
    const { state, lastEditKind } = this.editor;
    const shownState = this.outcome?.state;
    if (lastEditKind !== "write" || !shownState || shownState === state || shownState.id !== state.id) return false;
    return shownState.strokes.every((stroke, index) => stroke === state.strokes[index]);
  }

  private invalidate(): void {
    this.isStale = !isEmpty(this.editor.state);
    this.error = undefined;
    if (!this.isStale) this.outcome = this.lastFormula = undefined;
    this.requestResult();
    this.listener.onChange();
  }

  private startSession(): void {
    const { host, status } = this;
    this.session?.close();
    this.isReady = false;
    status.setProgress(null);
    status.setGalleryError(undefined);
    this.session = new RecognizerSession(host.getAttribute("model") ?? undefined, {
      onProgress: (progress) => {
        const isIdle = progress.loaded === progress.total && this.isReady && !this.isStale;
        status.setProgress(isIdle ? undefined : progress);
      },
      onReady: () => {
        this.isReady = true;
        status.setProgress(undefined);
        host.toggleAttribute("ready", true);
        emitEvent(host, "ready", null);
      },
      onGalleryChange: () => {
        this.predictor.clearCache();
        this.requestResult();
      },
      onGalleryError: (error) => host.hasAttribute("teach") && status.setGalleryError(error),
    });
    this.recognizeAgain();
  }

  private requestResult(): void {
    this.revision++;
    if (this.session && !this.isRunning) void this.runRequests();
  }

  /** Repeats the request until one ends without having become obsolete. */
  private async runRequests(): Promise<void> {
    this.isRunning = true;
    let revision: number;
    let commit = () => {};
    do {
      const { session } = this;
      revision = this.revision;
      try {
        // Edits that are made while the recogniser starts need no second start, nor a second error.
        const recognizer = await this.getRecognizer().finally(() => {
          if (session === this.session) revision = this.revision;
        });
        await this.gestures.applyQueuedGestures(recognizer);
        if (session !== this.session) continue;
        revision = this.revision;
        const options = this.listener.getOptions();
        const shownResult = this.hasInkGrown ? this.result : null;
        const mode = getModeForGrownInk(options.mode ?? "symbol", shownResult);
        const outcome = await this.predictor.computeOutcome(recognizer, this.editor.state, { ...options, mode });
        const shouldDefer = this.modeFilter.shouldDefer(outcome.result, shownResult);
        commit = () => (shouldDefer ? this.commitAfterPause(outcome, revision) : this.commitOutcome(outcome));
      } catch (error) {
        commit = () => this.commitError(error);
      }
    } while (this.session && revision !== this.revision);
    this.isRunning = false;
    if (this.session) commit();
  }

  private commitAfterPause(outcome: Outcome, revision: number): void {
    setTimeout(() => {
      if (revision !== this.revision || !this.session) return;
      if (this.listener.isDragging()) this.commitAfterPause(outcome, revision);
      else this.commitOutcome(outcome);
    }, MODE_SWITCH_DELAY_MS);
  }

  private commitOutcome(outcome: Outcome): void {
    const { result, syntaxError } = outcome;
    const isNewPage = this.isStale && outcome.state.image && !result && !syntaxError;
    if (this.isStale) this.selectedCandidate = undefined;
    if (!syntaxError) this.lastFormula = result?.mode === "formula" ? result : undefined;
    this.outcome = outcome;
    this.isStale = false;
    this.error = syntaxError ? { cause: syntaxError } : undefined;
    this.status.setProgress(undefined);
    this.listener.onChange();
    if (result) emitEvent(this.host, "result", result);
    if (isNewPage) this.listener.onPage();
  }

  private commitError(cause: unknown): void {
    this.predictor.clearCache();
    this.outcome = this.lastFormula = this.selectedCandidate = undefined;
    this.isStale = false;
    this.error = isEmpty(this.editor.state) ? undefined : { cause };
    this.listener.onChange();
    this.status.showError(cause);
  }
}
