"""The canvas's frame rate, and the preview's latency, while the element recognises 300 strokes on ten lines."""

import numpy as np

from tests.bench.browser_harness import open_browser_harness
from tests.support.synthetic_inputs import SYMBOLS, jitter_strokes, transform_strokes

LINE_COUNT = 10
LINE_LABELS = "2x+3=x+2x+3x+23+x+"  # 30 strokes
SYMBOL_SIZE, SYMBOL_PITCH, LINE_PITCH = 26, 36, 56
FRAME_BUDGET_MS = 1000 / 60

CREATE_ELEMENT = """(strokes) => {
  document.body.innerHTML = '<ink-math id="element" mode="auto" storage-key="ink" style="--inkmath-height: 600px">';
  const canvas = element.shadowRoot.querySelector("canvas");
  const { left, top } = canvas.getBoundingClientRect();
  window.dispatchPointer = (type, [x, y]) =>
    canvas.dispatchEvent(new PointerEvent(type, { pointerType: "touch", clientX: left + x, clientY: top + y }));
  element.strokes = strokes;
  return element.whenSettled();
}"""
# One point in each frame, with no pause between strokes, so that each result arrives during the next stroke.
DRAW_CONTINUOUSLY = """async (strokes) => {
  const frameTimes = [];
  for (const stroke of strokes) {
    for (const [index, point] of stroke.entries()) {
      dispatchPointer(index ? "pointermove" : "pointerdown", point);
      frameTimes.push(await new Promise(requestAnimationFrame));
    }
    dispatchPointer("pointerup", stroke.at(-1));
  }
  await element.whenSettled();
  return frameTimes;
}"""
MEASURE_LATENCY = """async (stroke) => {
  stroke.forEach((point, index) => dispatchPointer(index ? "pointermove" : "pointerdown", point));
  const startTime = performance.now();
  dispatchPointer("pointerup", stroke.at(-1));
  await element.whenSettled();
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - startTime;
}"""


def place_symbol(label, line_index, column_index):
    strokes = jitter_strokes(SYMBOLS[label], [line_index, column_index])
    return transform_strokes(strokes, 20 + SYMBOL_PITCH * column_index, 20 + LINE_PITCH * line_index, SYMBOL_SIZE)


def place_symbols(labels, first_column_index):
    """Return the strokes of `labels` on every line."""
    return [
        stroke
        for line_index in range(LINE_COUNT)
        for column_index, label in enumerate(labels, first_column_index)
        for stroke in place_symbol(label, line_index, column_index)
    ]


def evaluate_with_cpu_time(page, script, argument):
    """Return the script's value and the main thread's CPU time in ms, which other processes do not inflate."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    value = page.evaluate(script, argument)
    metrics = session.send("Performance.getMetrics")["metrics"]
    session.detach()
    return value, 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def measure():
    ink = place_symbols(LINE_LABELS, 0)
    with open_browser_harness({}) as (page, _):
        page.set_viewport_size({"width": 1280, "height": 1000})
        page.evaluate(CREATE_ELEMENT, ink)
        page.wait_for_function("() => document.fonts.size > 0")
        samples = [
            evaluate_with_cpu_time(page, MEASURE_LATENCY, stroke) for stroke in place_symbols("2", len(LINE_LABELS))
        ]
        frame_times, cpu_ms = evaluate_with_cpu_time(page, DRAW_CONTINUOUSLY, place_symbols("3", len(LINE_LABELS) + 1))
    latency_ms, result_cpu_ms = np.median(samples, axis=0).tolist()
    yield (
        f"A further stroke beside {len(ink)}, median",
        {"to the preview ms": round(latency_ms), "main thread CPU ms": round(result_cpu_ms, 1)},
    )
    intervals = np.diff(frame_times)
    yield (
        "Drawing meanwhile",
        {
            "frames a second": round(1000 / float(intervals.mean()), 1),
            "late frames %": round(100 * float(np.mean(intervals > 1.5 * FRAME_BUDGET_MS)), 1),
            "main thread CPU ms per frame": round(cpu_ms / len(intervals), 1),
        },
    )
