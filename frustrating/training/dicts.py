"""Training on users' own feature dicts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.corpus.column import Column, in_order_met
from frustrating.features.dicts import AttributeIndex, FeatureDicts
from frustrating.model.dict_model import DictModel, scheme_if_any, unescaped
from frustrating.training.crf import Method, train_crfs
from frustrating.training.examples import Coded, Job, choose_views, groups_of, usable_sentences
from frustrating.training.gold import Gold


class DictExamples(NamedTuple):
    """It keeps all the sentences and says which are meant, since copying them is costly."""

    sentences: FeatureDicts
    tags: Column  # from `code_labels`
    all_domains: list[str]
    weights: Floats
    mode: str
    chosen: Ints

    @property
    def domains(self) -> list[str]:
        return [self.all_domains[sentence] for sentence in self.chosen.tolist()]

    def take(self, sentences: Ints) -> DictExamples:
        return self._replace(chosen=self.chosen[sentences])

    def coded(self) -> Coded:
        batch, tags = self.sentences.take(self.chosen).in_order_met(), self.tags.take(self.chosen)
        tags = Column(*in_order_met(tags.types, tags.ids), tags.starts)
        gold = Gold.as_they_come(tags, scheme_if_any(tags))
        gold = gold._replace(labels=list(map(unescaped, gold.labels)))
        views = choose_views(self.mode, "all", gold, self.domains, np.diff(batch.starts))
        weights = self.weights[self.chosen]
        return Coded(AttributeIndex(batch.names), batch, gold, weights, *views, batch.units())


def train_dict_model(
    sentences: FeatureDicts,
    tags: Column,
    domains: list[str],
    sample_weight: Iterable[float] | None,
    method: Method,
    job: Job,
) -> DictModel:
    usable, weights = usable_sentences(sentences.starts, sample_weight)
    examples = DictExamples(sentences, tags, domains, weights, method.mode, usable)
    return DictModel(train_crfs(groups_of(method.mode, examples), method, job))
