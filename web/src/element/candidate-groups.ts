/** Candidates, grouped by homoglyph. */
import type { Candidate } from "../types.ts";

/** Commands that look the same. The usual one is first. */
export type CandidateGroup = [Candidate, ...Candidate[]];

/** Returns the groups in order of descending `group_score`. */
export function groupCandidates(candidates: readonly Candidate[]): CandidateGroup[] {
  const groups = [...Map.groupBy(candidates, (candidate) => candidate.group).values()] as CandidateGroup[];
  return groups.sort(([a], [b]) => b.group_score - a.group_score);
}
