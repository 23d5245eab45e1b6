import assert from "node:assert/strict";
import { test } from "node:test";
import { getLabelError, listChoices } from "../../src/shared/label-choices.ts";
import { searchSymbols } from "../../src/shared/symbol-search.ts";

const entries = [
  { id: "\\inf", prior: 0 },
  { id: "\\infty", unicode: "∞", keywords: ["infinity"], prior: 0.2 },
  { id: "\\in", unicode: "∈", name: "ELEMENT OF", prior: 0.1 },
  { id: "\\notin", unicode: "∉", name: "NOT AN ELEMENT OF", prior: 0.3 },
  { id: "\\ni", aliases: ["\\owns"] },
  { id: "\\|", keywords: ["norm"] },
  { id: "\\frac{a}{b}", aliases: ["\\frac"], isConstruct: true },
];
const searchIds = (query) => searchSymbols(entries, query).map(({ entry }) => entry.id);
const listChoiceIds = (query) => listChoices(entries, query).map(({ id }) => id);

test("an exact spelling precedes completions, which are ordered by prior", () => {
  assert.deepEqual(searchIds("\\in"), ["\\in", "\\infty", "\\inf", "\\notin"]);
});

test("a whole name precedes a longer name that contains it", () => {
  assert.deepEqual(searchIds("elements"), ["\\in", "\\notin"]);
});

test("one typing error is tolerated, and two are not", () => {
  for (const query of ["infnity", "infiinity", "infenity", "infintiy"]) assert.deepEqual(searchIds(query), ["\\infty"]);
  assert.deepEqual(searchIds("infenety"), []);
});

test("malformed queries match nothing, without an error", () => {
  for (const query of ["U+FFFFFF", "U+D800", "(((", "constructor", "{".repeat(1e5)]) {
    assert.deepEqual(searchIds(query), []);
  }
});

test("the chooser's default is a completion, or else a new command, or else a search result", () => {
  assert.deepEqual(listChoiceIds("\\inft"), ["\\infty", "\\inft"]);
  assert.deepEqual(listChoiceIds("\\norm"), ["\\norm", "\\|"]);
  assert.deepEqual(listChoiceIds("\\own"), ["\\own", "\\ni"]); // only an id is completed, not an alias
  assert.deepEqual(listChoiceIds("norm"), ["\\|", "norm"]);
  assert.deepEqual(listChoiceIds("\\frac"), ["\\frac"]);
});

test("a label's length is counted in code points, and control characters are rejected", () => {
  assert.equal(getLabelError("𝛼 ".repeat(10)), undefined);
  assert.match(getLabelError("x".repeat(21)), /21 characters/);
  assert.match(getLabelError("a\u200bb"), /printable/);
  assert.deepEqual(listChoiceIds("x".repeat(21)), []);
});
