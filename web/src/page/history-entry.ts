/** Builds a history entry from the element's state. */
import { decodeImage } from "../client/inputs.ts";
import type { DocumentSnapshot } from "../element/document-snapshot.ts";
import { getBoundingBox } from "../shared/geometry.ts";
import type { Markup } from "../types.ts";
import type { HistoryEntry } from "./history-store.ts";

/** Twice the displayed size, for high-density screens. */
const THUMBNAIL_WIDTH = 640;
const THUMBNAIL_HEIGHT = 200;

/** Returns an id that is the same for the same input and result, as after a reload or after reopening an entry. */
export function createEntryId({ strokes, image, crop }: DocumentSnapshot, latex: string): string {
  const [left, top, right, bottom] = getBoundingBox(strokes);
  const inkSize = [strokes.length, Math.round(right - left), Math.round(bottom - top)];
  return JSON.stringify([latex, inkSize, image?.size, crop]);
}

async function createThumbnail({ image, crop }: DocumentSnapshot): Promise<Blob | undefined> {
  const bitmap = image && (await decodeImage(image));
  if (!bitmap) return undefined;
  const [left, top, right, bottom] = crop ?? [0, 0, bitmap.width, bitmap.height];
  const width = right - left;
  const height = bottom - top;
  const scale = Math.min(THUMBNAIL_WIDTH / width, THUMBNAIL_HEIGHT / height, 1);
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, left, top, width, height, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas.convertToBlob();
}

/** `previous` is an entry whose thumbnail is reused if its image and crop are the same. */
export async function createEntry(
  snapshot: DocumentSnapshot,
  result: Markup,
  previous?: HistoryEntry,
): Promise<HistoryEntry> {
  const { latex, typst, unicode, mathml, markdown } = result;
  const hasSameImage = previous?.snapshot.image === snapshot.image && previous?.snapshot.crop === snapshot.crop;
  return {
    id: createEntryId(snapshot, latex),
    time: Date.now(),
    markup: { latex, typst, unicode, mathml, markdown },
    snapshot,
    thumbnail: hasSameImage ? previous?.thumbnail : await createThumbnail(snapshot),
    imageBytes: snapshot.image?.size ?? 0,
  };
}
