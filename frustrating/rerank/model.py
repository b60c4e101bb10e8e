"""A trained reranker, and its file."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, positions_of
from frustrating.corpus.corpus import DEFAULT_DOMAIN
from frustrating.errors import DataError, listing, suggest
from frustrating.files import PathLike
from frustrating.jobs import Report, no_report
from frustrating.model.archive import pack, read_archive, write_archive
from frustrating.rerank.annotation.annotator import Annotator
from frustrating.rerank.annotation.pieces import words_of
from frustrating.rerank.featurizer import Featurizer
from frustrating.rerank.index import FeatureIndex
from frustrating.rerank.lexicons import Lexicons
from frustrating.rerank.lists import NBestLists, highest
from frustrating.rerank.notation import layers_of
from frustrating.rerank.other_scores import OtherScore
from frustrating.rerank.perceptron import learned_scores
from frustrating.rerank.recipe import Recipe
from frustrating.rerank.tuning import Choice, HeldOut
from frustrating.stored import FLOATS, NUMBER, between, check_form, require

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    score_weight: float
    passes: int
    n_features: int  # in the training lists
    held_out: HeldOut | None
    tried: list[Choice]


class Part(NamedTuple):
    """The model of a group of domains. NoAdapt has one per domain, and the other modes one."""

    featurizer: Featurizer
    weights: Floats
    outcome: Outcome

    @property
    def domains(self) -> list[str]:
        return self.featurizer.index.domains

    def scores(self, lists: NBestLists, report: Report) -> Floats:
        if not self.outcome.passes:
            return lists.scores
        candidates = self.featurizer.candidates(lists, report)
        learned = learned_scores(candidates, np.arange(len(lists)), self.weights)
        return learned + self.outcome.score_weight * candidates.scores


class Model:
    def __init__(self, parts: Sequence[Part], about: dict[str, Any]) -> None:
        """`about` records the options, and the acoustic scale of the training lists."""
        self.parts, self.about = parts, about
        self.annotator = parts[0].featurizer.annotator
        self.domains = sorted(domain for part in parts for domain in part.domains)

    @property
    def n_features(self) -> int:
        return sum(part.outcome.n_features for part in self.parts)

    @property
    def n_active(self) -> int:
        return sum(int(np.count_nonzero(part.weights)) for part in self.parts)

    def scores(self, lists: NBestLists, report: Report = no_report) -> Floats:
        """For each hypothesis. They compare only within a list."""
        self._check(lists)
        if len(self.parts) == 1:
            return self.parts[0].scores(lists, report) if len(lists) else lists.scores
        scores = np.empty(len(lists.scores))
        for part in self.parts:
            if len(own := lists.in_domains(part.domains)):
                scores[positions_of(lists.starts, own)[0]] = part.scores(lists.take(own), report)
        return scores

    def choose(self, lists: NBestLists, report: Report = no_report) -> Ints:
        return highest(self.scores(lists, report), lists.starts)

    def texts(self, lists: NBestLists, hypotheses: Ints) -> list[str]:
        """As words, even where the lists have morphs."""
        words = words_of(lists.hypotheses.take(hypotheses), self.annotator.marked)
        return list(map(" ".join, words))

    def named_weights(self) -> dict[str, float]:
        """Those that aren't 0, from the highest."""
        named: dict[str, float] = {}
        for part in self.parts:
            active = np.flatnonzero(part.weights)
            owner = f"{part.domains[0]}: " if len(self.parts) > 1 else ""
            names = (owner + name for name in part.featurizer.describe(active))
            named.update(zip(names, part.weights[active].tolist(), strict=True))
        return dict(sorted(named.items(), key=lambda item: -item[1]))

    def _check(self, lists: NBestLists) -> None:
        self.annotator.check(lists)
        if len(self.parts) > 1 or self.parts[0].featurizer.index.adapts:
            check_domains(lists, self.domains)
        ours, theirs = self.about["acoustic_scale"], lists.acoustic_scale
        if None not in (ours, theirs) and ours != theirs:
            log.warning("The acoustic scale is %g, but was %g in training.", theirs, ours)

    def save(self, path: PathLike) -> None:
        write_archive(path, pack("reranker", self._state()))

    @staticmethod
    def load(path: PathLike) -> "Model":
        return read_archive(path, "reranker", lambda state, _: Model._from_state(state))

    def __reduce__(self) -> tuple[Any, ...]:
        return Model._from_state, (self._state(),)

    def _state(self) -> dict[str, Any]:
        parts = [
            {
                "lexicons": part.featurizer.lexicons.state(),
                "index": part.featurizer.index.state(),
                "other_scores": list(map(list, part.featurizer.other_scores)),
                "weights": part.weights,
                "outcome": part.outcome._asdict(),
            }
            for part in self.parts
        ]
        return {"about": self.about, "annotator": self.annotator.state(), "parts": parts}

    @staticmethod
    def _from_state(state: dict[str, Any]) -> "Model":
        check_form(state, _FORM)
        recipe = Recipe.of(**state["about"]["options"])
        annotator, parts = Annotator.from_state(state["annotator"]), []
        require(
            annotator.sources.keys() >= layers_of(recipe.templates).keys(), "a layer is missing"
        )
        for part in state["parts"]:
            index = FeatureIndex.from_state(part["index"], recipe.templates, recipe.mode)
            scores = list(map(OtherScore.from_state, part.get("other_scores", [])))  # from format 2
            featurizer = Featurizer(annotator, Lexicons.from_state(part["lexicons"]), index, scores)
            weights, outcome = part["weights"], Outcome(**part["outcome"])
            require(len(weights) == featurizer.size, "the weights don't fit the features")
            require(np.abs(weights).max() <= _HEAVIEST, "a weight is too large to add up")
            held_out = outcome.held_out and HeldOut(*outcome.held_out)
            outcome = outcome._replace(held_out=held_out, tried=[Choice(*c) for c in outcome.tried])
            parts.append(Part(featurizer, weights, outcome))
        return Model(parts, state["about"])


_HEAVIEST = 1e150
_OUTCOME_FORM = {"score_weight": between(0, _HEAVIEST, NUMBER), "passes": int, "n_features": int}
_FORM = {
    "about": {"options": dict, "acoustic_scale": NUMBER | None},
    "parts": [{"weights": FLOATS, "outcome": _OUTCOME_FORM}],
}


def check_domains(lists: NBestLists, known: list[str]) -> None:
    for domain in dict.fromkeys(lists.domains):
        if domain not in known:
            utterance = f"The utterance {lists.ids[lists.domains.index(domain)]!r:.80}"
            if domain == DEFAULT_DOMAIN:
                raise DataError(
                    f"{utterance} has no domain, and this model needs one: --domain or a 'domain' "
                    f"field or, in Python, domains=. Choose from {listing(known, most=20)}."
                )
            raise DataError(
                f"{utterance} is in the domain {domain!r:.60}, which no training list is in. "
                + suggest(domain, known)
            )
