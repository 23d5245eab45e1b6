/** Keeps `mode="auto"` from flickering between cards and a formula while strokes arrive. */
import type { Mode, Result } from "../types.ts";

/** A symbol's first strokes can look like two symbols, but ink with this many stays a formula as it grows. */
const MIN_SETTLED_SYMBOL_COUNT = 3;

/** Returns the mode in which to recognise ink that has grown since `shownResult`. */
export function getModeForGrownInk(mode: Mode, shownResult: Result | null): Mode {
  const isSettled = shownResult?.mode === "formula" && shownResult.symbols.length >= MIN_SETTLED_SYMBOL_COUNT;
  return mode === "auto" && isSettled ? "formula" : mode;
}

export class ModeFilter {
  private previousMode?: Result["mode"];

  /**
   * Returns whether `result` must wait for a pause in the writing. It must if it would change the view, unless the
   * result before it had the same mode.
   *
   * @param shownResult The result on display, or null if the ink has not simply grown since then.
   */
  shouldDefer(result: Result | null, shownResult: Result | null): boolean {
    const isConfirmed = result?.mode === this.previousMode;
    this.previousMode = result?.mode;
    return result !== null && shownResult !== null && result.mode !== shownResult.mode && !isConfirmed;
  }
}
