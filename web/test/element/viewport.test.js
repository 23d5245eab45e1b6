import assert from "node:assert/strict";
import { test } from "node:test";
import {
  exposeWritingSpace,
  fitImageLegibly,
  fitInk,
  IDENTITY_VIEWPORT,
  isBoxVisible,
  scrollViewport,
  toCanvasBox,
  toDocumentPoint,
  zoomViewport,
} from "../../src/element/canvas/viewport.ts";

const SIZE = { width: 400, height: 300 };

test("zoomViewport keeps the point under the centre, also at the limit of the scale", () => {
  const viewport = { scale: 2, x: -30, y: 10 };
  for (const factor of [0.5, 3, 1000]) {
    assert.deepEqual(toDocumentPoint(zoomViewport(viewport, factor, [90, 50]), [90, 50]), [60, 20]);
  }
  assert.equal(zoomViewport(viewport, 1000, [0, 0]).scale, 12);
});

test("fitInk moves the view only for ink that is out of sight", () => {
  assert.equal(fitInk([10, 10, 390, 100], SIZE), IDENTITY_VIEWPORT);
  for (const bounds of [
    [-50, 10, 20, 40],
    [0, 0, 4000, 50],
    [900, 900, 900, 900],
  ]) {
    const viewport = fitInk(bounds, SIZE);
    assert.ok(isBoxVisible(viewport, bounds, SIZE) && viewport.scale <= 1);
  }
});

test("fitImageLegibly shows a tall image from its top, and any other whole", () => {
  assert.deepEqual(toCanvasBox(fitImageLegibly([0, 0, 752, 4000], SIZE), [0, 0, 752, 4000]), [12, 12, 388, 2012]);
  for (const bounds of [
    [0, 0, 4000, 200],
    [0, 0, 300, 500],
  ]) {
    assert.ok(isBoxVisible(fitImageLegibly(bounds, SIZE), bounds, SIZE));
  }
});

test("exposeWritingSpace pans only after a stroke near the right or bottom edge", () => {
  assert.equal(exposeWritingSpace(IDENTITY_VIEWPORT, [0, 0, 290, 250], SIZE), IDENTITY_VIEWPORT);
  assert.deepEqual(exposeWritingSpace(IDENTITY_VIEWPORT, [0, 0, 334, 100], SIZE), { scale: 1, x: -134, y: 0 });
  assert.deepEqual(exposeWritingSpace(IDENTITY_VIEWPORT, [0, 0, 100, 290], SIZE), { scale: 1, x: 0, y: -90 });
});

test("scrollViewport stops at the content's ends, and leaves the wheel to the page when everything is visible", () => {
  const scroll = (viewport, dy, bounds) => scrollViewport(viewport, 0, dy, bounds, SIZE);
  for (const dy of [-50, 50]) assert.equal(scroll(IDENTITY_VIEWPORT, dy, [20, 20, 380, 290]), IDENTITY_VIEWPORT);
  const end = scroll(IDENTITY_VIEWPORT, 9999, [20, 20, 380, 1000]);
  assert.equal(end.y, -800);
  assert.equal(scroll(end, 50, [20, 20, 380, 1000]), end);
  assert.equal(scroll(end, -9999, [20, 20, 380, 1000]).y, -8);
});
