"""`inkmath serve` and `inkmath site`."""

from argparse import Namespace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from ..errors import InputError
from .deployment import deploy_site, list_site_files, read_licence_summary

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent
_DEFAULT_PORT = 8000


class SiteHandler(SimpleHTTPRequestHandler):
    """Serves static files, which pages on other local ports may embed."""

    # The operating system's MIME table often has wrong types for these extensions.
    extensions_map = {".js": "text/javascript", ".wasm": "application/wasm", ".txt": "text/plain; charset=utf-8"}  # noqa: RUF012

    def end_headers(self) -> None:
        """Allow cross-origin requests, and require revalidation."""
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Disable request logging."""


def run(arguments: Namespace) -> int:
    """Write the site to `arguments.directory` if the subcommand has one, or else serve it."""
    site_directory = _find_site_directory()
    if "directory" in arguments:
        source_directory = _find_commercial_directory(site_directory) if arguments.commercial else site_directory
        deploy_site(list_site_files(source_directory, site_directory), arguments.directory, force=arguments.force)
        print(f"Wrote the page to {arguments.directory}")
        print(read_licence_summary(source_directory))
    else:
        _serve_site(site_directory, arguments.port)
    return 0


def _find_site_directory() -> Path:
    """A wheel has the site inside the package, and a checkout has it in dist/."""
    for directory in (_PACKAGE_DIRECTORY / "site", _PACKAGE_DIRECTORY.parent.parent / "dist"):
        if (directory / "inkmath.js").exists():
            return directory
    raise InputError("the page is not built: run python3 build.py build")


def _find_commercial_directory(site_directory: Path) -> Path:
    """A wheel has the commercial site beside the default one. A checkout's dist/ must have been built as one."""
    for directory in (_PACKAGE_DIRECTORY / "site-commercial", site_directory):
        if directory.exists() and "allow commercial use" in read_licence_summary(directory):
            return directory
    raise InputError("the built page has non-commercial weights: run python3 build.py build --commercial")


def _serve_site(site_directory: Path, port: int | None) -> None:
    handler = partial(SiteHandler, directory=str(site_directory))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", _DEFAULT_PORT if port is None else port), handler)
    except OSError:
        if port is not None:
            raise
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    with server:
        print(f"inkmath is at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops it)", flush=True)
        server.serve_forever()
