"""The package, installed outside the checkout."""

import json
import subprocess
import sys
import venv
from urllib.request import urlopen

import pytest

from tests.support.datasets import ROOT
from tests.support.synthetic_inputs import SYMBOLS, write_json_ink


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_recognises_and_serves_outside_the_checkout(tmp_path, source):
    def run_command(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    venv.create(tmp_path / "env", with_pip=True)
    pip, inkmath = tmp_path / "env/bin/pip", tmp_path / "env/bin/inkmath"
    if source == "wheel":
        run_command(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    run_command(pip, "install", next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"))
    assert not {"scipy", "jax", "scikit-learn"} & {
        entry["name"] for entry in json.loads(run_command(pip, "list", "--format=json"))
    }
    assert "\\alpha" in run_command(
        inkmath, "recognize", write_json_ink(tmp_path / "a.json", SYMBOLS["\\alpha"]), "--top", "1"
    )
    with subprocess.Popen([inkmath, "serve", "--port", "0"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert b"ink-math" in urlopen(server.stdout.readline().split()[3] + "inkmath.js").read()
        finally:
            server.terminate()
