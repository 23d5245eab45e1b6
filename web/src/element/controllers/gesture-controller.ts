/** Asks the recogniser whether a new stroke scratches out or overwrites earlier ink, and applies the edit. */
import type { Recognizer } from "../../client/recognizer.ts";
import { getBoxDistance } from "../../shared/geometry.ts";
import type { Stroke } from "../../types.ts";
import { getStrokeBox } from "../canvas/hit-testing.ts";
import type { DocumentController } from "./document-controller.ts";

interface GestureQuery {
  earlierStrokes: readonly Stroke[];
  newStroke: Stroke;
  /** The stroke indices of each recognised symbol. */
  groups: readonly (readonly number[])[];
}

export class GestureController {
  private readonly queue: GestureQuery[] = [];

  constructor(private readonly editor: DocumentController) {}

  /** Queues the document's last stroke, unless it is clear of all the others. */
  enqueueLastStroke(groups: GestureQuery["groups"]): void {
    const earlierStrokes = this.editor.state.strokes.slice(0, -1);
    const newStroke = this.editor.state.strokes.at(-1) ?? [];
    const box = getStrokeBox(newStroke);
    const overlapsInk = earlierStrokes.some((stroke) => getBoxDistance(getStrokeBox(stroke), box) === 0);
    if (overlapsInk) this.queue.push({ earlierStrokes, newStroke, groups });
  }

  /** Resolves when the queue is empty. Strokes are matched by identity, because the user may edit meanwhile. */
  async applyQueuedGestures(recognizer: Recognizer): Promise<void> {
    for (let query = this.queue.shift(); query; query = this.queue.shift()) {
      const { earlierStrokes, newStroke, groups } = query;
      const gesture = await recognizer.classifyGesture(earlierStrokes, newStroke, groups);
      if (!gesture) continue;
      const removedStrokes = new Set(earlierStrokes.filter((_, index) => gesture.strokes.includes(index)));
      if (gesture.kind === "scratch_out") removedStrokes.add(newStroke);
      this.editor.amendStroke(newStroke, removedStrokes);
    }
  }
}
