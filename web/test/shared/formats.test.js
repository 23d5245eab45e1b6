import assert from "node:assert/strict";
import { test } from "node:test";
import { formatSymbol, parseFormat } from "../../src/shared/formats.ts";

test("parseFormat falls back to LaTeX, also for names of Object.prototype", () => {
  assert.deepEqual(["typst", null, "constructor"].map(parseFormat), ["typst", "latex", "latex"]);
});

test("formatSymbol falls back to the character, then to the id", () => {
  const symbol = { id: "\\fax", latex: "\\fax", typst: null, unicode: "℻" };
  assert.equal(formatSymbol(symbol, "latex"), "\\fax");
  assert.equal(formatSymbol(symbol, "typst"), "℻");
  assert.equal(formatSymbol({ ...symbol, unicode: null }, "typst"), "\\fax");
});
