"""Save and restore the state of the training loop."""

import io
from pathlib import Path
from typing import Any

import jax
import numpy as np

from ..io.files import write_file


def save_checkpoint(path: Path, step_count: int, state: Any) -> None:
    """Atomically write the pytree `state`, as it is after `step_count` steps."""
    file = io.BytesIO()
    np.savez(file, step_count, *jax.tree.leaves(state))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, file.getvalue())


def restore_checkpoint[State](path: Path | None, initial_state: State) -> tuple[int, State]:
    """Return the saved step count and state, or 0 and `initial_state` if there is no file at `path`.

    The saved state must have the same pytree structure as `initial_state`.
    """
    if not path or not path.exists():
        return 0, initial_state
    with np.load(path) as archive:
        step_count, *leaves = (archive[name] for name in archive.files)
    return int(step_count), jax.tree.unflatten(jax.tree.structure(initial_state), leaves)
