/** "Why this result": matched points and one point's histograms, after Kempe's figures 2 to 4. */
import { html, nothing, render, svg, type TemplateResult } from "lit";
import { openDialog } from "../../shared/dialog.ts";
import { renderThumbnail } from "../../shared/thumbnail.ts";
import type { Example, Explanation, Shape } from "../../types.ts";

/** The distance of each shape's centre from the figure's. */
const SHAPE_OFFSET = 1.45;
const ANGLE_BIN_COUNT = 12;
const MAX_EXAMPLE_COUNT = 24;

function renderHistogram(shape: Shape, pointIndex: number, caption: string): TemplateResult {
  const bins = shape.histograms[pointIndex] ?? [];
  const maxFraction = Math.max(...bins) || 1;
  const cells = bins.map(
    (fraction, index) => svg`<rect x=${index % ANGLE_BIN_COUNT} y=${Math.floor(index / ANGLE_BIN_COUNT)}
      width="0.94" height="0.94" opacity=${0.06 + (0.94 * fraction) / maxFraction} />`,
  );
  return html`<figure>
    <svg viewBox="0 0 ${ANGLE_BIN_COUNT} ${bins.length / ANGLE_BIN_COUNT}" aria-hidden="true">${cells}</svg>
    <figcaption>${caption}</figcaption>
  </figure>`;
}

function renderExplanation(
  { input, reference, partners, distance }: Explanation,
  selectedIndex: number,
  selectPoint: (index: number) => void,
): TemplateResult {
  const pairs = partners.map((partnerIndex, index) => {
    const [inputX, inputY] = input.points[index] ?? [0, 0];
    const [referenceX, referenceY] = reference.points[partnerIndex] ?? [0, 0];
    const radius = index === selectedIndex ? 0.06 : 0.028;
    return svg`<g class=${index === selectedIndex ? "selected" : nothing} @pointerover=${() => selectPoint(index)}>
      <line x1=${inputX - SHAPE_OFFSET} y1=${inputY} x2=${referenceX + SHAPE_OFFSET} y2=${referenceY} />
      <circle cx=${inputX - SHAPE_OFFSET} cy=${inputY} r=${radius} />
      <circle cx=${referenceX + SHAPE_OFFSET} cy=${referenceY} r=${radius} />
    </g>`;
  });
  const handleInput = ({ target }: { target: HTMLInputElement }) => selectPoint(target.valueAsNumber);
  return html`
    <svg class="matching" viewBox="-2.7 -1.2 5.4 2.4" role="img" aria-label="Matched points">${pairs}</svg>
    <div class="histograms">
      ${renderHistogram(input, selectedIndex, "Yours")}
      ${renderHistogram(reference, partners[selectedIndex] ?? 0, "Typeset")}
    </div>
    <label class="row">Point
      <input type="range" max=${partners.length - 1} .valueAsNumber=${selectedIndex} @input=${handleInput}>
    </label>
    <p class="hint">Each point of your symbol is paired with one of the typeset glyph, at a total cost of
      ${distance.toFixed(2)}. A point's grid counts the other points by angle (across) and distance (down). Like grids
      make a cheap pair.</p>`;
}

export function openExplanationDialog(parent: Node, label: string, explanation: Explanation): void {
  const content = document.createElement("div");
  content.className = "explanation";
  const selectPoint = (index: number): void => void render(renderExplanation(explanation, index, selectPoint), content);
  selectPoint(0);
  openDialog(parent, `Why ${label}?`, content);
}

/** Explains a symbol that the user has taught, by its latest examples. */
export function openExamplesDialog(parent: Node, label: string, examples: readonly Example[]): void {
  const content = html`<div class="row">${examples.slice(-MAX_EXAMPLE_COUNT).map(renderThumbnail)}</div>
    <p class="hint">You taught this symbol, so it has no typeset glyph. Your input was compared with these examples.</p>`;
  openDialog(parent, `Why ${label}?`, content);
}
