/** Normalises what a user types or pastes into a symbol search. */

const VARIATION_SELECTORS = /[\ufe0e\ufe0f]/g;
const MATH_DELIMITERS = /^(?:\$+(.+?)\$+|\\\((.+)\\\)|\\\[(.+)\\\]|\\ensuremath\s*\{(.+)\}|\{(.+)\})$/;
const SIZE_COMMAND = /^\\(?:left|right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])\s*(?=.)/;
const HEXADECIMAL_CODE_POINT = /^(?:U\+|\\u\{?|0x|&#x)([\da-f]{2,6})[;}]?$/i;
const DECIMAL_CODE_POINT = /^&#(\d{2,7});?$/;
const MAX_CODE_POINT = 0x10ffff;
/** An HTML entity such as `&alpha;`, or a Typst path such as `#sym.arrow.r`. */
const QUALIFIED_NAME = /^(?:&(\w+);|#?sym\.([\w.]+))$/;
const COMMAND_WITH_ARGUMENT = /^(\\[a-zA-Z]+)(?:\s*\{\s*(.*?)\s*\}|\s+(.+)|([^a-zA-Z].*))$/;
const NEGATION_OVERLAY = "\u0338";
const FONT_SYNONYMS = new Map([
  ["\\Bbb", "\\mathbb"],
  ["\\mathbbm", "\\mathbb"],
  ["\\bb", "\\mathbb"],
  ["\\cal", "\\mathcal"],
  ["\\scr", "\\mathscr"],
  ["\\frak", "\\mathfrak"],
]);

const STOP_WORDS = new Set(
  "symbol sign character letter operator the an of to is than mathematical pointing".split(" "),
);
/** Maps each synonym to one term, in queries and in names. */
const WORD_SYNONYMS = new Map(
  Object.entries({
    right: "rightward rightwards",
    left: "leftward leftwards",
    up: "upward upwards",
    down: "downward downwards",
    capital: "uppercase",
    small: "lowercase little",
    script: "calligraphic cursive curly fancy",
    fraktur: "gothic",
    centre: "center centred centered",
    backward: "reversed reverse mirrored",
    circle: "circled",
    equal: "equality",
  }).flatMap(([term, synonyms]) => synonyms.split(" ").map((synonym) => [synonym, term] as const)),
);
const PHRASE_SYNONYMS: [RegExp, string][] = [
  [/\b(blackboard( bold)?|double struck|hollow)\b/g, "blackboard"],
  [/\bblack letter\b/g, "fraktur"],
  [/\b(upside down|inverted|flipped)\b/g, "turned"],
  [/\b(upper|lower) case\b/g, "$1case"],
];

function getFirstGroup(pattern: RegExp, text: string): string | undefined {
  return pattern.exec(text)?.slice(1).find(Boolean);
}

function parseCodePoint(text: string): string | undefined {
  const hexadecimal = getFirstGroup(HEXADECIMAL_CODE_POINT, text);
  const codePoint = hexadecimal ? Number.parseInt(hexadecimal, 16) : Number(getFirstGroup(DECIMAL_CODE_POINT, text));
  return codePoint <= MAX_CODE_POINT ? String.fromCodePoint(codePoint) : undefined;
}

function removeWrappers(text: string): string {
  const content = getFirstGroup(MATH_DELIMITERS, text)?.trim() ?? text.replace(SIZE_COMMAND, "");
  return content === text ? text : removeWrappers(content);
}

/** Splits a name into lowercase terms, without stop words or plural endings. */
export function tokeniseName(name: string): string[] {
  let text = name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
  for (const [pattern, replacement] of PHRASE_SYNONYMS) text = text.replace(pattern, replacement);
  const words = text.split(" ").filter(Boolean);
  const contentWords = words.filter((word) => !STOP_WORDS.has(word));
  const terms = (contentWords.length ? contentWords : words).map((word) => WORD_SYNONYMS.get(word) ?? word);
  return terms.map((term) => term.replace(/(?<=\w\w[^su])s$/, ""));
}

export interface SearchQuery {
  /** The query without math delimiters or a size command. */
  text: string;
  /** Exact ways to write the symbol, the most literal first. */
  spellings: string[];
  /** For a command with an argument: the command, then the argument. */
  components: string[];
}

/**
 * @param findCharacter Returns the Unicode character of a spelling. It resolves the operand of `\not`.
 */
export function parseSearchQuery(query: string, findCharacter: (spelling: string) => string | undefined): SearchQuery {
  const literal = query.replace(VARIATION_SELECTORS, "").trim();
  const text = removeWrappers(literal);
  const spellings = [literal, text, text.replace(/\s+/g, ""), getFirstGroup(QUALIFIED_NAME, text)];
  const character = parseCodePoint(text) ?? text;
  spellings.push(character, character.normalize("NFC"), character.normalize("NFKC"));
  const [, command, ...argumentGroups] = COMMAND_WITH_ARGUMENT.exec(text) ?? [];
  const argument = argumentGroups.find(Boolean) ?? "";
  if (command === "\\not") {
    const operand = findCharacter(argument);
    spellings.push(operand && (operand + NEGATION_OVERLAY).normalize("NFC"), `\\n${argument.replace(/^\\/, "")}`);
  } else if (command) {
    spellings.push(`${FONT_SYNONYMS.get(command) ?? command}{${argument}}`);
  }
  const components = command ? [command, argument].filter(Boolean) : [];
  return { text, spellings: [...new Set(spellings.filter((spelling) => spelling !== undefined))], components };
}
