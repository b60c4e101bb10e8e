"""How a data set was read, and its sizes as Table 1 of Kim et al. gives them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from frustrating.arrays import Ints, row_of_each
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.readers.record import Reading
from frustrating.corpus.schemes import find_spans
from frustrating.corpus.split import UNSPLIT
from frustrating.text import counted

_MOST_FILES_NAMED = 5


@dataclass(frozen=True)
class Sizes:
    labels: int  # distinct slots, in all parts
    sentences: dict[str, int]  # by part
    vocabulary: int  # distinct words of the part that is trained on


def slot_counts(corpus: Corpus) -> Counter[tuple[str, str]]:
    """The number of spans of each domain and slot."""
    spans = find_spans(corpus.tags, corpus.scheme)
    return _count_by_domain(corpus, spans.slots, spans.slot_ids, np.flatnonzero(spans.first))


def _count_by_domain(
    corpus: Corpus, names: list[str], ids: Ints, positions: Ints | slice = slice(None)
) -> Counter[tuple[str, str]]:
    domains, domain_ids = code(corpus.domains)
    of_token = domain_ids.astype(np.int64)[row_of_each(corpus.tokens.starts)[positions]]
    pairs, counts = np.unique(of_token * len(names) + ids[positions], return_counts=True)
    keys = [(domains[pair // len(names)], names[pair % len(names)]) for pair in pairs.tolist()]
    return Counter(dict(zip(keys, counts.tolist(), strict=True)))


def training_part(parts: Mapping[str, Corpus]) -> Corpus:
    """The train part, or else the first that there is."""
    return parts["train"] if "train" in parts else next(iter(parts.values()))


def summarize(parts: Mapping[str, Corpus]) -> tuple[dict[str, Sizes], Sizes]:
    """The sizes of each domain, and of them all together."""
    sentences = {name: Counter(part.domains) for name, part in parts.items()}
    slots = defaultdict(set)
    for part in parts.values():
        for domain, slot in slot_counts(part):
            slots[domain].add(slot)
    train = training_part(parts)
    words = _count_by_domain(train, train.tokens.types, train.tokens.ids)
    vocabulary = Counter(domain for domain, _ in words)
    domains = {
        domain: Sizes(
            len(slots[domain]),
            {name: counts[domain] for name, counts in sentences.items()},
            vocabulary[domain],
        )
        for domain in sorted(set().union(*sentences.values()))
    }
    totals = {name: len(part) for name, part in parts.items()}
    return domains, Sizes(len(set().union(*slots.values())), totals, len(train.tokens.types))


def describe_reading(parts: Mapping[str, Corpus], reading: Reading) -> str:
    """One line: the format, the fields taken, the scheme, the counts and what was passed over."""
    train = training_part(parts)
    line = f"Read {' and '.join(dict.fromkeys(reading.formats.values()))}"
    if reading.taken:
        line += f" ({', '.join(reading.taken)})"
    sizes = [
        counted(len(part), "sentence" if name == UNSPLIT else f"{name} sentence")
        for name, part in parts.items()
    ]
    if train.scheme.has_spans:
        firsts = (find_spans(part.tags, part.scheme).first for part in parts.values())
        sizes.append(counted(sum(int(first.sum()) for first in firsts), "span"))
    sizes.append(counted(len(set().union(*(part.domains for part in parts.values()))), "domain"))
    if train.gazetteers:
        sizes.append(counted(len(train.gazetteers), "gazetteer"))
    line += f", scheme {train.scheme.name}: {', '.join(sizes)}."
    files = reading.files_passed_over
    skipped = [counted(count, kind) for kind, count in reading.passed_over.items()]
    skipped += files if len(files) <= _MOST_FILES_NAMED else [counted(len(files), "other file")]
    return f"{line} Passed over: {', '.join(skipped)}." if skipped else line
