"""Imports between the top-level packages run one way."""

import ast
from importlib.util import resolve_name

import pytest

from tests.support.datasets import ROOT

PACKAGE_DIRECTORY = ROOT / "py/inkmath"
LAYERS = [
    "errors limits arrays io algorithms",
    "catalogue tree",
    "ink image inputs",
    "features",
    "models",
    "gallery",
    "formula",
    "document",
    "recognizer",
    "__init__ browser datasets search",
    "evaluation",
    "training",
    "cli __main__",
]
LAYER_INDICES = {name: index for index, names in enumerate(LAYERS) for name in names.split()}


def iter_imported_names(source, package):
    """Yield the absolute dotted name of everything that `source`, a module of `package`, imports."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def find_upward_imports(module_name, source):
    """`module_name` is relative to `inkmath`, and names `__init__` explicitly."""
    path = module_name.split(".")
    upward_imports = []
    for name in iter_imported_names(source, ".".join(["inkmath", *path[:-1]])):
        root, _, relative_name = name.partition(".")
        imported_layer = LAYER_INDICES.get(relative_name.partition(".")[0], LAYER_INDICES["__init__"])
        if root == "inkmath" and imported_layer > LAYER_INDICES[path[0]]:
            upward_imports.append(name)
    return upward_imports


def test_no_module_imports_from_higher_layer():
    paths = {
        ".".join(path.relative_to(PACKAGE_DIRECTORY).with_suffix("").parts): path
        for path in PACKAGE_DIRECTORY.rglob("*.py")
    }
    assert {name.partition(".")[0] for name in paths} == LAYER_INDICES.keys()
    violations = {name: find_upward_imports(name, path.read_text("utf-8")) for name, path in paths.items()}
    assert {name: imports for name, imports in violations.items() if imports} == {}


@pytest.mark.parametrize(
    "source", ["from ..cli import main", "from .. import training", "from .. import Recognizer", "import inkmath.cli"]
)
def test_upward_import_in_package_initialiser_is_detected(source):
    assert find_upward_imports("models.__init__", source)
