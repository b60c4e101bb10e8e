"""What `Tagger` and `CRF` have in common: all that can be asked of a trained model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from frustrating.corpus.corpus import DEFAULT_DOMAIN, Corpus, Sentences, domain_names
from frustrating.errors import DataError
from frustrating.estimators.deferred import Estimator
from frustrating.model.decoding import Analysis
from frustrating.model.predictor import Predictor
from frustrating.model.submodel import Batch

Domains = Iterable[Any] | None
Columns = Mapping[str, Sentences] | None


class Sentence(list[Any]):
    """A list of tokens that knows its domain, its extra columns, and any text that it came from."""

    text: str | None
    domain: str
    columns: dict[str, Iterable[Any]]


def with_domains(X: Sentences, domains: Domains, columns: Columns = None) -> list[Sentence]:
    """Sentences that carry their domains, through any scikit-learn tool that splits or passes X.

    `cross_val_predict`, for one, has no other way to get them to `predict`.
    """
    sentences = []
    for number, tokens in enumerate(X):
        if isinstance(tokens, str | Mapping):
            raise DataError(f"X[{number}] must be a list of tokens, not {tokens!r:.60}.")
        sentences.append(Sentence(tokens))
        sentences[-1].text = getattr(tokens, "text", None)
    for sentence, domain in zip(sentences, domain_names(domains, len(sentences)), strict=True):
        sentence.domain, sentence.columns = domain, {}
    for name, column in (columns or {}).items():
        if len(values := list(column)) != len(sentences):
            raise DataError(f"There are {len(sentences)} sentences but {len(values)} in {name!r}.")
        for sentence, own in zip(sentences, values, strict=True):
            sentence.columns[name] = own
    return sentences


def unpack(
    X: Sentences | Corpus, domains: Domains, columns: Columns
) -> tuple[Sentences, Domains, Columns]:
    """Take the domains and columns out of X, if it carries them and none are given."""
    if isinstance(X, Corpus):
        return X.tokens, X.domains if domains is None else domains, columns or X.columns
    if not isinstance(X, list) or not X or type(X[0]) is not Sentence:
        return X, domains, columns
    if domains is None:
        domains = [getattr(sentence, "domain", DEFAULT_DOMAIN) for sentence in X]
    if columns is None:
        columns = {n: [getattr(s, "columns", {}).get(n, ()) for s in X] for n in X[0].columns}
    return X, domains, columns


class PerSentence(list[Any]):
    """A list of lists that numpy takes as one row per sentence, whatever their lengths, unless
    asked for an array of objects."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if dtype == np.dtype(object):  # as sklearn-crfsuite's metrics make the gold tags' array
            return np.array(list(self), object)
        return np.fromiter(self, object, len(self))


class ScoredSpan(NamedTuple):
    """The tokens from `start` up to, but not including, `end`."""

    label: str
    start: int
    end: int
    probability: float


class SequenceEstimator(Estimator, ABC):
    # With scikit-learn's metadata routing on, domains reach these without being asked for.
    __metadata_request__fit: ClassVar = {"domains": True}
    __metadata_request__predict: ClassVar = {"domains": True}
    __metadata_request__score: ClassVar = {"domains": True}

    n_jobs: int | None
    unknown_domain: str = "error"
    model_: Any

    @abstractmethod
    def _batch(self, X: Sentences, columns: Columns) -> Batch: ...

    def _fitted(self) -> Predictor[Any]:
        if "model_" not in vars(self):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        model: Predictor[Any] = self.model_
        return model

    @property
    def classes_(self) -> list[str]:
        return list(self._fitted().tags)

    @property
    def domains_(self) -> list[str]:
        return list(self._fitted().domains)

    @property
    def loss_(self) -> float:
        """The final training loss. For NoAdapt, the sum over its models."""
        return sum(submodel.outcome.loss for submodel in self._fitted().submodels)

    @property
    def n_iter_(self) -> int:
        return max(submodel.outcome.iterations for submodel in self._fitted().submodels)

    def predict(
        self,
        X: Sentences | Corpus,
        domains: Domains = None,
        *,
        columns: Columns = None,
        pinned: Sentences | None = None,
    ) -> list[list[str]]:
        """The best legal tags. `pinned` has, for each token, a tag that it must get, or `None`."""
        model, (X, domains, columns) = self._fitted(), unpack(X, domains, columns)
        return PerSentence(
            model.predict(
                self._batch(X, columns), domains, pinned, self.n_jobs, self.unknown_domain
            )
        )

    def analyse(
        self,
        X: Sentences | Corpus,
        domains: Domains = None,
        *,
        columns: Columns = None,
        pinned: Sentences | None = None,
    ) -> list[Analysis]:
        """For each sentence, an object to ask for marginals, n-best paths and any span's chance."""
        model, (X, domains, columns) = self._fitted(), unpack(X, domains, columns)
        return model.analyse(
            self._batch(X, columns), domains, pinned, self.n_jobs, self.unknown_domain
        )

    def predict_marginals(
        self, X: Sentences | Corpus, domains: Domains = None, **options: Any
    ) -> list[list[dict[str, float]]]:
        """For each token, the probability of every tag in `classes_`."""
        zeros = dict.fromkeys(self.classes_, 0.0)
        analyses = self.analyse(X, domains, **options)
        return PerSentence([zeros | token for token in each.marginals()] for each in analyses)

    def predict_n_best(
        self, X: Sentences | Corpus, n: int, domains: Domains = None, **options: Any
    ) -> list[list[tuple[list[str], float]]]:
        """Each sentence's `n` likeliest tag sequences, with their probabilities."""
        return [each.n_best(n) for each in self.analyse(X, domains, **options)]

    def predict_spans(
        self, X: Sentences | Corpus, domains: Domains = None, **options: Any
    ) -> list[list[ScoredSpan]]:
        """The spans of each sentence's best tags, with the probability of exactly that span."""
        return [
            [ScoredSpan(*span, each.span_probability(*span)) for span in each.spans]
            for each in self.analyse(X, domains, **options)
        ]

    def predict_single(self, xseq: Sequence[Any], domain: str | None = None) -> list[str]:
        model, (X, domains, columns) = self._fitted(), unpack([xseq], domain, None)
        return model.predict(
            self._batch(X, columns), domains, None, self.n_jobs, self.unknown_domain
        )[0]

    def predict_marginals_single(
        self, xseq: Sequence[Any], domain: str | None = None
    ) -> list[dict[str, float]]:
        return self.predict_marginals([xseq], domain)[0]
