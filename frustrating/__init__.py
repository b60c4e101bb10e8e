"""Feature-template CRFs with frustratingly easy domain adaptation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Each name is imported on first use: numba and scikit-learn would slow every command's start.
_HOMES = {
    "CRF": "estimators.crf",
    "Corpus": "corpus.corpus",
    "FeatureAugmenter": "estimators.augmenter",
    "FrustratingError": "errors",
    "Parse": "model.model",
    "Reranker": "estimators.reranker",
    "Span": "model.model",
    "Tagger": "estimators.tagger",
    "augment": "features.augment",
    "cluster": "clusters.text",
    "compare": "experiments.comparison",
    "read_corpus": "corpus.reading",
    "read_nbest": "rerank.readers.reading",
    "register_property": "features.templates",
    "span_f1": "evaluation.scores",
    "span_f1_scorer": "estimators.scoring",
    "with_domains": "estimators.base",
}
__all__ = sorted(_HOMES)

if TYPE_CHECKING:
    from frustrating.clusters.text import cluster as cluster
    from frustrating.corpus.corpus import Corpus as Corpus
    from frustrating.corpus.reading import read_corpus as read_corpus
    from frustrating.errors import FrustratingError as FrustratingError
    from frustrating.estimators.augmenter import FeatureAugmenter as FeatureAugmenter
    from frustrating.estimators.base import with_domains as with_domains
    from frustrating.estimators.crf import CRF as CRF
    from frustrating.estimators.reranker import Reranker as Reranker
    from frustrating.estimators.scoring import span_f1_scorer as span_f1_scorer
    from frustrating.estimators.tagger import Tagger as Tagger
    from frustrating.evaluation.scores import span_f1 as span_f1
    from frustrating.experiments.comparison import compare as compare
    from frustrating.features.augment import augment as augment
    from frustrating.features.templates import register_property as register_property
    from frustrating.model.model import Parse as Parse
    from frustrating.model.model import Span as Span
    from frustrating.rerank.readers.reading import read_nbest as read_nbest
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'frustrating' has no attribute {name!r}")
        return getattr(import_module(f"frustrating.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
