/** The stored ink format, version 1, for `sessionStorage` and for the browser's restoration of forms. */
import { createDocument, type DocumentState, parseStrokes } from "./document-state.ts";

const FORMAT_VERSION = 1;

let lastSerialised: { state: DocumentState; text: string } | undefined;

/** An image is not stored. `pressures` and `latex` are optional keys. Repeated calls for one state are free. */
export function serialiseInk(state: DocumentState): string {
  if (lastSerialised?.state !== state) {
    const { strokes, pins, latex } = state;
    const pressures = state.pressures.some(Boolean) ? state.pressures : undefined;
    lastSerialised = { state, text: JSON.stringify({ version: FORMAT_VERSION, strokes, pins, pressures, latex }) };
  }
  return lastSerialised.text;
}

/** Returns undefined if `text` is not stored ink of a known version. */
export function parseInk(text: string): DocumentState | undefined {
  try {
    const { version, strokes, pins = [], pressures = [], latex } = JSON.parse(text);
    if (version !== FORMAT_VERSION) return undefined;
    return createDocument({ strokes: parseStrokes(strokes), pins, pressures, latex });
  } catch {
    return undefined;
  }
}

/** Each tab has its own `sessionStorage`, so tabs never overwrite each other. Returns whether the ink was stored. */
export function storeInk(key: string, state: DocumentState): boolean {
  try {
    sessionStorage.setItem(key, serialiseInk(state));
    return true;
  } catch {
    return false;
  }
}

export function loadInk(key: string): DocumentState | undefined {
  try {
    return parseInk(sessionStorage.getItem(key) ?? "");
  } catch {
    return undefined; // storage is denied
  }
}
