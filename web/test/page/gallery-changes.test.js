import assert from "node:assert/strict";
import { test } from "node:test";
import { combineChanges, findReplacedLabels, invertChanges } from "../../src/page/gallery-changes.ts";

test("undoing combined changes restores the first state", () => {
  const changes = [
    { id: "a", before: null, after: { label: "x" } },
    { id: "a", before: { label: "x" }, after: { label: "y" } },
  ];
  assert.deepEqual(invertChanges(combineChanges(changes)), [{ id: "a", before: { label: "y" }, after: null }]);
});

test("a new or replaced guess counts as changed, but not a confirmed guess or an added example", () => {
  const before = [{ id: "replaced", guess: "x" }, { id: "confirmed", guess: "x" }, { id: "first" }];
  const after = [
    { id: "replaced", guess: "y" },
    { id: "confirmed", label: "x" },
    { id: "first", guess: "x" },
    { id: "added", label: "x" },
  ];
  assert.deepEqual(Object.fromEntries(findReplacedLabels(before, after)), { replaced: "x", first: "unnamed" });
});
