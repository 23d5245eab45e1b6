"""Write a layout tree in every output format, and convert typed LaTeX to them."""

import re
from collections.abc import Collection

from ..errors import InputError
from ..tree import Row, collect_packages, to_json, to_latex, to_mathml, to_typst, to_unicode
from ..tree.markdown import to_markdown
from ..tree.nodes import Table, iter_descendants
from .results import Markup

_SYMBOL_INDEX_ATTRIBUTE = re.compile(r' data-symbol="\d+"(?=[^<>]*>)')


def write_markup(tree: Row, tag: str | None = None) -> Markup:
    """Return `tree` in every format. Only Markdown includes `tag`, the equation number."""
    latex = to_latex(tree)
    is_display = any(isinstance(node, Table) for node in iter_descendants(tree))
    return Markup(
        latex=latex,
        packages=collect_packages(tree),
        typst=to_typst(tree),
        unicode=to_unicode(tree),
        mathml=to_mathml(tree),
        markdown=to_markdown(latex, tag, is_display),
        tag=tag,
        tree=to_json(tree),
        preview=to_mathml(tree, marked=True),
    )


def convert(latex: str, extra_commands: Collection[str] = ()) -> Markup:
    """Convert math-mode LaTeX to every format. No model is loaded.

    Args:
        latex: The formula, with or without its dollar signs. It may hold Unicode notation and a `\\tag`.
        extra_commands: Commands outside the catalogue to accept as symbols.

    Raises:
        InputError: `latex` is malformed, has an unknown command, or is too long or too deeply nested.
    """
    from ..tree.latex_parser import parse_tagged_latex  # the browser downloads it on first use

    if not isinstance(latex, str):
        raise InputError(f"latex must be a string, got {type(latex).__name__}")
    markup = write_markup(*parse_tagged_latex(latex, extra_commands))
    return markup._replace(preview=_SYMBOL_INDEX_ATTRIBUTE.sub("", markup.preview))
