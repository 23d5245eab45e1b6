/** The typeset formula as an SVG or a PNG. */
import { assets } from "inkmath:site";

export type ImageFormat = "png" | "svg";

export const IMAGE_TYPES: Record<ImageFormat, string> = { png: "image/png", svg: "image/svg+xml" };

/** In pixels. The PNG is large enough to stay sharp in print. */
const FONT_SIZES: Record<ImageFormat, number> = { png: 64, svg: 24 };

/** On white, because a transparent image with black glyphs would vanish in a dark window. */
async function rasteriseSvg(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0);
  return canvas.convertToBlob({ type: IMAGE_TYPES.png });
}

export async function createTypesetImage(mathml: string, format: ImageFormat): Promise<Blob> {
  const { typesetSvg }: { typesetSvg(mathml: string, fontSize: number): string } = await import(
    assets.typesetter?.url ?? ""
  );
  const svg = new Blob([typesetSvg(mathml, FONT_SIZES[format])], { type: IMAGE_TYPES.svg });
  return format === "svg" ? svg : rasteriseSvg(svg);
}
