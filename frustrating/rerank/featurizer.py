"""The one way from hypotheses to features, in training and in reranking."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.jobs import Report
from frustrating.rerank.annotation.annotator import Annotated, Annotator
from frustrating.rerank.candidates import Candidates, candidates_of
from frustrating.rerank.columns import Columns
from frustrating.rerank.index import FeatureIndex
from frustrating.rerank.lexicons import Lexicons
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.other_scores import OtherScore
from frustrating.sparse import Rows


@dataclass(frozen=True)
class Featurizer:
    annotator: Annotator
    lexicons: Lexicons
    index: FeatureIndex
    other_scores: list[OtherScore]

    @property
    def size(self) -> int:
        """Of the weights: the index's, and then the other scores' in each block."""
        return self.index.size + self.index.n_blocks * len(self.other_scores)

    def describe(self, features: Ints) -> list[str]:
        """`features` are in order."""
        counted, real = np.split(features, [np.searchsorted(features, self.index.size)])
        names = [
            self.index.in_block(f"score {score.name}", block)
            for block in range(self.index.n_blocks)
            for score in self.other_scores
        ]
        return self.index.describe(counted) + [names[n] for n in real - self.index.size]

    def pruned(self, weights: Floats) -> tuple["Featurizer", Floats]:
        """With only the features that have weights, and their weights."""
        counted, real = np.split(weights, [self.index.size])
        index, counted = self.index.pruned(counted)
        real = real.reshape(index.n_blocks, -1)
        kept = np.flatnonzero(real.any(axis=0))
        scores = [self.other_scores[number] for number in kept]
        return replace(self, index=index, other_scores=scores), np.append(counted, real[:, kept])

    def encode(self, batch: NBestLists) -> list[Rows]:
        columns = Columns(Annotated(self.annotator, batch), self.lexicons)
        return self.index.encode(columns, batch.domains, batch.starts)

    def candidates(self, lists: NBestLists, report: Report) -> Candidates:
        def batches() -> Iterator[tuple[Ints, list[Rows], int]]:
            done = 0
            for batch in lists.batches():
                report("Extracting features", done, len(lists))
                yield batch.starts, self.encode(batch), self.index.size
                done += len(batch)

        values = np.empty((len(lists.scores), len(self.other_scores)), np.float32)
        for column, score in enumerate(self.other_scores):
            values[:, column] = score.values(lists)
        blocks = self.index.blocks_seen_by(lists.domains)
        places = (blocks - self.index.n_blocks) * len(self.other_scores)
        return candidates_of(lists.scores, lists.starts, batches(), values, places)

    def names(self, lists: NBestLists) -> Iterator[list[str]]:
        """The counted features of each hypothesis, whether or not the index knows them."""
        index = FeatureIndex(self.index.templates, "union", [])
        for batch in lists.batches():
            tables = replace(self, index=index).encode(batch)
            for row in range(len(batch.scores)):
                own = [rows.indices[rows.starts[row] : rows.starts[row + 1]] for rows in tables]
                yield index.describe(np.concatenate(own))
