"""Word properties: what a template can ask of a word. Each is computed once per word type."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from frustrating.errors import TemplateError

CACHED_WORDS = 200_000
"""How many words' properties a model remembers while tagging."""

PLAIN = ("bias", "word", "lower", "nearest", "shape", "long_shape", "digits", "length", "stem")
NUMBERED = ("prefix", "suffix", "cluster", "vector_cluster", "encoder")

REGISTERED: dict[str, Callable[[str], Any]] = {}  # users' own


class WordCache[Value](dict[str, Value]):
    """A function's results, by word. It is about twice as fast to read as an `lru_cache`."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, word: str) -> Value:
        if len(self) > CACHED_WORDS:
            self.clear()
        self[word] = value = self._function(word)
        return value

    def of(self, words: Iterable[str]) -> Iterator[Value]:
        return map(self.__getitem__, words)


class Property(NamedTuple):
    name: str
    argument: str = ""
    column: str = ""  # the extra column that it is asked of, if not the words

    @property
    def source_column(self) -> str:
        """The extra column that it needs, if any."""
        return self.argument if self.name in ("column", "dense") else self.column

    def __str__(self) -> str:
        name = f"{self.column}.{self.name}" if self.column else self.name
        return f"{name}({self.argument})" if self.argument else name


class _Shapes(dict[int, str]):
    """The letter that stands for a character in a shape, worked out on first sight."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        shape = {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "d"}.get(category, character)
        if category in ("Lo", "Lm"):  # scripts without case
            script = unicodedata.name(character, "")[:3]
            shape = {"CJK": "c", "HIR": "h", "KAT": "k"}.get(script, "a")
        self[code] = shape = "" if category[0] == "M" else shape
        return shape


_SHAPES = _Shapes()
_DIGIT = re.compile(r"\d")


@lru_cache(CACHED_WORDS)
def _collapse(long_shape: str) -> str:
    return "".join(letter for letter, _ in groupby(long_shape))


def word_function(
    asked: Property,
    language: str | None,
    clusters: Mapping[str, str],
    nearest: Callable[[str], str],
) -> tuple[Callable[[str], str | None], bool]:
    """The function that computes a property, and whether it takes the word in lower case."""
    size = int(asked.argument) if asked.name in NUMBERED else 0
    match asked.name:
        case "bias":
            return lambda word: "", False
        case "word" | "column":
            return str, False
        case "lower":
            return str, True
        case "nearest":
            return nearest, True
        case "prefix":
            return itemgetter(slice(size)), True
        case "suffix":
            return itemgetter(slice(-size, None)), True
        case "shape":
            return lambda word: _collapse(word.translate(_SHAPES)), False
        case "long_shape":
            return lambda word: word.translate(_SHAPES), False
        case "digits":
            return lambda word: _DIGIT.sub("0", word), True
        case "length":
            return lambda word: str(len(word)), False
        case "cluster" | "vector_cluster":
            return (
                lambda word: (clusters.get(word) or clusters.get(nearest(word), ""))[:size] or None,
                True,
            )
        case "stem":
            from nltk.stem.snowball import SnowballStemmer

            return SnowballStemmer(language).stem, True
    if asked.name not in REGISTERED:
        raise TemplateError(
            f"This model uses the word property {asked.name!r}, which was written in Python. "
            f"Call frustrating.register_property({asked.name!r}, function) before loading it."
        )
    function = REGISTERED[asked.name]
    return lambda word: None if (value := function(word)) is None else str(value), False
