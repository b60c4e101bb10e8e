"""Morphological analyses in Oflazer's notation, and files of them.

    art+Verb^DB+Verb+Caus^DB+Verb+Pass+Pos+Fut+A3sg

Derivation boundaries (^DB) separate the inflectional groups. As in the paper's Figure 1, the word's
tag is that of its last group, and a group is named by its features without the tag: Caus, then
Pass+Pos+Fut+A3sg. A file has a word and its analyses on each line, the right one first.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from frustrating.corpus.normalize import compose, lower_case
from frustrating.corpus.readers.lines import name_of, read_lines
from frustrating.errors import DataError
from frustrating.files import PathLike

_QUOTED = re.compile('^"(.+)"$')
_ANALYSIS = re.compile(r"(.+?)\+([A-Z][a-z]\S*)")
BOUNDARY = "^DB+"


class Token(NamedTuple):
    """A word's annotation. An empty field is unknown."""

    root: str = ""
    tag: str = ""
    groups: tuple[str, ...] = ()
    morphs: tuple[str, ...] = ()
    relation: str = ""
    head: int = 0  # counted from 1, with 0 for none


Parse = tuple[Token, ...]


def read_analysis(text: str) -> Token | None:
    """`None` if the text is not an analysis."""
    if not (match := _ANALYSIS.fullmatch(text)):
        return None
    groups = [group.partition("+") for group in match[2].split(BOUNDARY)]
    return Token(match[1], groups[-1][0], tuple(features for *_, features in groups if features))


def read_analyses(path: PathLike, encoding: str | None) -> dict[str, str]:
    """Each word's commonest analysis, both as it is written and in lower case."""
    as_written: defaultdict[str, Counter[str]] = defaultdict(Counter)
    lowered: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for number, line in read_lines(path, encoding):
        match [_QUOTED.sub(r"\1", cell) for cell in compose(line).split()[:2]]:
            case [word, analysis] if read_analysis(analysis):
                as_written[word][analysis] += 1
                lowered[lower_case(word, "turkish")][analysis] += 1
            case [] | [_]:  # a sentence's end, or a word with no analysis
                pass
            case [word, analysis] if not _is_markup_or_unknown(word, analysis):
                raise DataError(
                    f"{name_of(path)}:{number}: Expected a word and its analysis, such as "
                    f"'evler ev+Noun+A3pl+Pnon+Nom', not {line!r:.60}."
                )
    if not as_written:
        raise DataError(
            f"{name_of(path)} holds no analyses. A line is a word, a space and its analysis, such "
            "as 'evler ev+Noun+A3pl+Pnon+Nom'."
        )
    return {word: seen.most_common(1)[0][0] for word, seen in (lowered | as_written).items()}


def _is_markup_or_unknown(word: str, analysis: str) -> bool:
    return word.startswith(("<", "#")) or "?" in analysis or "UNKNOWN" in analysis.upper()


def look_up(word: str, analyses: dict[str, str]) -> Token:
    analysis = analyses.get(word) or analyses.get(lower_case(word, "turkish"), "")
    return read_analysis(analysis) or Token(word, "?", ("?",))
