"""The tagger, as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus, Sentences, code_columns, domain_names
from frustrating.errors import DataError, SettingError
from frustrating.estimators.base import Columns, Domains, SequenceEstimator, unpack
from frustrating.features.sources import Words
from frustrating.features.vectors import Vectors
from frustrating.files import PathLike
from frustrating.model.decoding import SentenceError
from frustrating.model.model import Model, Span, spans_in_text
from frustrating.model.recipe import Recipe
from frustrating.model.resources import GazetteerOption
from frustrating.model.training import train_model


class Tagger(SequenceEstimator):
    """Learns to tag words. The arguments are the options of `frustrating fit` (docs/api.md)."""

    model_: Model

    def __init__(
        self,
        mode: str = "daume",
        *,
        features: PathLike | None = None,
        gazetteers: GazetteerOption = None,
        clusters: PathLike | Mapping[str, str] | None = None,
        vectors: PathLike | Vectors | None = None,
        language: str | None = None,
        ignore_case: bool = False,
        tokenizer: str | None = None,
        scheme: str | None = None,
        labels: str | None = None,
        engine: str = "native",
        paper: bool = False,
        c1: float | None = None,
        c2: float | None = None,
        c2_domain: float | None = None,
        max_iterations: int | None = None,
        tune: bool = False,
        warm_start: bool = False,
        epochs: int | None = None,
        hidden_size: int | None = None,
        dropout: float | None = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        seed: int | None = None,
        device: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.mode = mode
        self.features = features
        self.gazetteers = gazetteers
        self.clusters = clusters
        self.vectors = vectors
        self.language = language
        self.ignore_case = ignore_case
        self.tokenizer = tokenizer
        self.scheme = scheme
        self.labels = labels
        self.engine = engine
        self.paper = paper
        self.c1 = c1
        self.c2 = c2
        self.c2_domain = c2_domain
        self.max_iterations = max_iterations
        self.tune = tune
        self.warm_start = warm_start
        self.epochs = epochs
        self.hidden_size = hidden_size
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.seed = seed
        self.device = device
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Sentences | Corpus,
        y: Sentences | None = None,
        domains: Domains = None,
        *,
        columns: Columns = None,
        sample_weight: Iterable[float] | None = None,
        dev: Corpus | None = None,
        scheduler: Any = None,
    ) -> Self:
        """Train on a corpus, or on lists of tokens and tags. An unknown tag is `None`.

        `dev` is what `tune` chooses on and what an LSTM stops by. `scheduler` is a Dask address or
        client. If training fails, the earlier model stays.
        """
        options = self.get_params(deep=False)
        scheme, warm_start, jobs = map(options.pop, ("scheme", "warm_start", "n_jobs"))
        recipe = Recipe.of(**options, scheduler=scheduler)
        if dev is not None and not (recipe.uses_dev and isinstance(dev, Corpus)):
            raise SettingError(
                "dev is a Corpus, as from read_corpus or Corpus.of, for tune=True or an LSTM mode."
            )
        if warm_start and recipe.lstm:
            raise SettingError("warm_start is an option of the CRF modes alone.")
        self.model_ = train_model(
            _corpus(X, y, domains, columns, scheme),
            recipe,
            dev=dev,
            sample_weight=sample_weight,
            previous=vars(self).get("model_") if warm_start else None,
            jobs=jobs,
        )
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A tagger that an earlier release pickled gets the defaults of the options added since."""
        super().__setstate__(vars(Tagger()) | state)

    def _batch(self, X: Sentences, columns: Columns) -> Words:
        self.model_.use_device(self.device)
        tokens = Column.of(X, "X")
        return Words(tokens, code_columns(columns, tokens))

    def tag(self, text: str, domain: str | None = None, *, confidence: bool = False) -> list[Span]:
        """The slots in raw text, which is split as the training data was."""
        self._fitted()
        if not isinstance(text, str):
            raise DataError(f"tag takes one string, not {text!r:.60}. For tokens, use predict.")
        try:
            offsets = self.model_.split(text, domain_names(domain, 1)[0])
        except SentenceError as error:
            raise error.alone() from None
        [analysis] = self.analyse([[text[start:end] for start, end in offsets]], domain)
        return spans_in_text(analysis, text, offsets, confidence)

    def score(
        self,
        X: Sentences | Corpus,
        y: Sentences | None = None,
        domains: Domains = None,
        *,
        columns: Columns = None,
    ) -> float:
        """Micro span F1 or, where tags aren't spans, accuracy. From 0 to 1.

        Sentences that were read from raw text are scored on what `tag` gives for that text.
        """
        from frustrating.evaluation.evaluate import evaluate

        model = self._fitted()
        self.model_.use_device(self.device)
        corpus = _corpus(X, y, domains, columns, model.scheme.name)
        return (evaluate(model, corpus, self.n_jobs).micro or 0.0) / 100

    def save(self, path: PathLike) -> None:
        self._fitted()
        self.model_.save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The saved tagger, with the arguments that would train it again."""
        model = Model.load(path)
        tagger = cls(**Recipe.options_of(model.about, model.given), scheme=model.scheme.name)
        tagger.model_ = model
        return tagger


def _corpus(
    X: Sentences | Corpus,
    y: Sentences | None,
    domains: Domains,
    columns: Columns,
    scheme: str | None,
) -> Corpus:
    lists = {}
    if isinstance(X, Corpus):
        y, scheme, lists = X.tags if y is None else y, scheme or X.scheme.name, X.gazetteers
    if y is None:
        raise DataError("Give each sentence's tags as y, or a Corpus as X.")
    X, domains, columns = unpack(X, domains, columns)
    return replace(Corpus.of(X, y, domains, columns, scheme), gazetteers=lists)
