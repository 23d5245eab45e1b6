import assert from "node:assert/strict";
import { test } from "node:test";
import { packRecords } from "../../src/shared/packed-strokes.ts";

test("only strokes of [x, y] numbers are packed, and a record cannot supply its own sizes", () => {
  const unpacked = [null, [1], { strokes: [[[1, "2"]]] }, { strokes: [[[1, 2, 3]]] }];
  const packable = { label: "x", strokes: [[[1, 2.5]], []] };
  const [records, [buffer]] = packRecords([...unpacked, packable, { stroke_sizes: [9] }]);
  assert.deepEqual(records, [...unpacked, { label: "x", stroke_sizes: [1, 0] }, { strokes: undefined }]);
  assert.deepEqual([...new Float64Array(buffer.buffer)], [1, 2.5]);
});
