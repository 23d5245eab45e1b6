import assert from "node:assert/strict";
import { test } from "node:test";
import { getModeForGrownInk, ModeFilter } from "../../src/element/mode-filter.ts";

const SYMBOL = { mode: "symbol" };
const createFormula = (symbolCount) => ({ mode: "formula", symbols: Array(symbolCount) });

/** Returns the mode on display after each result, for a writer who never pauses. */
function listShownModes(results) {
  const filter = new ModeFilter();
  let shownResult = null;
  return results.map((result) => {
    if (!filter.shouldDefer(result, shownResult)) shownResult = result;
    return shownResult.mode;
  });
}

test("one result in the other mode never switches the view, and two in a row do", () => {
  const formula = createFormula(2);
  assert.deepEqual(listShownModes([SYMBOL, formula, SYMBOL, formula, SYMBOL]), Array(5).fill("symbol"));
  assert.deepEqual(listShownModes([SYMBOL, formula, formula, SYMBOL]), ["symbol", "symbol", "formula", "formula"]);
});

test("a formula of three symbols stays a formula as it grows", () => {
  assert.equal(getModeForGrownInk("auto", createFormula(3)), "formula");
  for (const result of [createFormula(2), SYMBOL, null]) assert.equal(getModeForGrownInk("auto", result), "auto");
  assert.equal(getModeForGrownInk("symbol", createFormula(3)), "symbol");
});
