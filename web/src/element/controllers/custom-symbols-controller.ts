/** Finds the gallery's examples for candidates that have no typeset glyph, so that their cards can show a drawing. */
import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { Gallery } from "../../client/gallery.ts";
import { loadCatalogue } from "../../shared/catalogue.ts";
import type { Candidate, Example, Result } from "../../types.ts";
import type { RecognitionController } from "./recognition-controller.ts";

/** Listing a large gallery is slow, so each list is cached until its gallery changes. */
const exampleLists = new WeakMap<Gallery, Promise<Example[]>>();

/** Returns no examples if the gallery is unavailable. */
export async function listExamples(recognition: RecognitionController): Promise<Example[]> {
  const { gallery } = await recognition.getRecognizer();
  const examples = exampleLists.get(gallery) ?? gallery.list().catch(() => []);
  if (!exampleLists.has(gallery))
    gallery.addEventListener("change", () => exampleLists.delete(gallery), { once: true });
  exampleLists.set(gallery, examples);
  return examples;
}

export class CustomSymbolsController implements ReactiveController {
  /** Oldest first. */
  examplesByLabel: ReadonlyMap<string | null, readonly Example[]> = new Map();
  private lastResult: Result | null = null;

  constructor(
    private readonly host: ReactiveControllerHost,
    private readonly recognition: RecognitionController,
  ) {
    host.addController(this);
  }

  hostUpdated(): void {
    const { result } = this.recognition;
    if (result === this.lastResult) return;
    this.lastResult = result;
    // After a failure, such as a catalogue that cannot be downloaded, the cards show text.
    if (result && "candidates" in result) this.loadExamples(result.candidates).catch(() => {});
  }

  private async loadExamples(candidates: readonly Candidate[]): Promise<void> {
    const { glyphs } = await loadCatalogue();
    if (candidates.every(({ id }) => Object.hasOwn(glyphs, id))) return;
    const examples = await listExamples(this.recognition);
    const customExamples = examples.filter(({ label }) => label && !Object.hasOwn(glyphs, label));
    this.examplesByLabel = Map.groupBy(customExamples, ({ label }) => label);
    this.host.requestUpdate();
  }
}
