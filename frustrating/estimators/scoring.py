"""A scorer for scikit-learn's model selection that passes domains on to `predict`."""

from typing import Any

from sklearn.utils.metadata_routing import MetadataRequest

from frustrating.corpus.corpus import Sentences
from frustrating.estimators.base import Domains
from frustrating.estimators.tagger import Tagger
from frustrating.evaluation.scores import span_f1


class _SpanF1Scorer:
    def __call__(
        self, estimator: Any, X: Sentences, y: Sentences, domains: Domains = None
    ) -> float:
        options = {} if domains is None else {"domains": domains}
        if isinstance(estimator, Tagger):  # it knows when to score the text and not the tokens
            return estimator.score(X, y, domains)
        return span_f1(y, estimator.predict(X, **options))

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner="span_f1_scorer")
        request.score.add_request(param="domains", alias=True)
        return request

    def __repr__(self) -> str:
        return "span_f1_scorer"


span_f1_scorer = _SpanF1Scorer()
