/** An element's reference to a recogniser: it starts on demand, and is released on `close`. */
import { createRecognizer, type Recognizer } from "../client/recognizer.ts";
import type { Input, Progress } from "../types.ts";
import type { DocumentState } from "./document-state.ts";

export interface SessionListener {
  onProgress(progress: Progress): void;
  onReady(): void;
  onGalleryChange(): void;
  /** The stored gallery could not be loaded. Recognition continues without it. */
  onGalleryError(error: Error): void;
}

/** Returns the strokes, or the cropped image. */
export async function createInput({ strokes, image, crop }: DocumentState): Promise<Input> {
  if (!image) return strokes;
  if (!crop) return image.bitmap;
  const [left, top, right, bottom] = crop;
  return createImageBitmap(image.bitmap, left, top, right - left, bottom - top);
}

export class RecognizerSession {
  private recognizer?: Promise<Recognizer>;
  private readonly abortController = new AbortController();

  constructor(
    private readonly modelUrl: string | undefined,
    private readonly listener: SessionListener,
  ) {}

  /** After a failed start, the next call tries again. */
  getRecognizer(): Promise<Recognizer> {
    this.recognizer ??= this.start().catch((error) => {
      this.recognizer = undefined;
      throw error;
    });
    return this.recognizer;
  }

  close(): void {
    this.abortController.abort();
  }

  private async start(): Promise<Recognizer> {
    const { listener } = this;
    const { signal } = this.abortController;
    const recognizer = await createRecognizer({ model: this.modelUrl, onProgress: listener.onProgress, signal });
    const { gallery } = recognizer;
    const reportLoadError = () => gallery.loadError && listener.onGalleryError(gallery.loadError);
    gallery.addEventListener("change", listener.onGalleryChange);
    gallery.addEventListener("error", reportLoadError);
    reportLoadError();
    listener.onReady();
    return recognizer;
  }
}
