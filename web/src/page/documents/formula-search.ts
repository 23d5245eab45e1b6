/** The hits of a query among documents that are still being read. Python scores each formula once for each query. */
import type { Recognizer } from "../../client/recognizer.ts";
import type { DocumentFormula, DocumentReader } from "./document-reader.ts";

export interface Hit {
  reader: DocumentReader;
  formula: DocumentFormula;
  score: number;
}

export class FormulaSearch {
  /** For each of `queries`, the score of each formula. Null is no match. */
  private readonly scores: WeakMap<DocumentFormula, number | null>[];

  /** @param queries LaTeX. Each is tried only if those before it have no hit. */
  constructor(readonly queries: readonly string[]) {
    this.scores = queries.map(() => new WeakMap());
  }

  /** Returns the query that was used and its hits, best first. Rejects if the first query is invalid. */
  async findHits(recognizer: Recognizer, readers: readonly DocumentReader[]): Promise<{ query: string; hits: Hit[] }> {
    const entries = readers
      .flatMap((reader) => reader.listFormulas().map((formula) => ({ reader, formula })))
      .filter(({ formula }) => formula.searchIndex);
    for (const [queryIndex, query] of this.queries.entries()) {
      const scores = this.scores[queryIndex] ?? new WeakMap();
      const unscored = entries.map(({ formula }) => formula).filter((formula) => !scores.has(formula));
      const searchIndices = unscored.flatMap(({ searchIndex }) => (searchIndex ? [searchIndex] : []));
      const newScores = await recognizer.scoreFormulas(query, searchIndices).catch((error) => {
        if (queryIndex === 0) throw error;
        return [];
      });
      for (const [index, formula] of unscored.entries()) scores.set(formula, newScores[index] ?? null);
      const hits = entries.flatMap((entry) => {
        const score = scores.get(entry.formula) ?? null;
        return score === null ? [] : [{ ...entry, score }];
      });
      if (hits.length) return { query, hits: hits.sort((a, b) => b.score - a.score) };
    }
    return { query: this.queries[0] ?? "", hits: [] };
  }
}
