"""Unicode normalisation and lower-casing, for comparing words."""

import re
import unicodedata
from typing import Literal

from frustrating.errors import check_choice

# nltk's Snowball languages, listed here because importing nltk takes most of a second.
STEMMED_LANGUAGES = (
    *("arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian"),
    *("italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish"),
)
LANGUAGES = (*STEMMED_LANGUAGES, "azerbaijani", "chinese", "japanese", "turkish")
_DOTLESS_I_LANGUAGES = frozenset({"turkish", "azerbaijani"})
_PLAIN_MARKS = str.maketrans("‘’‚‛ʼ´“”„«»‐‑–—−。、", "''''''\"\"\"\"\"-----.,")
_PIECE_LENGTH = 500
_PIECE = re.compile(rf".{{1,{_PIECE_LENGTH}}}(?=[\x00-\x7f]|$)|.{{{_PIECE_LENGTH}}}", re.DOTALL)


def check_language(language: object) -> str | None:
    if language is None:
        return None
    name = str(language).lower()
    check_choice("language", name, LANGUAGES)
    return name


def compose(word: str) -> str:
    """One spelling for composed and decomposed accents."""
    return word if word.isascii() else _normalize("NFC", word)


def plain_form(word: str) -> str:
    """With straight quotation marks, and ordinary characters for full-width ones and the like."""
    return word if word.isascii() else _normalize("NFKC", word.translate(_PLAIN_MARKS))


def _normalize(form: Literal["NFC", "NFKC"], word: str) -> str:
    # Ordering a run of accents takes time that is quadratic in its length, so long text is
    # normalized in pieces.
    if len(word) <= _PIECE_LENGTH:
        return unicodedata.normalize(form, word)
    return "".join(unicodedata.normalize(form, piece) for piece in _PIECE.findall(word))


def lower_case(word: str, language: str | None = None) -> str:
    if str.isascii(word) and language not in _DOTLESS_I_LANGUAGES:
        return word.lower()
    word = compose(word)
    if language in _DOTLESS_I_LANGUAGES:
        word = word.replace("I", "ı")
    # Python alone would give İ a combining dot that no lower-case text has.
    return word.replace("İ", "i").lower()
