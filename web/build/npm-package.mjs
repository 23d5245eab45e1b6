/** Makes the built site an npm package: type declarations, the custom elements manifest and package.json. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { create as analyseModules, ts } from "@custom-elements-manifest/analyzer";

const MANIFEST_PATH = "types/custom-elements.json";
const ELEMENT_SOURCES = ["element/form-control-element.ts", "element/ink-math.ts"];

function writeDeclarations(webDirectory, outputDirectory) {
  const compiler = join(webDirectory, "node_modules/typescript/bin/tsc");
  const typesDirectory = resolve(outputDirectory, "types");
  const compilerArguments = ["-p", "tsconfig.types.json", "--noCheck", "--outDir", typesDirectory];
  execFileSync(process.execPath, [compiler, ...compilerArguments], { cwd: webDirectory, stdio: "inherit" });
  // Lit is bundled and no part of the public interface, so a user of the types need not install it.
  const basePath = join(typesDirectory, "element/form-control-element.d.ts");
  const declaration = readFileSync(basePath, "utf8").replace(/^import .* from "lit";\n/m, "");
  writeFileSync(basePath, declaration.replace("extends LitElement", "extends HTMLElement"));
}

function createElementManifest(webDirectory) {
  const modules = ELEMENT_SOURCES.map((path) => {
    const source = readFileSync(join(webDirectory, "src", path), "utf8");
    return ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true);
  });
  const { schemaVersion, modules: analysedModules } = analyseModules({ modules });
  const element = analysedModules.flatMap((module) => module.declarations).find(({ tagName }) => tagName);
  // The package has one module, in which the base class is not visible.
  const removeInheritance = ({ inheritedFrom, ...member }) => member;
  const declaration = {
    ...element,
    superclass: { name: "HTMLElement", package: "global:" },
    attributes: element.attributes.map(removeInheritance),
    members: element.members.filter((member) => !member.privacy && !member.static).map(removeInheritance),
  };
  const reference = { name: element.name, module: "inkmath.js" };
  const exports = [
    { kind: "js", name: element.name, declaration: reference },
    { kind: "custom-element-definition", name: element.tagName, declaration: reference },
  ];
  const bundle = { kind: "javascript-module", path: "inkmath.js", declarations: [declaration], exports };
  return { schemaVersion, modules: [bundle] };
}

export function writeNpmPackage(webDirectory, outputDirectory) {
  const writeJson = (name, value) => writeFileSync(join(outputDirectory, name), JSON.stringify(value, null, 2));
  writeDeclarations(webDirectory, outputDirectory);
  writeJson(MANIFEST_PATH, createElementManifest(webDirectory));
  writeJson("package.json", {
    name: "inkmath",
    version: JSON.parse(readFileSync(join(webDirectory, "package.json"))).version,
    description: "Handwritten and typeset mathematics to LaTeX, Typst, Unicode and MathML, on the visitor's device",
    license: "SEE LICENSE IN licences.txt",
    type: "module",
    exports: { types: "./types/inkmath.d.ts", default: "./inkmath.js" },
    customElements: MANIFEST_PATH,
    files: ["inkmath.js", "licences.txt", "types", "assets", "!assets/main-*", "!assets/style-*"],
  });
}
