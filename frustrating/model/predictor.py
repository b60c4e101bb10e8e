"""Sends each sentence to its domain's decoder, whatever kind of features the model has."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from frustrating.adaptation import SHARED, own_block
from frustrating.arrays import Ints, batches_of
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Sentences, aligned, domain_names
from frustrating.corpus.normalize import compose
from frustrating.errors import SettingError, check_choice, listing, suggest
from frustrating.features.marks import HIDDEN
from frustrating.jobs import count_threads, thread_map
from frustrating.kernels import job_of
from frustrating.model.decoding import Analysis, Decoder, Scored, SentenceError
from frustrating.model.guesser import Guess, Guesser
from frustrating.model.submodel import Batch, FeatureExtractor, FeatureWeights, LabelSpace, Submodel
from frustrating.options.domains import UNKNOWN_DOMAIN_CHOICES

_BATCH_TOKENS = 16_000
_THREADED_TOKENS = 3_000  # on fewer, starting threads costs more than it saves
_RIVALS_TOGETHER = 1_000  # sentences
_LEAST_RIVAL = 0.02  # the chance from which another domain counts toward a span's
UNSEEN = "\0unseen"
"""Stands for a domain that training never saw, and that is tagged with the shared weights."""


class Route(NamedTuple):
    submodel: int
    view: int


class Choice(NamedTuple):
    """The domain to tag each sentence in."""

    names: list[str]
    guesses: dict[int, Guess]  # by sentence, for those whose domain was guessed


Domains = Iterable[Any] | Choice | None


class Predictor[AnyExtractor: FeatureExtractor]:
    guesser: Guesser | None = None
    n_added = 0  # submodels, by adapting

    def __init__(self, submodels: Sequence[Submodel[AnyExtractor]]) -> None:
        self.submodels = submodels
        self.scheme = submodels[0].space.scheme
        self._routes = {
            compose(domain): Route(number, view % len(submodel.space.views))
            for number, submodel in enumerate(submodels)
            for view, domain in enumerate(submodel.space.domains)
        }
        self.domains = sorted(self._routes)
        self._most_labels = max(len(v.labels) for each in submodels for v in each.space.views)
        self.needs_domain = len(set(self._routes.values())) > 1

    @cached_property
    def tags(self) -> list[str]:
        """Every tag that the model can give."""
        return sorted({t for r in set(self._routes.values()) for t in self.decoder(r).states.tags})

    def block_owners(self, space: LabelSpace) -> dict[int, str | None]:
        """The domain that each of a submodel's blocks belongs to, or `None` if it is shared."""
        owners = {own_block(number): name for number, name in enumerate(space.domains)}
        is_shared = space is self.submodels[0].space and self.has_shared_weights
        return {SHARED: None if is_shared else space.domains[0], **owners}

    @property
    def has_shared_weights(self) -> bool:
        """Whether the first submodel has weights for any domain. Others may have been added."""
        is_whole = len(self.submodels) == 1 + self.n_added
        return is_whole and isinstance(self.submodels[0].scorer, FeatureWeights)

    def check_it_can_guess(self) -> None:
        if self.guesser is None and len(self.domains) > 1:
            raise SettingError(
                "This model can't guess domains. Train one without --paper or --features plain."
            )

    def choose(
        self,
        domains: Iterable[Any] | None,
        n_sentences: int,
        words_of: Callable[[Ints], Any],
        unknown: str = "error",
        always: bool = False,
    ) -> Choice:
        """Guess the domains that are not given, and treat unknown ones as `unknown` says.

        `words_of` gives the sentences with those numbers. A model that is blind to the domain
        guesses it only if `always`.
        """
        check_choice("unknown_domain", unknown, UNKNOWN_DOMAIN_CHOICES)
        if type(domains) is str and domains in self._routes:
            return Choice([domains] * n_sentences, {})
        missing = list(range(n_sentences)) if domains is None else []
        if isinstance(domains, list) and None in domains:
            missing = [number for number, name in enumerate(domains) if name is None]
            domains = [DEFAULT_DOMAIN if name is None else name for name in domains]
        names = domain_names(domains, n_sentences)
        if not (self.needs_domain or always) or not (missing or set(names) - self._routes.keys()):
            return Choice(names, {})
        for number, name in enumerate(names):
            if name in self._routes:
                continue
            if name == DEFAULT_DOMAIN or (unknown == "guess" and self.needs_domain):
                missing.append(number)
            elif unknown == "shared" and self.needs_domain:
                if not self.has_shared_weights:
                    raise SentenceError(
                        number,
                        f"unknown domain {name!r}, and only Daume has shared weights.",
                    )
                names[number] = UNSEEN
        if self.guesser is None or not missing:
            return Choice(names, {})
        missing = sorted(set(missing))
        guesses = dict(zip(missing, self.guesser.guess(words_of(np.array(missing))), strict=True))
        for number, guess in guesses.items():
            names[number] = guess.domain
        return Choice(names, guesses)

    def route(self, domain: str | None, sentence: int = 0) -> Route:
        if not self.needs_domain:
            return Route(0, 0)
        if domain in self._routes:
            return self._routes[domain]
        if domain == UNSEEN:
            return Route(0, -1)
        if domain and compose(domain) in self._routes:
            return self._routes[compose(domain)]
        if domain is None or domain == DEFAULT_DOMAIN:
            if self.n_added and len(self.submodels[0].space.views) == 1:  # it needed none before
                return Route(0, 0)
            raise SentenceError(
                sentence,
                "this model needs a domain: --domain or a 'domain' field or, in Python, domains= "
                "(with_domains inside scikit-learn's tools). "
                f"Choose from {listing(self.domains, most=20)}.",
            )
        raise SentenceError(sentence, f"unknown domain {domain!r}. {suggest(domain, self.domains)}")

    def decoder(self, route: Route) -> Decoder:
        return self.submodels[route.submodel].space.decoder(route.view)

    def predict(
        self,
        batch: Batch,
        domains: Domains,
        pinned: Sentences | None = None,
        jobs: int | None = None,
        unknown: str = "error",
    ) -> list[list[str]]:
        return self._run(
            Decoder.predict, batch, self._chosen(batch, domains, unknown).names, pinned, jobs
        )

    def analyse(
        self,
        batch: Batch,
        domains: Domains,
        pinned: Sentences | None = None,
        jobs: int | None = None,
        unknown: str = "error",
    ) -> list[Analysis]:
        names, guesses = self._chosen(batch, domains, unknown)
        pins = None if pinned is None else Column.of(pinned, "pinned", unknown=True)
        analyses = self._run(Decoder.analyse, batch, names, pins, jobs)
        if guesses and self.needs_domain:
            rivals = _Rivals(self, batch, guesses, jobs)
            for number in guesses:
                if not (pins and any(pins[number])):  # other domains may lack the pinned tags
                    analyses[number].find_rivals = partial(rivals.of, number)
        return analyses

    def _chosen(self, batch: Batch, domains: Domains, unknown: str) -> Choice:
        if isinstance(domains, Choice):
            return domains
        count = len(batch.starts) - 1
        return self.choose(
            domains, count, lambda own: batch if len(own) == count else batch.take(own), unknown
        )

    def _run[Result](
        self,
        action: Callable[[Decoder, Scored, Ints], list[Result]],
        batch: Batch,
        names: list[str],
        pinned: Sentences | None,
        jobs: int | None,
    ) -> list[Result]:
        starts = batch.starts
        pins = None
        if pinned is not None:
            pins = aligned(Column.of(pinned, "pinned", unknown=True), "pinned", starts)

        def run(route: Route, batch: Batch, pins: Column | None) -> list[Result]:
            extractor, space, scorer = self.submodels[route.submodel][:3]
            with job_of(int(starts[-1]), self._most_labels):
                shown, flags = extractor.normalize(batch, None if pins is None else ~pins.unknown())
                if pins and flags is not None:
                    pins = Column(pins.types, pins.ids[flags != HIDDEN], shown.starts)
                scored = Scored(scorer.scores(route.view, shown), shown.starts, pins, flags)
                return action(space.decoder(route.view), scored, batch.starts)

        threads = self.submodels[0].scorer.threads(jobs)
        if len(names) == 1:
            with threads:
                return run(self.route(names[0]), batch, pins)

        def run_batch(chosen: tuple[Route, Ints]) -> list[Result]:
            route, sentences = chosen
            try:
                return run(route, batch.take(sentences), pins and pins.take(sentences))
            except SentenceError as error:
                raise SentenceError(int(sentences[error.sentence]), error.problem) from None

        batches = self._batches_by_route(names, starts)
        self._read_ahead(batch)
        results: list[Any] = [None] * len(names)
        with (
            threads as jobs,
            thread_map(count_threads(jobs) if starts[-1] > _THREADED_TOKENS else 1) as map_,
        ):
            for (_, sentences), found in zip(batches, map_(run_batch, batches), strict=True):
                for sentence, result in zip(sentences.tolist(), found, strict=True):
                    results[sentence] = result
        return results

    def _read_ahead(self, batch: Any) -> None:
        """For work that is quicker on all the sentences together than a domain at a time."""

    def _batches_by_route(self, domains: list[str], starts: Ints) -> list[tuple[Route, Ints]]:
        """The sentences of each route, in batches small enough for their tables to stay cached."""
        by_domain: defaultdict[str, list[int]] = defaultdict(list)
        for sentence, domain in enumerate(domains):
            by_domain[domain].append(sentence)
        by_route: defaultdict[Route, list[int]] = defaultdict(list)
        for domain, members in by_domain.items():
            by_route[self.route(domain, members[0])] += members
        return [
            (route, batch)
            for route, members in by_route.items()
            for batch in batches_of(np.array(members), starts, _BATCH_TOKENS)
        ]


class _Rivals:
    """Analyses of guessed sentences in their runner-up domains. They are made on first use, for a
    run of sentences together, which is many times faster than for each alone."""

    def __init__(
        self, predictor: Predictor[Any], batch: Batch, guesses: dict[int, Guess], jobs: int | None
    ) -> None:
        self._predictor, self._batch, self._guesses, self._jobs = predictor, batch, guesses, jobs
        self._found: dict[int, list[tuple[float, Analysis]]] = {}

    def of(self, sentence: int) -> tuple[float, list[tuple[float, Analysis]]]:
        """The chance that the guess is right, and each other domain's chance and analysis."""
        if sentence not in self._found:
            first = sentence - sentence % _RIVALS_TOGETHER
            end = min(first + _RIVALS_TOGETHER, len(self._batch.starts) - 1)
            self._found |= self._analyse([n for n in range(first, end) if n in self._guesses])
        return self._guesses[sentence].confidence, self._found[sentence]

    def _analyse(self, sentences: list[int]) -> dict[int, list[tuple[float, Analysis]]]:
        found: dict[int, list[tuple[float, Analysis]]] = {sentence: [] for sentence in sentences}
        if rivals := [
            (sentence, name, chance)
            for sentence in sentences
            for name, chance in self._guesses[sentence].ranking()[1:]
            if chance >= _LEAST_RIVAL
        ]:
            owners, names, chances = zip(*rivals, strict=True)
            batch = self._batch.take(np.array(owners))
            analyses = self._predictor.analyse(batch, Choice(list(names), {}), jobs=self._jobs)
            for sentence, chance, analysis in zip(owners, chances, analyses, strict=True):
                found[sentence].append((chance, analysis))
        return found
