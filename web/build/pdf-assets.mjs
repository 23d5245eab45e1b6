/** Collects the files that pdf.js requests while it renders, and their licences. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { joinFiles } from "../src/shared/file-pack.ts";

/** For other fonts that a PDF does not embed, pdf.js uses the system's. */
const FONT_FILES = ["standard_fonts/FoxitSymbol.pfb", "standard_fonts/FoxitDingbats.pfb"];
/** Scans are often JBIG2, CCITT or JPEG 2000. */
const DECODER_FILES = ["wasm/jbig2.wasm", "wasm/openjpeg.wasm"];
const LICENCE_FILES = [
  "LICENSE",
  "cmaps/LICENSE",
  "standard_fonts/LICENSE_FOXIT",
  "wasm/LICENSE_JBIG2",
  "wasm/LICENSE_PDFJS_JBIG2",
  "wasm/LICENSE_OPENJPEG",
  "wasm/LICENSE_PDFJS_OPENJPEG",
];

async function createPack(directory, paths) {
  const archive = joinFiles(paths.map((path) => [path.split("/").pop(), readFileSync(join(directory, path))]));
  return gzipSync(await archive.bytes(), { level: 9 });
}

/** Returns `packs`, as pairs of an asset's name and its content, and `licenceText`. */
export async function collectPdfAssets(directory) {
  const characterMaps = readdirSync(join(directory, "cmaps")).filter((name) => name.endsWith(".bcmap"));
  const characterMapFiles = characterMaps.sort().map((name) => `cmaps/${name}`);
  const packs = [
    ["pdf-data", await createPack(directory, [...FONT_FILES, ...DECODER_FILES])],
    ["pdf-cmaps", await createPack(directory, characterMapFiles)],
  ];
  const licences = LICENCE_FILES.map((path) => `## pdf.js: ${path}\n\n${readFileSync(join(directory, path), "utf8")}`);
  return { packs, licenceText: licences.join("\n") };
}
