import { createGalleryFiles } from "../client/gallery.ts";
import { saveFile } from "../shared/files.ts";
import type { Example } from "../types.ts";
import { showNotice } from "./notices.ts";

/** Downloads `name.json`, or numbered files if one would be too large to import. */
export function saveGallery(name: string, examples: readonly Example[]): void {
  const files = createGalleryFiles(examples);
  for (const [index, file] of files.entries()) {
    const suffix = files.length > 1 ? `-${index + 1}` : "";
    saveFile(`${name}${suffix}.json`, file);
  }
  if (files.length > 1) showNotice(`Exported as ${files.length} files, each small enough to import. Keep them all.`);
}
