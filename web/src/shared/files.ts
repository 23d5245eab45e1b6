/** File input and output through the browser's own controls. */

/** Long enough for the browser to start the download. */
const OBJECT_URL_LIFETIME_MS = 60_000;

/** The `accept` value for images and ink files. */
export const INPUT_FILE_TYPES = "image/*,.inkml,.json";
export const DOCUMENT_FILE_TYPES = "image/*,.pdf";

/** Saves `content` as a download called `name`. */
export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

/** Calls `onFiles` for pasted or dropped files, unless a descendant of `target` has handled the event. */
export function listenForFiles(target: GlobalEventHandlers, onFiles: (files: File[]) => unknown): void {
  const handleTransfer = (event: Event, data: DataTransfer | null) => {
    if (event.defaultPrevented || !data?.files.length) return;
    event.preventDefault();
    onFiles([...data.files]);
  };
  target.addEventListener("paste", (event) => handleTransfer(event, event.clipboardData));
  target.addEventListener("drop", (event) => handleTransfer(event, event.dataTransfer));
  target.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
