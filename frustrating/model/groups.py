"""The domains that share a model, their sentences, and the part of the model that each sees."""

from itertools import cycle
from typing import Generic, NamedTuple

import numpy as np

from frustrating import adaptation
from frustrating.arrays import Floats, Ints, group_by
from frustrating.corpus.column import code
from frustrating.crf.problem import View
from frustrating.model.gold import Gold
from frustrating.model.predictor import AnyEncoder, Batch


class Prepared(NamedTuple, Generic[AnyEncoder]):
    """Some sentences, coded."""

    encoder: AnyEncoder
    batch: Batch
    gold: Gold
    units: Floats | None = None  # as in `Problem`


class Group(NamedTuple):
    mode: str
    domains: list[str]
    sentences: Ints  # ascending
    domain_ids: Ints  # (sentences,): indices into `domains`

    def views(
        self, sentences: Ints, prepared: Prepared[AnyEncoder], domain_labels: bool
    ) -> tuple[list[View], Ints]:
        """For a model of those of its `sentences`: the views, and the view of each sentence.

        With `domain_labels`, each domain sees only its own slots.
        """
        gold, n_domains = prepared.gold, len(self.domains)
        domain_ids = self.domain_ids[np.searchsorted(self.sentences, sentences)]
        blocks = [np.array(seen, np.int32) for seen in adaptation.blocks_seen(self.mode, n_domains)]
        labels: list[Ints] = [np.arange(len(gold.labels), dtype=np.int32)] * len(blocks)
        if domain_labels and n_domains > 1:
            occurs = np.zeros((n_domains, len(gold.allowed)), bool)
            occurs[np.repeat(domain_ids, np.diff(prepared.batch.starts)), gold.ids] = True
            labels = [gold.labels_of_slots(np.flatnonzero(row)) for row in occurs]
        return list(map(View, cycle(blocks), labels)), domain_ids % len(labels)


def groups_of(mode: str, domains: list[str]) -> list[Group]:
    """From each sentence's domain."""
    names, domain_ids = code(domains)
    together = adaptation.trained_together(mode, names)
    group_ids = np.repeat(np.arange(len(together)), list(map(len, together)))
    return [
        Group(mode, own, members, domain_ids[members] - names.index(own[0]))
        for own, members in zip(
            together, group_by(group_ids[domain_ids], len(together)), strict=True
        )
    ]
