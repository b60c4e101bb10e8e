"""Training a reranker: count errors, extract features, tune, and run the perceptron."""

import numpy as np

import frustrating
from frustrating.adaptation import trained_together
from frustrating.arrays import Bools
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
from frustrating.rerank.model import RerankModel, RerankOutcome, RerankSubmodel, check_domains
from frustrating.rerank.other_scores import OtherScore
from frustrating.rerank.perceptron import Perceptron
from frustrating.rerank.recipe import RerankRecipe
from frustrating.rerank.tuning import TrainingLists, best_of, tune
from frustrating.rerank.wer import count_errors

HELD_OUT_SHARE = 0.1


def train_model(
    train: NBestLists,
    recipe: RerankRecipe,
    dev: NBestLists | None = None,
    jobs: int | None = None,
    report: Report = no_report,
    audited: bool = False,
) -> RerankModel:
    """Settings are chosen on `dev`. Without it, they are chosen on a share of `train`, and the
    model is then trained on all of `train`."""
    if not len(train):
        raise DataError("There are no N-best lists to train on.")
    train.check_references()
    if not audited:
        audit(train, recipe)
    threads, mode, domains = count_threads(jobs), recipe.options.mode, sorted(set(train.domains))
    if dev and mode != "union" and len(domains) > 1:
        check_domains(dev, domains)
    report("Preparing the annotation", 0, 0)
    annotator = recipe.annotator(train)
    if dev:
        annotator.check(dev)
    submodels, groups = [], trained_together(mode, domains)
    for group in groups:
        own, own_dev = train, dev
        if len(groups) > 1:
            own = train.take(train.in_domains(group))
            own_dev = dev and dev.take(dev.in_domains(group))
        submodels.append(_train_submodel(own, own_dev, recipe, annotator, threads, report))
    about = {"version": frustrating.__version__, "acoustic_scale": train.acoustic_scale}
    return RerankModel(submodels, about | {"options": recipe.record()})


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


def _train_submodel(
    lists: NBestLists,
    dev: NBestLists | None,
    recipe: RerankRecipe,
    annotator: Annotator,
    threads: int,
    report: Report,
) -> RerankSubmodel:
    options, held = recipe.options, np.zeros(len(lists), bool)
    if recipe.is_tuned and not dev:
        advice = "Add lists or a dev part, or give both --passes and --score-weight."
        held = hold_out_lists(lists, HELD_OUT_SHARE, options.seed, advice)
    not_held = np.flatnonzero(~held)
    report("Counting errors", 0, 0)
    errors = count_errors(lists, annotator.marked, threads)

    report("Preparing features", 0, 0)
    oracles, first_best = errors.oracles(lists)[not_held], lists.first_best()[not_held]
    lexicons = learn_lexicons(lists, oracles, first_best, recipe, annotator)
    other_scores = OtherScore.learn(lists.take(not_held)) if lists.other_scores else []
    index = FeatureIndex(recipe.templates, options.mode, sorted(set(lists.domains)))
    featurizer = Featurizer(annotator, lexicons, index, other_scores)
    candidates = featurizer.candidates(lists, report)
    index.stop_growing()

    held_out = TrainingLists(candidates, errors, np.flatnonzero(held))
    if dev:
        dev_errors = count_errors(dev, annotator.marked, threads)
        held_out = TrainingLists(
            featurizer.candidates(dev, report), dev_errors, np.arange(len(dev))
        )
    passes, score_weight, tried = options.passes or 0, options.score_weight or 0.0, []
    if recipe.is_tuned:
        train = TrainingLists(candidates, errors, not_held)
        tried = tune(train, held_out, featurizer.size, options, threads, report)
        n_errors, passes, score_weight = best_of(tried, options)
    score_weight = score_weight if passes else 1.0

    perceptron = Perceptron(featurizer.size, score_weight, options.update, options.seed)
    for done in range(passes):
        report("Training", done, passes)
        perceptron.train_pass(candidates, errors.counts, np.arange(len(lists)))
    weights = perceptron.averaged()

    # Tuning's count of errors is kept, since the final weights may have seen the held-out lists.
    if not recipe.is_tuned and dev:
        n_errors = held_out.errors_with(weights, score_weight)
    summary = held_out.summary(n_errors) if recipe.is_tuned or dev else None
    n_features = index.count_features() + featurizer.size - index.size
    outcome = RerankOutcome(score_weight, passes, n_features, summary, tried)
    return RerankSubmodel(*featurizer.pruned(weights), outcome)
