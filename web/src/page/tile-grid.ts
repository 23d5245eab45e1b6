import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { renderButton } from "./controls.ts";

const PAGE_SIZE = 120;

/** A paginated grid with multiple selection. Its length and its selection persist when the entries change. */
export class TileGrid<Entry> {
  private visibleCount = PAGE_SIZE;
  private selectedKeys = new Set<string>();
  private readonly getKey: (entry: Entry) => string;
  private readonly requestRender: () => void;

  /**
   * @param getKey Returns a key that is unique among the entries, and that stays the same when an entry is edited.
   * @param requestRender Renders the view that contains the grid.
   */
  constructor(getKey: (entry: Entry) => string, requestRender: () => void) {
    this.getKey = getKey;
    this.requestRender = requestRender;
  }

  /** Returns to the first page. */
  resetLength(): void {
    this.visibleCount = PAGE_SIZE;
  }

  renderTiles(entries: readonly Entry[], renderTile: (entry: Entry) => unknown) {
    const showMore = () => {
      this.visibleCount += PAGE_SIZE;
      this.requestRender();
    };
    const visibleEntries = entries.slice(0, this.visibleCount);
    const moreButton = html`<button type="button" class="more" @click=${showMore}>Show more</button>`;
    return html`<ul class="grid">
        ${repeat(visibleEntries, this.getKey, (entry) => html`<li>${renderTile(entry)}</li>`)}
      </ul>
      ${entries.length > this.visibleCount ? moreButton : nothing}`;
  }

  renderCheckbox(entry: Entry, entryName: string) {
    const key = this.getKey(entry);
    const toggleEntry = () => {
      if (!this.selectedKeys.delete(key)) this.selectedKeys.add(key);
      this.requestRender();
    };
    const isSelected = this.selectedKeys.has(key);
    return html`<label class="select">
      <input type="checkbox" aria-label="Select ${entryName}" .checked=${live(isSelected)} @change=${toggleEntry} />
    </label>`;
  }

  /** The buttons act on `entries` only, so an entry that a filter hides is never deleted. */
  renderSelectionButtons(entries: readonly Entry[], onDelete: (entries: Entry[]) => unknown) {
    const selectedEntries = entries.filter((entry) => this.selectedKeys.has(this.getKey(entry)));
    const selectEntries = (selection: readonly Entry[]) => {
      this.selectedKeys = new Set(selection.map(this.getKey));
      this.requestRender();
    };
    const deleteSelection = () => {
      selectEntries([]);
      onDelete(selectedEntries);
    };
    const count = selectedEntries.length;
    const isAllSelected = count > 0 && count === entries.length;
    const toggleAll = () => selectEntries(isAllSelected ? [] : entries);
    return [
      renderButton(isAllSelected ? "Select none" : "Select all", toggleAll, entries.length > 0),
      renderButton(
        count ? `Delete ${count.toLocaleString("en")} selected` : "Delete selected",
        deleteSelection,
        count > 0,
      ),
    ];
  }
}
