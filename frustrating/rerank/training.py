"""From lists with references to a model."""

from typing import NamedTuple

import numpy as np

import frustrating
from frustrating.adaptation import trained_together
from frustrating.arrays import Bools, Floats, Ints
from frustrating.corpus.corpus import DEFAULT_DOMAIN
from frustrating.corpus.split import hold_out_sentences
from frustrating.errors import DataError
from frustrating.jobs import Report, count_threads, no_report
from frustrating.rerank.annotation.annotator import Annotator
from frustrating.rerank.audit import audit
from frustrating.rerank.featurizer import Featurizer
from frustrating.rerank.index import FeatureIndex
from frustrating.rerank.lexicons import learn_lexicons
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.model import Model, Outcome, Part, check_domains
from frustrating.rerank.other_scores import OtherScore
from frustrating.rerank.perceptron import Perceptron
from frustrating.rerank.recipe import Recipe
from frustrating.rerank.tuning import Examples, best_of, tune
from frustrating.rerank.wer import count_errors

HELD_OUT_SHARE = 0.1


def train_model(
    train: NBestLists,
    recipe: Recipe,
    dev: NBestLists | None = None,
    jobs: int | None = None,
    report: Report = no_report,
    audited: bool = False,
) -> Model:
    """Settings are chosen on `dev`. Without it, they are chosen on a share of `train`, and the
    model is then trained on all of `train`."""
    if not len(train):
        raise DataError("There are no N-best lists to train on.")
    train.check_references()
    if not audited:
        audit(train, recipe)
    threads, domains = count_threads(jobs), sorted(set(train.domains))
    if dev and recipe.mode != "union" and len(domains) > 1:
        check_domains(dev, domains)
    report("Preparing the annotation", 0, 0)
    annotator = recipe.tools.annotator(recipe.sources(train))
    if dev:
        annotator.check(dev)
    trainer = _Trainer(recipe, annotator, threads, report)
    groups = trained_together(recipe.mode, domains)
    if len(groups) == 1:
        parts = [trainer.train(train, dev)]
    else:
        parts = [
            trainer.train(train.take(train.in_domains(own)), dev and dev.take(dev.in_domains(own)))
            for own in groups
        ]
    about = {"version": frustrating.__version__, "acoustic_scale": train.acoustic_scale}
    return Model(parts, about | {"options": recipe.options()})


def hold_out_lists(lists: NBestLists, share: float, seed: int, advice: str) -> Bools:
    """Lists with the same reference stay on one side: they may be one recording, decoded twice."""
    try:
        return hold_out_sentences(lists.references, lists.domains, seed, share)
    except DataError:
        domains = set(lists.domains) - {DEFAULT_DOMAIN}
        where = f" in the domain {domains.pop()!r:.60}" if len(domains) == 1 else ""
        raise DataError(
            f"There are too few different references{where} to hold some out. {advice}"
        ) from None


class _Trainer(NamedTuple):
    recipe: Recipe
    annotator: Annotator
    threads: int
    report: Report

    def train(self, lists: NBestLists, dev: NBestLists | None) -> Part:
        recipe, held = self.recipe, np.zeros(len(lists), bool)
        if recipe.is_tuned and not dev:
            advice = "Add lists or a dev part, or give both --passes and --score-weight."
            held = hold_out_lists(lists, HELD_OUT_SHARE, recipe.seed, advice)
        self.report("Counting errors", 0, 0)
        errors = count_errors(lists, self.annotator.marked, self.threads)

        self.report("Preparing features", 0, 0)
        oracles, first_best = errors.oracles(lists)[~held], lists.first_best()[~held]
        lexicons = learn_lexicons(lists, oracles, first_best, recipe, self.annotator)
        other_scores = (
            OtherScore.learn(lists.take(np.flatnonzero(~held))) if lists.other_scores else []
        )
        index = FeatureIndex(recipe.templates, recipe.mode, sorted(set(lists.domains)))
        featurizer = Featurizer(self.annotator, lexicons, index, other_scores)
        every = Examples(featurizer.candidates(lists, self.report), errors, np.arange(len(lists)))
        index.stop_growing()

        held_out = every._replace(lists=np.flatnonzero(held))
        if dev:
            errors = count_errors(dev, self.annotator.marked, self.threads)
            held_out = Examples(
                featurizer.candidates(dev, self.report), errors, np.arange(len(dev))
            )
        weights, outcome = self._learn(every, np.flatnonzero(~held), held_out, featurizer)
        return Part(*featurizer.pruned(weights), outcome)

    def _learn(
        self, every: Examples, not_held: Ints, held_out: Examples, featurizer: Featurizer
    ) -> tuple[Floats, Outcome]:
        recipe, tried, errors = self.recipe, [], None
        passes, score_weight = recipe.passes or 0, recipe.score_weight or 0.0
        if recipe.is_tuned:
            train = every._replace(lists=not_held)
            tried = tune(train, held_out, featurizer.size, recipe, self.threads, self.report)
            errors, passes, score_weight = best_of(tried, recipe)
        score_weight = score_weight if passes else 1.0

        perceptron = Perceptron(featurizer.size, score_weight, recipe.update, recipe.seed)
        for done in range(passes):
            self.report("Training", done, passes)
            perceptron.train_pass(every.candidates, every.errors.counts, every.lists)
        weights, judged = perceptron.averaged(), None
        if len(held_out.lists):
            # After tuning, its figure stands: these weights may have seen the held-out lists.
            errors = held_out.errors_with(weights, score_weight) if errors is None else errors
            judged = held_out.summary(errors)
        n_features = featurizer.index.count_features() + featurizer.size - featurizer.index.size
        return weights, Outcome(score_weight, passes, n_features, judged, tried)
