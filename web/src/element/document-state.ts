/** The canvas's content as an immutable value, and the edits that derive one state from another. */
import { getBoundingBox } from "../shared/geometry.ts";
import type { Box, Pin, Stroke } from "../types.ts";

/** One pen pressure from 0 to 1 for each point of a stroke, or null if the device reports none. */
export type Pressures = readonly number[] | null;

export interface DocumentState {
  /** Shared by the states of one formula. Clearing, opening a file and starting new ink give a new id. */
  readonly id: number;
  readonly strokes: readonly Stroke[];
  /** Indexed like `strokes`. A missing entry means null. */
  readonly pressures: readonly Pressures[];
  /** In an image, `box` is in the whole image's pixels, and `strokes` is valid for the current `crop` only. */
  readonly pins: readonly Pin[];
  readonly image?: { file: Blob; bitmap: ImageBitmap };
  readonly crop?: Box;
  /** Typed or chosen by the user. It overrides the recognised formula until the ink or image changes. */
  readonly latex?: string;
}

/** The median size, in canvas units, to which the strokes of a file are scaled. */
const TYPICAL_STROKE_SIZE = 48;
/** Ink of a file is at least this large, so that a single symbol is not shown at the size of a letter. */
const MIN_INK_SIZE = 160;
const INK_MARGIN = 32;

let lastDocumentId = 0;

export function createDocument(content: Partial<Omit<DocumentState, "id">> = {}): DocumentState {
  return { strokes: [], pressures: [], pins: [], ...content, id: ++lastDocumentId };
}

/** Whether there is ink or an image to recognise. */
export function hasInput(state: DocumentState): boolean {
  return state.image !== undefined || state.strokes.length > 0;
}

export function isEmpty(state: DocumentState): boolean {
  return !hasInput(state) && state.latex === undefined;
}

/** Whether two states differ in nothing but `latex`. */
export function hasSameInput(a: DocumentState, b: DocumentState): boolean {
  return a.strokes === b.strokes && a.pins === b.pins && a.image === b.image && a.crop === b.crop;
}

/** Returns a deep copy of `value`, or throws a `TypeError` if it is not an array of strokes. */
export function parseStrokes(value: unknown): Stroke[] {
  if (!Array.isArray(value)) throw new TypeError(`strokes must be an array of strokes, got ${typeof value}`);
  const isPoint = (point: unknown) => Array.isArray(point) && Number.isFinite(point[0]) && Number.isFinite(point[1]);
  const invalidIndex = value.findIndex((stroke) => !Array.isArray(stroke) || !stroke.every(isPoint));
  if (invalidIndex >= 0) throw new TypeError(`strokes[${invalidIndex}] must be an array of finite [x, y] points`);
  return value.map((stroke: Stroke) => stroke.map((point) => [...point]));
}

export function appendStroke(state: DocumentState, stroke: Stroke, pressures: Pressures): DocumentState {
  return {
    ...(hasInput(state) ? state : createDocument()),
    strokes: [...state.strokes, stroke],
    pressures: [...state.strokes.map((_, index) => state.pressures[index] ?? null), pressures],
    latex: undefined,
  };
}

/** A pin that loses a stroke is dropped. The other pins are renumbered. */
export function removeStrokes(state: DocumentState, removedIndices: ReadonlySet<number>): DocumentState {
  const keptIndices = [...state.strokes.keys()].filter((index) => !removedIndices.has(index));
  const keptPins = state.pins.filter((pin) => !pin.strokes?.some((index) => removedIndices.has(index)));
  return {
    ...state,
    strokes: state.strokes.filter((_, index) => !removedIndices.has(index)),
    pressures: keptIndices.map((index) => state.pressures[index] ?? null),
    pins: keptPins.map((pin) => ({ ...pin, strokes: pin.strokes?.map((index) => keptIndices.indexOf(index)) })),
    latex: undefined,
  };
}

export function roundCoordinate(value: number): number {
  return Math.round(value * 100) / 100;
}

export function moveStrokes(state: DocumentState, indices: ReadonlySet<number>, dx: number, dy: number): DocumentState {
  const translate = (stroke: Stroke) =>
    stroke.map(([x = 0, y = 0, ...rest]) => [roundCoordinate(x + dx), roundCoordinate(y + dy), ...rest]);
  const strokes = state.strokes.map((stroke, index) => (indices.has(index) ? translate(stroke) : stroke));
  return { ...state, strokes, latex: undefined };
}

/** The new pins replace any pin that shares a stroke with them. */
export function addPins(state: DocumentState, pins: readonly Pin[]): DocumentState {
  const pinnedIndices = new Set(pins.flatMap((pin) => pin.strokes ?? []));
  const keptPins = state.pins.filter((pin) => !pin.strokes?.some((index) => pinnedIndices.has(index)));
  return { ...state, pins: [...keptPins, ...pins], latex: undefined };
}

/** Returns the whole pixels of `box` that are inside `image`, or undefined if there are none. */
export function clampCrop(box: Box, { width, height }: ImageBitmap): Box | undefined {
  const crop = box.map((value, side) => Math.round(Math.min(Math.max(value, 0), side % 2 ? height : width))) as Box;
  return crop[2] > crop[0] && crop[3] > crop[1] ? crop : undefined;
}

/** Another crop numbers the image's components differently, so from here on its pins apply by their boxes. */
export function setCrop(state: DocumentState, crop: Box | undefined): DocumentState {
  const pins = state.pins.filter((pin) => pin.box).map(({ box, label }) => ({ box, label }));
  return { ...state, crop, pins, latex: undefined };
}

/** Converts a box from a result's coordinates, which start at the crop's corner, to the document's. */
export function toDocumentBox({ crop }: DocumentState, [left, top, right, bottom]: Box): Box {
  const [x = 0, y = 0] = crop ?? [];
  return [left + x, top + y, right + x, bottom + y];
}

/** Returns the pins as the recogniser takes them: only those inside the crop, in the crop's coordinates. */
export function getActivePins({ pins, crop }: DocumentState): readonly Pin[] {
  if (!crop) return pins;
  return pins.flatMap((pin): Pin[] => {
    if (pin.strokes || !pin.box) return [pin];
    const [left, top, right, bottom] = pin.box;
    const isInside = left >= crop[0] && top >= crop[1] && right <= crop[2] && bottom <= crop[3];
    return isInside ? [{ ...pin, box: [left - crop[0], top - crop[1], right - crop[0], bottom - crop[1]] }] : [];
  });
}

/** Scales and translates ink from a file, whose units are arbitrary, to the size of handwriting on the canvas. */
export function normaliseStrokes(strokes: readonly Stroke[]): Stroke[] {
  const getSize = ([left, top, right, bottom]: Box) => Math.max(right - left, bottom - top);
  const bounds = getBoundingBox(strokes);
  const inkSize = getSize(bounds) || 1;
  const strokeSizes = strokes.map((stroke) => getSize(getBoundingBox([stroke]))).filter((size) => size > 0);
  const medianSize = strokeSizes.sort((a, b) => a - b)[strokeSizes.length >> 1] ?? inkSize;
  const scale = Math.max(TYPICAL_STROKE_SIZE / medianSize, MIN_INK_SIZE / inkSize);
  const transform = (value: number, origin: number) => roundCoordinate((value - origin) * scale + INK_MARGIN);
  return strokes.map((stroke) => stroke.map(([x = 0, y = 0]) => [transform(x, bounds[0]), transform(y, bounds[1])]));
}
