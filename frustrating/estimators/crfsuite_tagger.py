"""`CRF.tagger_`: the methods of `pycrfsuite.Tagger` that ask about one sentence."""

from collections.abc import Iterable
from typing import Any

from frustrating.errors import DataError, suggest
from frustrating.features.dicts import FeatureDicts
from frustrating.model.decoding import Analysis
from frustrating.model.dict_model import DictModel


class CRFsuiteTagger:
    """Like CRFsuite's, it remembers the latest sentence, so threads must not share it."""

    def __init__(self, model: DictModel) -> None:
        self._model = model
        self._latest: tuple[FeatureDicts, str | None, Analysis] | None = None
        self._marginals: list[dict[str, float]] = []

    def labels(self) -> list[str]:
        return list(self._model.labels)

    def set(self, xseq: Iterable[Any], domain: str | None = None) -> None:
        sentence = FeatureDicts.of([xseq])
        [analysis] = self._model.analyse(sentence, domain)
        self._latest, self._marginals = (sentence, domain, analysis), []

    def tag(self, xseq: Iterable[Any] | None = None, domain: str | None = None) -> list[str]:
        if xseq is not None:
            self.set(xseq, domain)
        return self._current()[2].tags

    def probability(self, yseq: Iterable[str]) -> float:
        """Of those labels for the whole sentence. An illegal sequence has 0."""
        sentence, domain, analysis = self._current()
        labels = list(yseq)
        if len(labels) != len(analysis.path):
            raise DataError(
                f"The sentence has {len(analysis.path)} tokens, but there are {len(labels)} labels."
            )
        self._check(labels)
        return self._model.probability(sentence, domain, labels)

    def marginal(self, y: str, pos: int) -> float:
        """The probability that token number `pos` has the label `y`."""
        self._marginals = self._marginals or self._current()[2].marginals()
        if not 0 <= pos < len(self._marginals):
            raise DataError(f"A sentence of {len(self._marginals)} tokens has no token {pos}.")
        self._check([y])
        return self._marginals[pos].get(y, 0.0)

    def _current(self) -> tuple[FeatureDicts, str | None, Analysis]:
        if self._latest is None:
            raise DataError("The tagger has no sentence yet. Call set or tag with one first.")
        return self._latest

    def _check(self, labels: list[str]) -> None:
        known = self._model.labels
        for label in labels:
            if label not in known:
                raise DataError(f"Unknown label {label!r}. {suggest(str(label), known)}")
