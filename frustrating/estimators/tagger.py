"""The tagger, as a scikit-learn estimator."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from frustrating.corpus.column import Column
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Corpus, Sentences, code_columns, domain_names
from frustrating.corpus.readers.record import Record
from frustrating.errors import DataError, SettingError
from frustrating.estimators.base import Columns, Domains, SequenceEstimator, unpack
from frustrating.features.sources import Words
from frustrating.files import PathLike
from frustrating.model.decoding import SentenceError
from frustrating.model.guesser import Guess
from frustrating.model.model import Model, Parse, Span, spans_in_text
from frustrating.options import a_path
from frustrating.options.domains import DomainOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.training.recipe import Recipe, options_of


@dataclass(repr=False, eq=False, kw_only=True)
class Tagger(SequenceEstimator, TaggerOptions):
    """Learns to tag words. The arguments are the options of `frustrating fit` (docs/api.md)."""

    scheme: str | None = None
    warm_start: bool = False
    n_jobs: int | None = None
    unknown_domain: str = "error"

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
        teacher: Tagger | PathLike | None = None,
        unlabelled: Iterable[str | Sequence[str]] | Corpus | None = None,
    ) -> Self:
        """Train on a corpus, or on lists of tokens and tags. An unknown tag is `None`.

        `dev` is what `tune` chooses on and what an LSTM stops by. `scheduler` is a Dask address or
        client. A `teacher` labels more to learn from: the `unlabelled` texts or lists of tokens, or
        else variations of X. If training fails, the earlier model stays.
        """
        from frustrating.training.examples import Job
        from frustrating.training.tagger import train_model

        recipe = Recipe.of(TaggerOptions.among(vars(self)))
        if dev is not None and not (recipe.uses_dev and isinstance(dev, Corpus)):
            raise SettingError(
                "dev is a Corpus, as from read_corpus or Corpus.of, for tune=True or an LSTM mode."
            )
        recipe.check_job(scheduler, self.warm_start)
        job = Job(
            dev, vars(self).get("model_") if self.warm_start else None, self.n_jobs, scheduler
        )
        if teacher is not None:
            teacher = (
                teacher if isinstance(teacher, Tagger) else Tagger.load(a_path("teacher", teacher))
            )
            job = job._replace(teacher=teacher._ready())
        if unlabelled is not None:
            job = job._replace(unlabelled=_records(unlabelled))
        self.model_ = train_model(
            _corpus(X, y, domains, columns, self.scheme), recipe, job, sample_weight
        )
        return self

    def adapt(
        self,
        X: Sentences | Corpus,
        y: Sentences | None = None,
        domains: Domains = None,
        *,
        columns: Columns = None,
        sample_weight: Iterable[float] | None = None,
    ) -> Self:
        """Add new domains, from their sentences alone. The old ones are tagged as before."""
        from frustrating.training.adapting import adapt_model
        from frustrating.training.examples import Job

        model = self._ready()
        corpus = _corpus(
            X, y, domains, columns, None if model.scheme.has_spans else model.scheme.name
        )
        self.model_ = adapt_model(
            model, corpus, TaggerOptions.among(vars(self)), Job(jobs=self.n_jobs), sample_weight
        )
        return self

    def _ready(self) -> Model:
        self._fitted()
        model: Model = self.model_
        model.run_with(self)
        return model

    def _batch(self, X: Sentences, columns: Columns) -> Words:
        self._ready()
        tokens = Column.of(X, "X")
        return Words(tokens, code_columns(columns, tokens))

    def tag(self, text: str, domain: str | None = None, *, confidence: bool = False) -> list[Span]:
        """The slots in raw text, which is split as the training data was."""
        return self._tag(text, domain, confidence, always_guess=False)[1]

    def parse(self, text: str, domain: str | None = None) -> Parse:
        """The text's domain, which is guessed unless given, and its slots with their confidence."""
        if domain is None:
            self._fitted().check_it_can_guess()
        guess, spans = self._tag(text, domain, confidence=True, always_guess=True)
        ranking = guess.ranking() if guess else [(domain or self.domains_[0], 1.0)]
        return Parse(*ranking[0], ranking, spans)

    def _tag(
        self, text: str, domain: str | None, confidence: bool, always_guess: bool
    ) -> tuple[Guess | None, list[Span]]:
        model, unknown = self._ready(), self.unknown_domain
        if not isinstance(text, str):
            raise DataError(f"tag takes one string, not {text!r:.60}. For tokens, use predict.")
        try:
            choice, tokens, [offsets] = model.read([text], domain, unknown, always_guess)
        except SentenceError as error:
            raise error.alone() from None
        [analysis] = model.analyse(Words(tokens, {}), choice, None, self.n_jobs)
        return choice.guesses.get(0), spans_in_text(analysis, text, offsets or [], confidence)

    def predict_domains(self, X: Sentences | Corpus) -> list[str]:
        """Each sentence's likeliest domain."""
        self._ready().check_it_can_guess()
        words = Words(Column.of(unpack(X, None, None)[0], "X"), {})
        if self.model_.guesser is None:
            return self.domains_ * len(words.tokens)
        return [guess.domain for guess in self.model_.guesser.guess(words)]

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

        self._ready()
        corpus = _corpus(X, y, domains, columns, self.model_.scheme.name)
        routing = DomainOptions(unknown_domain=self.unknown_domain)
        return (evaluate(self.model_, corpus, self.n_jobs, routing).micro or 0.0) / 100

    def warm_up(self) -> Self:
        """Load or compile all that tagging needs, so that the first call is as fast as any."""
        self._ready().warm_up()
        return self

    def save(self, path: PathLike) -> None:
        self._fitted()
        self.model_.save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The saved tagger, with the arguments that would train it again."""
        model = Model.load(path)
        tagger = cls(**options_of(model), scheme=model.scheme.name)
        tagger.model_ = model
        return tagger


def _records(unlabelled: Any) -> Iterator[Record]:
    if isinstance(unlabelled, str | os.PathLike) or not isinstance(unlabelled, Iterable | Corpus):
        raise DataError(f"unlabelled must be a list of sentences, not {unlabelled!r:.60}.")
    sentences, domains, _ = unpack(unlabelled, None, None)
    sentences = list(sentences)
    tokens = Column.of([[] if isinstance(each, str) else each for each in sentences], "unlabelled")
    for each, own, domain in zip(
        sentences, tokens, domain_names(domains, len(tokens)), strict=True
    ):
        text, given = each if isinstance(each, str) else None, domain != DEFAULT_DOMAIN
        yield Record(
            "unlabelled", 0, text=text, tokens=own or None, domain=domain if given else None
        )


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
