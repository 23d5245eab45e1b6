/** One section of the page. */
export interface View {
  /** Called when the view becomes visible, and when a setting changes while it is. */
  show?(): unknown;
  /** Receives pasted or dropped files. Without it, they open in the Draw view. */
  openFiles?(files: File[]): unknown;
}

/** Returns an element that `index.html` is known to contain. */
export function getElementById(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}
