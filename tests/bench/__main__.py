"""Run benchmarks by name, or all of them: python3 build.py bench [NAME...]."""

import importlib
import json
import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # timings are for one core

NAMES = (
    "peers",
    "runtime",
    "browser_images",
    "speed",
    "drawing",
    "symbols",
    "teaching",
    "pictures",
    "formulas",
    "typeset",
    "capture",
    "photos",
    "documents",
    "modes",
    "editing",
    "davila",
)
NAMES_WITHOUT_DATASETS = ("peers", "runtime", "speed", "drawing")


def main(names):
    from tests.support.datasets import DATA

    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark {', '.join(unknown)}: the names are {', '.join(NAMES)}.")
    for name in names or NAMES:
        print(f"\n# {name}", flush=True)
        if not DATA.exists() and name not in NAMES_WITHOUT_DATASETS:
            print(f"Skipped: it needs the datasets at {DATA}.")
            continue
        for title, metrics in importlib.import_module(f"tests.bench.{name}").measure():
            print(f"{title}: {json.dumps(metrics, ensure_ascii=False)}", flush=True)


main(sys.argv[1:])
