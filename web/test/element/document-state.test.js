import assert from "node:assert/strict";
import { test } from "node:test";
import {
  addPins,
  appendStroke,
  createDocument,
  getActivePins,
  moveStrokes,
  normaliseStrokes,
  parseStrokes,
  removeStrokes,
  setCrop,
} from "../../src/element/document-state.ts";
import { parseInk, serialiseInk } from "../../src/element/ink-storage.ts";
import { getBoundingBox } from "../../src/shared/geometry.ts";

const STROKES = [[[0, 0]], [[10, 0]], [[20, 0]]];

test("removeStrokes renumbers pins, drops a pin that loses a stroke, and keeps pressures aligned", () => {
  const pins = [{ strokes: [0, 1] }, { strokes: [2], label: "x" }];
  const state = removeStrokes(
    createDocument({ strokes: STROKES, pins, pressures: [null, [0.2], [0.9]] }),
    new Set([0]),
  );
  assert.deepEqual(state.pins, [{ strokes: [1], label: "x" }]);
  assert.deepEqual(state.pressures, [[0.2], [0.9]]);
});

test("appendStroke pads missing pressures, and gives a new id only to the first stroke", () => {
  const state = createDocument({ strokes: STROKES });
  assert.deepEqual(appendStroke(state, [[5, 5]], [0.4]).pressures, [null, null, null, [0.4]]);
  assert.equal(appendStroke(state, [[5, 5]], null).id, state.id);
  const emptyState = createDocument();
  assert.notEqual(appendStroke(emptyState, [[5, 5]], null).id, emptyState.id);
});

test("every edit of the input drops the typed LaTeX", () => {
  const state = createDocument({ strokes: STROKES, latex: "x" });
  const editedStates = [
    appendStroke(state, [[5, 5]], null),
    removeStrokes(state, new Set([0])),
    moveStrokes(state, new Set([0]), 1, 1),
    addPins(state, [{ strokes: [0] }]),
    setCrop(state, [0, 0, 1, 1]),
  ];
  for (const editedState of editedStates) assert.equal(editedState.latex, undefined);
});

test("after a new crop, a pin applies by its box, and only while the crop contains it", () => {
  const state = createDocument({
    crop: [90, 90, 150, 150],
    pins: [{ strokes: [2], box: [100, 100, 120, 130], label: "x" }],
  });
  assert.deepEqual(getActivePins(state)[0].strokes, [2]);
  assert.deepEqual(getActivePins(setCrop(state, [50, 80, 400, 200])), [{ box: [50, 20, 70, 50], label: "x" }]);
  const elsewhere = setCrop(state, [110, 0, 400, 200]);
  assert.deepEqual(getActivePins(elsewhere), []);
  assert.deepEqual(getActivePins(setCrop(elsewhere, undefined)), [{ box: [100, 100, 120, 130], label: "x" }]);
});

test("normaliseStrokes gives the same ink in any units", () => {
  const createInk = (unit) => [0, 2, 4, 6].map((x) => [x, x + 1].map((value, y) => [value * unit - 7, y * unit]));
  assert.deepEqual(getBoundingBox(normaliseStrokes(createInk(0.001))), [32, 32, 368, 80]);
  assert.deepEqual(normaliseStrokes(createInk(5000)), normaliseStrokes(createInk(0.001)));
  assert.deepEqual(normaliseStrokes([[[3, 3]]]), [[[32, 32]]]);
});

test("parseStrokes names the invalid stroke", () => {
  assert.throws(() => parseStrokes("ink"), /strokes must be an array/);
  assert.throws(() => parseStrokes([[[0, 0]], [[0]]]), /strokes\[1\]/);
  assert.throws(() => parseStrokes([null]), /strokes\[0\]/);
});

test("stored ink is version 1, with optional keys only where they hold something", () => {
  const storedInk = { version: 1, strokes: STROKES, pins: [{ strokes: [0], label: "x" }] };
  const state = parseInk(JSON.stringify(storedInk));
  assert.deepEqual(JSON.parse(serialiseInk(state)), storedInk);
  const extendedState = parseInk(serialiseInk({ ...appendStroke(state, [[5, 5]], [0.4]), latex: "y" }));
  assert.deepEqual([extendedState.pressures.at(-1), extendedState.latex], [[0.4], "y"]);
  for (const text of ["", "null", '{"version": 2, "strokes": []}', '{"version": 1, "strokes": null}']) {
    assert.equal(parseInk(text), undefined);
  }
});
