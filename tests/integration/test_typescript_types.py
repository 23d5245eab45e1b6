"""The RPC's TypeScript types describe what Python accepts and returns."""

import inspect
import json
import subprocess
from types import SimpleNamespace

from inkmath import Gallery, convert
from inkmath.browser.bridge import Bridge
from inkmath.search.query import index_formula
from tests.support.datasets import ROOT
from tests.support.documents import render_page, typeset_pdf
from tests.support.synthetic_inputs import FRACTION, SYMBOLS, draw_line, encode_image, format_inkml, render_formula

WEB_DIRECTORY = ROOT / "web"
INK = SYMBOLS["\\alpha"]
SCRIBBLE = draw_line(*((110 * (index % 2) - 5, 10 * index) for index in range(11)))
FILE_SOURCE = {"file": 0}
NON_RPC_METHODS = {"call", "warm_up"}


def list_calls():
    """Return (method, arguments, file content) for at least one call of every RPC method."""
    gallery = Gallery()
    gallery.add(INK, "\\myop")
    gallery.add(encode_image(render_formula("x")), "x")
    gallery_file = gallery.export()
    records = json.loads(gallery_file)["examples"]
    model_file = (ROOT / "py/inkmath/weights/symbol.npz").read_bytes()
    page = render_page(typeset_pdf(), 100).convert("RGBA")
    pixel_source = {"pixels": 0, "width": page.width, "scale": 1}
    reading = {"reading_id": 1}
    formula = {"tree": convert("x^2").tree, "score": 1}
    return [
        ("recognize_unless_page", {"source": pixel_source, "top": 1}, page.tobytes()),
        ("find_formula_box", {"source": pixel_source}, page.tobytes()),
        ("start_page", reading | {"source": pixel_source, "page": 1, "top": 1}, page.tobytes()),
        ("continue_page", reading, b""),
        ("finish_page", reading | {"text_layer": [{"text": "a", "box": [0, 0, 1, 1]}]}, b""),
        ("close_page", reading, b""),
        ("write_formula_markdown", {"latex": "x", "tag": None, "is_display": True}, b""),
        ("index_formulas", {"formulas": [formula]}, b""),
        ("score_formulas", {"query": "x", "formulas": [index_formula(**formula)]}, b""),
        ("load_model", {"source": FILE_SOURCE}, model_file),
        ("recognize", {"source": INK, "mode": "symbol", "top": 3, "vocabulary": "katex"}, b""),
        ("recognize", {"source": FRACTION, "mode": "formula", "pins": [{"strokes": [4], "label": "3"}]}, b""),
        ("convert", {"latex": "x^2 \\tag{1}"}, b""),
        ("classify_gesture", {"strokes": INK, "new_stroke": SCRIBBLE, "groups": [[0]]}, b""),
        ("explain", {"source": INK, "label": "\\alpha"}, b""),
        ("create_record", {"source": INK, "label": None}, b""),
        ("read_ink", {"source": FILE_SOURCE}, format_inkml(INK).encode()),
        ("read_batch_file", {"source": FILE_SOURCE}, gallery_file),
        ("read_gallery_file", {"source": FILE_SOURCE}, gallery_file),
        ("validate_records", {"records": records}, b""),
        ("select_updates", {"stored": [], "incoming": [["id", "x", None, None]], "policy": "keep_labels"}, b""),
        ("sync_gallery", {"records": records, "removed_ids": []}, b""),
        ("sync_staged", {"annotations": [[records[0]["id"], "x", None, None]]}, b""),
        ("label_batch", {"records": records, "labels": ["x", None]}, b""),
    ]


def test_rpc_arguments_and_results_satisfy_their_types(tmp_path):
    """`satisfies` rejects an object literal with a missing, an unknown or a mistyped field."""
    bridge, calls = Bridge(), list_calls()
    method_names = {
        name for name, _ in inspect.getmembers(Bridge, inspect.isfunction) if name[0] != "_"
    } - NON_RPC_METHODS
    assert {method for method, _, _ in calls} == method_names
    lines = [
        f"import type {{ ArgumentsOf, PythonMethods, ValueOf }} from {json.dumps(f'{WEB_DIRECTORY}/src/protocol.ts')};",
        f"({json.dumps(dict.fromkeys([*method_names, 'get_heap_size']))}) satisfies Record<keyof PythonMethods, null>;",
    ]
    for method, arguments, content in calls:
        buffer = SimpleNamespace(to_bytes=lambda content=content: content)
        response = json.loads(bridge.call(method, json.dumps(arguments), [buffer]))
        assert response["status"] == "ok", response
        lines.append(f"({json.dumps(arguments)}) satisfies ArgumentsOf<PythonMethods['{method}']>;")
        lines.append(f"({json.dumps(response['value'])}) satisfies ValueOf<PythonMethods['{method}']>;")
    (tmp_path / "calls.ts").write_text("\n".join(lines))
    config = {"extends": str(WEB_DIRECTORY / "tsconfig.json"), "include": ["calls.ts"]}
    (tmp_path / "tsconfig.json").write_text(json.dumps(config))
    command = ["node", WEB_DIRECTORY / "node_modules/typescript/bin/tsc", "--project", tmp_path]
    compiler = subprocess.run(command, capture_output=True, text=True)
    assert compiler.returncode == 0, compiler.stdout
