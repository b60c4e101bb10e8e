"""Turns hypotheses into features, in the same way for training and for reranking."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.jobs import Report
from frustrating.kernels import kernel
from frustrating.kernels.sparse import Rows, stack
from frustrating.rerank.annotation.annotator import AnnotatedBatch, Annotator
from frustrating.rerank.columns import HypothesisColumns
from frustrating.rerank.index import FeatureIndex
from frustrating.rerank.lexicons import LearnedLexicons
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.other_scores import OtherScore
from frustrating.rerank.perceptron import Candidates

_LOWEST_SCORE = -1e100  # against the first-best's 0, so that no product overflows


@dataclass(frozen=True)
class Featurizer:
    annotator: Annotator
    lexicons: LearnedLexicons
    index: FeatureIndex
    other_scores: list[OtherScore]

    @property
    def size(self) -> int:
        """The number of weights: first the index's, then the other scores' in each block."""
        return self.index.size + self.index.n_blocks * len(self.other_scores)

    def describe(self, features: Ints) -> list[str]:
        """The names of those features, whose numbers must be ascending."""
        counted, real = np.split(features, [np.searchsorted(features, self.index.size)])
        names = [
            self.index.in_block(f"score {score.name}", block)
            for block in range(self.index.n_blocks)
            for score in self.other_scores
        ]
        return self.index.describe(counted) + [names[n] for n in real - self.index.size]

    def pruned(self, weights: Floats) -> tuple[Featurizer, Floats]:
        """With only the features that have weights, and their weights."""
        counted, real = np.split(weights, [self.index.size])
        index, counted = self.index.pruned(counted)
        real = real.reshape(index.n_blocks, -1)
        kept = np.flatnonzero(real.any(axis=0))
        scores = [self.other_scores[number] for number in kept]
        return replace(self, index=index, other_scores=scores), np.append(counted, real[:, kept])

    def encode(self, batch: NBestLists) -> list[Rows]:
        columns = HypothesisColumns(AnnotatedBatch(self.annotator, batch), self.lexicons)
        return self.index.encode(columns, batch.domains, batch.starts)

    def candidates(self, lists: NBestLists, report: Report) -> Candidates:
        row_starts, features = array("q", [0]), array("i")
        counts, done = np.zeros(0, np.int32), 0
        for batch in lists.batches():
            report("Extracting features", done, len(lists))
            rows = stack(*self.encode(batch))
            if self.index.size > len(counts):
                counts = np.zeros(2 * self.index.size, np.int32)
            ends, differences = _differences(rows.starts, rows.indices, batch.starts, counts)
            row_starts.frombytes((ends + len(features)).tobytes())
            features.frombytes(differences.tobytes())
            done += len(batch)

        values = np.empty((len(lists.scores), len(self.other_scores)), np.float32)
        for column, score in enumerate(self.other_scores):
            values[:, column] = score.values(lists)
        blocks = self.index.blocks_seen_by(lists.domains)
        return Candidates(
            lists.starts,
            _relative_scores(lists.scores, lists.starts),
            np.frombuffer(row_starts, np.uint64),
            np.frombuffer(features, np.uint32),
            values,
            (blocks - self.index.n_blocks) * len(self.other_scores),
        )

    def names(self, lists: NBestLists) -> Iterator[list[str]]:
        """The counted features of each hypothesis, whether or not the index knows them."""
        index = FeatureIndex(self.index.templates, "union", [])
        for batch in lists.batches():
            tables = replace(self, index=index).encode(batch)
            for row in range(len(batch.scores)):
                own = [rows.indices[rows.starts[row] : rows.starts[row + 1]] for rows in tables]
                yield index.describe(np.concatenate(own))


def _relative_scores(scores: Floats, starts: Ints) -> Floats:
    best = np.maximum.reduceat(scores, starts[:-1]).repeat(np.diff(starts))
    with np.errstate(over="ignore"):
        return np.maximum(scores - best, _LOWEST_SCORE)


@kernel
def _differences(starts: Ints, features: Ints, lists: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The ends and entries of `Candidates`' rows. Row t · hypotheses + h of the input is template
    t's features of hypothesis h. `counts` is working space: a zero for each feature."""
    n_hypotheses, n_rows, most = lists[-1], len(starts) - 1, len(features)
    for number in range(len(lists) - 1):
        for row in range(lists[number], n_rows, n_hypotheses):
            most += (starts[row + 1] - starts[row]) * (lists[number + 1] - lists[number])
    ends, entries, end = np.empty(2 * n_hypotheses, np.int64), np.empty(most, np.int32), 0
    for number in range(len(lists) - 1):
        for hypothesis in range(lists[number], lists[number + 1]):
            sides = ((hypothesis, 1), (lists[number], -1))
            for own, sign in sides:
                for row in range(own, n_rows, n_hypotheses):
                    for entry in range(starts[row], starts[row + 1]):
                        counts[features[entry]] += sign
            for own, sign in sides:
                for row in range(own, n_rows, n_hypotheses):
                    for entry in range(starts[row], starts[row + 1]):
                        if sign * counts[features[entry]] > 0:
                            counts[features[entry]] -= sign
                            entries[end] = features[entry]
                            end += 1
                ends[2 * hypothesis + (sign < 0)] = end
    return ends, entries[:end]
