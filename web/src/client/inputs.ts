/** Encodes inputs for the RPC. Images are decoded here, because Python has no image decoders in the browser. */
import { limits } from "inkmath:site";
import type { Input } from "../types.ts";

/** A camera's JPEG has far more pixels than its formula needs. This halves the sides of a 12-megapixel one. */
const MAX_PHOTO_PIXELS = 3_200_000;
const SVG_HEIGHT = 400;
const MAX_SVG_ASPECT_RATIO = 30;
/** The grey level of the row that detects fingerprint protection, and the deviation that is still accepted. */
const PROBE_LEVEL = 192;
const PROBE_TOLERANCE = 4;

/** Throws if `count` exceeds `limit`. `unit` is the plural noun for what was counted. */
export function checkLimit(count: number, limit: number, unit: string): void {
  if (count > limit) throw new Error(`too many ${unit}: the limit is ${limit.toLocaleString("en")}`);
}

/** Returns the file's image, or undefined if this browser cannot decode it as one. */
export async function decodeImage(file: Blob): Promise<ImageBitmap | undefined> {
  checkLimit(file.size, limits.fileBytes, "bytes in a file");
  const decoding = file.type === "image/svg+xml" ? decodeSvg(file) : createImageBitmap(file);
  const bitmap = await decoding.catch(() => undefined);
  if (!bitmap) return undefined;
  checkLimit(bitmap.width * bitmap.height, limits.sourcePixels, "pixels");
  if (await isAnimated(file)) throw new Error("the image is animated: save the frame to read as a separate file");
  return bitmap;
}

/** False where the browser has no `ImageDecoder` for the file's type. */
async function isAnimated(file: Blob): Promise<boolean> {
  if (!("ImageDecoder" in globalThis) || !(await ImageDecoder.isTypeSupported(file.type))) return false;
  const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type: file.type });
  try {
    await decoder.tracks.ready;
    return (decoder.tracks.selectedTrack?.frameCount ?? 1) > 1;
  } catch {
    return false; // the type comes from the file name, and may not match the content
  } finally {
    decoder.close();
  }
}

async function decodeSvg(file: Blob): Promise<ImageBitmap> {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const aspectRatio = Math.min(image.naturalWidth / image.naturalHeight || 1, MAX_SVG_ASPECT_RATIO);
  const canvas = new OffscreenCanvas(Math.ceil(SVG_HEIGHT * aspectRatio), SVG_HEIGHT);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return createImageBitmap(canvas);
}

/** The bitmap's pixels, with each side divided by `scale`. */
function readPixels(bitmap: ImageBitmap, scale: number): ImageData {
  const width = Math.floor(bitmap.width / scale);
  const height = Math.floor(bitmap.height / scale);
  const context = new OffscreenCanvas(width, height + 1).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser cannot decode images");
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, bitmap.width / scale, bitmap.height / scale);
  // Fingerprint protection returns random pixels, which an extra row of known colour detects.
  context.fillStyle = `rgb(${PROBE_LEVEL} ${PROBE_LEVEL} ${PROBE_LEVEL})`;
  context.fillRect(0, height, width, 1);
  const { data } = context.getImageData(0, 0, width, height + 1);
  const probeOffset = width * height * 4;
  const probeLevels = data.subarray(probeOffset).filter((_, index) => index % 4 < 3); // without alpha
  if (probeLevels.some((level) => Math.abs(level - PROBE_LEVEL) > PROBE_TOLERANCE)) {
    throw new Error("the browser's fingerprint protection hides the image: allow this site to use canvas data");
  }
  return new ImageData(data.subarray(0, probeOffset), width);
}

/** Returns the number of pixels to which an image from `file` is reduced. */
export function getMaxPixels(file: unknown): number {
  return file instanceof Blob && file.type === "image/jpeg" ? MAX_PHOTO_PIXELS : limits.pixels;
}

/** As `encodeInput`. The image is reduced before the transfer, because Pyodide's memory never shrinks. */
export async function encodePixels(image: ImageBitmap | ImageData, buffers: Uint8Array[], maxPixels = limits.pixels) {
  const pixelCount = image.width * image.height;
  checkLimit(pixelCount, limits.sourcePixels, "pixels");
  const scale = Math.max(Math.ceil(Math.sqrt(pixelCount / maxPixels)), 1);
  const source = image instanceof ImageData && scale > 1 ? await createImageBitmap(image) : image;
  const { data, width } = source instanceof ImageData ? source : readPixels(source, scale);
  buffers.push(new Uint8Array(data.buffer, data.byteOffset, data.length));
  return { pixels: buffers.length - 1, width, scale };
}

/** Returns the `source` argument of an RPC call. Binary data is appended to `buffers`, and referenced by index. */
export async function encodeInput(
  input: Input,
  buffers: Uint8Array[],
  maxPixels = getMaxPixels(input),
): Promise<unknown> {
  if (input instanceof Blob) {
    const bitmap = await decodeImage(input);
    return bitmap ? encodePixels(bitmap, buffers, maxPixels) : encodeFile(input, buffers);
  }
  if (input instanceof ImageBitmap || input instanceof ImageData) return encodePixels(input, buffers, maxPixels);
  if (input && "picture" in Object(input)) return { picture: Object(input).picture };
  const strokes = Object(input).strokes ?? input ?? null;
  if (Array.isArray(strokes)) {
    const pointCount = strokes.reduce((total, stroke) => total + (stroke?.length ?? 0), 0);
    checkLimit(pointCount, limits.points, "points");
  }
  return { strokes };
}

/** As `encodeInput`, but leaves the decoding of the file to Python. */
export async function encodeFile(file: Blob, buffers: Uint8Array[]): Promise<unknown> {
  checkLimit(file.size, limits.fileBytes, "bytes in a file");
  buffers.push(new Uint8Array(await file.arrayBuffer()));
  return { file: buffers.length - 1 };
}
