/** A formula's result: its preview, its markup, its alternatives, and the other ways to copy it. */
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { until } from "lit/directives/until.js";
import { formatPercent } from "../../shared/text.ts";
import type { FormulaResult, Markup } from "../../types.ts";
import type { ImageFormat } from "../typeset-image.ts";
import { createMathElement, createPreview } from "./formula-preview.ts";
import { type MarkupOptions, renderMarkup } from "./markup-editor.ts";
import { formatError } from "./status.ts";
import { renderPackageChip } from "./symbol-cards.ts";

/** `score` estimates the probability that the whole formula is right. Below this it is more likely wrong. */
const MIN_CONFIDENT_SCORE = 0.5;

export interface FormulaOptions extends Omit<MarkupOptions, "latex" | "hasSyntaxError"> {
  /** While the typed LaTeX does not parse, the last formula that did. */
  formula: FormulaResult | undefined;
  /** What the recogniser read in the ink or image. */
  prediction: FormulaResult | undefined;
  /** Typed by the user, or chosen from the alternatives. */
  typedLatex: string | undefined;
  syntaxError: unknown;
  /** Undefined returns to the prediction. */
  selectLatex(latex: string | undefined): void;
  convertLatex(latex: string): Promise<Markup>;
  chooseImage(formula: FormulaResult, format: ImageFormat): void;
  copyText(text: string): void;
  correctSymbol(symbolIndex: number): void;
}

function renderAlternatives(options: FormulaOptions): TemplateResult | typeof nothing {
  const alternatives = options.prediction?.alternatives ?? [];
  if (!alternatives.length) return nothing;
  const buttons = alternatives.map(({ latex, score }) => {
    const source = html`<code>${latex}</code>`;
    const typeset = () =>
      options.convertLatex(latex).then(
        ({ preview }) => createMathElement(preview),
        () => source,
      );
    const isSelected = latex === options.typedLatex;
    return html`<button type="button" class="alternative" aria-label="Use ${latex}" aria-pressed=${isSelected}
      title="${latex} (${formatPercent(score)})" @click=${() => options.selectLatex(isSelected ? undefined : latex)}
      >${guard([latex], () => until(typeset(), source))}</button>`;
  });
  return html`<div class="alternatives" role="group" aria-label="Alternatives"><span class="hint">Or</span>${buttons}</div>`;
}

function renderHint({ formula, prediction, typedLatex, syntaxError, selectLatex }: FormulaOptions): TemplateResult {
  if (typedLatex !== undefined) {
    const message = syntaxError ? html`<span class="error">${formatError(syntaxError)}</span>` : "Edited.";
    const revertButton = html`<button type="button" class="chip" @click=${() => selectLatex(undefined)}>Revert</button>`;
    return html`${message} ${prediction ? revertButton : nothing}`;
  }
  const score = formula?.score ?? 0;
  const mark = score < MIN_CONFIDENT_SCORE ? html`<strong class="doubt">Doubtful</strong> ` : nothing;
  return html`${mark}Confidence ${formatPercent(score)}. Tap a symbol to correct it.`;
}

function renderCopyButtons({ formula, syntaxError, chooseText, chooseImage }: FormulaOptions): TemplateResult {
  const renderButton = (label: string, copy: (formula: FormulaResult) => void) =>
    html`<button type="button" class="quiet" aria-label="Copy as ${label}" ?disabled=${!formula?.latex || !!syntaxError}
      @click=${() => formula && copy(formula)}>${label}</button>`;
  return html`<div class="copy-as">
    <span class="hint" aria-hidden="true">Copy as</span>
    ${renderButton("Markdown", ({ markdown }) => chooseText(markdown))}
    ${renderButton("PNG", (result) => chooseImage(result, "png"))}
    ${renderButton("SVG", (result) => chooseImage(result, "svg"))}
  </div>`;
}

export function renderFormulaResult(options: FormulaOptions): TemplateResult {
  const { formula, format, typedLatex, syntaxError } = options;
  const packages = format === "latex" ? (formula?.packages ?? []) : [];
  const isDoubtful = typedLatex === undefined && (formula?.score ?? 1) < MIN_CONFIDENT_SCORE;
  return html`
    <div class="preview" part="preview" role="group" aria-label="Preview" tabindex="0"
      ?data-doubtful=${isDoubtful} ?data-stale=${!!syntaxError}
      >${guard([formula], () => formula && createPreview(formula, options.correctSymbol))}</div>
    ${renderMarkup({ ...options, latex: typedLatex ?? formula?.latex ?? "", hasSyntaxError: !!syntaxError })}
    ${renderAlternatives(options)}
    <div class="row formula-footer">
      ${packages.length ? renderPackageChip(`\\usepackage{${packages.join(",")}}`, options.copyText) : nothing}
      <p class="hint" id="formula-hint">${renderHint(options)}</p>
      ${renderCopyButtons(options)}
    </div>`;
}
