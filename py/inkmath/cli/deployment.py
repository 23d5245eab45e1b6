"""Copy the built site into a directory that may hold an earlier site and the user's own files."""

import base64
import hashlib
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ..io.files import write_files
from ..io.json_text import parse_json
from .outputs import check_output

_SERVICE_WORKER = "service-worker.js"
_LIBRARY = "inkmath.js"
# These refer to other files, so they are renamed last: a visitor never gets one before what it needs.
_ENTRY_POINTS = (_LIBRARY, "index.html", _SERVICE_WORKER)
_LISTING_ENTRY = re.compile(rb'path:"([^"]+)",integrity:"sha256-([^"]+)"')


def list_site_files(site_directory: Path, shared_directory: Path | None = None) -> dict[str, Path]:
    """Return the files of a built site, by their path within it.

    Args:
        site_directory: The built site.
        shared_directory: Another site, which holds the assets that `site_directory` lists but lacks.
    """
    paths = [path for path in site_directory.rglob("*") if path.is_file()]
    files = {path.relative_to(site_directory).as_posix(): path for path in paths}
    shared_files = {name: shared_directory / name for name in _read_digests(site_directory)} if shared_directory else {}
    return shared_files | files


def read_licence_summary(site_directory: Path) -> str:
    """Return the sentence that says which licence the site's weights carry."""
    return (site_directory / "licences.txt").read_text("utf-8").partition("\n")[0]


def deploy_site(
    site_files: Mapping[str, Path], output_directory: Path, *, force: bool, remove_old_assets: bool = False
) -> None:
    """Write every file of the site in one transaction.

    Args:
        site_files: The result of `list_site_files`.
        output_directory: The destination. Files that are not part of the site are kept.
        force: Also replace files that inkmath did not write, or that were edited since.
        remove_old_assets: Delete the assets that only the earlier site used. Open tabs may still request them.
    """
    names = sorted(site_files)
    names.sort(key=lambda name: _ENTRY_POINTS.index(name) if name in _ENTRY_POINTS else -1)
    contents = {output_directory / name: site_files[name].read_bytes() for name in names}
    old_digests = _read_digests(output_directory)
    for name, (path, new_data) in zip(names, contents.items(), strict=True):
        is_replaceable = partial(_is_site_file, name, new_data, old_digests)
        check_output(path, "an unedited file of an inkmath site", is_replaceable, force=force)
    write_files(contents)
    if remove_old_assets:
        for path in output_directory.glob("assets/*"):
            old_digest = old_digests.get(f"assets/{path.name}")
            if path not in contents and old_digest and old_digest == _compute_digest(path.read_bytes()):
                path.unlink()


def _read_digests(directory: Path) -> dict[str, bytes]:
    """Return the SHA-256 of each file that the service worker lists, or nothing if the worker is not inkmath's."""
    path = directory / _SERVICE_WORKER
    entries = _LISTING_ENTRY.findall(path.read_bytes()) if path.is_file() else []
    digests = {name.decode(errors="replace"): digest for name, digest in entries}
    return digests if _LIBRARY in digests else {}


def _compute_digest(data: bytes) -> bytes:
    return base64.b64encode(hashlib.sha256(data).digest())


def _is_site_file(name: str, new_data: bytes, old_digests: dict[str, bytes], data: bytes) -> bool:
    """Return whether `data`, the existing content of the file `name`, is that of this site or of the earlier one."""
    if data == new_data:
        return True
    if name in old_digests:
        return _compute_digest(data) == old_digests[name]
    if not old_digests:
        return False
    # The service worker lists neither itself nor the files of the npm package.
    if name == "package.json":
        manifest = parse_json(data)
        return isinstance(manifest, dict) and manifest.get("name") == "inkmath"
    if name.startswith("examples/"):
        return _LIBRARY.encode() in data
    return name == _SERVICE_WORKER or name.startswith("types/")
