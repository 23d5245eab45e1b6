import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { Connection, UnavailableError } from "../../src/client/connection.ts";

let workers;

class FakeWorker {
  methods = [];
  constructor() {
    workers.push(this);
  }
  postMessage(message) {
    if (message.type === "request") this.methods.push(message.method);
  }
  terminate() {}
  emit(data) {
    this.onmessage({ data });
  }
}

Object.assign(globalThis, { Worker: FakeWorker, location: { origin: "https://site.test" } });
beforeEach(() => {
  workers = [];
  mock.timers.enable({ apis: ["setInterval", "Date"] });
});
afterEach(() => mock.timers.reset());

const callMethod = (connection, method) => connection.call({ service: "python", method, args: "{}", buffers: [] });

test("a request that crashes two workers is rejected, and the next one still runs with the model", async () => {
  const connection = new Connection(new Uint8Array(1));
  const crashing = callMethod(connection, "crash");
  const queued = callMethod(connection, "queued");
  for (const index of [0, 1]) {
    workers[index].emit({ type: "ready" });
    workers[index].emit({ type: "fatal", message: "out of memory" });
  }
  await assert.rejects(crashing, UnavailableError);
  assert.deepEqual(workers[2].methods, ["load_model", "queued"]);
  workers[2].emit({ type: "response", id: 2, response: { status: "ok", value: 7 } });
  assert.equal(await queued, 7);
});

test("a failed start rejects every request without a retry", async () => {
  const connection = new Connection();
  const requests = [callMethod(connection, "first"), callMethod(connection, "second")];
  workers[0].emit({ type: "fatal", message: "no wasm" });
  await Promise.all(requests.map((request) => assert.rejects(request, /could not start: no wasm/)));
  assert.equal(workers.length, 1);
});

test("a worker is replaced 60 seconds after its last message", () => {
  void callMethod(new Connection(), "slow");
  workers[0].emit({ type: "ready" });
  mock.timers.tick(50_000);
  workers[0].emit({ type: "heartbeat" });
  mock.timers.tick(50_000);
  assert.equal(workers.length, 1);
  mock.timers.tick(12_000);
  assert.deepEqual(workers[1].methods, ["slow"]);
});
