/** Loads a file or a snapshot into the document. Of several loads at once, the last one counts. */
import { isPdf } from "../../client/documents.ts";
import { decodeImage } from "../../client/inputs.ts";
import type { DocumentSnapshot } from "../document-snapshot.ts";
import { clampCrop, createDocument, type DocumentState, normaliseStrokes } from "../document-state.ts";
import type { DocumentController } from "./document-controller.ts";
import type { RecognitionController } from "./recognition-controller.ts";

export class FileController {
  private lastRequestId = 0;

  constructor(
    private readonly editor: DocumentController,
    private readonly recognition: RecognitionController,
    /** Returns false if the element's page cannot show documents. */
    private readonly openDocument: (file: Blob) => boolean,
  ) {}

  /** `file` is an image, a PDF, or InkML or JSON ink. */
  openFile(file: Blob): Promise<void> {
    return this.loadDocument(async () => {
      if (await isPdf(file)) {
        if (this.openDocument(file)) return undefined;
        throw new Error("a PDF cannot be opened here: paste a screenshot of the formula");
      }
      const bitmap = await decodeImage(file);
      if (bitmap) return createDocument({ image: { file, bitmap } });
      const recognizer = await this.recognition.getRecognizer();
      const { strokes, pins } = await recognizer.readInk(file);
      return createDocument({ strokes: normaliseStrokes(strokes), pins });
    });
  }

  /** Opens a camera's photo, cropped to its writing. */
  openPhoto(file: Blob): Promise<void> {
    return this.loadDocument(async () => {
      const bitmap = await decodeImage(file);
      if (!bitmap) throw new Error("this browser cannot read the photo");
      const recognizer = await this.recognition.getRecognizer();
      // The recognition of the whole photo reports the cause of a failure.
      const box = await recognizer.findFormulaBox(bitmap).catch(() => null);
      return createDocument({ image: { file, bitmap }, crop: box ? clampCrop(box, bitmap) : undefined });
    });
  }

  restoreSnapshot({ strokes, pins, pressures = [], image: file, crop, latex }: DocumentSnapshot): Promise<void> {
    return this.loadDocument(async () => {
      const bitmap = file && (await decodeImage(file));
      if (file && !bitmap) throw new Error("the stored image could not be decoded");
      return createDocument({ strokes, pins, pressures, image: file && bitmap && { file, bitmap }, crop, latex });
    });
  }

  /** Discards the outcome of any load in progress. */
  cancel(): void {
    this.lastRequestId++;
  }

  private loadDocument(load: () => Promise<DocumentState | undefined>): Promise<void> {
    const requestId = ++this.lastRequestId;
    return this.recognition.runTask(async () => {
      const state = await load();
      if (state && requestId === this.lastRequestId) this.editor.push(state);
    });
  }
}
