"""The merge rule, for galleries in memory, in files and in the browser's database."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

type MergePolicy = Literal["keep_labels", "replace_labels", "replace_all"]
"""What an incoming example does to a stored one with the same id.

keep_labels: a stored label stays (importing).
replace_labels: an incoming label replaces a stored one (teaching and correcting).
replace_all: the incoming example replaces the stored one, even if it has no label.
"""


class Annotation(NamedTuple):
    """The fields of an `Example` that the merge rule compares."""

    id: str
    label: str | None
    guess: str | None
    confidence: float | None


def select_updates(stored: Mapping[str, Annotation], incoming: Iterable[Annotation], policy: MergePolicy) -> list[int]:
    """Return the indices in `incoming` of the examples to store: at most one for each id, and none that is unchanged.

    Args:
        stored: The stored annotations by id. It needs only the ids that occur in `incoming`.
        incoming: Applied in order, so the rule also holds between two of them with the same id.
        policy: See `MergePolicy`.
    """
    updates: dict[str, tuple[int, Annotation]] = {}
    for index, annotation in enumerate(incoming):
        current = updates[annotation.id][1] if annotation.id in updates else stored.get(annotation.id)
        if current is None or _should_replace(current, annotation, policy):
            updates[annotation.id] = index, annotation
    return [index for index, annotation in updates.values() if annotation != stored.get(annotation.id)]


def _should_replace(current: Annotation, incoming: Annotation, policy: MergePolicy) -> bool:
    if policy == "replace_all":
        return True
    if current.label is not None:
        return policy == "replace_labels" and incoming.label is not None
    return incoming.label is not None or incoming.guess is not None
