/** The dialog that corrects one symbol of a formula, or its segmentation. */
import { html, nothing, type TemplateResult } from "lit";
import { openChooser } from "../../shared/chooser.ts";
import { suppressDoubleClick } from "../../shared/dialog.ts";
import { createPathData, getBoxDistance } from "../../shared/geometry.ts";
import type { Box, Example, FormulaSymbol, Pin } from "../../types.ts";
import { type DocumentState, toDocumentBox } from "../document-state.ts";

const NEIGHBOUR_COUNT = 3;
const EXCERPT_PIXELS = 128;
/** The side of an excerpt, relative to its symbols' extent. */
const EXCERPT_MARGIN_FACTOR = 1.25;
/** An excerpt spans at least this many document units, so that a dot stays a dot. */
const MIN_EXCERPT_SIDE = 24;
/** By angle, clockwise from the positive x axis. */
const DIRECTION_NAMES = [
  "to the right",
  "below right",
  "below",
  "below left",
  "to the left",
  "above left",
  "above",
  "above right",
];

export interface CorrectionOptions {
  state: DocumentState;
  symbol: FormulaSymbol;
  /** All symbols of the formula. */
  symbols: readonly FormulaSymbol[];
  examples: readonly Example[];
  addPins(pins: Pin[]): void;
  teachLabel?(label: string): void;
}

function getCentre([left, top, right, bottom]: Box): [number, number] {
  return [(left + right) / 2, (top + bottom) / 2];
}

/** The ink or the pixels of `symbols`, in a square. */
function renderExcerpt(state: DocumentState, symbols: readonly FormulaSymbol[]): TemplateResult | Node {
  const getEdges = (side: number) => symbols.map(({ box }) => box[side] ?? 0);
  const [left, top] = [Math.min(...getEdges(0)), Math.min(...getEdges(1))];
  const [right, bottom] = [Math.max(...getEdges(2)), Math.max(...getEdges(3))];
  const side = Math.max(EXCERPT_MARGIN_FACTOR * Math.max(right - left, bottom - top), MIN_EXCERPT_SIDE);
  const [centreX, centreY] = getCentre(toDocumentBox(state, [left, top, right, bottom]));
  const square = [centreX - side / 2, centreY - side / 2, side, side] as const;
  if (state.image) {
    const canvas = document.createElement("canvas");
    Object.assign(canvas, { className: "excerpt", ariaHidden: "true", width: EXCERPT_PIXELS, height: EXCERPT_PIXELS });
    canvas.getContext("2d")?.drawImage(state.image.bitmap, ...square, 0, 0, EXCERPT_PIXELS, EXCERPT_PIXELS);
    return canvas;
  }
  const strokes = symbols.flatMap((symbol) => symbol.strokes.map((index) => state.strokes[index] ?? []));
  return html`<svg class="excerpt" viewBox=${square.join(" ")} aria-hidden="true"><path d=${createPathData(strokes)} /></svg>`;
}

function describeDirection(from: Box, to: Box): string {
  const [fromX, fromY] = getCentre(from);
  const [toX, toY] = getCentre(to);
  const turns = Math.atan2(toY - fromY, toX - fromX) / (2 * Math.PI);
  return DIRECTION_NAMES.at(Math.round(turns * DIRECTION_NAMES.length)) ?? "";
}

/** Returns the nearest symbols, each with a description that tells it from the others. */
function findNeighbours({ symbol, symbols }: CorrectionOptions) {
  const neighbours = symbols
    .filter((other) => other !== symbol)
    .sort((a, b) => getBoxDistance(a.box, symbol.box) - getBoxDistance(b.box, symbol.box))
    .slice(0, NEIGHBOUR_COUNT)
    .map((other) => ({ other, label: other.candidates[0]?.id, direction: describeDirection(symbol.box, other.box) }));
  return neighbours.map((neighbour, index) => {
    const nearerDuplicates = neighbours
      .slice(0, index)
      .filter(({ label, direction }) => label === neighbour.label && direction === neighbour.direction);
    const distance = ["", "further ", "furthest "][nearerDuplicates.length];
    return { ...neighbour, direction: `${distance}${neighbour.direction}` };
  });
}

export function openCorrectionDialog(parent: Node, options: CorrectionOptions): void {
  const { state, symbol, teachLabel } = options;
  let shouldTeach = false;
  const resegment = (click: MouseEvent, groups: number[][]) => {
    suppressDoubleClick(click);
    dialog.close();
    options.addPins(groups.map((strokes) => ({ strokes })));
  };
  const splitButton = html`<button type="button" @click=${(click: MouseEvent) =>
    resegment(
      click,
      symbol.strokes.map((index) => [index]),
    )}
    >Split</button>`;
  const mergeButtons = findNeighbours(options).map(
    ({ other, label, direction }) => html`<button type="button"
      @click=${(click: MouseEvent) => resegment(click, [[...symbol.strokes, ...other.strokes]])}>
      ${renderExcerpt(state, [symbol, other])}<span>Merge with <code>${label}</code> ${direction}</span>
    </button>`,
  );
  const handleTeachChange = ({ target }: { target: HTMLInputElement }) => (shouldTeach = target.checked);
  const teachCheckbox = html`<label class="row"
    ><input type="checkbox" @change=${handleTeachChange}>Also remember how ${state.image ? "it looks" : "I write it"}</label>`;
  const extra = html`<div class="segmentation">
    ${teachLabel ? teachCheckbox : nothing}
    <div class="row">${symbol.strokes.length > 1 ? splitButton : nothing}${mergeButtons}</div>
  </div>`;
  const header = html`<div class="row">
    ${renderExcerpt(state, [symbol])}<span class="hint">Read as <code>${symbol.candidates[0]?.id}</code></span>
  </div>`;
  const dialog = openChooser(parent, {
    title: "Which symbol is this?",
    suggestions: symbol.candidates,
    examples: options.examples,
    header,
    extra,
    onChoice(label) {
      options.addPins([{ strokes: symbol.strokes, label }]);
      if (shouldTeach) teachLabel?.(label);
    },
  });
}
