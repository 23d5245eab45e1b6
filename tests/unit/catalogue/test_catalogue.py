import string
import subprocess

import pytest
import typst

from inkmath.catalogue import load_symbols, resolve_symbol
from inkmath.training.rendering.outlines import load_catalogue_outlines
from inkmath.training.rendering.tex import run_latex
from inkmath.tree.typst import get_typst_name

SYMBOLS = load_symbols()
UNICODE_MATH = "\\usepackage{unicode-math}"


def test_catalogue_has_2000_commands_and_complete_alphabets():
    assert len({symbol.latex for symbol in SYMBOLS.values()} - {None}) >= 2000
    styled = [f"\\math{style}{{{c}}}" for style in ("bb", "cal", "scr", "frak") for c in string.ascii_uppercase]
    expected = [*styled, *string.ascii_letters, *string.digits, *string.punctuation, *"αβγδεζηθικλμνξπρστυφχψωΓΔΩ"]
    assert [name for name in expected if resolve_symbol(name).id not in SYMBOLS] == []


def test_every_symbol_has_a_glyph_outline():
    assert {id_ for id_, path in load_catalogue_outlines().items() if len(path.vertices) > 2} == SYMBOLS.keys()


def test_homoglyphs_have_one_group_and_mirror_images_do_not():
    assert SYMBOLS["\\Sigma"].group == SYMBOLS["\\sum"].group
    assert SYMBOLS["\\top"].group != SYMBOLS["\\bot"].group
    assert SYMBOLS["\\subset"].group != SYMBOLS["\\supset"].group


def test_typst_compiles_every_name():
    source = "\n".join(f"$ {get_typst_name(symbol)} $" for symbol in SYMBOLS.values())
    output, warnings = typst.compile_with_warnings(source.encode())
    assert output and [warning.message for warning in warnings] == []


@pytest.mark.full
@pytest.mark.parametrize("preamble", sorted({symbol.usepackage or "" for symbol in SYMBOLS.values()} - {UNICODE_MATH}))
def test_tex_compiles_every_command_with_its_package_alone(preamble, tmp_path):
    symbols = [symbol for symbol in SYMBOLS.values() if symbol.latex and (symbol.usepackage or "") == preamble]
    pages = [s.latex for s in symbols if s.latex_mode != "math"]
    pages += [f"${s.latex}$" for s in symbols if s.latex_mode != "text"]
    assert run_latex(preamble, pages, tmp_path).stat().st_size


@pytest.mark.full
def test_lualatex_compiles_every_unicode_math_command(tmp_path):
    body = " ".join(f"${symbol.latex}$" for symbol in SYMBOLS.values() if symbol.usepackage == UNICODE_MATH)
    source = f"\\documentclass{{article}}{UNICODE_MATH}\\begin{{document}}{body}\\end{{document}}"
    (tmp_path / "job.tex").write_text(source)
    subprocess.run(["lualatex", "-interaction=nonstopmode", "job.tex"], cwd=tmp_path, capture_output=True, check=True)
    assert body and "Missing character" not in (tmp_path / "job.log").read_text("utf-8", "replace")
