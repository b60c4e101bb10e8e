"""The one way from hypotheses to features, in training and in reranking."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from frustrating.arrays import Ints
from frustrating.progress import Report
from frustrating.rerank.annotation.annotator import Annotated, Annotator
from frustrating.rerank.candidates import Candidates, candidates_of
from frustrating.rerank.columns import Columns
from frustrating.rerank.index import FeatureIndex
from frustrating.rerank.lexicons import Lexicons
from frustrating.rerank.lists import NBestLists
from frustrating.sparse import Rows


@dataclass(frozen=True)
class Featurizer:
    annotator: Annotator
    lexicons: Lexicons
    index: FeatureIndex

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

        return candidates_of(lists.scores, lists.starts, batches())

    def names(self, lists: NBestLists) -> Iterator[list[str]]:
        """The features of each hypothesis, whether or not the index knows them."""
        index = FeatureIndex(self.index.templates, "union", [])
        for batch in lists.batches():
            tables = replace(self, index=index).encode(batch)
            for row in range(len(batch.scores)):
                own = [rows.indices[rows.starts[row] : rows.starts[row + 1]] for rows in tables]
                yield index.describe(np.concatenate(own))
