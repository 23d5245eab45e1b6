"""Find a Chromium for the tests, or install one: python -m tests.support.browser."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_browser(playwright):
    """INKMATH_BROWSER, a browser on PATH, or Playwright's own."""
    if browser_path := os.environ.get("INKMATH_BROWSER"):
        return browser_path
    return next(filter(None, map(shutil.which, (*BROWSER_NAMES, playwright.chromium.executable_path))), None)


def launch_browser(playwright, **options):
    path = find_browser(playwright)
    if not path:
        raise RuntimeError("no Chromium found: run python3 build.py test, or set INKMATH_BROWSER")
    return playwright.chromium.launch(executable_path=path, **options)


def main():
    with sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        if not find_browser(playwright) and is_root and Path("/etc/debian_version").exists():
            subprocess.run("apt-get update -qq && apt-get install -qq -y --no-install-recommends chromium", shell=True)
        if not find_browser(playwright):
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])
        if not find_browser(playwright):
            sys.exit("Could not install a browser. Install Chromium, or set INKMATH_BROWSER to its path.")


if __name__ == "__main__":
    main()
