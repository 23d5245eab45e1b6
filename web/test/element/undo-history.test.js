import assert from "node:assert/strict";
import { test } from "node:test";
import { UndoHistory } from "../../src/element/undo-history.ts";

function createHistory(lastState) {
  const history = new UndoHistory(0);
  for (let state = 1; state <= lastState; state++) history.push(state);
  return history;
}

test("push discards the redo steps", () => {
  const history = createHistory(2);
  history.undo();
  history.push(7);
  assert.equal(history.canRedo, false);
  history.undo();
  assert.equal(history.current, 1);
});

test("only the last 500 steps can be undone", () => {
  const history = createHistory(600);
  while (history.canUndo) history.undo();
  history.undo();
  assert.equal(history.current, 100);
});

test("rewrite reaches undone states, and findLatest ignores them", () => {
  const history = createHistory(3);
  history.undo();
  history.rewrite((state) => 10 * state);
  assert.equal(
    history.findLatest((state) => state % 20 === 10),
    10,
  );
  history.redo();
  assert.equal(history.current, 30);
});
