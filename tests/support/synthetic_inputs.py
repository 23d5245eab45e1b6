"""Synthetic ink and images for the tests. A symbol lies in a square from 0 to 100."""

import io
import json

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy.interpolate import make_interp_spline


def draw_line(*corners):
    points = np.array(corners, float)
    steps = np.linspace(0, len(points) - 1, 8 * len(points) - 7)
    return np.stack([np.interp(steps, range(len(points)), axis) for axis in points.T], 1).round(2).tolist()


def draw_curve(*points):
    spline = make_interp_spline(range(len(points)), points, k=min(3, len(points) - 1))
    return spline(np.linspace(0, len(points) - 1, 4 * len(points))).round(2).tolist()


_ANGLES = np.linspace(0, 2 * np.pi, 41)
CIRCLE = np.stack([50 + 50 * np.cos(_ANGLES), 50 + 50 * np.sin(_ANGLES)], 1).round(2).tolist()
SYMBOLS = {
    "\\alpha": [draw_curve((95, 15), (70, 62), (35, 88), (5, 58), (30, 18), (62, 45), (80, 82), (100, 85))],
    "\\infty": [np.stack([50 + 50 * np.sin(_ANGLES), 50 - 22 * np.sin(2 * _ANGLES)], 1).round(2).tolist()],
    "\\rightarrow": [draw_line((0, 50), (100, 50)), draw_line((78, 33), (100, 50), (78, 67))],
    "\\mathbb{R}": [
        draw_line((12, 0), (12, 100)),
        draw_line((28, 0), (28, 100)),
        draw_curve((10, 0), (50, 1), (74, 22), (56, 47), (30, 52)) + draw_line((36, 53), (82, 100)),
    ],
    "\\forall": [draw_line((5, 0), (50, 100), (95, 0)), draw_line((22, 40), (78, 40))],
    "\\therefore": [[[50, 10]], [[5, 90]], [[95, 90]]],
    "\\top": [draw_line((0, 0), (100, 0)), draw_line((50, 0), (50, 100))],
    "\\perp": [draw_line((0, 100), (100, 100)), draw_line((50, 0), (50, 100))],
    "x": [
        draw_curve((2, 18), (28, 10), (48, 50), (28, 92), (2, 84)),
        draw_curve((98, 16), (72, 8), (51, 50), (72, 92), (98, 82)),
    ],
    "2": [draw_curve((18, 24), (45, 0), (75, 22), (55, 62), (16, 98)) + draw_line((18, 100), (86, 98))],
    "3": [draw_curve((20, 10), (55, 0), (72, 22), (42, 48)) + draw_curve((44, 48), (78, 68), (58, 98), (18, 90))],
    "+": [draw_line((10, 50), (90, 50)), draw_line((50, 10), (50, 90))],
    "=": [draw_line((5, 35), (95, 35)), draw_line((5, 65), (95, 65))],
}
# In no catalogue: a square spiral with a dot.
CUSTOM_SYMBOL = [draw_line((0, 100), (0, 0), (100, 0), (100, 100), (30, 100), (30, 30), (70, 30), (70, 70)), [[50, 55]]]


def transform_strokes(strokes, left, top, size=100):
    return [(np.array(stroke) * size / 100 + (left, top)).round(2).tolist() for stroke in strokes]


def jitter_strokes(strokes, seed):
    """Apply a random linear transform close to the identity, to simulate another writer."""
    matrix = np.eye(2) + np.random.default_rng(seed).normal(0, 0.06, (2, 2))
    return [(np.array(stroke) @ matrix).round(2).tolist() for stroke in strokes]


FRACTION_LATEX = "\\frac{x^{2}}{3}"
FRACTION = [
    *transform_strokes(SYMBOLS["x"], 50, 62, 42),
    *transform_strokes(SYMBOLS["2"], 98, 35, 28),
    draw_line((35, 122), (140, 123)),
    *transform_strokes(SYMBOLS["3"], 60, 138, 52),
]
PLUS_TWO = [*transform_strokes(SYMBOLS["+"], 160, 100, 44), *transform_strokes(SYMBOLS["2"], 218, 94, 54)]


def format_inkml(strokes, head=""):
    traces = "".join(f"<trace>{', '.join(f'{x} {y}' for x, y in stroke)}</trace>" for stroke in strokes)
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{head}{traces}</ink>'


def write_json_ink(path, strokes):
    path.write_text(json.dumps({"strokes": strokes}))
    return path


def render_formula(latex, font_size=32, font="cm"):
    """Render `latex` to a greyscale image with Matplotlib, an engine that no model was trained on."""
    figure = Figure(dpi=72)
    figure.text(0, 0, f"${latex}$", size=font_size, math_fontfamily=font)
    figure.savefig(file := io.BytesIO(), bbox_inches="tight", pad_inches=0.15)
    return Image.open(file).convert("L")


def encode_image(image, image_format="PNG", **options):
    image.save(file := io.BytesIO(), image_format, **options)
    return file.getvalue()


def format_annotated_fraction():
    """Return FRACTION as InkML with CROHME's annotations."""
    traces = "".join(f'<trace id="t{n}">{", ".join(f"{x} {y}" for x, y in s)}</trace>' for n, s in enumerate(FRACTION))
    groups = "".join(
        f'<traceGroup><annotation type="truth">{label}</annotation><annotationXML href="{label}"/>'
        + "".join(f'<traceView traceDataRef="t{n}"/>' for n in strokes)
        + "</traceGroup>"
        for label, strokes in {"x": (0, 1), "2": (2,), "-": (3,), "3": (4,)}.items()
    )
    power = '<msup><mi xml:id="x">x</mi><mn xml:id="2">2</mn></msup>'
    math = f'<annotationXML><math><mfrac xml:id="-">{power}<mn xml:id="3">3</mn></mfrac></math></annotationXML>'
    return format_inkml([], math + traces + groups)


def write_dataset(path, writer_count=10):
    """Write a JSON Lines dataset with one sample of each of SYMBOLS for each synthetic writer."""
    records = (
        {"label": label, "writer": f"w{writer}", "strokes": jitter_strokes(ink, [writer, symbol_index])}
        for writer in range(writer_count)
        for symbol_index, (label, ink) in enumerate(SYMBOLS.items())
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return path
