/** Decides which labels the chooser offers for a query, and in what order. */
import { limits } from "inkmath:site";
import type { CatalogueEntry } from "./catalogue.ts";
import { searchSymbols } from "./symbol-search.ts";

export const MAX_CHOICE_COUNT = 48;
/** What Python's `str.isprintable` rejects. */
const UNPRINTABLE_CHARACTER = /(?! )[\p{C}\p{Z}]/u;

export interface Choice extends CatalogueEntry {
  /** The typed text itself, which is in neither the catalogue nor the gallery. */
  isNew?: boolean;
}

/** Returns why Python would reject `label`, or undefined if it is valid. */
export function getLabelError(label: string): string | undefined {
  const length = [...label].length;
  if (length > limits.labelLength)
    return `This label has ${length} characters, and the limit is ${limits.labelLength}.`;
  return UNPRINTABLE_CHARACTER.test(label) ? "A label must be one line of printable text." : undefined;
}

/** Returns the labels for a non-empty `query`. The first is the one that Enter takes. */
export function listChoices(entries: readonly CatalogueEntry[], query: string): Choice[] {
  const matches = searchSymbols(entries, query).filter(({ entry }) => !entry.isConstruct);
  const choices: Choice[] = matches.slice(0, MAX_CHOICE_COUNT - 1).map(({ entry }) => entry);
  if (getLabelError(query) || choices.some(({ id }) => id === query)) return choices;
  // A command that completes no other is a new label. Any other text is more likely a search.
  const commandIndex = matches[0]?.isSpelling ? 1 : 0;
  return choices.toSpliced(query.startsWith("\\") ? commandIndex : choices.length, 0, { id: query, isNew: true });
}
