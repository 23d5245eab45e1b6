"""The argument parser of the `inkmath` command."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from ..catalogue import VOCABULARIES
from ..datasets.provenance import SOURCES, UNSTATED
from ..features import INK_FEATURE_EXTRACTORS
from ..models import MODEL_COMPONENTS
from ..models.classifier import CLASSIFIER_TYPES
from ..recognizer import MODES


def _make_number_type(convert: Callable[[str], float], minimum: float, maximum: float = 1e9) -> Callable[[str], float]:
    def parse_number(text: str) -> float:
        value = convert(text)
        if not minimum <= value <= maximum:
            raise ArgumentTypeError(f"must be from {minimum:g} to {maximum:g}, got {text}")
        return value

    return parse_number


def build_parser() -> ArgumentParser:
    """Return the parser. Each subcommand sets `module`, the name of the module whose `run` executes it."""
    parser = ArgumentParser(
        "inkmath", description="Handwritten and typeset mathematics to LaTeX, Typst, Unicode, MathML and Markdown."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, summary: str, module: str | None = None) -> ArgumentParser:
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(module=module or name)
        return subparser

    recognize = add_command("recognize", "recognise symbols, formulas or pages in InkML, JSON, image or PDF files")
    recognize.add_argument("files", nargs="+", metavar="FILE", help="a file or a directory")
    recognize.add_argument(
        "--top", type=_make_number_type(int, 1), default=10, metavar="N", help="candidates for each symbol (10)"
    )

    evaluate = add_command("evaluate", "score the recogniser on labelled data")
    evaluate.add_argument("data", nargs="+", metavar="DATA", help="a file, directory or archive of a dataset")
    evaluate.add_argument("--report", type=Path, metavar="DIR", help="write an HTML page, and .lg files for formulas")
    evaluate.add_argument("--junk", action="store_true", help="add runs of strokes that are no symbol")
    evaluate.add_argument("--true-grouping", action="store_true", help="give formula mode each symbol's strokes")

    label = add_command("label", "label many symbols from the few in a gallery; prints CSV, lowest confidence first")
    label.add_argument("files", nargs="+", metavar="FILE", help="a file or a directory")
    label.add_argument("--out", type=Path, metavar="FILE", help="merge the examples and the guesses into this gallery")
    label.add_argument(
        "--accept",
        type=_make_number_type(float, 0, 1),
        metavar="CONFIDENCE",
        help="with --out, store guesses of at least this confidence (0 to 1) as labels",
    )

    search = add_command("search", "find the formulas that hold a subexpression in PDFs, images and ink files")
    search.add_argument("query", metavar="QUERY", help="LaTeX, with ? for any subexpression")
    search.add_argument("paths", nargs="+", metavar="PATH")
    search.add_argument("--cache", metavar="DIR", help="the directory of the result cache (~/.cache/inkmath)")
    search.add_argument("--jobs", type=_make_number_type(int, 1), metavar="N", help="processes (one for each core)")

    recognize.add_argument("--mode", choices=MODES, default="auto", help="auto chooses for each file (auto)")
    evaluate.add_argument("--mode", choices=["symbol", "formula"], default="symbol")
    for subparser in (recognize, evaluate):
        subparser.add_argument(
            "--vocabulary",
            metavar="NAME|FILE",
            help=f"{', '.join(VOCABULARIES)}, or a file with a command or character on each line",
        )
    for subparser in (recognize, evaluate, label, search):
        subparser.add_argument(
            "--model",
            action="append",
            default=[],
            metavar="FILE",
            help="replaces the model component of the same name; may be repeated",
        )
        subparser.add_argument("--gallery", required=subparser is label, metavar="FILE", help="taught examples")
        subparser.add_argument("--json", action="store_true", help="one JSON object a line")

    train = add_command("train", "fit a model file; if it is interrupted, the same command resumes it")
    _add_training_arguments(train)
    experiment = add_command("experiment", "rerun Davila's experiments and write a report")
    experiment.add_argument(
        "directory", type=Path, metavar="DIR", help="holds train, train-removed, test2012, test2013 and test2014"
    )
    experiment.add_argument(
        "--report", type=Path, required=True, metavar="DIR", help="for the page and the four models"
    )
    experiment.add_argument("--small", action="store_true", help="a trial run on a small sample of the data")
    for subparser in (train, experiment):
        subparser.add_argument(
            "--jobs", type=_make_number_type(int, 1), metavar="N", help="scikit-learn fits at a time (1)"
        )

    serve = add_command("serve", "serve the page on this machine", "site")
    serve.add_argument("--port", type=_make_number_type(int, 0, 65535), help="8000, or a free one if that is taken")
    site = add_command("site", "write the page into a directory, for any static host")
    site.add_argument("directory", type=Path, metavar="DIR")
    site.add_argument("--commercial", action="store_true", help="only weights that allow commercial use")
    for subparser in (evaluate, label, train, experiment, site):
        subparser.add_argument(
            "--force", action="store_true", help="replace an input, or a file that this command did not write"
        )
    return parser


def _add_training_arguments(train: ArgumentParser) -> None:
    train.add_argument(
        "data", nargs="*", metavar="DATA", help="a file, directory or archive of labelled ink, or a gallery"
    )
    train.add_argument("--out", type=Path, required=True, metavar="FILE")
    train.add_argument(
        "--source",
        action="append",
        default=[],
        metavar="[PATH=]NAME",
        help="the origin of the data under PATH, or of all data that names none, for the model's credits: "
        f"{', '.join(name for name in SOURCES if name != UNSTATED)}; may be repeated",
    )
    train.add_argument(
        "--part",
        choices=MODEL_COMPONENTS,
        default="symbol",
        help="the model component; those for images render their own data",
    )
    train.add_argument("--features", choices=list(INK_FEATURE_EXTRACTORS), default="default")
    train.add_argument("--classifier", choices=CLASSIFIER_TYPES, default="mlp")
    train.add_argument(
        "--grid-search", action="store_true", help="choose the classifier's hyperparameters on held-out writers"
    )
    train.add_argument("--catalogue", action="store_true", help="add synthetic ink for every symbol of the catalogue")
    train.add_argument("--junk", action="store_true", help="add a class for runs of strokes that are no symbol")
    train.add_argument("--without-writers", nargs="+", default=[], metavar="NAME")
    train.add_argument(
        "--steps", type=_make_number_type(int, 2), metavar="N", help="the number of training steps of a network"
    )
    train.add_argument(
        "--hold-out", action="store_true", help="leave out a tenth of the formulas' writers, to choose settings on"
    )
    train.add_argument(
        "--latex", action="append", default=[], metavar="FILE", help="JSON lines of LaTeX for the synthetic writer"
    )
    train.add_argument("--initial-model", type=Path, metavar="FILE", help="a formula model to continue training")
    train.add_argument("--seed", type=_make_number_type(int, 0), default=0)
    noise = train.add_argument_group("Perlin-noise copies, for the scikit-learn classifiers")
    noise.add_argument(
        "--balance",
        type=_make_number_type(float, 0, 10),
        default=0.0,
        metavar="T",
        help="fill each class to T times the largest",
    )
    noise.add_argument("--map-size", type=_make_number_type(int, 1, 8), default=2, metavar="N")
    noise.add_argument("--layers", type=_make_number_type(int, 1, 4), default=2, metavar="N")
    noise.add_argument("--displacement", type=_make_number_type(float, 0, 1), default=0.1, metavar="FRACTION")
