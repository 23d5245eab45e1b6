import { InkMath } from "./element/ink-math.ts";

export { UnavailableError } from "./client/connection.ts";
export type { Gallery } from "./client/gallery.ts";
export { createRecognizer, type Recognizer } from "./client/recognizer.ts";
export type { InkMathEventMap } from "./element/events.ts";
export type * from "./types.ts";
export { InkMath };

if (!customElements.get("ink-math")) customElements.define("ink-math", InkMath);

declare global {
  interface HTMLElementTagNameMap {
    "ink-math": InkMath;
  }
}
