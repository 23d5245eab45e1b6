"""Runs in Pyodide under Node, and packs the bytecode of exactly the modules that recognition imports."""

import ast
import importlib
import json
import marshal
import sys
import zipfile
from collections.abc import Iterator
from importlib.util import MAGIC_NUMBER
from pathlib import Path

LIBRARY_DIRECTORY = Path("/lib/python3.14")
STANDARD_LIBRARY_ARCHIVE = Path("/lib/python314.zip")
PACKAGE_DIRECTORY = LIBRARY_DIRECTORY / "site-packages/inkmath"
_EXCLUDED_MODULES = (
    "cli",
    "training",
    "evaluation",
    "datasets",
    "__main__",
    "image.decode",
    "document.pdf",
    "search.indexing",
    "search.result_cache",
)
_DATA_FILES = ("catalogue/symbols.tsv", "catalogue/usage.tsv", "recognizer/mode_classifier.json")
_CODECS = ("utf_8_sig", "utf_16", "utf_16_be", "utf_16_le", "utf_32", "utf_32_be", "utf_32_le")
# The interpreter imports these late, and does not raise `ImportError` if one is missing.
_IMPLICIT_IMPORTS = (
    *(f"encodings.{codec}" for codec in _CODECS),
    "encodings.cp437",  # the names in a zip file
    "xml.parsers.expat",
    "_py_warnings",
    "linecache",
    "traceback",
)


def _import_startup_modules() -> None:
    for name in _IMPLICIT_IMPORTS:
        importlib.import_module(name)
    importlib.import_module("inkmath.browser.bridge").Bridge().warm_up()


def _import_remaining_modules() -> None:
    importlib.import_module("numpy.linalg").inv([[1.0]])  # loads LAPACK, which `sitecustomize.py` defers
    for path in sorted(PACKAGE_DIRECTORY.rglob("*.py")):
        name = ".".join(path.relative_to(PACKAGE_DIRECTORY).with_suffix("").parts).removesuffix("__init__")
        if not name.startswith(_EXCLUDED_MODULES):
            importlib.import_module(f"inkmath.{name}".rstrip("."))


def _list_imported_paths() -> set[Path]:
    return {Path(file) for module in list(sys.modules.values()) if (file := getattr(module, "__file__", None))}


def _iter_module_files(paths: set[Path]) -> Iterator[tuple[Path, bytes]]:
    """Yield the destination and the content of each of `paths`. Python source is compiled."""
    with zipfile.ZipFile(STANDARD_LIBRARY_ARCHIVE) as archive:
        for path in sorted(paths):
            if path.is_relative_to(STANDARD_LIBRARY_ARCHIVE):
                relative_path = path.relative_to(STANDARD_LIBRARY_ARCHIVE)
                yield _compile_module(LIBRARY_DIRECTORY / relative_path, archive.read(str(relative_path)))
            elif path.is_relative_to(LIBRARY_DIRECTORY) and path.exists():
                yield _compile_module(path, path.read_bytes()) if path.suffix == ".py" else (path, path.read_bytes())


def _remove_function_annotations(module: ast.Module) -> None:
    """Each annotated function compiles to a second code object. Class fields keep theirs, which dataclasses read."""
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None


def _compile_module(path: Path, source: bytes) -> tuple[Path, bytes]:
    """Return the path and content of the `.pyc` file, without docstrings."""
    if path.stem in ("_add_newdocs", "_add_newdocs_scalars"):  # NumPy modules that only attach docstrings
        source = b""
    if path.is_relative_to(PACKAGE_DIRECTORY):
        module = ast.parse(source)
        _remove_function_annotations(module)
        code = compile(module, path.name, "exec", optimize=2)
    else:
        code = compile(source, path.name, "exec", optimize=2)
    header = MAGIC_NUMBER + bytes(12)  # flags, source timestamp and source size
    return path.with_suffix(".pyc"), header + marshal.dumps(code)


def _serialise_files(files: list[tuple[Path, bytes]]) -> bytes:
    """Return the archive that `src/shared/file-pack.ts` reads, before compression."""
    index = json.dumps([(str(path), len(data)) for path, data in files])
    return b"".join([index.encode(), b"\n", *(data for _, data in files)])


def write_packs() -> None:
    """Write /library, with what the first symbol needs, and /modules, which the worker fetches after an ImportError."""
    _import_startup_modules()
    startup_paths = _list_imported_paths()
    _import_remaining_modules()
    remaining_paths = _list_imported_paths() - startup_paths
    data_files = [(PACKAGE_DIRECTORY / name, (PACKAGE_DIRECTORY / name).read_bytes()) for name in _DATA_FILES]
    Path("/library").write_bytes(_serialise_files([*_iter_module_files(startup_paths), *data_files]))
    Path("/modules").write_bytes(_serialise_files([*_iter_module_files(remaining_paths)]))
