"""Modes side by side, as in Tables 2 and 3 of Kim, Stratos and Sarikaya (2016)."""

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from frustrating.adaptation import modes_with
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus, Sentences
from frustrating.corpus.reading import data_files
from frustrating.errors import SettingError, check_choice
from frustrating.evaluation.scores import Scores, f1_of_counts
from frustrating.evaluation.significance import Gains, paired_gains
from frustrating.experiments.curves import SOURCE_ONLY_SYSTEM, CurvePlan
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.predictions import check_names, score_predictions
from frustrating.experiments.signature import settings_of, signature_of
from frustrating.experiments.systems import (
    CRF_SYSTEMS,
    PROPOSED,
    SYSTEMS,
    check_domains,
    check_options_are_used,
    choose_systems,
    drop_unusable_resources,
    notes_on,
    recipes_for,
    title_of,
    try_systems,
)
from frustrating.files import SAMPLE_DATA, PathLike
from frustrating.jobs import Report, count_threads, no_report
from frustrating.options.comparison import CompareOptions
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.reports.comparison import Comparison
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe

log = logging.getLogger(__name__)


def compare(
    data: PathLike | Corpus | None = None,
    test: PathLike | Corpus | None = None,
    *,
    predictions: Mapping[str, PathLike | Sentences] | None = None,
    output: PathLike | Iterable[PathLike] | None = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: Report | None = None,
    **options: Any,
) -> Comparison:
    """Train each mode on the train part of `data`, and score it on the test part, or on `test`.

    Data without parts is split with `seed`. With no data, the bundled sample is used. The `options`
    are those of `frustrating compare`, which docs/comparing.md describes. All of them are checked
    before training starts.
    """
    plan, reading, training = _sort_options(options)
    names, predictions = choose_systems(plan.modes, plan.neural), predictions or {}
    check_options_are_used(names, training)
    needed = names if plan.target is None else [*names, SOURCE_ONLY_SYSTEM]
    recipes = recipes_for(needed, training, plan.seed, reading.encoding)
    routing = DomainOptions.among(options)
    guesses = routing.given().get("guess_domain") or routing.unknown_domain == "guess"
    if guesses and not all(recipe.learns_to_guess for recipe in recipes.values()):
        raise SettingError("--paper and --features plain don't learn to guess domains.")
    job = Job(
        jobs=count_threads(n_jobs),
        scheduler=scheduler,
        report=progress or no_report,
        learns_to_guess=guesses,
    )
    if not set(names).intersection(CRF_SYSTEMS):
        recipes[names[0]].check_job(scheduler, None)
    check_names(predictions, names)
    baseline = _choose_baseline(plan.baseline, [*names, *predictions], names)
    if data is None:
        log.warning("No data was given, so this uses the bundled sample, which is model-labelled.")
        data = SAMPLE_DATA
    inputs = _files_of([data, test, *predictions.values()], recipes.values())
    outputs = [output] if isinstance(output, str | os.PathLike) else list(output or ())
    Comparison.check_outputs(outputs, inputs)

    experiment = replace(Experiment.read(data, test, reading, plan.seed), routing=routing)
    check_domains(names, experiment)
    recipes = drop_unusable_resources(recipes, experiment.train)
    curves = None
    if plan.target is not None:
        curves = CurvePlan.of(experiment, plan.target, plan.sizes, plan.runs)
    theirs = {
        name: score_predictions(name, given, experiment, reading.encoding)
        for name, given in predictions.items()
    }
    chosen = {name: recipes[name] for name in names}
    settings = settings_of(chosen, experiment, plan.seed)

    with ExitStack() as stack:
        for recipe in recipes.values():
            stack.enter_context(recipe.working(job.jobs, job.report))
        trials = try_systems(chosen, experiment, job, plan.seed)
        ours = {name: trial.scores for name, trial in trials.items()}
        learning_curves = curves.run(recipes, ours, job, plan.seed) if curves else None
    scores = ours | theirs
    comparison = Comparison(
        test=experiment.test,
        modes=scores,
        titles={name: title_of(name) for name in scores},
        baseline=baseline,
        focus=next((name for name in PROPOSED if name in scores), list(scores)[-1]),
        gains=_gains_over(baseline, scores, experiment.test, plan.seed),
        curves=learning_curves,
        tuned={name: trial.tuned for name, trial in trials.items() if trial.tuned},
        settings=settings,
        signature=signature_of(settings),
        notes=[experiment.describe(plan.seed), *notes_on(names, len(experiment.domains))],
        gain_notes=[note for name in names if (note := SYSTEMS[name].gain_note)],
        inputs=inputs,
    )
    for path in outputs:
        comparison.save(path)
    return comparison


def _sort_options(options: dict[str, Any]) -> tuple[CompareOptions, ReadOptions, TaggerOptions]:
    known = CompareOptions.declared() | ReadOptions.declared() | TaggerOptions.declared()
    known |= DomainOptions.declared()
    for name in options:
        check_choice("option", name, known.keys() - {"mode"})
    plan = CompareOptions.among(options)
    plan.given()  # checks the values
    if plan.target is None and (plan.sizes is not None or plan.runs is not None):
        raise SettingError("--sizes and --runs shape the learning curves, so they need --target.")
    # The seed is the comparison's, so it is allowed even where no system's training takes one.
    return plan, ReadOptions.among(options), replace(TaggerOptions.among(options), seed=None)


def _gains_over(
    baseline: str, systems: dict[str, Scores], test: Corpus, seed: int
) -> dict[str, Gains]:
    def gains(scores: Scores) -> Gains:
        counts = np.array([scores.by_sentence, systems[baseline].by_sentence])
        for each in (scores, systems[baseline]):
            if each.unscored is not None:
                counts[:, each.unscored] = 0
        return paired_gains(counts[0], counts[1], f1_of_counts, code(test.domains)[1], seed)

    return {name: gains(scores) for name, scores in systems.items() if name != baseline}


def _choose_baseline(name: str | None, systems: list[str], ours: list[str]) -> str:
    if name is None:
        return next((each for each in modes_with(sharing="none") if each in ours), systems[0])
    known = {title_of(system): system for system in systems} | {s: s for s in systems}
    check_choice("baseline", name, known)
    return known[name]


def _files_of(sources: list[object], recipes: Iterable[Recipe]) -> list[Path]:
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    files = [file for recipe in recipes for file in recipe.files()]
    files += [file for path in paths for file in data_files(path)]
    return [Path(file).absolute() for file in files]
