/** The list of Label many, as pure functions. */
import type { Example, Labelled } from "../types.ts";

/** The confirm button takes guesses of at least this confidence. */
export const MIN_CONFIRMED_CONFIDENCE = 0.9;

/** One file's example. Files with the same content have the same `id`, and share their label. */
export type BatchEntry = Example & { file: string };

export function getEntryKey({ id, file }: BatchEntry): string {
  return `${id} ${file}`;
}

/** Appends `added` to `entries`, without repeating a file. A label in `entries` takes precedence. */
export function appendEntries(entries: readonly BatchEntry[], added: readonly BatchEntry[]): BatchEntry[] {
  const allEntries = [...entries, ...added];
  const labelledEntries = allEntries.filter(({ label }) => label).reverse();
  const labels = new Map(labelledEntries.map(({ id, label }) => [id, label]));
  const uniqueEntries = new Map(allEntries.map((entry) => [getEntryKey(entry), entry]));
  return [...uniqueEntries.values()].map((entry) => ({ ...entry, label: labels.get(entry.id) ?? null }));
}

/** Stores an inferred label as the entry's `guess`, and a given one, normalised, as its `label`. */
export function applyResult({ guess: _, ...entry }: BatchEntry, result?: Labelled): BatchEntry {
  const label = result?.label ?? null;
  const confidence = result?.confidence;
  return label && !result?.given ? { ...entry, guess: label, confidence } : { ...entry, label, confidence };
}

export function isConfidentGuess({ guess, confidence = 0 }: BatchEntry): boolean {
  return guess !== undefined && confidence >= MIN_CONFIRMED_CONFIDENCE;
}

/** Returns the least confident guesses first, and the labelled entries last. */
export function sortForReview(entries: readonly BatchEntry[]): BatchEntry[] {
  const getSortKey = ({ label, confidence = 0 }: BatchEntry) => (label ? 2 : confidence);
  return entries.toSorted((a, b) => getSortKey(a) - getSortKey(b));
}
