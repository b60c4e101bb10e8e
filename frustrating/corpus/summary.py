"""The sizes of a data set, as Table 1 of Kim et al. gives them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from frustrating.arrays import Ints, row_of_each
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.schemes import find_spans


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
