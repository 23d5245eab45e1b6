"""Runs in Pyodide under Node: selects the model files of a site, and states their licences."""

import json
from pathlib import Path
from typing import NamedTuple

from inkmath.models import deserialise_model
from inkmath.models.serialisation import WEIGHTS_DIRECTORY

COMMERCIAL_DIRECTORY = WEIGHTS_DIRECTORY / "commercial"


class ModelFile(NamedTuple):
    """A model file, and the `name` and `licence` of each of its training sources."""

    path: Path
    sources: list[dict[str, str]]

    def has_licence(self, substring: str) -> bool:
        """Return whether the licence of any source contains `substring`."""
        return any(substring in source["licence"] for source in self.sources)

    @property
    def is_non_commercial(self) -> bool:
        """Whether any source forbids commercial use."""
        return self.has_licence("-NC-")


def _load_model_files(paths: list[Path]) -> dict[str, ModelFile]:
    models = [(path, deserialise_model(path.read_bytes())) for path in paths]
    return {model.component: ModelFile(path, model.header["sources"]) for path, model in models}


def _select_model_files(custom_files: dict[str, ModelFile], is_commercial: bool) -> dict[str, ModelFile]:
    """For a commercial site, replace each non-commercial component with its commercial weights, or omit it."""
    shipped_files = _load_model_files(sorted(WEIGHTS_DIRECTORY.glob("*.npz")))
    if is_commercial:
        shipped_files |= _load_model_files(sorted(COMMERCIAL_DIRECTORY.glob("*.npz")))
        shipped_files = {name: file for name, file in shipped_files.items() if not file.is_non_commercial}
    return shipped_files | custom_files


def _summarise_licences(files: dict[str, ModelFile]) -> str:
    if restricted_names := [name for name, file in files.items() if file.is_non_commercial]:
        return f"The weights are for NON-COMMERCIAL use only (CC BY-NC-SA: {', '.join(restricted_names)})."
    if unknown_names := [name for name, file in files.items() if file.has_licence("unknown")]:
        return f"The weights of {', '.join(unknown_names)} carry the terms of ink whose licence was not stated."
    return "The weights allow commercial use, with the credits in licences.txt."


def _list_sources(files: dict[str, ModelFile]) -> str:
    lines = []
    for name, file in files.items():
        lines += ["", f"`{name}` was trained on:"]
        lines += [f"- {source['name']}: {source['licence']}" for source in file.sources]
    return "\n".join(lines)


def select_weights(models: list[str], is_commercial: bool) -> str:
    """Return JSON that describes the site's weights.

    Args:
        models: The paths of files that replace shipped components.
        is_commercial: Leave out everything non-commercial. A custom `symbol` model without such sources implies it.

    Returns:
        `paths` by component, `isCommercial`, and a `licenceStatement` whose first line is a summary;
        or only an `error`.
    """
    custom_files = _load_model_files([Path(model) for model in models])
    if is_commercial and (names := [name for name, file in custom_files.items() if file.is_non_commercial]):
        return json.dumps({"error": f"--commercial: the {names[0]} model was trained on non-commercial data"})
    is_commercial |= "symbol" in custom_files and not custom_files["symbol"].is_non_commercial
    files = _select_model_files(custom_files, is_commercial)
    if "symbol" not in files:
        return json.dumps({"error": "--commercial needs py/inkmath/weights/commercial/symbol.npz"})
    return json.dumps(
        {
            "paths": {name: str(file.path) for name, file in files.items()},
            "isCommercial": not any(file.is_non_commercial for file in files.values()),
            "licenceStatement": f"{_summarise_licences(files)}\n{_list_sources(files)}\n",
        }
    )
