/** Computes a document's result: the recogniser's prediction, overridden by any LaTeX that the user typed. */
import { UnavailableError } from "../client/connection.ts";
import { getMaxPixels } from "../client/inputs.ts";
import type { Recognizer } from "../client/recognizer.ts";
import type { RecognizeOptions, Result } from "../types.ts";
import { type DocumentState, getActivePins, hasInput, hasSameInput } from "./document-state.ts";
import { createInput } from "./recognizer-session.ts";

/** With this many strokes, transferring each symbol's candidates dominates the latency, so fewer are requested. */
const LONG_INK_STROKE_COUNT = 100;
const LONG_INK_TOP = 5;

export interface Outcome {
  state: DocumentState;
  /** Of the ink or image, if there is any and it is not a page. */
  prediction: Result | null;
  /** Null if the document is empty or its LaTeX does not parse. */
  result: Result | null;
  syntaxError?: unknown;
}

/** In symbol mode, the cards of ink or an image take precedence over LaTeX that was typed in another mode. */
export function getActiveLatex(state: DocumentState, { mode }: RecognizeOptions): string | undefined {
  return mode === "symbol" && hasInput(state) ? undefined : state.latex;
}

/** Gives null if auto mode takes the image for a page. */
export async function predict(recognizer: Recognizer, state: DocumentState, options: RecognizeOptions) {
  const top = options.top ?? (state.strokes.length > LONG_INK_STROKE_COUNT ? LONG_INK_TOP : undefined);
  const allOptions = { ...options, top, pins: getActivePins(state) };
  return recognizer.recognizeUnlessPage(await createInput(state), allOptions, getMaxPixels(state.image?.file));
}

export class Predictor {
  /** So that typing does not repeat the recognition. */
  private cache?: { state: DocumentState; prediction: Promise<Result | null> };

  /** For when the options, the gallery or the model change. */
  clearCache(): void {
    this.cache = undefined;
  }

  async computeOutcome(recognizer: Recognizer, state: DocumentState, options: RecognizeOptions): Promise<Outcome> {
    const prediction = hasInput(state) ? await this.getPrediction(recognizer, state, options) : null;
    const latex = getActiveLatex(state, options);
    if (latex === undefined) return { state, prediction, result: prediction };
    try {
      const markup = await recognizer.convert(latex);
      return {
        state,
        prediction,
        result: { ...markup, latex, mode: "formula", score: 1, alternatives: [], symbols: [], edges: [] },
      };
    } catch (error) {
      if (error instanceof UnavailableError) throw error;
      return { state, prediction, result: null, syntaxError: error };
    }
  }

  private getPrediction(
    recognizer: Recognizer,
    state: DocumentState,
    options: RecognizeOptions,
  ): Promise<Result | null> {
    if (!this.cache || !hasSameInput(this.cache.state, state)) {
      this.cache = { state, prediction: predict(recognizer, state, options) };
    }
    return this.cache.prediction;
  }
}
