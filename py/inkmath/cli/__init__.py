"""The `inkmath` command. A subcommand's module is imported only when it runs."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

from ..errors import InputError
from .arguments import build_parser
from .common import print_error


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        module = importlib.import_module(f"{__name__}.{arguments.module}")
        status: int = module.run(arguments)
        sys.stdout.flush()
        return status
    except ModuleNotFoundError as error:
        if arguments.module not in ("train", "experiment"):
            raise
        print_error(f"training needs {error.name}: install inkmath with its extra, as pip install '.[training]'")
    except BrokenPipeError:  # the consumer, such as head, closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print_error(str(error))
    except KeyboardInterrupt:
        return 130
    return 1
