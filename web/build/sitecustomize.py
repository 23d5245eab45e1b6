"""Pyodide's Python imports this module first, in the build and in the browser.

It puts placeholders in `sys.modules` for the modules that Pyodide, NumPy and the standard library import but that
recognition never calls. They, and everything that only they import, then stay out of the library pack.
"""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

_LAPACK_MODULE = "numpy.linalg._umath_linalg"  # 350 kB, which a symbol needs only with a gallery
_UNUSED_MODULES = (
    "asyncio",
    "bz2",
    "compression.zstd",
    "locale",
    "lzma",
    "numpy.lib._datasource",
    "pickle",
    "platform",
    "shutil",
    "sysconfig",
    "tarfile",
)


class PlaceholderModule(ModuleType):
    """Each attribute is a class that works in annotations and `except` clauses, and raises when it is called."""

    def __getattr__(self, name: str) -> type[Exception]:
        if name.startswith("__"):
            raise AttributeError(name)

        def raise_import_error(*args: Any, **kwargs: Any) -> NoReturn:
            raise ImportError(f"{self.__name__}.{name} is not in the browser's library: see web/build/sitecustomize.py")

        return type(name, (Exception,), {"__new__": raise_import_error})


class DeferredExtensionModule(ModuleType):
    """Loads the extension module on first use, and raises `ImportError` if the worker has yet to download it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or self.__spec__:
            raise AttributeError(name)
        package = sys.modules[self.__name__.rpartition(".")[0]]
        spec = PathFinder.find_spec(self.__name__, package.__path__)
        if not spec or not spec.loader:
            raise ImportError(f"no module named {self.__name__}")
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        vars(self).update(vars(module))
        return getattr(self, name)


def _add_placeholder(name: str, **attributes: object) -> None:
    sys.modules[name] = PlaceholderModule(name)
    vars(sys.modules[name]).update(attributes)


def _import_javascript_objects() -> None:
    """A memory snapshot requires references to the objects that Pyodide's own modules import, in this order."""
    _javascript_objects.append(import_module("pyodide_js._api").scheduleCallback)
    _javascript_objects.append(import_module("pyodide_js").loadedPackages)


_javascript_objects: list[object] = []
sys.modules[_LAPACK_MODULE] = DeferredExtensionModule(_LAPACK_MODULE)
for _name in _UNUSED_MODULES:
    _add_placeholder(_name)
# Pyodide's start-up uses these attributes.
_add_placeholder("pyodide.webloop", _initialize_event_loop=_import_javascript_objects)
_add_placeholder(
    "pyodide._package_loader",
    SITE_PACKAGES=Path("/lib/python3.14/site-packages"),
    DSO_DIR=Path("/usr/lib"),
    init_loaded_packages=lambda: None,
)
