/** Templates of the controls that several views use. */
import { html } from "lit";

/** A button that passes no argument to `onClick`. */
export function renderButton(label: string, onClick: () => unknown, isEnabled = true) {
  return html`<button type="button" ?disabled=${!isEnabled} @click=${() => onClick()}>${label}</button>`;
}

/** A list entry's Delete button. It ignores the second click of a double click, which would hit the next entry. */
export function renderDeleteButton(entryName: string, onDelete: () => unknown) {
  const handleClick = (event: MouseEvent) => event.detail < 2 && onDelete();
  return html`<button type="button" class="quiet small" aria-label="Delete ${entryName}" @click=${handleClick}>
    Delete
  </button>`;
}

/** An input for several files, styled as a button. */
export function renderFileButton(label: string, accept: string, onFiles: (files: File[]) => unknown) {
  const handleChange = (event: Event) => {
    const input = event.target as HTMLInputElement;
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length) onFiles(files);
  };
  return html`<label class="button">
    <input type="file" class="visually-hidden" accept=${accept} multiple @change=${handleChange} />${label}
  </label>`;
}

/** A search field. `onQuery` receives its trimmed text. */
export function renderSearchField(label: string, onQuery: (query: string) => unknown) {
  const handleInput = (event: Event) => onQuery((event.target as HTMLInputElement).value.trim());
  return html`<input
    type="search"
    placeholder=${label}
    aria-label=${label}
    autocapitalize="off"
    autocomplete="off"
    spellcheck="false"
    @input=${handleInput}
  />`;
}

/** Moves the focus to a view's summary, after an edit has removed or moved the focused tile. */
export function focusSummary(section: HTMLElement): void {
  section.querySelector<HTMLElement>(".summary")?.focus({ preventScroll: true });
}

/** The line that describes a view's list. */
export function renderSummary(text: string) {
  return html`<p class="hint summary" role="status" tabindex="-1">${text}</p>`;
}
