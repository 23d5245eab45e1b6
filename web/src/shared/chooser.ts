/** A dialog that picks a label: a suggestion, a symbol of the gallery or the catalogue, or a new command. */
import { html, nothing, render } from "lit";
import { getErrorMessage } from "../protocol.ts";
import type { Example } from "../types.ts";
import { listCustomEntries, loadCatalogue, renderEntryImage } from "./catalogue.ts";
import { openDialog, suppressDoubleClick } from "./dialog.ts";
import { type Choice, getLabelError, listChoices, MAX_CHOICE_COUNT } from "./label-choices.ts";

export interface ChooserOptions {
  title: string;
  /** Shown while the search field is empty. */
  suggestions?: readonly Choice[];
  /** Their labels are offered too. */
  examples?: readonly Example[];
  /** A node or Lit template above the search field. */
  header?: unknown;
  /** A node or Lit template below the choices. */
  extra?: unknown;
  /** Receives a label that Python accepts, after the dialog has closed. */
  onChoice(label: string): unknown;
}

/** Opens the chooser as a modal dialog in `parent`. */
export function openChooser(parent: Node, options: ChooserOptions): HTMLDialogElement {
  const { suggestions = [], examples = [] } = options;
  const body = Object.assign(document.createElement("div"), { className: "chooser" });
  let entries = listCustomEntries(examples, []);
  let query = "";
  let loadError = "";

  async function loadEntries(): Promise<void> {
    try {
      const { symbols } = await loadCatalogue();
      entries = [...symbols, ...listCustomEntries(examples, symbols)];
    } catch (error) {
      loadError = `The search is unavailable: ${getErrorMessage(error)}.`;
    }
    renderBody();
  }

  function getChoices(): Choice[] {
    if (query) return listChoices(entries, query);
    const labels = examples.flatMap(({ label }) => label ?? []);
    const ids = [...new Set([...suggestions.map(({ id }) => id), ...labels])].slice(0, MAX_CHOICE_COUNT);
    const knownChoices = [...entries, ...suggestions];
    return ids.map((id) => knownChoices.find((choice) => choice.id === id) ?? { id });
  }

  function chooseLabel(label: string): void {
    if (!dialog.open) return;
    dialog.close();
    options.onChoice(label);
  }

  function handleInput(event: Event): void {
    query = (event.target as HTMLInputElement).value.trim();
    renderBody();
  }

  async function handleKeyDown(event: KeyboardEvent): Promise<void> {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    await entriesLoaded;
    const [firstChoice] = getChoices();
    if (firstChoice) chooseLabel(firstChoice.id);
  }

  function renderTile(choice: Choice, index: number) {
    const handleClick = (event: MouseEvent) => {
      if (event.detail > 1) return; // the first click opened this dialog
      suppressDoubleClick(event);
      chooseLabel(choice.id);
    };
    const className = query && index === 0 ? "tile default" : "tile";
    return html`<button type="button" class=${className} title=${choice.id} @click=${handleClick}>
      ${renderEntryImage(choice)}<code>${choice.id}</code>${choice.isNew ? html`<small>as typed</small>` : nothing}
    </button>`;
  }

  function renderBody(): void {
    const error = getLabelError(query) ?? loadError;
    const template = html`<input
        type="search"
        aria-label="Command, name or character"
        placeholder="Search, or type a new \\command"
        autocapitalize="off"
        autocomplete="off"
        spellcheck="false"
        ?autofocus=${matchMedia("(hover: hover)").matches}
        @input=${handleInput}
        @keydown=${handleKeyDown}
      />
      <p class="hint error" role="status" ?hidden=${!error}>${error}</p>
      <div class="choices">${getChoices().map(renderTile)}</div>`;
    render(template, body);
  }

  renderBody();
  const entriesLoaded = loadEntries();
  const dialog = openDialog(parent, options.title, options.header, body, options.extra);
  return dialog;
}
