/** Builds the static site: node build/site.mjs [--commercial] OUT NUMPY_WHEEL [MODEL...] */
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { writeNpmPackage } from "./npm-package.mjs";
import { collectPdfAssets } from "./pdf-assets.mjs";
import { packRuntime } from "./runtime.mjs";

const web = fileURLToPath(new URL("..", import.meta.url));
const { values: flags, positionals } = parseArgs({
  options: { commercial: { type: "boolean" } },
  allowPositionals: true,
});
const [out, numpyWheel, ...models] = positionals;
const read = (path) => readFileSync(join(web, path));
const digest = (...contents) => contents.reduce((hash, content) => hash.update(content), createHash("sha256"));

const files = new Map();
const assets = {};

/** Its name holds a hash, so that no cache can mix two deployments. */
function addAsset(name, suffix, content, ...dependsOn) {
  const path = `assets/${name}-${digest(content, ...dependsOn)
    .digest("hex")
    .slice(0, 12)}.${suffix}`;
  assets[name] = { path, size: content.length };
  files.set(path, content);
}

/** `modules` gives the source of some imports; `external` ones are left as they are. */
async function bundle(entry, { modules = {}, ...options } = {}) {
  const supplied = {
    name: "supplied",
    setup(plugin) {
      plugin.onResolve({ filter: /^(inkmath:site|node:.*|ws)$/ }, ({ path }) => ({ path, namespace: "supplied" }));
      plugin.onLoad({ filter: /./, namespace: "supplied" }, ({ path }) => ({ contents: modules[path] ?? "" }));
    },
  };
  const { outputFiles } = await build({
    entryPoints: [join(web, "src", entry)],
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    write: false,
    logLevel: "error",
    loader: { ".css": entry.endsWith(".css") ? "css" : "text" },
    plugins: [supplied],
    ...options,
  });
  return Buffer.from(outputFiles[0].contents);
}

/** Bundlers find and copy files that are named as `new URL("...", import.meta.url)`. */
function createSiteModule(facts, prefix) {
  const entries = Object.entries(assets).map(
    ([name, { path, size }]) => `"${name}": { url: new URL("${prefix}${path}", import.meta.url).href, size: ${size} }`,
  );
  const constants = Object.entries(facts).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`);
  return [`export const assets = { ${entries.join(", ")} };`, ...constants].join("\n");
}

const {
  library,
  weights,
  modules,
  licenceStatement,
  isCommercial,
  facts: { catalogue, ...facts },
} = await packRuntime(join(web, "../py/inkmath"), numpyWheel, models, !!flags.commercial);
const lock = { info: JSON.parse(read("node_modules/pyodide/pyodide-lock.json")).info, packages: {} };
const workerConstants = {
  LOCK_FILE: JSON.stringify(JSON.stringify(lock)),
};
addAsset("worker", "js", await bundle("worker/worker.ts", { define: workerConstants }));
addAsset("wasm", "wasm", read("node_modules/pyodide/pyodide.asm.wasm"));
for (const [component, content] of weights) addAsset(component, "npz", content);
addAsset("modules", "pack", modules);
addAsset("library", "pack", library, JSON.stringify(assets));
addAsset("catalogue", "json", Buffer.from(JSON.stringify(catalogue)));
addAsset("font", "woff2", read("node_modules/@fontsource/stix-two-math/files/stix-two-math-latin-400-normal.woff2"));
// The alias keeps MathJax's default font, which is larger and loads in parts, out of the bundle.
const fontAlias = { "#default-font/svg/default.js": "@mathjax/mathjax-tex-font/js/svg/default.js" };
addAsset("typesetter", "js", await bundle("element/typesetter.ts", { alias: fontAlias, absWorkingDir: web }));
const pdfAssets = await collectPdfAssets(join(web, "node_modules/pdfjs-dist"));
addAsset("pdf", "js", await bundle("client/pdf-renderer.ts"));
addAsset("pdf-worker", "js", read("node_modules/pdfjs-dist/legacy/build/pdf.worker.min.mjs"));
for (const [name, content] of pdfAssets.packs) addAsset(name, "pack", content);

files.set("inkmath.js", await bundle("inkmath.ts", { modules: { "inkmath:site": createSiteModule(facts, "./") } }));
addAsset("main", "js", await bundle("page/main.ts", { modules: { "inkmath:site": createSiteModule(facts, "../") } }));
addAsset("style", "css", await bundle("page/page.css"));
for (const name of readdirSync(join(web, "static"))) files.set(name, read(`static/${name}`));
files.set(
  "index.html",
  String(files.get("index.html")).replace(/\{\{(\w+)\}\}/g, (_, name) => assets[name].path),
);
// `inkmath site` prints the first line. A commercial site does not credit the data that it has left out.
const credits = String(read("../docs/licences.md")).split("\n");
const siteCredits = credits.filter((line) => !isCommercial || !/^\|.*(non-commercial|-NC-)/.test(line));
files.set("licences.txt", [licenceStatement, ...siteCredits, pdfAssets.licenceText].join("\n"));

// The page caches the other assets in the background.
const startupNames = ["worker", "wasm", "symbol", "library", "catalogue", "main", "style"];
const deferredNames = Object.keys(assets).filter((name) => !startupNames.includes(name));
const siteFiles = [...files].map(([path, content]) => ({
  path,
  integrity: `sha256-${digest(content).digest("base64")}`,
  size: Buffer.byteLength(content),
  deferredName: deferredNames.find((name) => assets[name].path === path),
}));
const version = digest(JSON.stringify(siteFiles)).digest("hex").slice(0, 12);
const siteDefinition = JSON.stringify({ version, files: siteFiles });
files.set(
  "service-worker.js",
  await bundle("page/service-worker.ts", { format: "iife", define: { SITE: siteDefinition } }),
);

rmSync(out, { recursive: true, force: true });
for (const [path, content] of files) {
  mkdirSync(dirname(join(out, path)), { recursive: true });
  writeFileSync(join(out, path), content);
}
cpSync(join(web, "examples/plain.html"), join(out, "examples/plain.html"));
writeNpmPackage(web, out);
