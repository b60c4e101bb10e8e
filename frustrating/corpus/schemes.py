"""Tag schemes: the ways of spelling spans as one tag per token."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Ints
from frustrating.corpus.column import UNKNOWN, Column, code
from frustrating.errors import MAX_LABELS, DataError, check_choice, listing
from frustrating.options.reading import SCHEMES

# The prefixes of a span's first, inner and last token, and of a span of one token.
_PREFIXES = {"bio": "BIIB", "iob1": "IIII", "iobes": "BIES", "bilou": "BILU", "bmes": "BMES"}

PLACEHOLDERS = frozenset({"0", "_", "-", "*"})
"""What some files have in place of the outside tag."""

_PREFIXED = re.compile(r"(?P<mark>[BIESLUM])(?:(?P<gap>[-_])(?P<slot>.+))?", re.I | re.S | re.A)
_SUFFIXED = re.compile(r"(?P<slot>.+)(?P<gap>[-_])(?P<mark>[BIESLUM])", re.I | re.S | re.A)
_SURELY_A_SPAN_TAG = re.compile(r"[BIESLUM][-_]\S.*|[bi][-_]\S+|[^\W\d]\S+[-_][BIES]")
_MOST_TAGS_IN_A_SMALL_SET = 12
_OUTSIDE = frozenset({"o", "other", "others", "outside"})


def looks_like_tag(text: str) -> bool:
    """Whether a cell of an unnamed column is surely a tag: `O` or `B-city`, but not `e-mail`."""
    return text in ("O", "others") or _SURELY_A_SPAN_TAG.fullmatch(text) is not None


class TagError(DataError):
    """A tag that can't be read. A file reader uses `tag` to name the line."""

    def __init__(self, message: str, tag: str = UNKNOWN) -> None:
        super().__init__(message)
        self.tag = tag


class Meaning(NamedTuple):
    """What a tag says of its token."""

    slot: str | None  # None outside every span
    opens: bool  # a span starts here, whatever comes before
    closes: bool  # a span ends here, whatever comes after


@dataclass(frozen=True)
class Scheme:
    name: str = "bio"
    outside: str = "O"
    separator: str = "-"
    lower_case: bool = False
    suffixes: bool = False  # `city-B` for `B-city`

    @property
    def has_spans(self) -> bool:
        return self.name != "token"

    def read(self, tag: str) -> Meaning:
        if tag == UNKNOWN:
            return Meaning(None, False, False)
        if self.name == "token":
            return Meaning(tag, True, True)
        if self.name == "bare":
            return Meaning(None if tag.lower() == self.outside.lower() else tag, False, False)
        if tag == self.outside or tag.lower() in _OUTSIDE:
            return Meaning(None, False, False)
        match = (_SUFFIXED if self.suffixes else _PREFIXED).fullmatch(tag)
        if not match:
            raise TagError(
                f"The tag {tag!r} is neither {self.outside!r} nor a prefix and a slot, like "
                "'B-city'. Correct it, or name the data's scheme with --scheme.",
                tag,
            )
        prefix = match["mark"].upper()
        return Meaning(match["slot"] or "", prefix in "BSU", prefix in "ELSU")

    def spell(self, slot: str | None, first: bool, last: bool, touching: bool = False) -> str:
        """The tag of a token in a span. A `touching` span directly follows one of the same slot."""
        if slot is None:
            return self.outside
        if self.name not in _PREFIXES:
            return slot
        begin, inner, end, single = tuple(_PREFIXES[self.name])
        prefix = (single if last else begin) if first else (end if last else inner)
        if self.name == "iob1" and first and touching:
            prefix = "B"
        pieces = [prefix.lower() if self.lower_case else prefix, slot]
        return self.separator.join(filter(None, pieces[::-1] if self.suffixes else pieces))


class Spans(NamedTuple):
    """A corpus's spans, as arrays over its tokens. They are the same in every scheme."""

    slots: list[str]  # sorted
    slot_ids: Ints  # (tokens,): -1 outside
    first: Bools  # (tokens,): a span starts here
    last: Bools  # (tokens,): a span ends here
    sentence_starts: Ints

    def table(self) -> tuple[Ints, Ints, Ints]:
        """Each span's first token, the token after its last, and its slot's index."""
        starts = np.flatnonzero(self.first)
        return starts, np.flatnonzero(self.last) + 1, self.slot_ids[starts]

    def spell(self, scheme: Scheme) -> Column:
        touching = self.first & (self.slot_ids == _before(self.slot_ids, self.sentence_starts, -1))
        roles = (self.slot_ids + 1) * 8 + self.first * 4 + self.last * 2 + touching
        used = np.bincount(roles) > 0
        slots = [None, *self.slots]
        names = [
            scheme.spell(slots[role // 8], bool(role & 4), bool(role & 2), bool(role & 1))
            for role in np.flatnonzero(used).tolist()
        ]
        types, ids = code(names)
        return Column(types, ids[(used.cumsum() - 1)[roles]], self.sentence_starts)


def find_spans(tags: Column, scheme: Scheme) -> Spans:
    """Read tags as conlleval does: a tag that can't continue the span before it starts one."""
    meanings = [scheme.read(tag) for tag in tags.types]
    slots, slot_ids = _slot_ids(tags, meanings)
    opens = np.array([meaning.opens for meaning in meanings], bool)[tags.ids]
    closes = np.array([meaning.closes for meaning in meanings], bool)[tags.ids]
    still_open = _before(np.where(closes, -1, slot_ids), tags.starts, -1)
    inside = slot_ids >= 0
    continues = inside & ~opens & (slot_ids == still_open)
    return Spans(
        slots, slot_ids, inside & ~continues, inside & ~np.roll(continues, -1), tags.starts
    )


def _slot_ids(tags: Column, meanings: list[Meaning]) -> tuple[list[str], Ints]:
    slots = sorted({meaning.slot for meaning in meanings if meaning.slot is not None})
    index = {None: -1} | {slot: number for number, slot in enumerate(slots)}
    return slots, np.array([index[meaning.slot] for meaning in meanings], np.int32)[tags.ids]


def _before(values: Ints, sentence_starts: Ints, at_start: int) -> Ints:
    """Each token's left neighbour's value."""
    shifted = np.concatenate([[at_start], values], dtype=values.dtype)
    shifted[sentence_starts] = at_start
    return shifted[:-1]


def detect_scheme(tags: Column, name: str | None = None) -> Scheme:
    """The scheme that tags are written in. Given its `name`, only the spelling is detected."""
    counts = dict(zip(tags.types, tags.counts().tolist(), strict=True))
    counts.pop(UNKNOWN, None)
    by_count = sorted(counts, key=lambda tag: (-counts[tag], tag))
    if len(by_count) > MAX_LABELS:
        raise TagError(
            f"There are {len(by_count):,} different tags ({listing(by_count, 4)}), and the limit "
            f"is {MAX_LABELS:,}. Are these the words rather than their tags?",
            by_count[0],
        )
    pattern = max((_PREFIXED, _SUFFIXED), key=lambda each: _n_with_slots(counts, each))
    outside = _outside_tag(by_count, counts, pattern)
    inside = [tag for tag in by_count if tag != outside and tag.lower() not in _OUTSIDE]
    prefixed = [match for tag in inside if (match := pattern.fullmatch(tag))]
    spelling = Scheme("bio", outside)
    if prefixed:
        gap, mark = prefixed[0].group("gap", "mark")
        spelling = Scheme("bio", outside, gap or "-", mark.islower(), pattern is _SUFFIXED)
    if name is None:
        name = _scheme_name(tags, counts, spelling, inside, prefixed)
    check_choice("scheme", name, SCHEMES)
    scheme = replace(spelling, name=name) if name in _PREFIXES else Scheme(name, outside)
    for tag in by_count:
        scheme.read(tag)
    return scheme


def _n_with_slots(counts: dict[str, int], pattern: re.Pattern[str]) -> int:
    """How many tags are like `B-city`, or `city-B`. Parts of speech may end in -S, but not -B."""
    matches = [match for tag in counts if (match := pattern.fullmatch(tag)) and match["slot"]]
    if pattern is _SUFFIXED and not any(match["mark"] in "BIbi" for match in matches):
        return 0
    return sum(counts[match[0]] for match in matches)


def _outside_tag(by_count: list[str], counts: dict[str, int], pattern: re.Pattern[str]) -> str:
    """One of the usual names, or the only tag without a prefix, or a `0` on most tokens."""
    if usual := [tag for tag in by_count if tag.lower() in _OUTSIDE]:
        return usual[0]
    plain = [tag for tag in by_count if not pattern.fullmatch(tag)]
    if len(plain) == 1 and any(map(looks_like_tag, by_count)):
        return plain[0] if plain[0] in (*PLACEHOLDERS, by_count[0]) else "O"
    if plain and plain[0] in PLACEHOLDERS and 2 * counts[plain[0]] > sum(counts.values()):
        return plain[0] if any(tag[0].isalpha() for tag in by_count) else "O"
    return "O"


def _scheme_name(
    tags: Column,
    counts: dict[str, int],
    spelling: Scheme,
    inside: list[str],
    prefixed: list[re.Match[str]],
) -> str:
    if inside and all(tag.removeprefix("-").isdigit() for tag in inside):
        raise TagError(
            f"The tags are numbers ({listing(inside, 4)}), which don't say where spans start. "
            "Replace each with its name, such as 'O' or 'B-city', or pass --scheme token to "
            "train on them as plain classes.",
            inside[0],
        )
    prefixes = {match["mark"].upper() for match in prefixed}
    with_slots = sum(counts[match[0]] for match in prefixed if match["slot"])
    prefixes_alone = len(prefixed) == len(inside) and "B" in prefixes
    if inside and not prefixes_alone and 2 * with_slots < sum(counts[tag] for tag in inside):
        # Some PoS tag sets have a rare 'O', while an outside tag is always a common one.
        if 6 * counts.get(spelling.outside, 0) < sum(counts.values()):
            return "token"
        for match in prefixed:
            if match["mark"] in "BI" and match["slot"]:
                bare = next(tag for tag in inside if not match.re.fullmatch(tag) or len(tag) == 1)
                raise TagError(
                    f"There are tags with and without a prefix: {match[0]!r} and {bare!r}. "
                    "Write them all in one scheme, or name it with --scheme.",
                    match[0],
                )
        return "bare"
    for name, marks in (("bmes", "M"), ("bilou", "LU"), ("iobes", "ES")):
        if prefixes & set(marks):
            return name
    meanings = [spelling.read(tag) for tag in tags.types]
    _, slot_ids = _slot_ids(tags, meanings)
    opens = np.array([meaning.opens for meaning in meanings], bool)[tags.ids]
    fresh = (slot_ids >= 0) & (slot_ids != _before(slot_ids, tags.starts, -1))
    unknown = tags.unknown().view(np.int8)
    fresh &= _before(unknown, tags.starts, 0) == 0  # the unknown tag may be the span's B
    return "iob1" if 2 * np.sum(opens & fresh) < np.sum(fresh) else "bio"


def check_tags_are_not_words(words: Column, tags: Column) -> None:
    """Refuse tags that are the words, their lemmas or a translation, however few there are."""
    names = [tag for tag in tags.types if tag != UNKNOWN]
    word_ids = {word.lower(): index for index, word in enumerate(words.types)}
    own = np.array([word_ids[word.lower()] for word in words.types], np.int32)[words.ids]
    echoed = np.array([word_ids.get(tag.lower(), -1) for tag in tags.types], np.int32)[tags.ids]
    lettered = np.array([tag[:1].isalpha() for tag in tags.types], bool)[tags.ids]
    copied = 2 * np.sum((own == echoed) & lettered) > np.sum(lettered)
    swapped = 2 * words.counts()[list(map(looks_like_tag, words.types))].sum() > len(words.ids)
    # Tag sets are small and mostly in capitals, while new words keep coming.
    wordy = sum(tag.isalpha() and not tag.isupper() for tag in names)
    varied = wordy > max(_MOST_TAGS_IN_A_SMALL_SET, len(names) / 2, len(words.types) / 2)
    if names and (copied or swapped or varied):
        raise TagError(
            f"The tags ({listing(names, 4)}) look like words. Is the tag column the right one? "
            "If they really are tags, pass --scheme token.",
            names[0],
        )
