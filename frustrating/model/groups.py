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
from frustrating.model.small_domains import plausible_slots, shared_scale


class Prepared(NamedTuple, Generic[AnyEncoder]):
    """Some sentences, coded. Copies of some of them may follow."""

    encoder: AnyEncoder
    batch: Batch
    gold: Gold
    units: Floats | None = None  # as in `Problem`
    copied: Ints = np.empty(0, np.int64)  # each copy's original
    copy_weight: float = 1.0  # as a multiple of its original's

    def weights(self, of_originals: Floats) -> Floats:
        return np.append(of_originals, of_originals[self.copied] * self.copy_weight)


class Group(NamedTuple):
    mode: str
    domains: list[str]
    sentences: Ints  # ascending
    domain_ids: Ints  # (sentences,): indices into `domains`

    def views(
        self, sentences: Ints, prepared: Prepared[AnyEncoder], labels: str
    ) -> tuple[list[View], Ints]:
        """For a model of those of its `sentences`: the views, and the view of each sentence.

        `labels` is the option of that name.
        """
        gold, n_domains = prepared.gold, len(self.domains)
        domain_ids = self.domain_ids[np.searchsorted(self.sentences, sentences)]
        with_copies = np.append(domain_ids, domain_ids[prepared.copied])
        blocks = [np.array(seen, np.int32) for seen in adaptation.blocks_seen(self.mode, n_domains)]
        if labels == "all" or n_domains == 1:
            everything = np.arange(len(gold.labels), dtype=np.int32)
            return [View(each, everything) for each in blocks], with_copies % len(blocks)
        owners = np.repeat(domain_ids, np.diff(prepared.batch.starts[: len(sentences) + 1]))
        counts = gold.slot_counts(owners, n_domains)
        kept, scales = counts > 0, [1.0] * n_domains
        if labels == "auto":
            n_sentences = np.bincount(domain_ids, minlength=n_domains)
            kept = plausible_slots(counts, np.bincount(owners, minlength=n_domains), n_sentences)
            if len(blocks) > 1:
                scales = list(map(shared_scale, n_sentences.tolist()))
        return list(map(View, cycle(blocks), map(gold.labels_of, kept), scales)), with_copies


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
