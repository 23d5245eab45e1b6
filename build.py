#!/usr/bin/env python3
"""Set up, build, serve, test or benchmark inkmath. It needs Python 3.15+ and Node 26+."""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"


def run_command(*command: str | Path, cwd: Path = ROOT) -> None:
    """Run `command` in `cwd`, and exit with its status if it fails."""
    if status := subprocess.run(command, cwd=cwd).returncode:
        sys.exit(status)


def set_up_environment() -> None:
    """Create a virtual environment with the pinned packages and an editable inkmath, unless it is up to date."""
    fingerprint = (ROOT / "requirements.lock").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    fingerprint += sys.version.encode()
    fingerprint_path = ROOT / ".venv/.installed"
    if not fingerprint_path.exists() or fingerprint_path.read_bytes() != fingerprint:
        print("Installing the Python packages...", flush=True)
        venv.create(ROOT / ".venv", clear=True, with_pip=True, symlinks=os.name != "nt")
        run_command(PYTHON, "-m", "pip", "install", "--quiet", "-r", "requirements.lock", "--editable", ".")
        fingerprint_path.write_bytes(fingerprint)


def run_checks(full: bool) -> None:
    """Run the linters, the type checkers and the tests. `full` adds the slow tests."""
    run_command(PYTHON, "-m", "ruff", "check")
    run_command(PYTHON, "-m", "ruff", "format", "--check")
    run_command(PYTHON, "-m", "mypy")
    run_command(shutil.which("npm") or "npm", "run", "--silent", "check", cwd=ROOT / "web")
    run_command(PYTHON, "-m", "tests.support.browser")
    run_command(
        PYTHON, "-m", "pytest", "--numprocesses", "2", "--dist", "worksteal", *([] if full else ["-m", "not full"])
    )


def main() -> None:
    """Set up the environment, build the site, and run the requested step."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["serve", "build", "test", "bench"])
    parser.add_argument("names", nargs="*", help="bench: only these benchmarks")
    parser.add_argument("--full", action="store_true", help="test: add the slow checks")
    parser.add_argument("--port", help="serve: 8000, or a free one if that is taken")
    parser.add_argument("--model", action="append", default=[], type=Path, help="ship this model file in the page")
    parser.add_argument("--commercial", action="store_true", help="ship only weights that allow commercial use")
    parser.add_argument("--force", action="store_true", help="replace files in dist/ that inkmath did not write")
    arguments = parser.parse_args()
    set_up_environment()
    print("Building dist/...", flush=True)
    models = [model.resolve() for model in arguments.model]
    flags = [f"--{name}" for name in ("commercial", "force") if getattr(arguments, name)]
    run_command(PYTHON, "web/build/builder.py", "dist", *models, *flags)
    if arguments.step == "serve":
        run_command(PYTHON, "-m", "inkmath", "serve", *(["--port", arguments.port] if arguments.port else []))
    elif arguments.step == "test":
        run_checks(arguments.full)
    elif arguments.step == "bench":
        run_command(PYTHON, "-m", "tests.bench", *arguments.names)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
