"""The Hatch build hook that adds the built site to the wheel."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SiteHook(BuildHookInterface):  # type: ignore[type-arg]
    """An editable install serves the checkout's own dist/, so it builds nothing."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Build the default site and the commercial one. The wheel holds the assets that they share only once."""
        if version == "editable":
            return
        build_site = runpy.run_path(str(Path(self.root, "web/build/builder.py")))["build_site"]
        default_directory = Path(self.root, ".cache/site")
        commercial_directory = Path(self.root, ".cache/site-commercial")
        build_site(str(default_directory))
        build_site(str(commercial_directory), is_commercial=True)
        for path in default_directory.glob("assets/*"):  # the name of an asset contains a hash of its content
            (commercial_directory / "assets" / path.name).unlink(missing_ok=True)
        for directory in (default_directory, commercial_directory):
            build_data["force_include"][str(directory)] = f"inkmath/{directory.name}"
