"""What the cells of a column show it to be."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import Any

from frustrating.corpus.schemes import PLACEHOLDERS, looks_like_tag

FEATURE = re.compile(r"[^\s=]+=\S+|[UB]\d\d:\S+")
"""An attribute as CRFsuite's or CRF++'s users write it."""

_CHUNK_TAG = re.compile(r"O|[A-Z]-(?:NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|PC|NC|VC)")


class TagKind(IntEnum):
    """Of several columns of tags, the lowest kind is the one to learn."""

    ENTITIES = 0
    NUMBERS = 1  # the names of classes may be anything
    CHUNKS = 2
    OTHER = 3  # such as parts of speech, or not tags at all


def tag_kind(cells: Iterable[Any]) -> TagKind:
    counts = Counter(str(cell) for cell in cells if cell not in (None, ""))
    if counts and all(cell.removeprefix("-").isdecimal() for cell in counts):
        return TagKind.NUMBERS
    # Slots without prefixes show themselves only by their outside tag, which is always common.
    if _tag_share(counts) < 1 / 6:
        return TagKind.OTHER
    is_chunks = set(counts) != {"O"} and all(map(_CHUNK_TAG.fullmatch, counts))
    return TagKind.CHUNKS if is_chunks else TagKind.ENTITIES


def tag_share(cells: Iterable[str]) -> float:
    """The share of cells like `O` and `B-city`, leaving aside those like `_`."""
    return _tag_share(Counter(cells))


def _tag_share(counts: Counter[str]) -> float:
    total = sum(count for cell, count in counts.items() if cell not in PLACEHOLDERS)
    return sum(count for cell, count in counts.items() if looks_like_tag(cell)) / (total or 1)


def has_span_tag(cells: Iterable[Any]) -> bool:
    return any(
        type(cell) is str and cell not in ("O", "others") and looks_like_tag(cell) for cell in cells
    )


def are_ids(cells: Sequence[str]) -> bool:
    """Whether all the cells are like `7`, `2-14` or `doc.s3`. A column of words never is."""
    return len(cells) > 1 and all(any(map(str.isdecimal, cell)) for cell in cells)


def has_several_tags(cell: str) -> bool:
    """Unlike `B-Job Title`, which is one."""
    return any(map(looks_like_tag, cell.split()[1:]))


def comes_in_runs(cells: Sequence[str]) -> bool:
    """Whether a column is like sentence ids, which repeat or stay blank, and unlike words."""
    repeats = sum(after in (before, "") for before, after in pairwise(cells))
    return len(cells) > 3 and 2 * repeats >= len(cells)


def mostly(findings: Iterable[Any], share: float = 0.5) -> bool:
    """Whether more than that share of them are true."""
    found = list(map(bool, findings))
    return sum(found) > share * len(found)
