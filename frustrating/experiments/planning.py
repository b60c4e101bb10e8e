"""From `compare`'s options to what it will do. Mistakes show here, before any training."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from frustrating.adaptation import CRF_MODES, MODES
from frustrating.corpus.reading import data_files
from frustrating.errors import SettingError, check_choice
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.protocols import (
    ONE_ROUND,
    Schedule,
    cross_validation,
    leave_one_out,
)
from frustrating.experiments.systems import (
    SYSTEMS,
    Entry,
)
from frustrating.options.comparison import CompareOptions
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe


def sort_options(
    options: dict[str, Any],
) -> tuple[CompareOptions, ReadOptions, TaggerOptions, DomainOptions]:
    known = CompareOptions.declared() | ReadOptions.declared() | TaggerOptions.declared()
    known |= DomainOptions.declared()
    for name in options:
        check_choice("option", name, known.keys() - {"mode"})
    plan = CompareOptions.among(options)
    plan.check()
    # The seed is the comparison's, so it is allowed even where no system's training takes one.
    training = replace(TaggerOptions.among(options), seed=None)
    return plan, ReadOptions.among(options), training, DomainOptions.among(options)


def check_plan(
    plan: CompareOptions, routing: DomainOptions, names: list[str], has_others: bool
) -> None:
    if not names and not has_others:
        raise SettingError("Name at least one mode.")
    if not names and plan.source is not None:
        raise SettingError("Nothing is trained, so --source has no use. Add --modes.")
    if has_others and (plan.folds or plan.leave_one_out):
        raise SettingError(
            "Folds and --leave-one-out train anew, so they take no --model or --predictions."
        )
    if plan.leave_one_out and (routing.guess_domain or routing.unknown_domain == "error"):
        raise SettingError("--leave-one-out takes only --unknown-domain shared or guess.")
    for system in (SYSTEMS[name] for name in names if SYSTEMS[name].needs_target):
        if plan.target is None or routing.guess_domain:
            raise SettingError(f"{system.title} needs a --target, and can't --guess-domain.")


def job_for(
    entries: dict[str, Entry], plan: CompareOptions, routing: DomainOptions, job: Job
) -> Job:
    recipes = [entry.recipe for entry in entries.values()]
    guesses = routing.given().get("guess_domain") or routing.unknown_domain == "guess"
    if guesses and not all(recipe.learns_to_guess for recipe in recipes):
        raise SettingError("--paper and --features plain don't learn to guess domains.")
    if recipes and not any(recipe.options.mode in CRF_MODES for recipe in recipes):
        recipes[0].check_job(job.scheduler, None)
    return job._replace(learns_to_guess=guesses or plan.save is not None)


def schedule_of(plan: CompareOptions, experiment: Experiment) -> Schedule:
    if plan.folds:
        return cross_validation(experiment, plan.folds, plan.seed)
    return leave_one_out(experiment) if plan.leave_one_out else ONE_ROUND


def source_only_entry(
    entries: dict[str, Entry], training: TaggerOptions, encoding: str | None
) -> Entry:
    """The curves' flat line, with the first CRF's features and lexicons if there is a CRF."""
    crfs = (entry.recipe for entry in entries.values() if entry.system.mode in CRF_MODES)
    recipe = next(crfs, None) or Recipe.of(
        replace(training, features=None).for_mode("union"), encoding
    )
    recipe = recipe.changed(mode="union", labels=None, c2_domain=None)
    return Entry("srconly", SYSTEMS["srconly"].title, recipe)


def choose_baseline(name: str | None, titles: dict[str, str], entries: dict[str, Entry]) -> str:
    if name is None:
        apart = (key for key, e in entries.items() if MODES[e.system.mode].sharing == "none")
        return min(
            apart, key=lambda key: entries[key].name != "noadapt", default=next(iter(titles))
        )
    known = {title: key for key, title in titles.items()} | {key: key for key in titles}
    check_choice("baseline", name, known)
    return known[name]


def files_of(data: list[object], models: Iterable[object], entries: Iterable[Entry]) -> list[Path]:
    files = [file for entry in entries for file in entry.recipe.files()]
    files += [path for path in models if isinstance(path, str | os.PathLike)]
    files += [f for path in data if isinstance(path, str | os.PathLike) for f in data_files(path)]
    return [Path(file).absolute() for file in files]
