"""The sentences that a comparison learns from and is scored on."""

from dataclasses import dataclass, field, replace

import numpy as np

from frustrating.corpus.column import joined
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.reading import read_parts
from frustrating.corpus.split import UNSPLIT, sentence_groups, split_corpus
from frustrating.errors import DataError
from frustrating.evaluation.evaluate import scheme_to_score
from frustrating.files import PathLike
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.text import counted


@dataclass(frozen=True)
class Experiment:
    train: Corpus
    dev: Corpus | None  # for tuning, so never the part that is scored
    test: Corpus
    scored_part: str | None  # None if `test` was split off at random
    routing: DomainOptions = field(default_factory=DomainOptions)

    @staticmethod
    def read(
        data: PathLike | Corpus, test: PathLike | Corpus | None, options: ReadOptions, seed: int
    ) -> "Experiment":
        parts = {UNSPLIT: data} if isinstance(data, Corpus) else read_parts(data, options)
        train = parts.get("train", parts.get(UNSPLIT))
        if train is None:
            raise DataError(f"The data has no train part, only {' and '.join(parts)}.")
        if isinstance(test, Corpus):
            parts["test"] = test
        elif test is not None:
            [parts["test"]] = read_parts(test, options, ["test"]).values()
        scored_part = next((name for name in ("test", "dev") if name in parts), None)
        if scored_part is None:
            train, scored = split_corpus(train, seed)
        else:
            scored = parts.pop(scored_part)
        if not len(scored):
            raise DataError("There are no sentences to test on.")
        scored = replace(scored, scheme=scheme_to_score(scored, train.scheme))
        return Experiment(train, parts.get("dev"), scored, scored_part)

    @property
    def domains(self) -> list[str]:
        """Those with training sentences."""
        return sorted(set(self.train.domains))

    def describe(self, seed: int) -> str:
        """The note under a table, on what its scores are and where they come from."""
        metric = "Exact-span F1" if self.test.scheme.has_spans else "Accuracy"
        trained = f"{metric} in per cent, after training on {counted(len(self.train), 'sentence')}."
        if self.scored_part is not None:
            return f"{trained} Scored on the {len(self.test):,} of the {self.scored_part} part."
        return (
            f"{trained} The data has no test part, so it was split: {len(self.test):,} were held "
            f"out at random (seed {seed}), with repeated sentences kept on one side."
        )

    def overlap(self) -> float:
        """The share of test sentences that are also in train, whatever their case or domain."""
        _, groups = sentence_groups(joined([self.train.tokens, self.test.tokens]))
        in_train, in_test = np.split(groups, [len(self.train)])
        return float(np.isin(in_test, in_train).mean())
