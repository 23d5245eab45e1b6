/** The page's status message, and error reporting through it. */
import { html, nothing, render } from "lit";
import { getErrorMessage } from "../protocol.ts";
import { copyToClipboard } from "../shared/formats.ts";
import { getElementById } from "./view.ts";

const NOTICE_TIMEOUT_MS = 4000;
let timeoutId: ReturnType<typeof setTimeout> | undefined;

interface NoticeAction {
  label: string;
  run(): unknown;
}

function hideNotice(): void {
  render(nothing, getElementById("notice"));
}

/** Replaces the current notice. One without an action disappears after a timeout; one with an action, when it is used. */
export function showNotice(text: string, action?: NoticeAction): void {
  clearTimeout(timeoutId);
  const handleClick = () => {
    hideNotice();
    void runReportingErrors(action?.run);
  };
  const button = action && html`<button type="button" @click=${handleClick}>${action.label}</button>`;
  render(html`<div><span>${text}</span>${button}</div>`, getElementById("notice"));
  if (!action) timeoutId = setTimeout(hideNotice, NOTICE_TIMEOUT_MS);
}

/** Shows a notice until the user dismisses it. */
export function showPersistentNotice(text: string): void {
  showNotice(text, { label: "Dismiss", run: hideNotice });
}

/** Copies `text` to the clipboard, and shows the outcome. */
export async function copyWithNotice(text: string): Promise<void> {
  showNotice(await copyToClipboard(text));
}

/** Runs `task`, and shows any error as a notice. It never rejects. */
export async function runReportingErrors(task?: () => unknown): Promise<void> {
  try {
    await task?.();
  } catch (error) {
    showPersistentNotice(`Sorry: ${getErrorMessage(error)}.`);
  }
}

/** Returns a function that runs each task after the previous one has finished, and reports its error. */
export function createTaskQueue(): (task: () => unknown) => Promise<void> {
  let tail = Promise.resolve();
  return (task) => {
    tail = tail.then(() => runReportingErrors(task));
    return tail;
  };
}
