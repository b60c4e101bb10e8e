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
from frustrating.options.reranker import RerankerOptions
from frustrating.rerank.annotation.annotator import Annotator
from frustrating.rerank.annotation.pieces import words_of
from frustrating.rerank.featurizer import Featurizer
from frustrating.rerank.index import FeatureIndex
from frustrating.rerank.lexicons import LearnedLexicons
from frustrating.rerank.lists import NBestLists, highest
from frustrating.rerank.notation import layers_of
from frustrating.rerank.other_scores import OtherScore
from frustrating.rerank.perceptron import learned_scores
from frustrating.rerank.recipe import RerankRecipe
from frustrating.rerank.tuning import HeldOut, TuningStep
from frustrating.stored import FLOATS, NUMBER, between, check_form, require

log = logging.getLogger(__name__)


class RerankOutcome(NamedTuple):
    """The settings that a submodel was trained with, and how they were chosen."""

    score_weight: float
    passes: int
    n_features: int  # in the training lists
    held_out: HeldOut | None
    tried: list[TuningStep]


class RerankSubmodel(NamedTuple):
    """The model of a group of domains. NoAdapt has one per domain, and the other modes one."""

    featurizer: Featurizer
    weights: Floats
    outcome: RerankOutcome

    @property
    def domains(self) -> list[str]:
        return self.featurizer.index.domains

    def scores(self, lists: NBestLists, report: Report) -> Floats:
        if not self.outcome.passes:
            return lists.scores
        candidates = self.featurizer.candidates(lists, report)
        learned = learned_scores(candidates, np.arange(len(lists)), self.weights)
        return learned + self.outcome.score_weight * candidates.scores

    def state(self) -> dict[str, Any]:
        return {
            "lexicons": self.featurizer.lexicons.state(),
            "index": self.featurizer.index.state(),
            "other_scores": list(map(list, self.featurizer.other_scores)),
            "weights": self.weights,
            "outcome": self.outcome._asdict(),
        }

    @staticmethod
    def from_state(
        state: dict[str, Any], recipe: RerankRecipe, annotator: Annotator
    ) -> RerankSubmodel:
        index = FeatureIndex.from_state(state["index"], recipe.templates, recipe.options.mode)
        scores = list(map(OtherScore.from_state, state.get("other_scores", [])))  # from format 2
        featurizer = Featurizer(
            annotator, LearnedLexicons.from_state(state["lexicons"]), index, scores
        )
        weights, outcome = state["weights"], RerankOutcome(**state["outcome"])
        require(len(weights) == featurizer.size, "the weights don't fit the features")
        require(np.abs(weights).max() <= _MAX_WEIGHT, "a weight is too large to add up")
        held_out = outcome.held_out and HeldOut(*outcome.held_out)
        tried = [TuningStep(*each) for each in outcome.tried]
        return RerankSubmodel(featurizer, weights, outcome._replace(held_out=held_out, tried=tried))


class RerankModel:
    def __init__(self, submodels: Sequence[RerankSubmodel], about: dict[str, Any]) -> None:
        """`about` records the options, and the acoustic scale of the training lists."""
        self.submodels, self.about = submodels, about
        self.annotator = submodels[0].featurizer.annotator
        self.domains = sorted(domain for submodel in submodels for domain in submodel.domains)

    @property
    def n_features(self) -> int:
        return sum(submodel.outcome.n_features for submodel in self.submodels)

    @property
    def n_active(self) -> int:
        return sum(int(np.count_nonzero(submodel.weights)) for submodel in self.submodels)

    def scores(self, lists: NBestLists, report: Report = no_report) -> Floats:
        """Each hypothesis's score. Scores are comparable only within a list."""
        self._check(lists)
        if len(self.submodels) == 1:
            return self.submodels[0].scores(lists, report) if len(lists) else lists.scores
        scores = np.empty(len(lists.scores))
        for submodel in self.submodels:
            if len(own := lists.in_domains(submodel.domains)):
                scores[positions_of(lists.starts, own)[0]] = submodel.scores(
                    lists.take(own), report
                )
        return scores

    def choose(self, lists: NBestLists, report: Report = no_report) -> Ints:
        return highest(self.scores(lists, report), lists.starts)

    def texts(self, lists: NBestLists, hypotheses: Ints) -> list[str]:
        """Those hypotheses as words, even where the lists have morphs."""
        words = words_of(lists.hypotheses.take(hypotheses), self.annotator.marked)
        return list(map(" ".join, words))

    def named_weights(self) -> dict[str, float]:
        """The weights that aren't 0, by feature, from the highest."""
        named: dict[str, float] = {}
        for submodel in self.submodels:
            active = np.flatnonzero(submodel.weights)
            owner = f"{submodel.domains[0]}: " if len(self.submodels) > 1 else ""
            names = (owner + name for name in submodel.featurizer.describe(active))
            named.update(zip(names, submodel.weights[active].tolist(), strict=True))
        return dict(sorted(named.items(), key=lambda item: -item[1]))

    def _check(self, lists: NBestLists) -> None:
        self.annotator.check(lists)
        if len(self.submodels) > 1 or self.submodels[0].featurizer.index.adapts:
            check_domains(lists, self.domains)
        ours, theirs = self.about["acoustic_scale"], lists.acoustic_scale
        if None not in (ours, theirs) and ours != theirs:
            log.warning("The acoustic scale is %g, but was %g in training.", theirs, ours)

    def save(self, path: PathLike) -> None:
        write_archive(path, pack("reranker", self._state()))

    @staticmethod
    def load(path: PathLike) -> RerankModel:
        return read_archive(path, "reranker", lambda state, _: RerankModel._from_state(state))

    def __reduce__(self) -> tuple[Any, ...]:
        return RerankModel._from_state, (self._state(),)

    def _state(self) -> dict[str, Any]:
        submodels = [submodel.state() for submodel in self.submodels]
        return {"about": self.about, "annotator": self.annotator.state(), "parts": submodels}

    @staticmethod
    def _from_state(state: dict[str, Any]) -> RerankModel:
        check_form(state, _FORM)
        recipe = RerankRecipe(RerankerOptions(**state["about"]["options"]))
        annotator, needed = Annotator.from_state(state["annotator"]), layers_of(recipe.templates)
        require(annotator.sources.keys() >= needed.keys(), "a layer is missing")
        submodels = [RerankSubmodel.from_state(each, recipe, annotator) for each in state["parts"]]
        return RerankModel(submodels, state["about"])


Model = RerankModel  # the name in pickles made by 0.2.0

_MAX_WEIGHT = 1e150
_OUTCOME_FORM = {"score_weight": between(0, _MAX_WEIGHT, NUMBER), "passes": int, "n_features": int}
_FORM = {
    "about": {"options": dict, "acoustic_scale": NUMBER | None},
    "parts": [{"weights": FLOATS, "outcome": _OUTCOME_FORM}],  # the file's name for submodels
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
