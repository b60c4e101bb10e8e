"""What in a data set will hurt a model or its scores."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from frustrating.arrays import Bools, Ints, row_of_each, starts_of
from frustrating.corpus.column import Column, code, joined
from frustrating.corpus.corpus import Corpus, sentence_keys
from frustrating.corpus.normalize import lower_case
from frustrating.corpus.schemes import find_spans
from frustrating.corpus.split import UNSPLIT, sentence_groups
from frustrating.corpus.summary import slot_counts

MOST_EXAMPLES = 5
_LONG_SENTENCE = 1_000
_SHOWN_TOKENS = 16

Parts = Mapping[str, Corpus]
SlotCounts = Mapping[str, Counter[tuple[str, str]]]  # for each part, by domain and slot


@dataclass(frozen=True)
class Finding:
    kind: str  # a stable name, for scripts
    count: int
    message: str
    examples: list[str]


def audit(parts: Parts, unmatched_gazetteers: Sequence[str] = ()) -> list[Finding]:
    """Everything found in parts that were read together."""
    slots = {name: slot_counts(part) for name, part in parts.items()}
    _, groups = sentence_groups(joined([part.tokens for part in parts.values()]))
    ends = np.cumsum([len(part) for part in parts.values()])
    groups_by_part = dict(zip(parts, np.split(groups, ends[:-1]), strict=True))
    findings = [
        *_malformed_spans(parts),
        *_similar_names(parts, slots),
        *_absent_from_train(parts, slots),
        *_seen_in_train(parts, groups_by_part),
        _conflicts(parts, groups),
        *_odd_lengths(parts),
        _listed("unmatched_gazetteers", "Gazetteers that never match", unmatched_gazetteers),
    ]
    return [
        replace(finding, message=finding.message[0].upper() + finding.message[1:])
        for finding in findings
        if finding.count
    ]


def sample_sentences(part: Corpus, count: int = 3) -> list[str]:
    """Sentences with spans from all over the part, as they were read: `call [home](contact)`."""
    spans = find_spans(part.tags, part.scheme)
    tagged = np.unique(row_of_each(part.tags.starts)[spans.first])
    rows = tagged if len(tagged) else np.arange(len(part))
    shown = []
    for sentence in np.unique(rows[np.linspace(0, len(rows) - 1, count).astype(int)]).tolist():
        start, words = part.tags.starts[sentence], []
        for position, word in enumerate(part.tokens[sentence], start):
            opening = "[" if spans.first[position] else ""
            closing = f"]({spans.slots[spans.slot_ids[position]]})" if spans.last[position] else ""
            words.append(opening + word + closing)
        more = " ..." if len(words) > 2 * _SHOWN_TOKENS else ""
        shown.append(f"{part.domains[sentence]}: {' '.join(words[: 2 * _SHOWN_TOKENS])}{more}")
    return shown


def _listed(kind: str, message: str, items: Iterable[str]) -> Finding:
    examples = list(items)
    return Finding(kind, len(examples), message, examples)


def _in_sentences(kind: str, message: str, name: str, part: Corpus, found: Bools) -> Finding:
    sentences = np.flatnonzero(found)
    examples = [_show(name, part, sentence) for sentence in sentences[:MOST_EXAMPLES].tolist()]
    return Finding(kind, len(sentences), message, examples)


def _show(name: str, part: Corpus, sentence: int, token: int = 0) -> str:
    """A sentence with its tags, or the stretch of a long one that holds `token`."""
    start = max(token - _SHOWN_TOKENS // 2, 0)
    pairs = list(zip(part.tokens[sentence], part.tags[sentence], strict=True))
    shown = [
        word if tag == part.scheme.outside else f"{word}/{tag or '?'}"
        for word, tag in pairs[start : start + _SHOWN_TOKENS]
    ]
    text = ("... " if start else "") + " ".join(shown)
    if len(pairs) > start + _SHOWN_TOKENS:
        text += " ..."
    return f"{_where(name)}sentence {sentence + 1} ({part.domains[sentence]}): {text}"


def _where(name: str) -> str:
    return "" if name == UNSPLIT else f"{name} "


def _malformed_spans(parts: Parts) -> Iterator[Finding]:
    for name, part in parts.items():
        scheme = part.scheme
        if scheme.name in ("iob1", "bare", "token"):  # any sequence of these tags is well formed
            continue
        proper = find_spans(part.tags, scheme).spell(scheme)
        wrong = _marks(part, part.tags) != _marks(part, proper)
        # Next to an unknown tag, any prefix may be right.
        unknown = part.tags.unknown()
        wrong &= ~(np.roll(unknown, 1) | np.roll(unknown, -1))
        positions = np.flatnonzero(wrong)
        _, firsts = np.unique(row_of_each(part.tags.starts)[positions], return_index=True)
        places = map(part.tags.locate, positions[firsts[:MOST_EXAMPLES]].tolist())
        yield Finding(
            "malformed_spans",
            len(firsts),
            f"{_where(name)}sentences with a span that isn't valid {scheme.name.upper()} "
            "(a tag that can't continue a span is read as starting one)",
            [_show(name, part, sentence, token) for sentence, token in places],
        )


def _marks(part: Corpus, tags: Column) -> Ints:
    """For each token, whether its tag opens a span and whether it closes one."""
    meanings = map(part.scheme.read, tags.types)
    return np.array([2 * tag.opens + tag.closes for tag in meanings], np.int8)[tags.ids]


def _similar_names(parts: Parts, slots: SlotCounts) -> Iterator[Finding]:
    labels: Counter[str] = Counter()
    domains: Counter[str] = Counter()
    for name, part in parts.items():
        domains.update(part.domains)
        for (_, slot), count in slots[name].items():
            labels[slot] += count
    for noun, counts in (("labels", labels), ("domains", domains)):
        pairs = (f"{a!r} ({counts[a]:,}) and {b!r} ({counts[b]:,})" for a, b in _near(counts))
        yield _listed(f"similar_{noun}", f"Pairs of {noun} that differ by case or a typo", pairs)


def _near(counts: Counter[str]) -> list[tuple[str, str]]:
    """Pairs of names that are equal but for case and separators, or for a letter in each."""
    folded = {name: re.sub(r"[\s_-]", "", lower_case(name)) for name in counts}
    buckets = defaultdict(set)
    for name, key in folded.items():
        buckets[key].add(name)
        for index, character in enumerate(key if 3 < len(key) < 100 else ""):
            if character.isalpha():  # "Media_1" and "Media_2" are no typos
                buckets[key[:index] + key[index + 1 :]].add(name)
    pairs = {pair for names in buckets.values() for pair in combinations(sorted(names), 2)}
    return [
        (a, b)
        for a, b in sorted(pairs)
        # Short names such as "date" and "rate" are near by chance, unless one is rare.
        if folded[a] == folded[b]
        or min(len(folded[a]), len(folded[b])) > 4
        or 4 * min(counts[a], counts[b]) <= max(counts[a], counts[b])
    ]


def _absent_from_train(parts: Parts, slots: SlotCounts) -> Iterator[Finding]:
    if "train" not in parts:
        return
    trained = set(parts["train"].domains)
    for name in [name for name in parts if name != "train"]:
        domains = sorted(Counter(parts[name].domains).items())
        yield _listed(
            "unseen_domains",
            f"{name} domains that train lacks",
            (f"{domain!r} ({count:,})" for domain, count in domains if domain not in trained),
        )
        yield _listed(
            "unseen_slots",
            f"{name} slots that their domain lacks in train",
            (
                f"{slot!r} in {domain!r} ({count:,})"
                for (domain, slot), count in slots[name].most_common()
                if domain in trained and (domain, slot) not in slots["train"]
            ),
        )


def _seen_in_train(parts: Parts, groups: Mapping[str, Ints]) -> Iterator[Finding]:
    for name in [name for name in parts if name != "train" and "train" in parts]:
        seen = np.isin(groups[name], groups["train"])
        message = f"{name} sentences that are also in train ({seen.mean():.1%}), which lifts scores"
        yield _in_sentences("seen_in_train", message, name, parts[name], seen)


def _conflicts(parts: Parts, groups: Ints) -> Finding:
    """Sentences that occur twice in a domain, in any parts, with different spans."""
    corpora = list(parts.values())
    tags = joined([part.tags for part in corpora])
    spelled = find_spans(tags, corpora[0].scheme).spell(corpora[0].scheme)
    domains, domain_ids = code(domain for part in corpora for domain in part.domains)
    partial = set(row_of_each(tags.starts)[tags.unknown()].tolist())
    taggings = sentence_keys([spelled])
    first: dict[int, int] = {}
    other: dict[int, int] = {}
    for sentence, key in enumerate((groups * len(domains) + domain_ids).tolist()):
        if sentence in partial:
            continue
        if taggings[first.setdefault(key, sentence)] != taggings[sentence]:
            other.setdefault(key, sentence)

    starts = starts_of(list(map(len, corpora)))

    def show(sentence: int) -> str:
        part = bisect_right(starts, sentence) - 1
        return _show(list(parts)[part], corpora[part], sentence - int(starts[part]))

    shown = list(other)[:MOST_EXAMPLES]
    examples = [f"{show(first[key])}  but  {show(other[key])}" for key in shown]
    message = "Sentences tagged in two ways in one domain"
    return Finding("conflicting_tags", len(other), message, examples)


def _odd_lengths(parts: Parts) -> Iterator[Finding]:
    for name, part in parts.items():
        lengths = part.tokens.lengths
        message = f"{_where(name)}sentences with no tokens"
        yield _in_sentences("empty_sentences", message, name, part, lengths == 0)
        message = f"{_where(name)}sentences of over {_LONG_SENTENCE:,} tokens (are breaks missing?)"
        yield _in_sentences("long_sentences", message, name, part, lengths > _LONG_SENTENCE)
