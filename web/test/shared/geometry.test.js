import assert from "node:assert/strict";
import { test } from "node:test";
import { createPathData, getBoundingBox, getBoxDistance } from "../../src/shared/geometry.ts";

const strokes = JSON.parse("[[[1, 2, 99], [5, -3]], [], [[0, 7]]]");

test("getBoundingBox covers every stroke, and is empty without points", () => {
  assert.deepEqual(getBoundingBox(strokes), [0, -3, 5, 7]);
  assert.deepEqual(getBoundingBox([[]]), [0, 0, 0, 0]);
});

test("getBoxDistance is Euclidean, and zero for overlapping boxes", () => {
  assert.equal(getBoxDistance([0, 0, 1, 1], [4, 5, 6, 6]), 5);
  assert.equal(getBoxDistance([0, 0, 2, 2], [1, 1, 3, 3]), 0);
});

test("createPathData skips empty strokes and extra coordinates", () => {
  assert.equal(createPathData(strokes), "M1 2 5 -3h0M0 7h0");
});
