"""What a field or column holds (words, tags, ids...), judged by its name or by its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from frustrating.corpus.schemes import PLACEHOLDERS, looks_like_tag
from frustrating.options.reading import Field, ReadOptions

# The names that each thing goes by, best first.
_TOKENS = ("tokens", "words", "token", "word", "form", "seq_in")
_TEXT = ("annot_utt", "text", "utt", "utterance", "sentence", "query", "content", "data")
_TAGS = (
    *("tags", "ner_tags", "labels", "slots", "slot_labels", "slot_tags", "ner", "seq_out"),
    *("tag", "ner_tag", "label", "slot", "bio", "iob", "bio_tag", "iob_tag", "entity"),
)
_POS = ("pos_tags", "upos", "pos")  # the tags only where nothing else is
_SPANS = ("spans", "entities", "ents", "annotations", "labels", "label", "slots")
_DOMAIN = ("domain", "scenario")
_PART = ("partition", "split")

FEATURE = re.compile(r"[^\s=]+=\S+|[UB]\d\d:\S+")
"""An attribute as CRFsuite's or CRF++'s users write it."""

_CHUNK_TAG = re.compile(r"O|[A-Z]-(?:NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|PC|NC|VC)")


class Roles(NamedTuple):
    """The fields whose names say that they may hold each thing, as the file spells them."""

    tokens: tuple[str, ...]
    text: tuple[str, ...]
    tags: tuple[str, ...]
    pos: tuple[str, ...]
    spans: tuple[str, ...]
    domain: str | None
    intent: str | None
    part: str | None
    others: tuple[tuple[str, str], ...]  # the rest, each with its name as an extra column

    @property
    def words(self) -> tuple[str, ...]:
        return self.tokens + self.text

    @property
    def annotations(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.tags + self.spans + self.pos))

    @property
    def n_known(self) -> int:
        """How many of the roles some field has. The more, the likelier a row is a header."""
        return sum(map(bool, (self.words, self.annotations, self.domain, self.intent, self.part)))


def plain_name(name: str) -> str:
    """One spelling for `NER Tags`, `ner-tags` and `ner_tags`."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def find_field(wanted: Field, names: Sequence[str]) -> str | None:
    """The field of that name, however it is spelled, or else of that number."""
    wanted = str(wanted)
    if wanted in names:
        return wanted
    if wanted.isdecimal() and len(wanted) < 9:
        return names[int(wanted) - 1] if 0 < int(wanted) <= len(names) else None
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


@lru_cache(maxsize=256)
def roles_of(names: tuple[str, ...], options: ReadOptions) -> Roles:
    """The roles by the usual names. A field that an option names has that role to itself."""
    spellings = {plain_name(name): name for name in reversed(names)}
    spellings |= {name: name for name in names if name in spellings}  # "tags" beats "Tags"
    fields = (options.text_field, options.token_field, options.tag_field, options.domain_field)
    named = {field: find_field(field, names) for field in fields if field is not None}

    def find(usual: Iterable[str], field: Field = None) -> tuple[str, ...]:
        if field is not None:
            return tuple(filter(None, [named[field]]))
        found = (spellings[name] for name in usual if name in spellings)
        return tuple(name for name in found if name not in named.values())

    def first(usual: Iterable[str], field: Field = None) -> str | None:
        return next(iter(find(usual, field)), None)

    tokens = find(_TOKENS if options.text_field is None else (), options.token_field)
    text = find(_TEXT, options.text_field)
    tags, spans = find(_TAGS, options.tag_field), find(_SPANS, options.tag_field)
    if options.tag_field is not None and not (text or tokens):
        text = tuple(name for name in tags if plain_name(name) in _TEXT)  # with inline slots
    pos = find(_POS) if options.tag_field is None else ()
    domain, part = first(_DOMAIN, options.domain_field), first(_PART)
    known = (*tokens, *text, *tags, *spans, domain, part)
    others = tuple((name, plain) for plain, name in spellings.items() if name not in known)[::-1]
    return Roles(tokens, text, tags, pos, spans, domain, first(["intent"]), part, others)


class TagKind(IntEnum):
    """Where a file has several columns of tags, the one of the lowest kind is taken."""

    ENTITIES = 0
    NUMBERS = 1  # class numbers, which may stand for entities
    CHUNKS = 2
    OTHER = 3  # such as parts of speech, or not tags at all


def tag_kind(cells: Iterable[Any]) -> TagKind:
    counts = Counter(str(cell) for cell in cells if cell not in (None, ""))
    if counts and all(cell.removeprefix("-").isdecimal() for cell in counts):
        return TagKind.NUMBERS
    # Slots without B- and I- prefixes are recognised by their outside tag, which is always common.
    if tag_share(counts) < 1 / 6:
        return TagKind.OTHER
    is_chunks = set(counts) != {"O"} and all(map(_CHUNK_TAG.fullmatch, counts))
    return TagKind.CHUNKS if is_chunks else TagKind.ENTITIES


def tag_share(cells: Iterable[str]) -> float:
    """The share of cells like `O` and `B-city`, leaving aside those like `_`."""
    counts = Counter(cells)
    total = sum(count for cell, count in counts.items() if cell not in PLACEHOLDERS)
    return sum(count for cell, count in counts.items() if looks_like_tag(cell)) / (total or 1)


def has_span_tag(cells: Iterable[Any]) -> bool:
    """Whether any is like `B-city`."""
    return any(
        type(cell) is str and cell not in ("O", "others") and looks_like_tag(cell) for cell in cells
    )


def are_ids(cells: Sequence[str]) -> bool:
    """Whether all the cells are like `7`, `2-14` or `doc.s3`. A column of words never is."""
    return len(cells) > 1 and all(any(map(str.isdecimal, cell)) for cell in cells)


def has_several_tags(cell: str) -> bool:
    """True of `O B-city`, but not of `B-Job Title`, which is one tag."""
    return any(map(looks_like_tag, cell.split()[1:]))


def comes_in_runs(cells: Sequence[str]) -> bool:
    """Whether a column is like sentence ids, which repeat or stay blank, and unlike words."""
    repeats = sum(after in (before, "") for before, after in pairwise(cells))
    return len(cells) > 3 and 2 * repeats >= len(cells)


def mostly(findings: Iterable[Any], share: float = 0.5) -> bool:
    """Whether more than that share of them are true."""
    found = list(map(bool, findings))
    return sum(found) > share * len(found)
