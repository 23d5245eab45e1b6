import base64
import hashlib
import os

import pytest

from inkmath import InputError
from inkmath.cli.deployment import deploy_site, list_site_files
from tests.unit.io.test_atomic_writes import read_tree


def make_site(directory, version):
    """Write a synthetic site, whose service worker lists its files as that of version 0.1.0 does."""
    contents = {name: f"{name} {version}" for name in ("index.html", "inkmath.js", f"assets/page-{version}.js")}
    digests = {name: base64.b64encode(hashlib.sha256(text.encode()).digest()) for name, text in contents.items()}
    listing = ",".join(f'{{path:"{name}",integrity:"sha256-{digest.decode()}"}}' for name, digest in digests.items())
    contents |= {
        "service-worker.js": f"listing:[{listing}]",
        "package.json": f'{{"name": "inkmath", "version": "{version}"}}',
        "types/inkmath.d.ts": version,
    }
    for name, text in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


@pytest.fixture
def old_site(tmp_path):
    return make_site(tmp_path / "public", "1")


@pytest.fixture
def new_site(tmp_path):
    return make_site(tmp_path / "built", "2")


@pytest.mark.parametrize("remove_old_assets", [False, True])
def test_earlier_site_is_replaced_and_user_files_survive(old_site, new_site, remove_old_assets):
    user_files = {"CNAME": b"user", "assets/logo.png": b"user"}
    for name, data in user_files.items():
        (old_site / name).write_bytes(data)
    deploy_site(list_site_files(new_site), old_site, force=False, remove_old_assets=remove_old_assets)
    old_assets = {} if remove_old_assets else {"assets/page-1.js": b"assets/page-1.js 1"}
    assert read_tree(old_site) == read_tree(new_site) | user_files | old_assets


@pytest.mark.parametrize("name", ["index.html", "package.json", "service-worker.js"])
def test_user_file_inside_earlier_site_needs_force(old_site, new_site, name):
    (old_site / name).write_text('{"name": "user"}')
    expected = read_tree(old_site)
    with pytest.raises(InputError, match="--force"):
        deploy_site(list_site_files(new_site), old_site, force=False)
    assert read_tree(old_site) == expected
    deploy_site(list_site_files(new_site), old_site, force=True)
    assert (old_site / name).read_bytes() == (new_site / name).read_bytes()


def test_failed_write_leaves_earlier_site(old_site, new_site, monkeypatch):
    expected, descriptors = read_tree(old_site), []

    def fill_disk(descriptor):
        descriptors.append(descriptor)
        if len(descriptors) == 5:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_disk)
    with pytest.raises(InputError, match="No space left"):
        deploy_site(list_site_files(new_site), old_site, force=False)
    assert read_tree(old_site) == expected


def test_site_takes_the_assets_that_it_lacks_from_the_shared_site(old_site, new_site, tmp_path):
    expected = read_tree(new_site)
    (new_site / "assets/page-2.js").move_into(old_site / "assets")
    deploy_site(list_site_files(new_site, old_site), tmp_path / "deployed", force=False)
    assert read_tree(tmp_path / "deployed") == expected
