"""Correct the spelling of recognised prose with a PDF's text layer.

The pixels decide where the words are. A text layer can be garbled or come from poor OCR, so it replaces only a word
that is doubtful, or one that differs in its accents.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from ..errors import InputError

_COMBINING_ACCENTS = {
    "´": "\u0301", "`": "\u0300", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "˝": "\u030b", "ˇ": "\u030c",
    "˘": "\u0306", "˚": "\u030a", "¸": "\u0327",
}  # fmt: skip
_ACCENTED_LETTER = re.compile(f"([{''.join(_COMBINING_ACCENTS)}])([A-Za-zı])")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}
_LIGATURE_LETTERS = re.compile("ff[il]?|f[il]")  # the layer of an old PDF omits these, or has control codes for them
_MIN_SIMILARITY = 0.6
_MIN_OVERLAP = 0.75  # of the union of two words' extents, for the layer's to replace a dissimilar one
_MAX_WORD_LENGTH = 100


def compose_accents(text: str) -> str:
    """Join each spacing accent with the letter after it, as TeX sets them, and spell ligatures out."""
    text = _ACCENTED_LETTER.sub(lambda match: match[2].replace("ı", "i") + _COMBINING_ACCENTS[match[1]], text)
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))


class TextLayer:
    """The words of a page, by position.

    Args:
        runs: Each has a `text` of one or more words on one line, and a `box`.
    """

    def __init__(self, runs: Iterable[Mapping[str, Any]]) -> None:
        words = []
        try:
            for run in runs:
                x0, y0, x1, y1 = map(float, run["box"])
                pitch = (x1 - x0) / max(len(run["text"]), 1)
                for match in re.finditer(r"\S+", run["text"]):
                    words.append(((y0 + y1) / 2, x0 + match.start() * pitch, x0 + match.end() * pitch, match[0]))
        except KeyError, TypeError, ValueError:
            raise InputError("each run of text_layer must have a string 'text' and a 'box' of four numbers") from None
        words.sort()
        self._texts = [compose_accents(word[3]) for word in words]
        self._centres, self._lefts, self._rights = np.array([word[:3] for word in words]).reshape(-1, 3).T

    def __len__(self) -> int:
        return len(self._texts)

    def correct_word(self, word: str, box: list[float], is_doubtful: bool) -> str:
        """Return the layer's spelling of `word`, or `word` itself. `box` spans its line's cap height and descenders."""
        x0, y0, x1, y1 = box
        start, stop = self._centres.searchsorted([y0, y1]).tolist()
        lefts, rights = self._lefts[start:stop], self._rights[start:stop]
        overlaps = np.minimum(rights, x1) - np.maximum(lefts, x0)
        unions = np.maximum(rights, x1) - np.minimum(lefts, x0)
        nearby = np.flatnonzero(overlaps > -2 * (y1 - y0))  # positions within a run are estimates
        candidates = dict(zip([self._texts[start + i] for i in nearby], (overlaps / unions)[nearby], strict=True))
        if word in candidates or not candidates.keys().isdisjoint(_list_spellings_without_ligatures(word)):
            return word
        scores = {}
        for text, overlap in candidates.items():
            if not text.isprintable() or "\ufffd" in text or len(text) > _MAX_WORD_LENGTH:
                continue
            if _remove_accents(text) == _remove_accents(word) and not text.isascii():
                return text
            if is_doubtful:
                similarity = SequenceMatcher(None, word.lower(), text.lower()).ratio()
                is_other_script = text[0].isalpha() and not text[0].isascii()
                is_related = is_other_script or similarity >= _MIN_SIMILARITY / 2
                if similarity >= _MIN_SIMILARITY or (is_related and overlap > _MIN_OVERLAP):
                    scores[text] = similarity + overlap / 2
        return max(scores, key=scores.__getitem__, default=word)


def _list_spellings_without_ligatures(word: str) -> list[str]:
    parts = _LIGATURE_LETTERS.split(word)
    return ["".join(parts), max(parts, key=len)]


def _remove_accents(text: str) -> str:
    return "".join(code for code in unicodedata.normalize("NFD", text) if not unicodedata.combining(code))
