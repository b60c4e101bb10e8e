"""What is known of a word, and how an analysis in Oflazer's notation spells it.

    art+Verb^DB+Verb+Caus^DB+Verb+Pass+Pos+Fut+A3sg

Derivation boundaries part the inflectional groups. As in the paper's Figure 1, the word's tag is
that of its last group, and a group is known by its features without the tag: Caus, then
Pass+Pos+Fut+A3sg.
"""

import re
from typing import NamedTuple

_ANALYSIS = re.compile(r"(.+?)\+([A-Z][a-z]\S*)")
BOUNDARY = "^DB+"


class Token(NamedTuple):
    """An empty field is unknown."""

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
