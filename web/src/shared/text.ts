/** Formats `count` with `noun`, whose plural must end in s. */
export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Formats a probability as a whole percentage, but never as 0% or 100%. */
export function formatPercent(probability: number): string {
  if (probability < 0.005) return "<1%";
  if (probability >= 0.995) return ">99%";
  return `${Math.round(probability * 100)}%`;
}
