/** What the build supplies. */
declare module "inkmath:site" {
  export const assets: Record<string, { url: string; size: number } | undefined>;
  /** Python's own limits, for what must be refused before it gets there. */
  export const limits: Record<"pixels" | "sourcePixels" | "points" | "strokes" | "fileBytes" | "bulkItems", number>;
  /** How a gallery file begins. */
  export const galleryHeader: { format: string; version: number };
}

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "pyodide/pyodide.asm.mjs" {
  const createModule: NonNullable<import("pyodide").PyodideConfig["createPyodideModule"]>;
  export default createModule;
}
