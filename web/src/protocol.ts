/** The RPC between a page and its worker. */
import type {
  Box,
  Example,
  Explanation,
  Gesture,
  Labelled,
  Markup,
  PageFormula,
  Pin,
  Progress,
  RecognizeOptions,
  Result,
  Stroke,
} from "./types.ts";

/** The site's files by name. The build generates the table. */
export type Assets = Record<string, { url: string; size: number } | undefined>;

/** An input as `encodeInput` returns it. It refers to the request's `buffers` by index. */
type Source = unknown;

/** Gallery records as `packRecords` returns them. */
type PackedRecords = readonly unknown[];
/** An example without its strokes or image. */
type ExampleFields = Omit<Example, "strokes" | "picture">;

/** See `gallery/merging.py`, which implements the merge rule. */
export type MergePolicy = "keep_labels" | "replace_labels" | "replace_all";
export type Annotation = [id: string, label: string | null, guess: string | null, confidence: number | null];

/** An IndexedDB row. `added` is a timestamp in milliseconds, and orders the gallery. */
export type StoredExample = Example & { added?: number };

/** The edit of one example. Null means that it is not stored. */
export interface Change {
  id: string;
  before: StoredExample | null;
  after: StoredExample | null;
}

/** Words of a PDF's text layer that are on one line. */
export interface TextRun {
  text: string;
  box: Box;
}
/** Markdown, or the index of one of the page's formulas. */
export type MarkdownSegment = string | number;
/** What `search/query.py` needs of a formula. */
export type IndexedFormula = readonly unknown[];

type Reading = { reading_id: number };
type RankingOptions = Pick<RecognizeOptions, "top" | "vocabulary">;

/** Implemented by `Bridge` in Python, except for `get_heap_size`. */
export interface PythonMethods {
  get_heap_size(args: object): number;
  load_model(args: { source: Source }): string;
  recognize(args: { source: Source } & RecognizeOptions): Result;
  recognize_unless_page(args: { source: Source } & RankingOptions): Result | null;
  find_formula_box(args: { source: Source }): Box | null;
  start_page(args: Reading & { source: Source; page: number } & RankingOptions): null;
  continue_page(args: Reading): { formulas: PageFormula[]; progress: number; is_complete: boolean };
  finish_page(args: Reading & { text_layer: TextRun[] }): MarkdownSegment[];
  close_page(args: Reading): null;
  write_formula_markdown(args: { latex: string; tag: string | null; is_display: boolean }): string;
  index_formulas(args: { formulas: Pick<PageFormula, "tree" | "score">[] }): IndexedFormula[];
  score_formulas(args: { query: string; formulas: readonly IndexedFormula[] }): (number | null)[];
  convert(args: { latex: string }): Markup;
  classify_gesture(args: {
    strokes: readonly Stroke[];
    new_stroke: Stroke;
    groups: readonly (readonly number[])[];
  }): Gesture | null;
  explain(args: { source: Source; label: string | null }): Explanation;
  create_record(args: { source: Source; label: string | null }): Example;
  read_ink(args: { source: Source }): { strokes: Stroke[]; pins: Pin[] };
  read_batch_file(args: { source: Source }): Example[];
  read_gallery_file(args: { source: Source }): Example[];
  validate_records(args: { records: PackedRecords }): (Example | ExampleFields)[];
  select_updates(args: { stored: Annotation[]; incoming: Annotation[]; policy: MergePolicy }): number[];
  sync_gallery(args: { records: PackedRecords; removed_ids: string[] }): null;
  sync_staged(args: { annotations: Annotation[] }): null;
  label_batch(args: { records: PackedRecords | null; labels: (string | null)[] }): Labelled[] | null;
}

/** Implemented by `GallerySync` in the worker. Each edit returns the changes that it made. */
export interface GalleryMethods {
  listExamples(args: object): Example[];
  addInput(args: { source: Source; label: string | null }): { id: string; changes: Change[] };
  mergeExamples(args: { examples: readonly Example[]; policy: MergePolicy }): Change[];
  /** The `after` of these changes has no strokes, which undoing does not need. */
  importFile(args: { source: Source }): Change[];
  removeExamples(args: { ids: readonly string[] }): Change[];
  /** Compare-and-swap: skips a change if the stored example no longer matches its `before`. */
  applyChanges(args: { changes: readonly Change[] }): Change[];
}

interface Services {
  python: PythonMethods;
  gallery: GalleryMethods;
}
export type Service = keyof Services;
export type ArgumentsOf<Method> = Method extends (args: infer Arguments) => unknown ? Arguments : never;
export type ValueOf<Method> = Method extends (args: never) => infer Value ? Value : never;

/** Calls a method of one service. */
export type Caller<Methods> = <Name extends keyof Methods & string>(
  method: Name,
  args: ArgumentsOf<Methods[Name]>,
  buffers?: Uint8Array[],
) => Promise<ValueOf<Methods[Name]>>;
export type CallerOf<Name extends Service> = Caller<Services[Name]>;

export interface RpcCall {
  service: Service;
  method: string;
  /** JSON text, which Python takes without conversion. */
  args: string;
  buffers: Uint8Array[];
}

export type RpcResponse =
  | { status: "ok"; value: unknown }
  /** Invalid input, or a failed write. */
  | { status: "error"; message: string }
  /** A failed download: the same call may succeed later. */
  | { status: "unavailable"; message: string };

export type RpcRequest = { type: "request"; id: number } & RpcCall;
export type ToWorker = { type: "start"; assets: Assets } | RpcRequest;

export type FromWorker =
  | { type: "response"; id: number; response: RpcResponse }
  | { type: "progress"; progress: Progress }
  | { type: "galleryChange" }
  | { type: "galleryError"; message: string }
  /** Resets the timeout during a long operation. */
  | { type: "heartbeat" }
  | { type: "ready" }
  | { type: "fatal"; message: string };

/** Returns the message of any thrown value. Some `DOMException`s have only a name. */
export function getErrorMessage(error: unknown): string {
  return String(Object(error).message || Object(error).name || error);
}
