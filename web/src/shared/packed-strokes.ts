/** Moves the strokes of gallery records into one buffer, which `browser/packed_strokes.py` reads without parsing. */
import type { Stroke } from "../types.ts";

function isPoint(point: unknown): boolean {
  return Array.isArray(point) && point.length === 2 && typeof point[0] === "number" && typeof point[1] === "number";
}

function isStrokeList(strokes: unknown): strokes is Stroke[] {
  return Array.isArray(strokes) && strokes.every((stroke) => Array.isArray(stroke) && stroke.every(isPoint));
}

/**
 * Returns the records for an RPC call, and its buffers. A record whose strokes have any other layout than [x, y]
 * points keeps them, for Python to convert or reject.
 */
export function packRecords(records: readonly unknown[]): [records: unknown[], buffers: Uint8Array[]] {
  const packedStrokes: Stroke[] = [];
  const packRecord = (record: unknown) => {
    if (Object(record) !== record || Array.isArray(record)) return record;
    const { strokes, stroke_sizes: _, ...fields } = record as Record<string, unknown>;
    if (!isStrokeList(strokes)) return { ...fields, strokes };
    for (const stroke of strokes) packedStrokes.push(stroke);
    return { ...fields, stroke_sizes: strokes.map((stroke) => stroke.length) };
  };
  const packedRecords = Array.isArray(records) ? records.map(packRecord) : (records as unknown[]);
  const coordinates = new Float64Array(2 * packedStrokes.reduce((total, stroke) => total + stroke.length, 0));
  let offset = 0;
  for (const stroke of packedStrokes) {
    for (const point of stroke) {
      coordinates[offset++] = point[0] as number;
      coordinates[offset++] = point[1] as number;
    }
  }
  return [packedRecords, [new Uint8Array(coordinates.buffer)]];
}
