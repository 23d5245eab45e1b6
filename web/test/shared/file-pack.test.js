import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { joinFiles, splitFiles, unpackFiles } from "../../src/shared/file-pack.ts";

test("files are split by size, even if they are empty or contain line feeds", async () => {
  const files = await unpackFiles(gzipSync('[["/é", 3], ["/empty", 0], ["/b", 1]]\nx\nyz'));
  const contents = Object.fromEntries(files.map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]));
  assert.deepEqual(contents, { "/é": "x\ny", "/empty": "", "/b": "z" });
});

test("joined files are recovered, and the first is aligned", async () => {
  for (const path of ["a", "é", "abc", "abcd"]) {
    const expected = [
      [path, Uint8Array.of(1, 10, 3)],
      ["b", Uint8Array.of(4)],
    ];
    const files = splitFiles(await joinFiles(expected).bytes());
    assert.deepEqual(files, expected);
    assert.equal(files[0][1].byteOffset % 4, 0);
  }
});
