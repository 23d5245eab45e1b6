/** What the element reports beside its results: a message or an error, a gallery error, and download progress. */
import type { ReactiveControllerHost } from "lit";
import { getErrorMessage } from "../../protocol.ts";
import type { Progress } from "../../types.ts";
import { emitEvent } from "../events.ts";

export class StatusController {
  message = "";
  /** Shown instead of `message`. */
  error?: { cause: unknown };
  /** Unlike `error`, it outlasts edits. */
  galleryError?: Error;
  /** Undefined while nothing is loading, and null until the size of the download is known. */
  progress?: Progress | null;

  constructor(private readonly host: ReactiveControllerHost & HTMLElement) {}

  showMessage(message: string): void {
    this.message = message;
    this.error = undefined;
    this.host.requestUpdate();
  }

  showError(cause: unknown): void {
    this.error = { cause };
    this.setProgress(undefined);
    emitEvent(this.host, "fault", { message: getErrorMessage(cause) });
  }

  setGalleryError(error: Error | undefined): void {
    this.galleryError = error;
    this.host.requestUpdate();
    if (error) emitEvent(this.host, "fault", { message: error.message });
  }

  setProgress(progress: Progress | null | undefined): void {
    this.progress = progress;
    this.host.requestUpdate();
  }

  /** Runs `task`, and shows its error instead of rejecting. */
  async reportErrors(task: () => Promise<unknown>): Promise<void> {
    try {
      await task();
    } catch (error) {
      this.showError(error);
    }
  }
}
