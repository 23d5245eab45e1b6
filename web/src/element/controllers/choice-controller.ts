/** What happens when the user takes a result: the `choose` event, and then the clipboard. */
import { saveFile } from "../../shared/files.ts";
import { copyToClipboard, formatSymbol } from "../../shared/formats.ts";
import type { Candidate, Format, Markup } from "../../types.ts";
import { emitEvent } from "../events.ts";
import { createTypesetImage, IMAGE_TYPES, type ImageFormat } from "../typeset-image.ts";
import type { DocumentController } from "./document-controller.ts";
import type { RecognitionController } from "./recognition-controller.ts";
import type { StatusController } from "./status-controller.ts";

export class ChoiceController {
  constructor(
    private readonly host: HTMLElement,
    private readonly editor: DocumentController,
    private readonly recognition: RecognitionController,
    private readonly status: StatusController,
  ) {}

  async copyText(text: string): Promise<void> {
    this.status.showMessage(await copyToClipboard(text));
  }

  /** A site that has its own use for the result cancels `choose`, and the clipboard is left alone. */
  chooseText(text: string): void {
    if (emitEvent(this.host, "choose", { text })) void this.copyText(text);
  }

  /** Copies the typeset formula, or saves it as a file where the browser refuses to copy. */
  async chooseImage({ latex, mathml }: Markup, format: ImageFormat): Promise<void> {
    if (!emitEvent(this.host, "choose", { text: latex })) return;
    const image = createTypesetImage(mathml, format);
    const name = format.toUpperCase();
    try {
      // Safari allows a write only within the click, so the ClipboardItem holds promises.
      const blobsByType = ClipboardItem.supports(IMAGE_TYPES[format]) ? { [IMAGE_TYPES[format]]: image } : {};
      if (format === "svg") blobsByType["text/plain"] = image.then((blob) => new Blob([blob], { type: "text/plain" }));
      await navigator.clipboard.write([new ClipboardItem(blobsByType)]);
      this.status.showMessage(`Copied as ${name}.`);
    } catch {
      await this.status.reportErrors(async () => {
        saveFile(`formula.${format}`, await image);
        this.status.showMessage(`The browser would not copy, so the ${name} was saved as a file.`);
      });
    }
  }

  /** Makes `candidate` the value. The lookup is then complete, so the next stroke starts a new symbol. */
  chooseCandidate(candidate: Candidate, format: Format): void {
    this.recognition.selectCandidate(candidate);
    this.editor.markFinished();
    this.chooseText(formatSymbol(candidate, format));
  }
}
