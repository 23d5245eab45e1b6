/** The canvas and its focusable frame. It connects pointer and wheel input to the camera, the drag and the renderer. */
import { getBoundingBox } from "../../shared/geometry.ts";
import { Camera } from "./camera.ts";
import { CanvasRenderer } from "./canvas-renderer.ts";
import { type CanvasContent, Drag, type DragActions, type Tool } from "./drag.ts";
import { PointerInput, type PointerSample } from "./pointer-input.ts";

const GRID_SPACING = 24;
/** The wheel distance, in pixels, that doubles the scale. */
const WHEEL_PIXELS_PER_DOUBLING = 120;
const MAX_ZOOM_WHEEL_PIXELS = 40;
const WHEEL_LINE_PIXELS = 20;

export class DrawingCanvas {
  readonly frame = document.createElement("div");
  readonly camera: Camera;
  private readonly canvas = document.createElement("canvas");
  private readonly renderer = new CanvasRenderer(this.canvas);
  private readonly input: PointerInput;
  private content: CanvasContent;
  private drag?: Drag;
  /** Whether the drag began as a mouse press that gave the frame the focus. */
  private isFocusingPress = false;
  private isPaintScheduled = false;

  /** `onViewChange` is called when the zoom changes and when a drag starts or ends. */
  constructor(
    private readonly getContent: () => CanvasContent,
    private readonly actions: DragActions,
    private readonly onViewChange: () => void,
  ) {
    const { frame, canvas } = this;
    this.content = getContent();
    Object.assign(frame, { className: "pad", tabIndex: 0, role: "group" });
    Object.assign(canvas, { part: "canvas", ariaHidden: "true" });
    frame.append(canvas);

    let lastScale = 1;
    this.camera = new Camera(
      () => getContent().state,
      () => {
        if (this.camera.viewport.scale !== lastScale) onViewChange();
        lastScale = this.camera.viewport.scale;
        this.schedulePaint();
      },
    );
    this.input = new PointerInput(canvas, {
      onDragStart: (sample, event, tool) => this.handleDragStart(sample, event, tool),
      onDragMove: (samples) => {
        this.drag?.extend(samples, this.content);
        this.schedulePaint();
      },
      onDragEnd: (outcome) => this.handleDragEnd(outcome),
      onNavigate: (dx, dy, factor, centre) => {
        this.camera.pan(dx, dy);
        this.camera.zoom(factor, centre);
      },
    });
    canvas.addEventListener("wheel", (event) => this.handleWheel(event), { passive: false });
    // The ink's colour is the frame's, so a change of theme ends in this event.
    frame.addEventListener("transitionend", () => this.schedulePaint());
    new ResizeObserver(() => this.handleResize()).observe(frame);
  }

  /** Whether a stroke or another drag is in progress. */
  get isDragging(): boolean {
    return this.drag !== undefined;
  }

  /** Takes the focus without scrolling, and without a focus ring. */
  focus(): void {
    this.frame.focus({ preventScroll: true, focusVisible: false });
  }

  /** Lets a single finger write again, until a pen next touches the canvas. */
  allowFingerWriting(): void {
    this.input.isPenInUse = false;
  }

  /** Reads the content again and repaints. */
  update(): void {
    this.content = this.getContent();
    const { state, tool } = this.content;
    this.frame.dataset.tool = state.image ? "crop" : tool;
    this.frame.ariaLabel = state.image ? "Image. Arrow keys crop it, and with Shift its far edges" : "Drawing area";
    this.schedulePaint();
  }

  private handleDragStart(sample: PointerSample, event: PointerEvent, overridingTool?: Tool): void {
    this.isFocusingPress = event.pointerType === "mouse" && !this.frame.matches(":focus");
    this.focus();
    this.camera.hold();
    this.update();
    this.drag = new Drag(this.content, this.camera.viewport, sample, overridingTool);
    this.onViewChange();
  }

  private handleDragEnd(outcome: "completed" | "interrupted" | "discarded"): void {
    const { drag } = this;
    this.drag = undefined;
    this.onViewChange();
    if (!drag || outcome === "discarded") return;
    if (drag.kind !== "write") {
      if (outcome === "completed") drag.commit(this.getContent(), this.actions);
      return;
    }
    // An interrupted stroke is kept, but neither an interrupted tap nor a click for the focus is a dot.
    if (drag.isDot && (outcome === "interrupted" || this.isFocusingPress)) return;
    drag.commit(this.getContent(), this.actions);
    const isFollowing = () => this.content.followsWriting && !this.input.isActive;
    this.camera.followWriting(getBoundingBox([drag.points]), isFollowing);
  }

  /** Ctrl with the wheel zooms, as does a trackpad pinch. The page scrolls if the canvas has nothing to scroll to. */
  private handleWheel(event: WheelEvent): void {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    if (this.drag) {
      event.preventDefault();
    } else if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      const distance = Math.min(Math.max(dy, -MAX_ZOOM_WHEEL_PIXELS), MAX_ZOOM_WHEEL_PIXELS);
      this.camera.zoom(2 ** (-distance / WHEEL_PIXELS_PER_DOUBLING), [event.offsetX, event.offsetY]);
    } else if (event.shiftKey ? this.camera.scroll(dx || dy, 0) : this.camera.scroll(dx, dy)) {
      event.preventDefault();
    }
  }

  private handleResize(): void {
    this.camera.resize({ width: this.frame.clientWidth, height: this.frame.clientHeight });
    this.paint(); // in this frame, or the old bitmap would show stretched
  }

  private schedulePaint(): void {
    if (this.isPaintScheduled) return;
    this.isPaintScheduled = true;
    requestAnimationFrame(() => {
      this.isPaintScheduled = false;
      this.paint();
    });
  }

  private paint(): void {
    const { viewport, size, hasArea } = this.camera;
    if (!hasArea) return;
    const { color: inkColour, caretColor: accentColour } = getComputedStyle(this.frame);
    this.renderer.paint({ content: this.content, drag: this.drag, viewport, size, inkColour, accentColour });
    // The grid halves or doubles with the zoom, so that its spacing stays near GRID_SPACING.
    const gridSpacing = (GRID_SPACING * viewport.scale) / 2 ** Math.round(Math.log2(viewport.scale));
    this.frame.style.backgroundSize = `${gridSpacing}px ${gridSpacing}px`;
    this.frame.style.backgroundPosition = `${viewport.x}px ${viewport.y}px`;
  }
}
