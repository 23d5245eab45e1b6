import { limits } from "inkmath:site";
import { type CallerOf, getErrorMessage, type IndexedFormula, type Service } from "../protocol.ts";
import { downloadFile } from "../shared/download.ts";
import { packRecords } from "../shared/packed-strokes.ts";
import type {
  Box,
  Example,
  Explanation,
  FormulaResult,
  Gesture,
  Input,
  Labelled,
  Markup,
  Mode,
  PageOptions,
  PageResult,
  Pin,
  Progress,
  RecognizeOptions,
  RecognizerOptions,
  Result,
  Stroke,
  SymbolResult,
} from "../types.ts";
import { Connection, UnavailableError } from "./connection.ts";
import { isPdf, type PagedDocument } from "./documents.ts";
import { Gallery } from "./gallery.ts";
import { checkLimit, encodeFile, encodeInput } from "./inputs.ts";
import { type PageContent, type ReadingOptions, readDocument, readPage } from "./page-reader.ts";

type AnyOptions = Omit<RecognizeOptions, "mode"> & PageOptions & { mode?: Mode | "page" };

const CROP_SEARCH_PIXELS = 1_000_000;

const connections = new Map<unknown, Connection>();
/** For each worker, the ids of the batch whose neighbour graph it holds. */
const batchKeys = new WeakMap<Connection, string>();

/** Resolves when the recogniser is ready. Recognisers with the same model share a worker. */
export async function createRecognizer(options: RecognizerOptions = {}): Promise<Recognizer> {
  const { model } = options;
  const key = typeof model === "string" || model instanceof URL ? new URL(model, document.baseURI).href : model;
  const bytes = connections.has(key) || !key ? undefined : await loadModelBytes(key as Exclude<typeof key, URL>);
  options.signal?.throwIfAborted();
  const connection = connections.get(key) ?? new Connection(bytes);
  connections.set(key, connection);
  const recognizer = new Recognizer(connection, key, options);
  try {
    await connection.waitUntilReady();
  } catch (error) {
    recognizer.dispose();
    throw error;
  }
  return recognizer;
}

async function loadModelBytes(model: string | Blob | BufferSource): Promise<Uint8Array> {
  if (typeof model !== "string") return new Uint8Array(await new Blob([model]).arrayBuffer());
  return downloadFile({ url: model }).catch((error) => Promise.reject(new UnavailableError(getErrorMessage(error))));
}

/** A handle to the recognition worker. Create one with `createRecognizer`. */
export class Recognizer {
  readonly gallery: Gallery;
  private readonly abortController = new AbortController();
  private readonly callPython = this.createCaller("python");

  /** @internal */
  constructor(
    private readonly connection: Connection,
    private readonly key: unknown,
    private readonly defaults: RecognizerOptions,
  ) {
    const { signal } = this.abortController;
    this.gallery = new Gallery(this.createCaller("gallery"), () => connection.galleryError);
    connection.referenceCount++;
    defaults.signal?.addEventListener("abort", () => this.dispose(), { signal });
    connection.addEventListener("galleryChange", () => this.gallery.dispatchEvent(new Event("change")), { signal });
    connection.addEventListener("galleryError", () => this.gallery.dispatchEvent(new Event("error")), { signal });
    connection.addEventListener("progress", (event) => defaults.onProgress?.((event as CustomEvent<Progress>).detail), {
      signal,
    });
  }

  /** Recognises ink, an image or a PDF. Rejects with `UnavailableError` if a download or the worker fails. */
  recognize(input: Input, options: RecognizeOptions & { mode: "formula" }): Promise<FormulaResult>;
  recognize(input: Input, options?: RecognizeOptions & { mode?: "symbol" }): Promise<SymbolResult>;
  recognize(input: Input, options: PageOptions & { mode: "page" }): Promise<PageResult>;
  recognize(input: Input, options?: RecognizeOptions & { mode?: "symbol" | "formula" }): Promise<Result>;
  recognize(input: Input, options?: AnyOptions): Promise<Result | PageResult>;
  async recognize(input: Input, options: AnyOptions = {}): Promise<Result | PageResult> {
    const { mode = this.defaults.mode, vocabulary = this.defaults.vocabulary, ...otherOptions } = options;
    const isPdfInput = input instanceof Blob && (await isPdf(input));
    if (isPdfInput && mode !== "page" && mode !== "auto") throw new Error('a PDF needs the mode "page" or "auto"');
    const result =
      mode === "page" || isPdfInput
        ? null
        : await this.recognizeUnlessPage(input, { mode, vocabulary, ...otherOptions });
    if (!result && options.pins?.length) throw new Error("pins apply to one formula, not to a page");
    return result ?? readDocument(this.callPython, input, { vocabulary, ...otherOptions });
  }

  /**
   * As `recognize`, but gives null where auto mode would read a page.
   * @param maxPixels The size to which an image is reduced.
   * @internal
   */
  async recognizeUnlessPage(input: Input, options: RecognizeOptions, maxPixels?: number): Promise<Result | null> {
    const { mode, top, vocabulary, pins } = options;
    const buffers: Uint8Array[] = [];
    const source = await encodeInput(input, buffers, maxPixels);
    const mayBePage = mode === "auto" && !pins?.length && "pixels" in Object(source);
    if (mayBePage) return this.callPython("recognize_unless_page", { source, top, vocabulary }, buffers);
    return this.callPython("recognize", { source, mode, top, vocabulary, pins }, buffers);
  }

  /** @internal */
  readPage(source: PagedDocument, pageNumber: number, options: ReadingOptions): Promise<PageContent> {
    return readPage(this.callPython, source, pageNumber, options);
  }

  /** @internal */
  writeFormulaMarkdown(latex: string, tag: string | null, isDisplay: boolean): Promise<string> {
    return this.callPython("write_formula_markdown", { latex, tag, is_display: isDisplay });
  }

  /** @internal */
  indexFormulas(formulas: readonly FormulaResult[]): Promise<IndexedFormula[]> {
    return this.callPython("index_formulas", { formulas: formulas.map(({ tree, score }) => ({ tree, score })) });
  }

  /**
   * Returns null for each formula that lacks the subexpression `query`.
   * @internal
   */
  scoreFormulas(query: string, formulas: readonly IndexedFormula[]): Promise<(number | null)[]> {
    return this.callPython("score_formulas", { query, formulas });
  }

  /**
   * Returns the box around the writing in a photo, or null if there is none.
   * @internal
   */
  async findFormulaBox(photo: ImageBitmap): Promise<Box | null> {
    const buffers: Uint8Array[] = [];
    return this.callPython(
      "find_formula_box",
      { source: await encodeInput(photo, buffers, CROP_SEARCH_PIXELS) },
      buffers,
    );
  }

  /** Converts LaTeX to every format. Rejects with the cause if it cannot be parsed. */
  convert(latex: string): Promise<Markup> {
    return this.callPython("convert", { latex: latex ?? null });
  }

  /**
   * Returns the edit that `newStroke` makes to `strokes`, or null if it is ordinary ink.
   * @param groups The stroke indices of each recognised symbol.
   * @internal
   */
  classifyGesture(
    strokes: readonly Stroke[],
    newStroke: Stroke,
    groups: readonly (readonly number[])[] = [],
  ): Promise<Gesture | null> {
    return this.callPython("classify_gesture", { strokes, new_stroke: newStroke, groups });
  }

  /** Returns the matching between the input's points and those of the typeset glyph of `label`. */
  async explain(input: Input, label: string): Promise<Explanation> {
    const buffers: Uint8Array[] = [];
    return this.callPython("explain", { source: await encodeInput(input, buffers), label: label ?? null }, buffers);
  }

  /** Converts each input to an example without a label, or to the reason that it cannot be one. Nothing is stored. */
  read(inputs: readonly Input[]): Promise<(Example | { error: string })[]> {
    return mapInputs(inputs, (source, buffers) => this.callPython("create_record", { source, label: null }, buffers));
  }

  /**
   * Returns the strokes of an InkML or JSON file, and the pins saved with them.
   * @internal
   */
  async readInk(file: Blob): Promise<{ strokes: Stroke[]; pins: Pin[] }> {
    const buffers: Uint8Array[] = [];
    return this.callPython("read_ink", { source: await encodeFile(file, buffers) }, buffers);
  }

  /**
   * As `read`, but a gallery file gives all of its examples.
   * @internal
   */
  readBatchFiles(files: readonly Blob[]): Promise<(Example[] | { error: string })[]> {
    return mapInputs(files, (source, buffers) => this.callPython("read_batch_file", { source }, buffers));
  }

  /** Labels many symbols from the few of them that have a label. */
  async label(examples: readonly Example[]): Promise<Labelled[]> {
    const labels = examples.map((example) => example.label ?? null);
    const ids = examples.map((example) => example.id);
    const batchKey = ids.every(Boolean) ? ids.join() : "";
    const isCached = batchKey && batchKeys.get(this.connection) === batchKey;
    const cachedResults = isCached && (await this.callPython("label_batch", { records: null, labels }));
    if (cachedResults) return cachedResults;
    batchKeys.delete(this.connection);
    const [records, buffers] = packRecords(examples);
    const results = await this.callPython("label_batch", { records, labels }, buffers);
    batchKeys.set(this.connection, batchKey);
    return results ?? [];
  }

  /** Returns the size of Python's heap, in bytes. */
  heapSize(): Promise<number> {
    return this.callPython("get_heap_size", {});
  }

  /** The worker ends when its last recogniser is disposed. */
  dispose(): void {
    if (this.abortController.signal.aborted) return;
    this.abortController.abort();
    if (--this.connection.referenceCount) return;
    connections.delete(this.key);
    this.connection.close();
  }

  private createCaller<Name extends Service>(service: Name): CallerOf<Name> {
    return async (method, args, buffers = []) => {
      if (this.abortController.signal.aborted) throw new Error("the recogniser was disposed");
      return this.connection.call({ service, method, args: JSON.stringify(args), buffers }) as never;
    };
  }
}

/** Encodes each input and passes it to `convert`. A failure becomes that input's `error`. */
async function mapInputs<Value>(
  inputs: readonly Input[],
  convert: (source: unknown, buffers: Uint8Array[]) => Promise<Value>,
): Promise<(Value | { error: string })[]> {
  checkLimit(inputs.length, limits.batchInputs, "items to label");
  const results = [];
  for (const input of inputs) {
    const buffers: Uint8Array[] = [];
    const result = encodeInput(input, buffers)
      .then((source) => convert(source, buffers))
      .catch((error) => ({ error: getErrorMessage(error) }));
    results.push(result);
    if (input instanceof Blob && input.type.startsWith("image/")) await result; // one decoded image at a time
  }
  return Promise.all(results);
}
