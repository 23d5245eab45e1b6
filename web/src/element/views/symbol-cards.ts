/** A symbol's result: one card for each group of homoglyphs. */
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { renderEntryImage } from "../../shared/catalogue.ts";
import { formatSymbol } from "../../shared/formats.ts";
import { formatPercent } from "../../shared/text.ts";
import type { Candidate, Example, Format } from "../../types.ts";
import { type CandidateGroup, groupCandidates } from "../candidate-groups.ts";

/** Below this score, the first card is wrong more often than not. */
const MIN_CONFIDENT_SCORE = 0.35;
const SHORTCUT_COUNT = 9;

export interface CardOptions {
  candidates: readonly Candidate[];
  /** The candidate that gives the element's value. */
  currentCandidate: Candidate | undefined;
  /** The taught examples of each symbol that has no typeset glyph. */
  customExamples: ReadonlyMap<string | null, readonly Example[]>;
  format: Format;
  chooseCandidate(candidate: Candidate): void;
  copyText(text: string): void;
  /** Undefined hides the buttons that teach. */
  teaching?: { teachLabel(label: string): void; openTeaching(): void };
  /** Undefined hides the Why buttons. */
  explainLabel?(label: string): void;
}

export function renderPackageChip(line: string, copyText: (text: string) => void): TemplateResult {
  return html`<button type="button" class="chip package" title="Copy" @click=${() => copyText(line)}
    ><code>${line}</code></button>`;
}

function renderHomoglyphs([first, ...homoglyphs]: CandidateGroup, options: CardOptions): TemplateResult[] {
  const { format } = options;
  const homoglyphsByName = new Map(homoglyphs.map((homoglyph) => [formatSymbol(homoglyph, format), homoglyph]));
  homoglyphsByName.delete(formatSymbol(first, format));
  return [...homoglyphsByName].map(([name, homoglyph]) => {
    const { usepackage } = homoglyph;
    const needsOtherPackage = format === "latex" && usepackage && usepackage !== first.usepackage;
    return html`<span class="homoglyph">or
      <button type="button" class="chip" title="Copy" @click=${() => options.chooseCandidate(homoglyph)}
        ><code>${name}</code></button>
      ${needsOtherPackage ? renderPackageChip(usepackage, options.copyText) : nothing}
    </span>`;
  });
}

function renderActions({ id }: Candidate, { teaching, explainLabel }: CardOptions): TemplateResult {
  const renderAction = (label: string, title: string, action?: (id: string) => void) =>
    action &&
    html`<button type="button" class="quiet" title=${title} aria-label="${label} ${id}" @click=${() => action(id)}
      >${label}</button>`;
  return html`<div class="actions">
    ${renderAction("Teach", "This is the one: remember how I draw it", teaching?.teachLabel)}
    ${renderAction("Why", "Show how the shapes match", explainLabel)}
  </div>`;
}

function renderCard(group: CandidateGroup, index: number, options: CardOptions): TemplateResult {
  const [first] = group;
  const isLatex = options.format === "latex";
  const shortcut = index < SHORTCUT_COUNT ? String(index + 1) : undefined;
  const notes = [first.name?.toLowerCase(), isLatex && first.latex_mode === "text" && "text mode"].filter(Boolean);
  const packageChips = isLatex && first.usepackage ? [renderPackageChip(first.usepackage, options.copyText)] : [];
  const extras = [...packageChips, ...renderHomoglyphs(group, options)];
  const example = options.customExamples.get(first.id)?.at(-1);
  const isCurrent = first.group === options.currentCandidate?.group;
  return html`<li class="card" part="card" aria-current=${isCurrent || nothing}>
    <button type="button" class="result-button" title="Copy" aria-keyshortcuts=${shortcut ?? nothing}
      @click=${() => options.chooseCandidate(first)}>
      ${guard([first.id, example], () => renderEntryImage({ ...first, example }))}
      <span class="names"><code>${formatSymbol(first, options.format)}</code><small>${notes.join(" · ")}</small></span>
      <span class="score">${formatPercent(first.group_score)}</span>
      ${shortcut && html`<kbd aria-hidden="true">${shortcut}</kbd>`}
    </button>
    ${renderActions(first, options)}
    ${extras.length ? html`<div class="extras">${extras}</div>` : nothing}
  </li>`;
}

export function renderSymbolCards(options: CardOptions): TemplateResult {
  const groups = groupCandidates(options.candidates);
  const isDoubtful = (groups[0]?.[0].group_score ?? 0) < MIN_CONFIDENT_SCORE;
  const warning = html`<p class="doubt">Nothing fits well. Try drawing it again; the symbol may also be one that inkmath does not know.</p>`;
  const teachButton =
    options.teaching &&
    html`<button type="button" class="quiet other" @click=${options.teaching.openTeaching}
      >None of these? Teach it another symbol…</button>`;
  return html`${isDoubtful ? warning : nothing}
    <ol class="cards">${groups.map((group, index) => renderCard(group, index, options))}</ol>
    ${teachButton}`;
}
