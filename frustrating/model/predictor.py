"""Sends each sentence to its domain's decoder, whatever kind of features the model has."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from frustrating.adaptation import SHARED, own_block
from frustrating.arrays import Ints, batches_of
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Sentences, aligned, domain_names
from frustrating.corpus.normalize import compose
from frustrating.errors import listing, suggest
from frustrating.features.marks import HIDDEN
from frustrating.jobs import count_threads, thread_map
from frustrating.model.decoding import Analysis, Decoder, Scored, SentenceError
from frustrating.model.submodel import AnyEncoder, Batch, LabelSpace, Submodel

_BATCH_TOKENS = 8_000
_THREADED_TOKENS = 3_000  # on fewer, starting threads costs more than it saves
Result = TypeVar("Result")


class Route(NamedTuple):
    submodel: int
    view: int


class Predictor(Generic[AnyEncoder]):
    def __init__(self, submodels: Sequence[Submodel[AnyEncoder]]) -> None:
        self.submodels = submodels
        self.scheme = submodels[0].space.scheme
        self._routes = {
            compose(domain): Route(number, view % len(submodel.space.views))
            for number, submodel in enumerate(submodels)
            for view, domain in enumerate(submodel.space.domains)
        }
        self.domains = sorted(self._routes)
        self.needs_domain = len(set(self._routes.values())) > 1

    @cached_property
    def tags(self) -> list[str]:
        """Every tag that the model can give."""
        return sorted({t for r in set(self._routes.values()) for t in self.decoder(r).states.tags})

    def block_owners(self, space: LabelSpace) -> dict[int, str | None]:
        """The domain that each of a submodel's blocks belongs to, or `None` if it is shared."""
        owners = {own_block(number): name for number, name in enumerate(space.domains)}
        return {SHARED: space.domains[0] if len(self.submodels) > 1 else None, **owners}

    def route(self, domain: str | None, sentence: int = 0) -> Route:
        if not self.needs_domain:
            return Route(0, 0)
        if domain in self._routes:
            return self._routes[domain]
        if domain and compose(domain) in self._routes:
            return self._routes[compose(domain)]
        if domain is None or domain == DEFAULT_DOMAIN:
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
        domains: Iterable[Any] | None,
        pinned: Sentences | None = None,
        jobs: int | None = None,
    ) -> list[list[str]]:
        return self._run(Decoder.predict, batch, domains, pinned, jobs)

    def analyse(
        self,
        batch: Batch,
        domains: Iterable[Any] | None,
        pinned: Sentences | None = None,
        jobs: int | None = None,
    ) -> list[Analysis]:
        return self._run(Decoder.analyse, batch, domains, pinned, jobs)

    def _run(
        self,
        action: Callable[[Decoder, Scored, Ints], list[Result]],
        batch: Batch,
        domains: Iterable[Any] | None,
        pinned: Sentences | None,
        jobs: int | None,
    ) -> list[Result]:
        starts = batch.starts
        names = domain_names(domains, len(starts) - 1)
        pins = None
        if pinned is not None:
            pins = aligned(Column.of(pinned, "pinned", unknown=True), "pinned", starts)

        def run(route: Route, batch: Batch, pins: Column | None) -> list[Result]:
            encoder, space, scorer = self.submodels[route.submodel][:3]
            shown, flags = encoder.normalize(batch, None if pins is None else ~pins.unknown())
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
        results: list[Any] = [None] * len(names)
        with (
            threads as jobs,
            thread_map(count_threads(jobs) if starts[-1] > _THREADED_TOKENS else 1) as map_,
        ):
            for (_, sentences), found in zip(batches, map_(run_batch, batches), strict=True):
                for sentence, result in zip(sentences.tolist(), found, strict=True):
                    results[sentence] = result
        return results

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
