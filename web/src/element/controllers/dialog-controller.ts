/** The dialogs that correct, teach and explain a symbol, and what their choices do. */
import { openChooser } from "../../shared/chooser.ts";
import type { Example, FormulaSymbol, Input, Pin } from "../../types.ts";
import { addPins, clampCrop, type DocumentState, hasSameInput, toDocumentBox } from "../document-state.ts";
import { emitEvent } from "../events.ts";
import { createInput } from "../recognizer-session.ts";
import { openCorrectionDialog } from "../views/correction-dialog.ts";
import { openExamplesDialog, openExplanationDialog } from "../views/explanation-dialog.ts";
import { listExamples } from "./custom-symbols-controller.ts";
import type { DocumentController } from "./document-controller.ts";
import type { RecognitionController } from "./recognition-controller.ts";
import type { StatusController } from "./status-controller.ts";

/** Adds the box of the symbol that `pin` produced, by which the pin survives a change of the crop. */
function addSymbolBox(state: DocumentState, pin: Pin, symbols: readonly FormulaSymbol[]): Pin {
  const symbol = symbols.find(({ strokes }) => strokes.some((index) => pin.strokes?.includes(index)));
  return symbol ? { ...pin, box: toDocumentBox(state, symbol.box) } : pin;
}

export class DialogController {
  constructor(
    private readonly host: HTMLElement,
    private readonly editor: DocumentController,
    private readonly recognition: RecognitionController,
    private readonly status: StatusController,
  ) {}

  private get root(): ShadowRoot {
    return this.host.shadowRoot as ShadowRoot;
  }

  closeAll(): void {
    for (const dialog of this.host.shadowRoot?.querySelectorAll("dialog") ?? []) dialog.close();
  }

  /** Stores `input`, or else the whole document, as an example of `label`. */
  teachLabel(label: string, input?: Input): Promise<void> {
    return this.status.reportErrors(async () => {
      const example = input ?? (await createInput(this.editor.state));
      const { gallery } = await this.recognition.getRecognizer();
      await gallery.add(example, label);
      this.recognition.selectCandidate(undefined); // the taught label supersedes it
      this.status.showMessage(`Learnt as ${label}.`);
      emitEvent(this.host, "taught", { label });
    });
  }

  async openTeaching(): Promise<void> {
    const { result } = this.recognition;
    const examples = await listExamples(this.recognition);
    if (this.isDialogOpen) return;
    openChooser(this.root, {
      title: "What did you draw?",
      suggestions: result && "candidates" in result ? result.candidates : [],
      examples,
      onChoice: (label) => this.teachLabel(label),
    });
  }

  /** `customExamples` are those of a symbol that has no typeset glyph to match. */
  openExplanation(label: string, customExamples?: readonly Example[]): Promise<void> {
    return this.status.reportErrors(async () => {
      if (customExamples) return openExamplesDialog(this.root, label, customExamples);
      const recognizer = await this.recognition.getRecognizer();
      const explanation = await recognizer.explain(await createInput(this.editor.state), label);
      if (!this.isDialogOpen) openExplanationDialog(this.root, label, explanation);
    });
  }

  async openCorrection(symbolIndex: number): Promise<void> {
    const { state } = this.editor;
    const { symbols } = this.recognition;
    const symbol = symbols[symbolIndex];
    if (!symbol) return;
    const examples = await listExamples(this.recognition);
    if (this.isDialogOpen || state !== this.editor.state) return;
    const strokes = state.strokes.filter((_, index) => symbol.strokes.includes(index));
    const crop = state.image && clampCrop(toDocumentBox(state, symbol.box), state.image.bitmap);
    const teachLabel = async (label: string) => this.teachLabel(label, await createInput({ ...state, strokes, crop }));
    openCorrectionDialog(this.root, {
      state,
      symbol,
      symbols,
      examples,
      addPins: (pins) => this.applyPins(state, pins),
      teachLabel: this.host.hasAttribute("teach") ? teachLabel : undefined,
    });
  }

  /** A double click starts two requests for one dialog. */
  private get isDialogOpen(): boolean {
    return this.root.querySelector("dialog[open]") !== null;
  }

  /** The pins are tried first, so that any that the recogniser refuses never enter the document. */
  private applyPins(state: DocumentState, pins: readonly Pin[]): Promise<void> {
    return this.recognition.runTask(async () => {
      const result = await this.recognition.predictFormula(addPins(state, pins));
      const current = this.editor.state;
      const areIndicesValid = state.image
        ? hasSameInput(state, current)
        : state.strokes.every((stroke, index) => stroke === current.strokes[index]);
      if (!areIndicesValid || result?.mode !== "formula") return;
      this.editor.addPins(state.image ? pins.map((pin) => addSymbolBox(state, pin, result.symbols)) : pins);
    });
  }
}
