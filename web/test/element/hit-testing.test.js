import assert from "node:assert/strict";
import { test } from "node:test";
import { findEnclosedStrokes, findNearestBox, findTouchedStrokes } from "../../src/element/canvas/hit-testing.ts";

/** Parses "x y, x y" into points. */
const parsePath = (text) => text.split(",").map((point) => point.trim().split(" ").map(Number));

test("findTouchedStrokes compares segments, not samples", () => {
  const strokes = ["0 0, 100 100", "50 58", "0 30, 20 50"].map(parsePath);
  assert.deepEqual(findTouchedStrokes(strokes, parsePath("0 100, 100 0"), 1), [0]);
  assert.deepEqual(findTouchedStrokes(strokes, parsePath("0 100, 100 0"), 9), [0, 1]);
  assert.deepEqual(findTouchedStrokes(strokes, parsePath("12 38"), 4), [2]);
});

test("findEnclosedStrokes closes the lasso, and takes strokes that are mostly inside", () => {
  const strokes = ["10 10, 20 20, 60 20", "40 10, 60 10, 70 10", "25 25", "90 90"].map(parsePath);
  const loop = "0 0, 50 0, 50 50, 0 50";
  assert.deepEqual(findEnclosedStrokes(strokes, parsePath(loop)), [0, 2]);
  assert.deepEqual(findEnclosedStrokes(strokes, parsePath(`${loop}, ${loop}`)), [0, 2]);
});

test("findNearestBox prefers the content of a root to the root", () => {
  const boxes = [
    [0, 0, 200, 80],
    [60, 20, 100, 70],
  ];
  assert.equal(findNearestBox(boxes, [80, 40], 24), 1);
  assert.equal(findNearestBox(boxes, [10, 40], 24), 0);
  assert.equal(findNearestBox(boxes, [300, 40], 24), -1);
});
