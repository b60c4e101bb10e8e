"""Modes side by side, as in Tables 2 and 3 of Kim, Stratos and Sarikaya (2016)."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from frustrating.adaptation import modes_with
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus, Sentences
from frustrating.corpus.reading import data_files
from frustrating.errors import SettingError, check_choice
from frustrating.evaluation.comparison_tables import summary_tables
from frustrating.evaluation.latex import to_latex
from frustrating.evaluation.markdown import to_markdown
from frustrating.evaluation.results import Results
from frustrating.evaluation.scores import f1_of_counts
from frustrating.evaluation.significance import paired_gains
from frustrating.evaluation.spreadsheet import to_csv
from frustrating.experiments.curves import CurvePlan
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.predictions import check_names, score_predictions
from frustrating.experiments.signature import settings_of
from frustrating.experiments.systems import (
    USUAL_SYSTEMS,
    Trial,
    check_domains,
    check_options_are_used,
    choose_systems,
    recipes_for,
    title_of,
    try_system,
    without_foreign_resources,
)
from frustrating.files import PathLike, checked_writer, write_atomically
from frustrating.options.comparison import CompareOptions
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.progress import Report, no_report
from frustrating.sample import SAMPLE_DATA
from frustrating.threads import count_threads
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Results):
    """The results, and the ways to write them out."""

    inputs: list[Path]  # which saving must not harm

    def save(self, path: PathLike) -> None:
        """The name's ending chooses the format: .md, .tex, .csv, .json or .html."""
        write = checked_writer(path, _WRITERS, self.inputs)
        write_atomically(path, [write(self).encode()])

    def to_markdown(self) -> str:
        return "\n".join(map(to_markdown, summary_tables(self)))

    def to_latex(self) -> str:
        return to_latex(summary_tables(self))

    def to_csv(self) -> str:
        return to_csv(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def to_html(self) -> str:
        from frustrating.evaluation.report import to_html  # matplotlib is slow to import

        return to_html(self)

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        from frustrating.evaluation.pages import render

        return render("notebook", tables=summary_tables(self))


_WRITERS = {
    ".md": Comparison.to_markdown,
    ".tex": Comparison.to_latex,
    ".csv": Comparison.to_csv,
    ".json": Comparison.to_json,
    ".html": Comparison.to_html,
}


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
    known = (CompareOptions.declared() | ReadOptions.declared() | TaggerOptions.declared()).keys()
    for name in options:
        check_choice("option", name, known - {"mode"})
    plan, reading = CompareOptions.among(options), ReadOptions.among(options)
    plan.given()
    training = replace(TaggerOptions.among(options), seed=None)
    names, predictions = choose_systems(plan.modes, plan.neural), predictions or {}
    check_options_are_used(names, training)
    needed = names if plan.target is None else [*names, "union"]  # which Source only is
    recipes = recipes_for(needed, training, plan.seed, reading.encoding)
    job = Job(jobs=count_threads(n_jobs), scheduler=scheduler, report=progress or no_report)
    if not set(names).intersection(USUAL_SYSTEMS):
        recipes[names[0]].check_job(scheduler, None)
    check_names(predictions, names)
    baseline = _choose_baseline(plan.baseline, [*names, *predictions], names)
    if plan.target is None and (plan.sizes is not None or plan.runs is not None):
        raise SettingError("--sizes and --runs shape the learning curves, so they need --target.")
    if data is None:
        log.warning("No data was given, so this uses the bundled sample, which is model-labelled.")
        data = SAMPLE_DATA
    inputs = _files_of([data, test, *predictions.values()], recipes.values())
    outputs = _listed(output)
    for path in outputs:
        checked_writer(path, _WRITERS, inputs)

    experiment = Experiment.read(data, test, reading, plan.seed)
    check_domains(names, experiment)
    recipes = without_foreign_resources(recipes, experiment.train)
    curves = (
        None
        if plan.target is None
        else CurvePlan.of(experiment, plan.target, plan.sizes, plan.runs)
    )
    others = {
        name: score_predictions(name, given, experiment, reading.encoding)
        for name, given in predictions.items()
    }
    chosen = {name: recipes[name] for name in names}
    settings = settings_of(chosen, experiment, plan.seed)

    trials = _try_systems(chosen, experiment, job, plan.seed)
    ours = {name: trial.scores for name, trial in trials.items()}
    systems, (_, domain_ids) = ours | others, code(experiment.test.domains)
    base = systems[baseline].by_sentence
    comparison = Comparison(
        experiment,
        systems,
        baseline,
        gains={
            name: paired_gains(scores.by_sentence, base, f1_of_counts, domain_ids, plan.seed)
            for name, scores in systems.items()
            if name != baseline
        },
        curves=curves.run(recipes, ours, job, plan.seed) if curves else None,
        tuned={name: trial.tuned for name, trial in trials.items() if trial.tuned},
        settings=settings,
        inputs=inputs,
    )
    for path in outputs:
        comparison.save(path)
    return comparison


def _try_systems(
    recipes: dict[str, Recipe], data: Experiment, job: Job, seed: int
) -> dict[str, Trial]:
    """With one domain, all the CRFs are one model."""
    trials: dict[str, Trial] = {}
    for name, recipe in recipes.items():
        is_twin = len(data.domains) == 1 and name in USUAL_SYSTEMS
        twins = [trials[other] for other in USUAL_SYSTEMS if is_twin and other in trials]
        trials[name] = twins[0] if twins else try_system(name, data, recipe, job, seed)
    return trials


def _choose_baseline(name: str | None, systems: list[str], ours: list[str]) -> str:
    if name is None:
        return next((each for each in modes_with(sharing="none") if each in ours), systems[0])
    known = {title_of(system): system for system in systems} | {s: s for s in systems}
    check_choice("baseline", name, known)
    return known[name]


def _listed(paths: PathLike | Iterable[PathLike] | None) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def _files_of(sources: list[object], recipes: Iterable[Recipe]) -> list[Path]:
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    files = [file for recipe in recipes for file in recipe.files()]
    files += [file for path in paths for file in data_files(path)]
    return [Path(file).absolute() for file in files]
