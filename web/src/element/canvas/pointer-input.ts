/** Turns mouse, touch and pen events into one drag at a time, or into panning and pinching. */
import type { Point } from "../../types.ts";

/** A contact wider than this is a palm. */
const MAX_FINGER_PIXELS = 60;
/** A touch this soon after a pen event comes from the writing hand. */
const PEN_PROXIMITY_MS = 400;
/** The fingers of a pinch land within this interval. An older drag is a stroke, and is kept. */
const PINCH_START_MS = 250;
const MIDDLE_BUTTON = 1;
const BARREL_BUTTON = 2;
const ERASER_BUTTON = 5;

export interface PointerSample {
  /** In CSS pixels from the canvas's corner. */
  position: Point;
  /** Only from a pen. */
  pressure?: number;
}

export interface PointerHandler {
  /** `tool` is set if a pen's eraser or barrel button, or Shift, overrides the current tool. */
  onDragStart(sample: PointerSample, event: PointerEvent, tool?: "erase" | "lasso"): void;
  onDragMove(samples: PointerSample[]): void;
  /** "interrupted": the system or a second finger ended it. "discarded": it was never meant as a drag. */
  onDragEnd(outcome: "completed" | "interrupted" | "discarded"): void;
  /** Pan by (`dx`, `dy`), then zoom by `factor` about `centre`. */
  onNavigate(dx: number, dy: number, factor: number, centre: Point): void;
}

function getOverridingTool(event: PointerEvent): "erase" | "lasso" | undefined {
  if (event.button === ERASER_BUTTON) return "erase";
  return event.button === BARREL_BUTTON || event.shiftKey ? "lasso" : undefined;
}

/** The midpoint of the first two positions, and their distance. One position has distance 0. */
function measurePinch(positions: Iterable<Point>): { x: number; y: number; distance: number } {
  const [first = [], second = first] = positions;
  const [[x0 = 0, y0 = 0], [x1 = 0, y1 = 0]] = [first, second];
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, distance: Math.hypot(x1 - x0, y1 - y0) };
}

export class PointerInput {
  /** Set once a pen has touched the canvas. A single finger then pans. */
  isPenInUse = false;
  private drag?: { pointerId: number; pointerType: string; startTime: number; position: Point };
  /** The position of each pointer that pans or pinches, by id. */
  private readonly navigatingPointers = new Map<number, Point>();
  private lastPenTime = -Infinity;
  /** Fixed while a pointer is down, so that a scrolling page cannot bend a stroke. */
  private origin = { left: 0, top: 0 };

  constructor(
    private readonly surface: HTMLElement,
    private readonly handler: PointerHandler,
  ) {
    surface.addEventListener("pointerdown", (event) => this.handlePointerDown(event));
    surface.addEventListener("pointermove", (event) => this.handlePointerMove(event));
    for (const name of ["pointerup", "pointercancel", "lostpointercapture"] as const) {
      surface.addEventListener(name, (event) => this.handlePointerEnd(event));
    }
    // A long press or the barrel button would open the context menu.
    surface.addEventListener("contextmenu", (event) => this.isActive && event.preventDefault());
    // Otherwise Apple's Scribble swallows quick pen strokes.
    const handleTouchMove = (event: Event) => this.drag?.pointerType === "pen" && event.preventDefault();
    surface.addEventListener("touchmove", handleTouchMove, { passive: false });
  }

  /** Whether a pointer is dragging, panning or pinching. */
  get isActive(): boolean {
    return this.drag !== undefined || this.navigatingPointers.size > 0;
  }

  private handlePointerDown(event: PointerEvent): void {
    if (this.isIgnored(event)) return;
    if (event.pointerType === "pen") {
      // The hand often lands just before its pen.
      this.isPenInUse = true;
      this.navigatingPointers.clear();
      this.endDrag("discarded");
    } else if (this.drag) {
      this.navigatingPointers.set(this.drag.pointerId, this.drag.position);
      this.endDrag(event.timeStamp - this.drag.startTime < PINCH_START_MS ? "discarded" : "interrupted");
    }
    if (!this.isActive) this.origin = this.surface.getBoundingClientRect();
    if (event.isTrusted) this.surface.setPointerCapture(event.pointerId);

    const { pointerId, pointerType, timeStamp } = event;
    const sample = this.createSample(event);
    const isPanningFinger = pointerType === "touch" && this.isPenInUse;
    if (isPanningFinger || event.button === MIDDLE_BUTTON || this.navigatingPointers.size) {
      this.navigatingPointers.set(pointerId, sample.position);
    } else {
      this.drag = { pointerId, pointerType, startTime: timeStamp, position: sample.position };
      this.handler.onDragStart(sample, event, getOverridingTool(event));
    }
  }

  private isIgnored({ pointerType, button, width, height, timeStamp }: PointerEvent): boolean {
    if (this.drag && (this.drag.pointerType !== "touch" || pointerType === "mouse")) return true;
    if (pointerType === "mouse") return button > MIDDLE_BUTTON;
    const isPalm = Math.min(width, height) > MAX_FINGER_PIXELS || timeStamp - this.lastPenTime < PEN_PROXIMITY_MS;
    return pointerType === "touch" && isPalm;
  }

  private handlePointerMove(event: PointerEvent): void {
    if (event.pointerType === "pen") this.lastPenTime = event.timeStamp;
    const { position } = this.createSample(event);
    if (event.pointerId === this.drag?.pointerId) {
      const coalescedEvents = event.getCoalescedEvents?.() ?? []; // only in secure contexts
      const events = coalescedEvents.length ? coalescedEvents : [event];
      this.drag.position = position;
      this.handler.onDragMove(events.map((sampleEvent) => this.createSample(sampleEvent)));
    } else if (this.navigatingPointers.has(event.pointerId)) {
      const before = measurePinch(this.navigatingPointers.values());
      this.navigatingPointers.set(event.pointerId, position);
      const after = measurePinch(this.navigatingPointers.values());
      const factor = before.distance && after.distance ? after.distance / before.distance : 1;
      this.handler.onNavigate(after.x - before.x, after.y - before.y, factor, [after.x, after.y]);
    }
  }

  private handlePointerEnd(event: PointerEvent): void {
    this.navigatingPointers.delete(event.pointerId);
    if (event.pointerId !== this.drag?.pointerId) return;
    this.endDrag(event.type === "pointercancel" ? "interrupted" : "completed");
  }

  private endDrag(outcome: "completed" | "interrupted" | "discarded"): void {
    if (!this.drag) return;
    this.drag = undefined;
    this.handler.onDragEnd(outcome);
  }

  private createSample({ clientX, clientY, pointerType, pressure }: PointerEvent): PointerSample {
    const position = [clientX - this.origin.left, clientY - this.origin.top];
    return { position, pressure: pointerType === "pen" ? pressure : undefined };
  }
}
