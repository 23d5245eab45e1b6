"""Run the Python and shell snippets of README.md and docs/, each in a directory of synthetic example files."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.datasets import ROOT
from tests.support.example_files import write_example_files

# Code that matches a pattern is not executed. Its syntax is still checked, and so are the arguments of `inkmath`.
SKIP_RULES = {
    "trains for minutes or hours": r"^inkmath (experiment|train(?!.*--classifier (adaboost|forest|svm)))",
    "installs packages": r"^(apt-get|pip|npm|python3 build\.py) ",
    "needs the wheel's second site, which test_commercial_site.py builds": r"^inkmath site .*--commercial",
    "needs the repository's history": r"\bgit show ",
    "serves until interrupted": r"^inkmath serve",
    "needs a Dask scheduler": r"dask\.distributed",
}
SHELL_PRELUDE = f"""set -euo pipefail
python() {{ {shlex.quote(sys.executable)} "$@"; }}
inkmath() {{ python -m inkmath "$@"; }}
parse_inkmath() {{ python -c 'from inkmath.cli.arguments import build_parser; build_parser().parse_args()' "$@"; }}
"""


def list_snippets(*languages):
    """Return the fenced code blocks in `languages` as test parameters, identified by file and line."""
    pattern = re.compile(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", re.MULTILINE | re.DOTALL)
    snippets = []
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = path.read_text()
        for match in pattern.finditer(text):
            line_number = text.count("\n", 0, match.start()) + 1
            snippets.append(pytest.param(match[1], id=f"{path.name}:{line_number}"))
    assert snippets, f"no snippets in {languages}"
    return snippets


def find_skip_reason(code):
    return next((reason for reason, pattern in SKIP_RULES.items() if re.search(pattern, code)), None)


def split_commands(snippet):
    """Return the command lines. If the snippet shows prompts, the lines without one are output."""
    lines = snippet.replace("\\\n", " ").splitlines()
    prompted_lines = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    return prompted_lines or lines


def run_in_example_directory(command, directory):
    write_example_files(directory)
    # The search cache goes to the temporary directory.
    environment = os.environ | {"HOME": str(directory), "XDG_CACHE_HOME": str(directory / ".cache")}
    process = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize("snippet", list_snippets("python"))
def test_python_snippet_runs(snippet, tmp_path):
    compile(snippet, "snippet", "exec")
    if reason := find_skip_reason(snippet):
        pytest.skip(reason)
    run_in_example_directory([sys.executable, "-c", snippet], tmp_path)


@pytest.mark.parametrize("snippet", list_snippets("sh", "bash", "console"))
def test_shell_snippet_runs(snippet, tmp_path):
    commands = split_commands(snippet)
    subprocess.run(["bash", "-n"], input="\n".join(commands), text=True, check=True)
    script_lines = []
    for command in commands:
        if not find_skip_reason(command):
            script_lines.append(command)
        elif command.startswith("inkmath "):
            script_lines.append(f"parse_{command}")
    if not script_lines:
        pytest.skip(find_skip_reason(commands[0]))
    run_in_example_directory(["bash", "-xc", SHELL_PRELUDE + "\n".join(script_lines)], tmp_path)
