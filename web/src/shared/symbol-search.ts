/** Ranks symbols by how well a query matches their spellings and names. */
import type { SymbolNames } from "../types.ts";
import { parseSearchQuery, type SearchQuery, tokeniseName } from "./search-query.ts";

export interface SearchableSymbol {
  id: string;
  latex?: string | null;
  typst?: string | null;
  unicode?: string | null;
  /** The Unicode name. */
  name?: string | null;
  latex_mode?: SymbolNames["latex_mode"];
  package?: string | null;
  /** Other exact spellings. */
  aliases?: string[];
  /** Everyday names. */
  keywords?: string[];
  /** The symbol's prior probability, which breaks ties. */
  prior?: number;
}

export interface SearchMatch<Entry> {
  entry: Entry;
  /** The query is one of the entry's spellings, or the beginning of its id. */
  isSpelling: boolean;
}

interface IndexedSymbol {
  spellings: string[];
  /** The spellings without a leading backslash. */
  bareSpellings: string[];
  typst?: string | null;
  /** The terms of each everyday name, of the Unicode name and of the package. */
  names: string[][];
  /** The lowercase bare spellings, and the terms of all names. */
  terms: string[];
}

/** The kinds of match, best first. */
const Rank = {
  spelling: 0,
  bareSpelling: 1,
  wholeName: 2,
  caseInsensitiveSpelling: 3,
  spellingPrefix: 4,
  termsOfOneName: 5,
  termPrefixes: 6,
  substring: 7,
  component: 8,
  misspelling: 9,
  nameWithinQuery: 10,
} as const;
/** The rank, then an order within that rank. Lower is better. */
type Score = [rank: number, order: number];

const MAX_QUERY_LENGTH = 250;
const MIN_MISSPELLED_LENGTH = 4;
const indexCache = new WeakMap<SearchableSymbol, IndexedSymbol>();

const removeBackslash = (spelling: string) => spelling.replace(/^\\(?=.)/, "");

function indexSymbol(symbol: SearchableSymbol): IndexedSymbol {
  const cached = indexCache.get(symbol);
  if (cached) return cached;
  const { id, latex, typst, unicode, aliases = [], keywords = [], name } = symbol;
  const spellings = [id, latex, unicode, ...aliases].filter((spelling) => typeof spelling === "string");
  const bareSpellings = spellings.map(removeBackslash);
  const names = [...keywords, name, symbol.package].flatMap((phrase) => (phrase ? [tokeniseName(phrase)] : []));
  const lowercaseSpellings = [...bareSpellings, typst ?? ""].map((spelling) => spelling.toLowerCase());
  const terms = [...lowercaseSpellings, ...tokeniseName(id), ...tokeniseName(typst ?? ""), ...names.flat()];
  const indexed = { spellings, bareSpellings, typst, names, terms };
  indexCache.set(symbol, indexed);
  return indexed;
}

/** True if one insertion, deletion, substitution or transposition, or none, turns `a` into `b`. */
function isWithinOneEdit(a: string, b: string): boolean {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  const hasEqualTails = (skipA: number, skipB: number) => a.slice(index + skipA) === b.slice(index + skipB);
  const isTransposed = a[index] === b[index + 1] && a[index + 1] === b[index] && hasEqualTails(2, 2);
  return hasEqualTails(1, 1) || hasEqualTails(1, 0) || hasEqualTails(0, 1) || isTransposed;
}

function scoreSpellings({ spellings, bareSpellings, typst }: IndexedSymbol, query: SearchQuery): Score | undefined {
  const spellingIndex = query.spellings.findIndex((spelling) => spellings.includes(spelling));
  if (spellingIndex >= 0) return [Rank.spelling, spellingIndex];
  if (query.spellings.some((spelling) => bareSpellings.includes(spelling))) return [Rank.bareSpelling, 0];
  // Many Typst names are also everyday names of other symbols, such as `arrow` for the accent.
  return typst && query.spellings.includes(typst) ? [Rank.wholeName, 0] : undefined;
}

/** `terms` are the query's. A word of one letter never matches as a prefix unless it is the last. */
function scoreNames(symbol: IndexedSymbol, terms: string[]): Score | undefined {
  if (!terms.length) return undefined;
  const names = symbol.names.filter((name) => terms.every((term) => name.includes(term)));
  if (names.some((name) => name.length <= terms.length)) return [Rank.wholeName, 0];
  if (names.length) return [Rank.termsOfOneName, 0];
  const isPrefixAllowed = (term: string, index: number) => term.length > 1 || index === terms.length - 1;
  const matchesTerm = (term: string, index: number) =>
    symbol.terms.some((other) => other === term || (isPrefixAllowed(term, index) && other.startsWith(term)));
  return terms.every(matchesTerm) ? [Rank.termPrefixes, 0] : undefined;
}

function scorePartialSpelling(symbol: IndexedSymbol, text: string): Score | undefined {
  const isCommand = text.startsWith("\\");
  const compactText = text.replace(/\s+/g, "");
  const spellings = isCommand ? symbol.spellings : symbol.bareSpellings;
  const lowercaseText = removeBackslash(compactText).toLowerCase();
  if (!isCommand && symbol.bareSpellings.some((spelling) => spelling.toLowerCase() === lowercaseText)) {
    return [Rank.caseInsensitiveSpelling, 0];
  }
  if (spellings.some((spelling) => spelling.startsWith(compactText))) return [Rank.spellingPrefix, 0];
  return symbol.terms.some((term) => term.includes(lowercaseText)) ? [Rank.substring, 0] : undefined;
}

/** For a query that matches nothing otherwise. */
function scoreFallback(symbol: IndexedSymbol, query: SearchQuery, terms: string[]): Score | undefined {
  const componentIndex = query.components.findIndex((component) => symbol.spellings.includes(component));
  if (componentIndex >= 0) return [Rank.component, componentIndex];
  const matchesTerm = (term: string) =>
    symbol.terms.some((other) => (term.length < MIN_MISSPELLED_LENGTH ? other === term : isWithinOneEdit(term, other)));
  if (terms.length && terms.every(matchesTerm)) return [Rank.misspelling, 0];
  const containedNames = symbol.names.filter((name) => name.every((term) => terms.includes(term)));
  const maxLength = Math.max(0, ...containedNames.map((name) => name.length));
  return maxLength ? [Rank.nameWithinQuery, -maxLength] : undefined;
}

/** Breaks ties between equal scores. Lower is better. */
function getTieBreakers({ id, latex_mode, prior = 0 }: SearchableSymbol, query: SearchQuery): number[] {
  const isExactId = query.spellings.includes(id);
  // Names are compared in lowercase, but the case of a single letter tells `\mathfrak{g}` from `\mathfrak{G}`.
  const letter = /\{([a-z])\}$/i.exec(id)?.[1];
  const hasLetter = letter !== undefined && query.text.split(/\W+/).includes(letter);
  const isTextOnly = latex_mode === "text";
  return [isExactId ? 0 : 1, hasLetter ? 0 : 1, isTextOnly ? 1 : 0, -prior];
}

/** Compares lexicographically. */
function compareScores(a: number[], b: number[]): number {
  const differences = a.map((value, index) => value - (b[index] ?? 0));
  return differences.find(Boolean) ?? 0;
}

/** Returns the entries that match `queryText`, best first. An empty query matches all, in their given order. */
export function searchSymbols<Entry extends SearchableSymbol>(
  entries: readonly Entry[],
  queryText: string,
): SearchMatch<Entry>[] {
  if (queryText.length > MAX_QUERY_LENGTH) return [];
  const findCharacter = (spelling: string) =>
    entries.find((entry) => indexSymbol(entry).spellings.includes(spelling))?.unicode ?? undefined;
  const query = parseSearchQuery(queryText, findCharacter);
  if (!query.text) return entries.map((entry) => ({ entry, isSpelling: false }));
  const isCommand = query.text.startsWith("\\");
  const terms = tokeniseName(query.text);

  function scoreSymbol(symbol: IndexedSymbol): Score | undefined {
    let nameScore = query.components.length ? undefined : scoreNames(symbol, terms);
    // A command's completions precede the symbols that have its word in a name.
    if (isCommand && nameScore) nameScore = [Math.max(nameScore[0], Rank.termsOfOneName), nameScore[0]];
    const scores = [scoreSpellings(symbol, query), nameScore, scorePartialSpelling(symbol, query.text)];
    return scores.filter((score) => score !== undefined).sort(compareScores)[0];
  }

  function rankEntries(getScore: (symbol: IndexedSymbol) => Score | undefined): SearchMatch<Entry>[] {
    const scored = entries.flatMap((entry) => {
      const score = getScore(indexSymbol(entry));
      return score ? [{ entry, rank: score[0], sortKey: [...score, ...getTieBreakers(entry, query)] }] : [];
    });
    scored.sort((a, b) => compareScores(a.sortKey, b.sortKey));
    return scored.map(({ entry, rank }) => ({
      entry,
      isSpelling: rank < Rank.spellingPrefix || entry.id.startsWith(query.text),
    }));
  }

  const matches = rankEntries(scoreSymbol);
  return matches.length ? matches : rankEntries((symbol) => scoreFallback(symbol, query, terms));
}
