/** A document as plain data that IndexedDB can store. */
import type { Box, Pin, Stroke } from "../types.ts";
import type { DocumentState, Pressures } from "./document-state.ts";

export interface DocumentSnapshot {
  strokes: readonly Stroke[];
  pins: readonly Pin[];
  pressures?: readonly Pressures[];
  image?: Blob;
  crop?: Box;
  /** Only if the user typed or chose it. */
  latex?: string;
}

export function createSnapshot({ strokes, pins, pressures, image, crop, latex }: DocumentState): DocumentSnapshot {
  return { strokes, pins, pressures, image: image?.file, crop, latex };
}
