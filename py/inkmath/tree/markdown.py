"""Write LaTeX as Markdown's mathematics."""


def to_markdown(latex: str, tag: str | None = None, is_display: bool = False) -> str:
    """Return `latex` inside `$...$`, or inside `$$...$$` if `is_display` or it has an equation number, `tag`."""
    if tag is not None:
        return f"$${latex} \\tag{{{tag}}}$$"
    if latex.endswith(" "):  # a control space: Markdown does not end mathematics at a dollar sign after a space
        latex += "{}"
    delimiter = "$$" if is_display else "$"
    return f"{delimiter}{latex}{delimiter}" if latex else ""
