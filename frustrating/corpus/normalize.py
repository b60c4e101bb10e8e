"""The spellings under which words are compared."""

import unicodedata

_DOTLESS_I_LANGUAGES = frozenset({"turkish", "azerbaijani"})


def compose(word: str) -> str:
    """One spelling for composed and decomposed accents."""
    return unicodedata.normalize("NFC", word)


def lower_case(word: str, language: str | None = None) -> str:
    word = compose(word)
    if language in _DOTLESS_I_LANGUAGES:
        word = word.replace("I", "ı")
    # Python alone would give İ a combining dot that no lower-case text has.
    return word.replace("İ", "i").lower()
