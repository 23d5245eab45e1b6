"""`inkmath search`."""

import os
from argparse import Namespace

from ..search import Hit, search
from .common import create_recognizer, print_error, print_json, show_page_progress


def run(arguments: Namespace) -> int:
    """Print the hits. Return the exit status: 1 if a file could not be recognised, else 0."""
    with show_page_progress() as progress:
        result = search(
            arguments.query,
            arguments.paths,
            recognizer=create_recognizer(arguments),
            cache=arguments.cache,
            progress=progress,
            jobs=arguments.jobs or os.process_cpu_count() or 1,
        )
    for message in result.unreadable:
        print_error(message)
    for hit in result.hits:
        if arguments.json:
            print_json({"file": hit.path, "latex": hit.latex, "score": hit.score, "page": hit.page, "box": hit.box})
        else:
            print(_format_hit(hit))
    return int(bool(result.unreadable))


def _format_hit(hit: Hit) -> str:
    location = [f"page {hit.page}", ",".join(f"{value:g}" for value in hit.box)] if hit.box else []
    return "\t".join([hit.path, hit.latex, *location])
