"""The N-best reranker, as a scikit-learn estimator."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from frustrating.errors import DataError
from frustrating.files import PathLike
from frustrating.options.reranker import RerankerOptions
from frustrating.rerank.model import RerankModel
from frustrating.rerank.readers.json_lists import lists_of
from frustrating.rerank.recipe import RerankRecipe
from frustrating.rerank.training import train_model
from frustrating.rerank.wer import count_errors

Lists = Iterable[Any]
"""From `read_nbest`; or for each utterance, a dict as in JSON Lines, or its (text, score) pairs."""
PerList = Iterable[Any] | None


@dataclass(repr=False, eq=False, kw_only=True)
class Reranker(BaseEstimator, RerankerOptions):  # type: ignore[misc]
    """Learns to choose from N-best lists. The arguments are the options of `frustrating rerank fit`
    (docs/rerank.md)."""

    n_jobs: int | None = None

    def fit(
        self, X: Lists, y: PerList = None, domains: PerList = None, *, dev: Lists | None = None
    ) -> Self:
        """Train toward the references `y` or, without them, the lists' own.

        Settings are chosen on `dev`, which has its own references, or else on a share of `X`.
        If training fails, the earlier model stays.
        """
        recipe, train = RerankRecipe(RerankerOptions.among(vars(self))), lists_of(X, y, domains)
        held_out = None if dev is None else lists_of(dev, name="dev")
        self.model_ = train_model(train, recipe, held_out, self.n_jobs)
        return self

    def predict(self, X: Lists, domains: PerList = None) -> list[str]:
        """The words of each list's best hypothesis."""
        model, lists = self._fitted(), lists_of(X, None, domains)
        return model.texts(lists, model.choose(lists))

    def rank(self, X: Lists, domains: PerList = None) -> list[list[int]]:
        """For each list, its hypotheses' indices from the best to the worst."""
        model, lists = self._fitted(), lists_of(X, None, domains)
        scores = np.split(model.scores(lists), lists.starts[1:])[:-1]
        return [np.argsort(-own, kind="stable").tolist() for own in scores]

    def wer(self, X: Lists, y: PerList = None, domains: PerList = None) -> float:
        """The word error rate after reranking, in per cent."""
        model, lists = self._fitted(), lists_of(X, y, domains)
        rate = count_errors(lists, model.annotator.marked).rate(model.choose(lists))
        if rate is None:
            raise DataError("The references have no words, so there is no word error rate.")
        return rate

    def score(self, X: Lists, y: PerList = None, domains: PerList = None) -> float:
        """1 less the word error rate, so that higher is better."""
        return 1 - self.wer(X, y, domains) / 100

    def extract(self, X: Lists) -> list[list[list[str]]]:
        """For each hypothesis of each list, the names of its features, as often as they occur.

        For NoAdapt, classes and triggers are those of its first domain.
        """
        submodel, lists = self._fitted().submodels[0], lists_of(X)
        names = submodel.featurizer.names(lists)
        return [list(islice(names, size)) for size in np.diff(lists.starts).tolist()]

    @property
    def weights_(self) -> dict[str, float]:
        """The active features' weights, from the highest."""
        return self._fitted().named_weights()

    @property
    def score_weight_(self) -> float | dict[str, float]:
        return self._chosen("score_weight")  # type: ignore[no-any-return]

    @property
    def passes_(self) -> int | dict[str, int]:
        return self._chosen("passes")  # type: ignore[no-any-return]

    def _chosen(self, setting: str) -> Any:
        """For NoAdapt, by domain."""
        submodels = self._fitted().submodels
        chosen = {each.domains[0]: getattr(each.outcome, setting) for each in submodels}
        return chosen if len(chosen) > 1 else chosen.popitem()[1]

    def _fitted(self) -> RerankModel:
        check_is_fitted(self)
        return self.model_

    def save(self, path: PathLike) -> None:
        self._fitted().save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The saved reranker, with its arguments. Of a file among them, it knows only the name."""
        model = RerankModel.load(path)
        reranker = cls(**model.about["options"])
        reranker.model_ = model
        return reranker
