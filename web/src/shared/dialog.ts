import { html, render } from "lit";

/** The default of Windows and macOS. */
const DOUBLE_CLICK_INTERVAL_MS = 500;
const DOUBLE_CLICK_RADIUS_PX = 8;

/**
 * Opens a modal dialog in `parent`. It removes itself when it closes, and closes when the user navigates, because a
 * modal in a hidden view would block the whole page.
 *
 * @param content Nodes, text or Lit templates.
 */
export function openDialog(parent: Node, title: string, ...content: unknown[]): HTMLDialogElement {
  const dialog = document.createElement("dialog");
  const closeDialog = () => dialog.close();
  const heading = html`<div class="heading">
    <h2>${title}</h2>
    <button type="button" class="quiet" @click=${closeDialog}>Close</button>
  </div>`;
  render([heading, ...content.map((child) => child || null)], dialog);
  dialog.ariaLabel = title;
  addEventListener("popstate", closeDialog);
  dialog.addEventListener("close", () => {
    removeEventListener("popstate", closeDialog);
    dialog.remove();
  });
  parent.appendChild(dialog).showModal();
  return dialog;
}

/** After `click` has closed a dialog, keeps the rest of a double click from reaching whatever was behind it. */
export function suppressDoubleClick(click: MouseEvent): void {
  if (!click.detail) return; // activated by keyboard
  const signal = AbortSignal.timeout(DOUBLE_CLICK_INTERVAL_MS);
  function suppressEvent(event: MouseEvent): void {
    if (Math.hypot(event.clientX - click.clientX, event.clientY - click.clientY) > DOUBLE_CLICK_RADIUS_PX) return;
    event.preventDefault();
    event.stopPropagation();
  }
  for (const type of ["pointerdown", "click"] as const)
    addEventListener(type, suppressEvent, { capture: true, signal });
}
