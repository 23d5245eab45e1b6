/** A formula's markup: the editable LaTeX, and the chosen format with its Copy button. */
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { FORMAT_NAMES } from "../../shared/formats.ts";
import type { Format } from "../../types.ts";

export interface MarkupOptions {
  latex: string;
  format: Format;
  /** The formula in `format`. */
  value: string;
  hasSyntaxError: boolean;
  typeLatex(latex: string): void;
  /** The editor has lost the focus. */
  finishTyping(): void;
  chooseText(text: string): void;
}

/** Unlike a `<textarea>`, an editable element grows with its text in every browser. */
function renderLatexEditor(options: MarkupOptions): TemplateResult {
  const handleKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (options.value) options.chooseText(options.value);
  };
  return html`<code contenteditable="plaintext-only" role="textbox" aria-label="Formula source" title="Edit the LaTeX"
    aria-invalid=${options.hasSyntaxError} aria-describedby="formula-hint" tabindex="0"
    spellcheck="false" autocapitalize="off" autocorrect="off" enterkeyhint="done"
    .textContent=${live(options.latex)}
    @input=${({ target }: { target: HTMLElement }) => options.typeLatex(target.textContent)}
    @keydown=${handleKeyDown} @blur=${options.finishTyping}></code>`;
}

export function renderMarkup(options: MarkupOptions): TemplateResult {
  const { format, value } = options;
  const editor = renderLatexEditor(options);
  const sourceRow = html`<div class="source"><span class="hint" aria-hidden="true">LaTeX</span>${editor}</div>`;
  return html`<div class="markup">
      ${format === "latex" ? editor : html`<code class="output" tabindex="0">${value}</code>`}
      <button type="button" class="primary result-button" ?disabled=${!value} @click=${() => options.chooseText(value)}
        >Copy ${FORMAT_NAMES[format]}</button>
    </div>
    ${format === "latex" ? nothing : sourceRow}`;
}
