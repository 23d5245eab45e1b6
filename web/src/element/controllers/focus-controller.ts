/** Returns the focus to the canvas whenever it would otherwise be lost, so that the shortcuts keep working. */
import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { DrawingCanvas } from "../canvas/drawing-canvas.ts";

export class FocusController implements ReactiveController {
  private hadFocus = false;

  constructor(
    private readonly host: ReactiveControllerHost & HTMLElement,
    private readonly canvas: DrawingCanvas,
  ) {
    host.addController(this);
    host.addEventListener("click", (event) => this.handleClick(event));
  }

  get activeElement(): HTMLElement | null {
    return (this.host.shadowRoot?.activeElement ?? null) as HTMLElement | null;
  }

  hostUpdate(): void {
    this.hadFocus = this.activeElement !== null;
  }

  /** An update may remove the focused control, or disable it. */
  hostUpdated(): void {
    const { activeElement } = this;
    if (this.hadFocus && (!activeElement || activeElement.matches(":disabled"))) this.canvas.focus();
  }

  /** A `<label>` clicks the host itself. A pointer, unlike the keyboard, has no use for the focus on a toolbar button. */
  private handleClick(event: MouseEvent): void {
    const path = event.composedPath();
    const isCanvasControl = (target: EventTarget) =>
      target instanceof Element && target.matches(":is(.toolbar, .zoom, .paper) button:not([popovertarget])");
    if (path[0] === this.host || (event.detail > 0 && path.some(isCanvasControl))) this.canvas.focus();
  }
}
