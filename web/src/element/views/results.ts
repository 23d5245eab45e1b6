/** Chooses the view of the current result, and connects it to the controllers. */
import { assets } from "inkmath:site";
import { nothing, type TemplateResult } from "lit";
import type { Format } from "../../types.ts";
import type { ChoiceController } from "../controllers/choice-controller.ts";
import type { CustomSymbolsController } from "../controllers/custom-symbols-controller.ts";
import type { DialogController } from "../controllers/dialog-controller.ts";
import type { DocumentController } from "../controllers/document-controller.ts";
import type { RecognitionController } from "../controllers/recognition-controller.ts";
import { renderFormulaResult } from "./formula-result.ts";
import { renderSymbolCards } from "./symbol-cards.ts";

export interface ResultsOptions {
  editor: DocumentController;
  recognition: RecognitionController;
  choices: ChoiceController;
  dialogs: DialogController;
  customSymbols: CustomSymbolsController;
  format: Format;
  value: string;
  canTeach: boolean;
  finishTyping(): void;
}

export function renderResults(options: ResultsOptions): TemplateResult | typeof nothing {
  const { editor, recognition, choices, dialogs, format } = options;
  const { result, lastFormula, typedLatex } = recognition;
  const copyText = (text: string) => choices.copyText(text);
  if (lastFormula || typedLatex !== undefined) {
    return renderFormulaResult({
      formula: lastFormula,
      prediction: recognition.predictedFormula,
      typedLatex,
      syntaxError: recognition.syntaxError,
      format,
      value: options.value,
      typeLatex: (latex) => editor.typeLatex(latex),
      finishTyping: options.finishTyping,
      selectLatex: (latex) => editor.setLatex(latex),
      convertLatex: async (latex) => (await recognition.getRecognizer()).convert(latex),
      copyText,
      chooseText: (text) => choices.chooseText(text),
      chooseImage: (formula, imageFormat) => choices.chooseImage(formula, imageFormat),
      correctSymbol: (symbolIndex) => dialogs.openCorrection(symbolIndex),
    });
  }
  if (result?.mode !== "symbol") return nothing;
  const customExamples = options.customSymbols.examplesByLabel;
  const teaching = {
    teachLabel: (label: string) => dialogs.teachLabel(label),
    openTeaching: () => dialogs.openTeaching(),
  };
  return renderSymbolCards({
    candidates: result.candidates,
    currentCandidate: recognition.currentCandidate,
    customExamples,
    format,
    copyText,
    chooseCandidate: (candidate) => choices.chooseCandidate(candidate, format),
    teaching: options.canTeach ? teaching : undefined,
    explainLabel: assets.picture && ((label) => dialogs.openExplanation(label, customExamples.get(label))),
  });
}
