"""Modes side by side, as in Tables 2 and 3 of Kim, Stratos and Sarikaya (2016)."""

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from frustrating.adaptation import CRF_MODES
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus, Sentences
from frustrating.errors import SettingError
from frustrating.evaluation.evaluate import Predictions, evaluate, score
from frustrating.evaluation.scores import Counts, Scores, f1_of_counts
from frustrating.evaluation.significance import Gains, paired_gains
from frustrating.experiments.curves import CurvePlan
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.planning import (
    check_plan,
    choose_baseline,
    files_of,
    job_for,
    schedule_of,
    sort_options,
    source_only_entry,
)
from frustrating.experiments.predictions import check_names, score_aimed
from frustrating.experiments.protocols import (
    Schedule,
    pooled,
)
from frustrating.experiments.saving import SavedFolder
from frustrating.experiments.signature import settings_of, signature_of
from frustrating.experiments.systems import (
    PROPOSED,
    SYSTEMS,
    Entry,
    check_domains,
    choose_systems,
    drop_unusable_resources,
    entries_for,
    notes_on,
    run_entries,
)
from frustrating.files import SAMPLE_DATA, PathLike
from frustrating.jobs import Report, count_threads, no_report
from frustrating.model.model import Model
from frustrating.options.tagger import TaggerOptions
from frustrating.reports.comparison import Comparison
from frustrating.training.examples import Job

log = logging.getLogger(__name__)


def compare(
    data: PathLike | Corpus | None = None,
    test: PathLike | Corpus | None = None,
    *,
    models: Mapping[str, Any] | None = None,
    predictions: Mapping[str, PathLike | Sentences] | None = None,
    output: PathLike | Iterable[PathLike] | None = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: Report | None = None,
    **options: Any,
) -> Comparison:
    """Train each mode on the train part of `data`, and score it on the test part, or on `test`.

    Data without parts is split with `seed`. With no data, the bundled sample is used. `models` are
    saved ones or fitted `Tagger`s, by name. The `options` are those of `frustrating compare`, which
    docs/comparing.md describes. All of them are checked before training starts.
    """
    plan, reading, training, routing = sort_options(options)
    models, predictions = models or {}, predictions or {}
    usual = [] if models else ["union", "daume"] if plan.leave_one_out else list(CRF_MODES)
    names = choose_systems(plan.modes, plan.neural, usual)
    running = TaggerOptions(device=training.device, cache=training.cache)
    if models and not names:  # then these say where the models' encoder is, and where it runs
        running.encoder = training.encoder
        training = replace(training, encoder=None, device=None, cache=None)
    entries = entries_for(names, training, plan.seed, reading.encoding)
    job = job_for(
        entries,
        plan,
        routing,
        Job(jobs=count_threads(n_jobs), scheduler=scheduler, report=progress or no_report),
    )
    check_plan(plan, routing, names, has_others=bool(models or predictions))
    check_names([*models, *predictions], entries)
    titles = {key: entry.title for key, entry in entries.items()} | {
        n: n for n in [*models, *predictions]
    }
    baseline = choose_baseline(plan.baseline or next(iter(models), None), titles, entries)
    if data is None:
        log.warning("No data was given, so this uses the bundled sample, which is model-labelled.")
        data = SAMPLE_DATA
    inputs = files_of([data, test, *predictions.values()], models.values(), entries.values())
    outputs = [output] if isinstance(output, str | os.PathLike) else list(output or ())
    Comparison.check_outputs(outputs, inputs)

    whole = Experiment.read(data, test, reading, plan.seed, bool(entries), bool(plan.folds))
    experiment = whole = replace(whole, routing=routing)
    if plan.target is not None:
        experiment = whole.aimed_at(plan.target, plan.source)
    check_domains(names, experiment)
    entries = drop_unusable_resources(entries, experiment.train)
    schedule = schedule_of(plan, experiment)
    curves = None
    curved = {key: entry for key, entry in entries.items() if entry.name != "srconly"}  # it is flat
    if curved and plan.target is not None and plan.runs != 0 and not plan.folds:
        curves = CurvePlan.of(experiment, plan.sizes, plan.runs)
    loaded = {name: _model_of(name, given, running) for name, given in models.items()}
    theirs = {name: _score_model(name, model, experiment, job) for name, model in loaded.items()}
    for name, given in predictions.items():
        theirs[name] = score_aimed(name, given, whole, experiment, reading.encoding)
    rounds = [each.name for each in schedule.rounds]
    saved = None if plan.save is None else SavedFolder(plan.save, titles, rounds, inputs)
    settings = settings_of(entries, loaded, experiment, plan)

    with ExitStack() as stack:
        for entry in entries.values():
            stack.enter_context(entry.recipe.working(job.jobs, job.report))
        ours, tuned = _run(entries, experiment, schedule, job, plan.seed, saved)
        learning_curves = None
        if curves:
            source_only = source_only_entry(entries, training, reading.encoding)
            learning_curves = curves.run(curved, source_only, ours, job, plan.seed)
    scores = ours | theirs
    if saved:
        saved.keep_predictions(experiment.test, scores)
    comparison = Comparison(
        test=experiment.test,
        modes=scores,
        titles=titles,
        baseline=baseline,
        focus=next((name for name in PROPOSED if name in scores), list(scores)[-1]),
        gains=_gains_over(baseline, scores, experiment.test, plan.seed),
        curves=learning_curves,
        folds={key: _by_fold(own, schedule) for key, own in ours.items() if plan.folds},
        tuned=tuned,
        settings=settings,
        signature=signature_of(settings),
        notes=[
            experiment.describe(plan.seed, schedule.note),
            *notes_on(names, len(experiment.domains)),
        ],
        gain_notes=[note for name in names if (note := SYSTEMS[name].gain_note)],
        inputs=inputs,
    )
    for path in outputs:
        comparison.save(path)
    return comparison


def _run(
    entries: dict[str, Entry],
    experiment: Experiment,
    schedule: Schedule,
    job: Job,
    seed: int,
    saved: SavedFolder | None,
) -> tuple[dict[str, Scores], dict[str, list[dict[str, Any]]]]:
    """Each entry's scores, and any settings that it chose on dev."""
    found: dict[str, list[Predictions]] = {key: [] for key in entries}
    tuned: dict[str, list[dict[str, Any]]] = {}
    for turn in schedule.rounds:
        own_job = job._replace(title=turn.name)
        for key, output in run_entries(entries, turn.of(experiment), own_job, seed):
            found[key].append(output.predictions)
            if output.tuned:
                tuned.setdefault(key, []).extend(output.tuned)
            if saved and output.model:
                saved.keep_model(key, turn.name, output.model)
    whole = {key: pooled(schedule.rounds, each, experiment) for key, each in found.items()}
    return {key: score(experiment.test, each) for key, each in whole.items()}, tuned


def _model_of(name: str, given: Any, running: TaggerOptions) -> Model:
    if isinstance(given, str | os.PathLike):
        model = Model.load(given)
        if "encoder" in model.given or model.about["mode"] not in CRF_MODES:
            model.run_with(running)
        return model
    if not isinstance(fitted := getattr(given, "model_", None), Model):
        raise SettingError(f"The model {name!r} must be a path or a fitted Tagger.")
    return fitted


def _score_model(name: str, model: Model, experiment: Experiment, job: Job) -> Scores:
    if experiment.scored_part is None:
        raise SettingError(
            "--model needs data with a test part: it may have seen a random split's."
        )
    if model.scheme.has_spans != experiment.test.scheme.has_spans:
        raise SettingError(
            f"Of the tags of the model {name!r} and of the data, only one set is spans."
        )
    if model.about["data"]["hash"] == experiment.test.fingerprint():
        log.warning("The model %r learned from the very sentences that it is scored on.", name)
    with model.working(job.jobs, job.report):
        return evaluate(model, experiment.test, job.jobs, experiment.routing)


def _by_fold(scores: Scores, schedule: Schedule) -> list[float | None]:
    return [
        Counts(*scores.by_sentence[turn.tested].sum(axis=0).tolist()).f1 for turn in schedule.rounds
    ]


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
