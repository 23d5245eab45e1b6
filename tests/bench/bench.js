// Helpers for the browser benchmarks. Inputs come from /inputs.json, so that timings exclude the driver's overhead.
export const inputs = await (await fetch("inputs.json")).json();

/** Convert a base64 string to a Blob; return strokes unchanged. */
export function decodeInput(input) {
  return typeof input === "string" ? new Blob([Uint8Array.from(atob(input), (c) => c.charCodeAt(0))]) : input;
}

export async function measureTime(operation) {
  const startTime = performance.now();
  await operation();
  return performance.now() - startTime;
}

export function summariseTimes(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const getQuantile = (fraction) => Math.round(sorted[Math.floor(times.length * fraction)] * 100) / 100;
  return { "median ms": getQuantile(0.5), "p95 ms": getQuantile(0.95) };
}

/** The first call is a warm-up. */
export async function measureEach(samples, operation) {
  await operation(samples[0]);
  const times = [];
  for (const sample of samples) times.push(await measureTime(() => operation(sample)));
  return summariseTimes(times);
}
