"""The site that `--commercial` builds."""

import subprocess
import sys

from playwright.sync_api import expect

from inkmath.cli import main, site
from inkmath.models import deserialise_model
from tests.support.datasets import ROOT
from tests.support.page_actions import (
    click_button,
    draw_strokes,
    draw_symbol,
    get_first_result,
    get_markup,
    open_page,
)
from tests.support.static_server import DIST
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, SYMBOLS


def list_licences(site_directory):
    """Return the licences of each model component's sources."""
    models = [deserialise_model(path.read_bytes()) for path in site_directory.glob("assets/*.npz")]
    return {model.component: " ".join(source["licence"] for source in model.header["sources"]) for model in models}


def test_commercial_site_lists_no_non_commercial_source_and_works(context, server, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(site, "_PACKAGE_DIRECTORY", tmp_path)  # laid out as in the wheel
    (tmp_path / "site").symlink_to(DIST)
    command = [sys.executable, ROOT / "web/build/builder.py", tmp_path / "site-commercial", "--commercial"]
    assert "allow commercial use" in subprocess.check_output(command, text=True)
    main(["site", str(tmp_path / "default")])
    assert "NON-COMMERCIAL" in capsys.readouterr().out
    main(["site", str(tmp_path / "public"), "--commercial"])
    assert "allow commercial use" in capsys.readouterr().out

    default_licences, licences = list_licences(DIST), list_licences(tmp_path / "public")
    assert "-NC-" in default_licences["formula"]
    assert set(default_licences) - set(licences) == {"picture-handwriting"}
    assert "-NC-" not in " ".join(licences.values()) + (tmp_path / "public/licences.txt").read_text()

    server.site_directory = tmp_path / "public"
    page = open_page(context.new_page(), server.url)
    draw_symbol(page, SYMBOLS["\\alpha"])
    expect(get_first_result(page)).to_have_text("\\alpha")
    click_button(page, "Clear")
    page.get_by_role("radio", name="Formula").check()
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
