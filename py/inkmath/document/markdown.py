"""Write paragraphs as Markdown. Their text is escaped, so that it never becomes markup, a link or HTML."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

type Segment = str | int
"""Markdown, or the index of a formula."""

_BULLET = "•"
_INLINE_MARKUP = re.compile(r"[\\`*_$|~#]")
# A backslash before a bracket would start a formula in many renderers, so these become character references.
_REFERENCED_CHARACTERS = re.compile(r"<|&(?=#?\w+;)|\](?=[(\[:])|\[(?=\[)")
_NAMED_REFERENCES = {"<": "&lt;", "&": "&amp;"}
_BLOCK_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=>]))")
_BROKEN_WORD = re.compile(r"[^\w-]*[^\W\d_]{2,}-")


class Chunk(NamedTuple):
    """A word, or the index of a formula, and its place in a paragraph."""

    content: Segment
    has_space: bool  # before it
    ends_line: bool


def escape_text(text: str) -> str:
    """Return Markdown that renders as `text` in the middle of a line."""
    text = _INLINE_MARKUP.sub(r"\\\g<0>", text)
    return _REFERENCED_CHARACTERS.sub(lambda match: _NAMED_REFERENCES.get(match[0], f"&#{ord(match[0])};"), text)


def write_paragraph(chunks: Sequence[Chunk], is_heading: bool = False) -> list[Segment]:
    """Return one line of Markdown, in which words that a line break divided are whole again."""
    prefix = "## " if is_heading else ""
    if len(chunks) > 1 and chunks[0].content == _BULLET:
        prefix, chunks = "- ", chunks[1:]
    segments = [escape_text(part) if isinstance(part, str) else part for part in merge_text(_join_chunks(chunks))]
    if isinstance(segments[0], str):
        segments[0] = _BLOCK_MARKER.sub(r"\1\\", segments[0], count=1)
    return [prefix, *segments]


def merge_text(segments: Iterable[Segment]) -> list[Segment]:
    """Concatenate adjacent strings, and drop empty ones."""
    merged: list[Segment] = []
    for is_text, group in groupby(segments, lambda segment: isinstance(segment, str)):
        members = list(group)
        merged += filter(None, ["".join(map(str, members))]) if is_text else members
    return merged


def _join_chunks(chunks: Sequence[Chunk]) -> Iterator[Segment]:
    is_joined = True
    for index, (content, has_space, ends_line) in enumerate(chunks):
        if has_space and not is_joined:
            yield " "
        following = chunks[index + 1].content if index + 1 < len(chunks) else None
        is_joined = False
        if ends_line and isinstance(content, str) and following is not None:
            is_joined = content[-1] in "-–—" and (len(content) > 1 or not has_space)
            is_lower_case = isinstance(following, str) and following[0].islower()
            if is_lower_case and has_space and _BROKEN_WORD.fullmatch(content):
                content = content[:-1]
        yield content
