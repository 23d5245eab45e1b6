/** Compares and combines edits of the gallery. */
import type { Change } from "../protocol.ts";
import type { Example } from "../types.ts";

/** Returns the label, or else the guess. */
export function getDisplayLabel({ label, guess }: Example): string | undefined {
  return label ?? guess;
}

/** Reduces successive changes to one for each example. */
export function combineChanges(changes: readonly Change[]): Change[] {
  const combined = new Map<string, Change>();
  for (const change of changes) {
    const first = combined.get(change.id) ?? change;
    combined.set(change.id, { ...first, after: change.after });
  }
  return [...combined.values()];
}

/** Returns the changes that undo `changes`. */
export function invertChanges(changes: readonly Change[]): Change[] {
  return changes.map(({ id, before, after }) => ({ id, before: after, after: before }));
}

/**
 * Maps the id of each example whose displayed label has changed to the previous one, or to "unnamed".
 * It is empty if no example had a label, because the first label of a batch changes nearly all.
 */
export function findReplacedLabels(before: readonly Example[], after: readonly Example[]): Map<string, string> {
  const replacedLabels = new Map<string, string>();
  if (!before.some(getDisplayLabel)) return replacedLabels;
  const previousLabels = new Map(before.map((example) => [example.id, getDisplayLabel(example)]));
  for (const example of after) {
    const previousLabel = previousLabels.get(example.id);
    const hasChanged = previousLabels.has(example.id) && previousLabel !== getDisplayLabel(example);
    if (hasChanged) replacedLabels.set(example.id, previousLabel ?? "unnamed");
  }
  return replacedLabels;
}
