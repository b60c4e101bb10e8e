"""The spellings under which words are compared."""

import unicodedata

from frustrating.errors import check_choice

# nltk's Snowball languages, listed here because importing nltk takes most of a second.
STEMMED_LANGUAGES = (
    *("arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian"),
    *("italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish"),
)
LANGUAGES = (*STEMMED_LANGUAGES, "azerbaijani", "chinese", "japanese", "turkish")
_DOTLESS_I_LANGUAGES = frozenset({"turkish", "azerbaijani"})


def check_language(language: object) -> str | None:
    if language is None:
        return None
    name = str(language).lower()
    check_choice("language", name, LANGUAGES)
    return name


def compose(word: str) -> str:
    """One spelling for composed and decomposed accents."""
    return unicodedata.normalize("NFC", word)


def lower_case(word: str, language: str | None = None) -> str:
    word = compose(word)
    if language in _DOTLESS_I_LANGUAGES:
        word = word.replace("I", "ı")
    # Python alone would give İ a combining dot that no lower-case text has.
    return word.replace("İ", "i").lower()
