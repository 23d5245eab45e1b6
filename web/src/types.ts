/** x and y, with y down. Further values are ignored. */
export type Point = readonly number[];
export type Stroke = readonly Point[];
/** Left, top, right, bottom. */
export type Box = [number, number, number, number];
export type Mode = "auto" | "symbol" | "formula";
export type Format = "latex" | "typst" | "unicode" | "mathml" | "markdown";

/** The input of a gallery example: strokes, or an image whose `darkness` is its intensities as base64 bytes. */
export type Content = { strokes: readonly Stroke[] } | { picture: { width: number; height: number; darkness: string } };
export type Example = Content & {
  id: string;
  /** Given or confirmed by the user. */
  label: string | null;
  /** Inferred by batch labelling, for an example without a label. It takes no part in recognition. */
  guess?: string;
  /** The probability of `guess`, from 0 to 1. */
  confidence?: number;
  /** The name of the source file. */
  file?: string;
};

/** Strokes, pixels, or a file of InkML, JSON ink, an image or a PDF. */
export type Input = readonly Stroke[] | Content | Blob | ImageData | ImageBitmap;

/** A symbol's spellings. A missing one is null. */
export interface SymbolNames {
  id: string;
  /** Shared by homoglyphs. */
  group: string;
  latex: string | null;
  package: string | null;
  latex_mode: "math" | "text" | "both";
  typst: string | null;
  unicode: string | null;
  mathml: string;
  markdown: string | null;
  name: string | null;
  usepackage: string | null;
}

export interface Candidate extends SymbolNames {
  score: number;
  group_score: number;
}

export interface SymbolResult {
  mode: "symbol";
  candidates: Candidate[];
}

export interface FormulaSymbol {
  /** Stroke indices, or for an image the indices of its connected components. */
  strokes: number[];
  box: Box;
  candidates: Candidate[];
}

/** A formula in every format. */
export interface Markup extends Record<Format, string> {
  packages: string[];
  tree: unknown[];
  /** MathML with each symbol's index in `data-symbol`. */
  preview: string;
  /** The equation number without its parentheses. Only `markdown` includes it. */
  tag: string | null;
}

export interface FormulaResult extends Markup {
  mode: "formula";
  score: number;
  /** Up to three other readings, best first. */
  alternatives: { latex: string; score: number }[];
  symbols: FormulaSymbol[];
  edges: [parent: number, child: number, relation: string][];
}

export type Result = SymbolResult | FormulaResult;

/** A formula of a document. Its boxes are in points for a PDF, and in pixels for an image. */
export interface PageFormula extends FormulaResult {
  /** From 1. */
  page: number;
  box: Box;
  /** One for each line of an inline formula that a line break divides. The first is `box`. */
  boxes: Box[];
  display: boolean;
}

export interface PageResult {
  mode: "page";
  markdown: string;
  /** In reading order. */
  formulas: PageFormula[];
}

/** A stroke that edits the existing ink. */
export interface Gesture {
  kind: "scratch_out" | "overwrite";
  /** The indices of the strokes to remove. */
  strokes: number[];
}

/** Constrains some strokes, or the content of a box, to be one symbol. */
export interface Pin {
  strokes?: readonly number[];
  box?: Box;
  label?: string | null;
}

export interface RecognizeOptions {
  mode?: Mode;
  top?: number;
  /** A name, or commands and characters. */
  vocabulary?: string | readonly string[] | null;
  pins?: readonly Pin[];
}

/** The options of page mode, which `auto` also takes for a PDF. */
export interface PageOptions extends Pick<RecognizeOptions, "top" | "vocabulary"> {
  /** Receives each formula as soon as it is read. */
  onFormula?: (formula: PageFormula) => void;
  /** Aborting it stops the reading, which rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The progress of a download, in bytes. */
export interface Progress {
  loaded: number;
  total: number;
}

export interface RecognizerOptions extends Pick<RecognizeOptions, "vocabulary"> {
  mode?: Mode | "page";
  /** A model file or its URL. It replaces the model component that its header names. */
  model?: string | URL | Blob | ArrayBuffer | Uint8Array<ArrayBuffer>;
  onProgress?: (progress: Progress) => void;
  /** Aborting it disposes the recogniser, even while it loads. */
  signal?: AbortSignal;
}

/** The result of batch labelling for one example. `given` is true if the label was not inferred. */
export interface Labelled {
  label: string | null;
  confidence: number;
  given: boolean;
}

/** Points sampled from a symbol, with coordinates from -1 to 1, and their shape contexts. */
export interface Shape {
  points: [number, number][];
  /** For each point, five rings of twelve angles. */
  histograms: number[][];
}

export interface Explanation {
  input: Shape;
  reference: Shape;
  /** For each point of the input, the index of its match in the reference. */
  partners: number[];
  distance: number;
}
