import assert from "node:assert/strict";
import { test } from "node:test";
import { appendEntries, applyResult } from "../../src/page/batch-entries.ts";

test("appendEntries keeps the existing label, shares it among equal files, and repeats no file", () => {
  const entry = { id: "1", file: "a.json", label: "x" };
  const copy = { id: "1", file: "copy.json", label: null };
  assert.deepEqual(appendEntries([entry], [{ ...entry, label: "y" }, copy]), [entry, { ...copy, label: "x" }]);
});

test("applyResult never stores an inferred label as the user's", () => {
  const entry = { label: null, guess: "old" };
  const result = { label: "x", confidence: 1 };
  assert.deepEqual(applyResult(entry, { ...result, given: false }), { label: null, guess: "x", confidence: 1 });
  assert.deepEqual(applyResult(entry, { ...result, given: true }), { label: "x", confidence: 1 });
});
