"""The sentences that a comparison learns from and is scored on."""

import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import joined
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.reading import read_parts
from frustrating.corpus.split import UNSPLIT, sentence_groups, split_corpus
from frustrating.errors import DataError, SettingError, check_choice
from frustrating.evaluation.evaluate import scheme_to_score
from frustrating.evaluation.scores import score_tags
from frustrating.files import PathLike
from frustrating.model.model import Model
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.text import counted


class SourceModels:
    """The models of the source domains alone. Systems, curve points and folds all share them."""

    def __init__(self) -> None:
        self._models: dict[Hashable, Model] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, train: Callable[[], Model]) -> Model:
        with self._lock:
            if key not in self._models:
                self._models[key] = train()
            return self._models[key]


@dataclass(frozen=True)
class Experiment:
    train: Corpus  # empty if nothing is trained
    dev: Corpus | None  # for tuning, so never the part that is scored
    test: Corpus
    scored_part: str | None  # None if `test` was split off at random, or is held out in turns
    routing: DomainOptions = field(default_factory=DomainOptions)
    target: str | None = None  # if given, the only domain in `test`
    source_models: SourceModels = field(default_factory=SourceModels)

    @staticmethod
    def read(
        data: PathLike | Corpus,
        test: PathLike | Corpus | None,
        options: ReadOptions,
        seed: int,
        trains: bool = True,
        in_folds: bool = False,
    ) -> Experiment:
        parts = {UNSPLIT: data} if isinstance(data, Corpus) else read_parts(data, options)
        if isinstance(test, Corpus):
            parts["test"] = test
        elif test is not None:
            [parts["test"]] = read_parts(test, options, ["test"]).values()
        train = parts.get("train", parts.get(UNSPLIT))
        scored_part: str | None = next((name for name in ("test", "dev") if name in parts), None)
        if not trains:
            scored_part = scored_part or next(iter(parts))
            scored = parts[scored_part]
            train = scored.take(np.empty(0, int))
        elif train is None:
            raise DataError(f"The data has no train part, only {' and '.join(parts)}.")
        elif in_folds:
            scored, scored_part = train, None
        elif scored_part is None:
            train, scored = split_corpus(train, seed)
        else:
            scored = parts.pop(scored_part)
        if not len(scored):
            raise DataError("There are no sentences to test on.")
        scored = replace(scored, scheme=scheme_to_score(scored, train.scheme))
        return Experiment(train, parts.get("dev"), scored, scored_part)

    def aimed_at(self, target: str, sources: Iterable[str] | str | None) -> Experiment:
        """Tested on the target alone, and trained on it and the sources."""
        check_choice("target domain", target, self.domains or set(self.test.domains))
        train, dev, test = self.train, self.dev, self.test.in_domains({target})
        if sources is not None:
            names = sources.split(",") if isinstance(sources, str) else list(sources)
            names = [name if name in self.domains else str(name).strip() for name in names]
            for name in names:
                check_choice("source domain", name, [d for d in self.domains if d != target])
            train, dev = (
                train.in_domains({target, *names}),
                dev and dev.in_domains({target, *names}),
            )
        if len(set(train.domains)) == 1:
            raise SettingError("--target needs other domains to learn from, and there are none.")
        if not score_tags(test.tags, test.tags, scheme=test.scheme).total.support:
            raise SettingError(f"The target {target!r} has nothing to score in the test part.")
        return replace(self, train=train, dev=dev or None, test=test, target=target)

    def trained_on(self, sentences: Ints) -> Experiment:
        """With only those training sentences, and the dev sentences of their domains."""
        train = self.train.take(sentences)
        dev = self.dev and self.dev.in_domains(set(train.domains))
        return replace(self, train=train, dev=dev or None)

    def target_sentences(self) -> tuple[Ints, Ints]:
        """The training sentences of the target, and the others."""
        in_target = np.array([domain == self.target for domain in self.train.domains], bool)
        return np.flatnonzero(in_target), np.flatnonzero(~in_target)

    @property
    def domains(self) -> list[str]:
        """Those with training sentences."""
        return sorted(set(self.train.domains))

    def describe(self, seed: int, protocol: str = "") -> str:
        """The note under a table, on what its scores are and where they come from."""
        metric = "Exact-span F1" if self.test.scheme.has_spans else "Accuracy"
        after = f", after training on {counted(len(self.train), 'sentence')}" if self.train else ""
        scored = f"the {len(self.test):,} of the {self.scored_part} part"
        if self.scored_part == UNSPLIT:
            scored = counted(len(self.test), "sentence")
        if self.target is not None:
            scored += f" that are in {self.target}"
        if protocol:
            return f"{metric} in per cent. {protocol}"
        if self.scored_part is not None:
            return f"{metric} in per cent{after}. Scored on {scored}."
        return (
            f"{metric} in per cent{after}. The data has no test part, so it was split: "
            f"{len(self.test):,} were held out at random (seed {seed}), with repeated sentences "
            "kept on one side."
        )

    def overlap(self) -> float:
        """The share of test sentences that are also in train, whatever their case or domain."""
        _, groups = sentence_groups(joined([self.train.tokens, self.test.tokens]))
        in_train, in_test = np.split(groups, [len(self.train)])
        return float(np.isin(in_test, in_train).mean())
