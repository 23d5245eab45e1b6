import type { Format, SymbolNames } from "../types.ts";

const MAX_EXCERPT_LENGTH = 40;

/** The display name of each format. */
export const FORMAT_NAMES: Record<Format, string> = {
  latex: "LaTeX",
  typst: "Typst",
  unicode: "Unicode",
  mathml: "MathML",
  markdown: "Markdown",
};

/** Returns the format called `name`, or LaTeX if there is none. */
export function parseFormat(name: string | null): Format {
  return name && Object.hasOwn(FORMAT_NAMES, name) ? (name as Format) : "latex";
}

/** Returns the symbol's spelling in `format`, falling back to its character and then to its id. */
export function formatSymbol(symbol: Partial<SymbolNames> & { id: string }, format: Format): string {
  return symbol[format] ?? symbol.unicode ?? symbol.id;
}

/** Returns the status message to show, also after a failure. */
export async function copyToClipboard(text: string): Promise<string> {
  try {
    await navigator.clipboard.writeText(text);
    const excerpt = text.length > MAX_EXCERPT_LENGTH ? `${text.slice(0, MAX_EXCERPT_LENGTH)}…` : text;
    return `Copied ${excerpt}`;
  } catch {
    return `The browser would not copy. Select it by hand: ${text}`;
  }
}
