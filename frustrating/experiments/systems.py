"""The systems that `compare` can train, and which of them a comparison has.

Besides the modes of `fit` and Daumé's baselines, there are two controls, after Joshi et al. (2012).
Daume can beat Union without adapting any feature:

    union-mask      by knowing which slots a domain has. This is Union with only that knowledge.
    daume-shuffled  by having more weights. This is Daume with domains dealt out at random.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from frustrating.adaptation import CRF_MODES, MODES, check_mode, modes_with
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Corpus
from frustrating.errors import DataError, SettingError, suggest
from frustrating.evaluation.results import SOURCE_ONLY
from frustrating.experiments import methods
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.methods import Output
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe


class System(NamedTuple):
    title: str
    mode: str  # whose options it takes
    run: Callable[[Experiment, Recipe, Job, int], Output] = methods.train_and_tag
    fixed: Mapping[str, Any] = {}  # the options that it sets for itself
    needs_domain: bool = True
    needs_target: bool = False
    needs_native_engine: bool = False
    gain_note: str = ""  # for the report, on how to read its gain


SYSTEMS = {
    **{name: System(m.title, name, needs_domain=m.sharing != "all") for name, m in MODES.items()},
    "union-mask": System(
        "Union+mask",
        "union",
        fixed={"labels": "domain"},
        needs_native_engine=True,
        gain_note="Union+mask knows only which slots a domain has. What it gains over Union "
        "comes from the label sets, not from adapting features.",
    ),
    "daume-shuffled": System(
        "Daume shuffled",
        "daume",
        methods.with_shuffled_domains,
        # A small random domain would lack slots by chance, which would handicap the control.
        fixed={"labels": "all"},
        needs_domain=False,
        gain_note="Daume shuffled has Daume's extra weights but random domains. What it gains "
        "over Union has nothing to do with domains.",
    ),
    "srconly": System(SOURCE_ONLY, "union", methods.source_only, needs_target=True),
    "weighted": System(
        "Weighted", "union", methods.weighted, needs_target=True, needs_native_engine=True
    ),
    "pred": System("Pred", "union", methods.with_source_predictions, needs_target=True),
    "linint": System("LinInt", "union", methods.linear_interpolation, needs_target=True),
    "prior": System(
        "Prior", "union", methods.with_source_prior, needs_target=True, needs_native_engine=True
    ),
}
CRF_SYSTEMS = [n for n, each in SYSTEMS.items() if each.mode in CRF_MODES and not each.needs_target]
PROPOSED = ("kd-l", "daume")  # by the paper. A report focuses on the first of them that it has
_OTHER_NAMES = {
    "all": CRF_SYSTEMS,
    "none": [],
    "daume-2007": ["srconly", "noadapt", "union", "weighted", "pred", "linint", "prior", "daume"],
    "tgtonly": ["noadapt"],
    "augment": ["daume"],
}


class Entry(NamedTuple):
    """A system with its settings: one column of the table."""

    name: str  # of the system
    title: str
    recipe: Recipe

    @property
    def system(self) -> System:
        return SYSTEMS[self.name]

    def run(self, data: Experiment, job: Job, seed: int) -> Output:
        title = f"{self.title}, {job.title}" if job.title else self.title
        return self.system.run(data, self.recipe, job._replace(title=title), seed)


def notes_on(names: list[str], n_domains: int) -> list[str]:
    """What a reader of these systems' table should know."""
    notes, backends = [], {MODES[SYSTEMS[name].mode].backend for name in names}
    if "lstm" in backends:
        notes.append("Each LSTM was trained once, and † doesn't allow for the luck of its seed.")
    if n_domains == 1:
        modes = "modes" if backends == {"crf"} else "CRF modes"
        notes.append(f"With one domain there is nothing to adapt, so all {modes} are one model.")
    return notes


def choose_systems(modes: str | Iterable[str] | None, neural: bool, usual: list[str]) -> list[str]:
    """From names, or from one string with commas between them."""
    with_lstms = ["daume", *modes_with(backend="lstm")]
    if modes is None:
        return with_lstms if neural else usual
    if neural:
        raise SettingError(
            f"--neural is short for --modes {','.join(with_lstms)}, so give one of the two."
        )
    chosen: list[str] = []
    for given in modes.split(",") if isinstance(modes, str) else modes:
        name = check_mode(given, [*SYSTEMS, *_OTHER_NAMES])
        chosen += _OTHER_NAMES.get(name, [name])
    return list(dict.fromkeys(chosen))


def entries_for(
    names: list[str], options: TaggerOptions, seed: int, encoding: str | None
) -> dict[str, Entry]:
    """Each system with each set of features, and with those of the options that its mode has."""
    given: Any = options.features
    sets = list(dict.fromkeys(given)) if isinstance(given, list | tuple) and given else [given]
    _check_options_are_used(names, replace(options, features=sets[0]))
    first: dict[str, Recipe] = {}  # of each back end. The others share its lexicons
    entries = {}
    for name in names:
        system = SYSTEMS[name]
        for features, label in zip(sets, _labels_of(sets), strict=True):
            own = replace(options, seed=seed, features=features).for_mode(system.mode)
            recipe = Recipe.of(own, encoding)
            shared = first.setdefault(MODES[system.mode].backend, recipe)
            recipe = replace(shared, options=recipe.options, features=recipe.features)
            key, title = (
                (f"{name}+{label}", f"{system.title}, {label}") if label else (name, system.title)
            )
            entries[key] = Entry(name, title, recipe.changed(**system.fixed))
            if own.engine != "native" and system.needs_native_engine:
                raise SettingError(f"CRFsuite can't train {name}, which needs --engine native.")
    return entries


def _labels_of(sets: list[Any]) -> list[str]:
    """Built-in sets and files go by their names, unless those are alike, and text by number."""
    if len(sets) == 1:
        return [""]
    stems = [Path(each).stem if isinstance(each, str | os.PathLike) else "" for each in sets]
    return [
        stem if stems.count(stem) == 1 and not set("[\n") & set(str(each)) else f"set {number}"
        for number, (each, stem) in enumerate(zip(sets, stems, strict=True), 1)
    ]


def _check_options_are_used(names: list[str], options: TaggerOptions) -> None:
    systems = [SYSTEMS[name] for name in names]
    for name in () if names else options.given():
        raise SettingError(f"Nothing is trained, so {options.flag(name)} has no use. Add --modes.")
    options.check_used_by({system.title: system.mode for system in systems})
    for name in options.given():
        users = [each for each in systems if each.mode in (options.declared()[name].modes or MODES)]
        if all(name in each.fixed for each in users):
            raise SettingError(f"{users[0].title} sets {options.flag(name)} for itself.")


def drop_unusable_resources(entries: dict[str, Entry], train: Corpus) -> dict[str, Entry]:
    """Where only some of the systems can use a lexicon or vectors, take them from the others."""
    recipes = {key: entry.recipe for key, entry in entries.items()}
    unused = {key: set(r.unused_resources(r.templates(train))) for key, r in recipes.items()}
    by_all = set.intersection(*unused.values()) if unused else set()
    return {
        key: entries[key]._replace(recipe=recipes[key].changed(**dict.fromkeys(own - by_all)))
        for key, own in unused.items()
    }


def check_domains(names: list[str], experiment: Experiment) -> None:
    """What would stop a system's tagging shows here, before it is trained."""
    known, routing = experiment.domains, experiment.routing
    unseen = sorted(set(experiment.test.domains).difference(known))
    if routing.guess_domain or routing.unknown_domain == "guess":
        return
    if routing.unknown_domain != "error":  # then only a test part with no domains is refused
        unseen = [domain for domain in unseen if domain == DEFAULT_DOMAIN]
    unable = [SYSTEMS[name].title for name in names if SYSTEMS[name].needs_domain]
    if unseen and unable and len(known) > 1:
        raise DataError(
            f"The domain {unseen[0]!r} is tested but has no training sentences, so "
            f"{' and '.join(unable)} can't tag it. {suggest(unseen[0], known)}"
        )


def run_entries(
    entries: dict[str, Entry], data: Experiment, job: Job, seed: int
) -> Iterable[tuple[str, Output]]:
    """With one domain, all the CRFs with the same features are one model, which is trained once."""
    twins: dict[object, Output] = {}
    for key, entry in entries.items():
        if len(data.domains) == 1 and entry.name in CRF_SYSTEMS:
            if entry.recipe.features not in twins:
                twins[entry.recipe.features] = entry.run(data, job, seed)
            yield key, twins[entry.recipe.features]
        else:
            yield key, entry.run(data, job, seed)
