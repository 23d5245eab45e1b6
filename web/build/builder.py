"""Build the site, for `build.py` and for the wheel."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pylatexenc

WEB_DIRECTORY = Path(__file__).resolve().parent.parent
CACHE_DIRECTORY = WEB_DIRECTORY.parent / ".cache"
NUMPY_VERSION = "2.6.0"
PYTHON_VERSION = "3.14"
PLATFORM_TAG = "pyemscripten_2026_0_wasm32"


def _find_program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        sys.exit(f"Building inkmath's page needs Node 26 or later, and {name} is not on PATH.")
    return path


def _install_packages() -> None:
    """Run `npm ci`, unless the lock file is unchanged since the last installation."""
    lock = (WEB_DIRECTORY / "package-lock.json").read_bytes()
    stamp_file = WEB_DIRECTORY / "node_modules/.installed"
    if not stamp_file.exists() or stamp_file.read_bytes() != lock:
        options = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run([_find_program("npm"), "ci", *options], cwd=WEB_DIRECTORY, check=True)
        stamp_file.write_bytes(lock)


def _fetch_numpy_wheel() -> Path:
    """Return the path of NumPy's WebAssembly wheel, downloading it if it is not cached."""
    pattern = f"numpy-{NUMPY_VERSION}-*{PLATFORM_TAG}.whl"
    if not any(CACHE_DIRECTORY.glob(pattern)):
        target = ["--only-binary=:all:", "--python-version", PYTHON_VERSION, "--platform", PLATFORM_TAG]
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", str(CACHE_DIRECTORY)]
        subprocess.run([*download, *target, f"numpy=={NUMPY_VERSION}"], check=True)
    return next(CACHE_DIRECTORY.glob(pattern))


def build_site(scratch_directory: str, *models: str, is_commercial: bool = False) -> None:
    """Build the site into `scratch_directory`, whose previous content is deleted. Exits if the build fails."""
    node = _find_program("node")
    _install_packages()
    command = [node, str(WEB_DIRECTORY / "build/site.mjs"), scratch_directory, str(_fetch_numpy_wheel()), *models]
    command += ["--commercial"] if is_commercial else []
    pylatexenc_directory = Path(pylatexenc.__file__).parent  # pure Python, so the installed copy serves the browser
    environment = os.environ | {"PYLATEXENC_DIRECTORY": str(pylatexenc_directory)}
    if status := subprocess.run(command, env=environment).returncode:
        sys.exit(status)


def main() -> None:
    """Build the site, and replace the previous build in the output directory. Other files there are kept."""
    # The wheel's build hook runs this module without inkmath's other dependencies.
    from inkmath import InputError
    from inkmath.cli.deployment import deploy_site, list_site_files, read_licence_summary

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--force", action="store_true", help="replace files that inkmath did not write")
    parser.add_argument("--commercial", action="store_true", help="only weights that allow commercial use")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch_directory:
        site_directory = Path(scratch_directory, "site")
        build_site(str(site_directory), *arguments.models, is_commercial=arguments.commercial)
        site_files = list_site_files(site_directory)
        try:
            deploy_site(site_files, arguments.output_directory, force=arguments.force, remove_old_assets=True)
        except InputError as error:
            sys.exit(f"inkmath: {error}")
        print(read_licence_summary(site_directory))


if __name__ == "__main__":
    main()
