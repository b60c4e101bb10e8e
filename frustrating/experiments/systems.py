"""The systems that `compare` can train. Each is a function from data to predictions.

Besides the modes of `fit`, there are two controls, after Joshi et al. (2012). Daume can beat Union
without adapting any feature:

    union-mask      by knowing which slots a domain has. This is Union with only that knowledge.
    daume-shuffled  by having more weights. This is Daume with domains dealt out at random.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from frustrating.adaptation import CRF_MODES, MODES, check_mode, modes_with
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Corpus
from frustrating.errors import DataError, SettingError, suggest
from frustrating.evaluation.evaluate import Predictions, predict, score
from frustrating.evaluation.scores import Scores
from frustrating.experiments.experiment import Experiment
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe
from frustrating.training.tagger import train_model


class Output(NamedTuple):
    predictions: Predictions
    tuned: list[dict[str, Any]] | None = None  # the penalties that tuning chose


def _train_and_tag(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    model = train_model(data.train, recipe, job._replace(dev=data.dev))
    return Output(predict(model, data.test, job.jobs, data.routing), model.about.get("tuned"))


def _with_shuffled_domains(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    """Training domains keep their sizes, and other sentences get one in those proportions."""
    random, names = np.random.default_rng(seed), np.array(data.train.domains, object)

    def dealt(corpus: Corpus) -> Corpus:
        return replace(corpus, domains=random.choice(names, len(corpus)).tolist())

    train = replace(data.train, domains=random.permutation(names).tolist())
    data = replace(data, train=train, test=dealt(data.test), dev=data.dev and dealt(data.dev))
    return _train_and_tag(data, recipe, job, seed)


class System(NamedTuple):
    title: str
    mode: str  # whose options it takes
    run: Callable[[Experiment, Recipe, Job, int], Output] = _train_and_tag
    fixed: Mapping[str, Any] = {}  # the options that it sets for itself
    needs_domain: bool = True
    gain_note: str = ""  # for the report, on how to read its gain


SYSTEMS = {
    **{name: System(m.title, name, needs_domain=m.sharing != "all") for name, m in MODES.items()},
    "union-mask": System(
        "Union+mask",
        "union",
        fixed={"labels": "domain"},
        gain_note="Union+mask knows only which slots a domain has. What it gains over Union "
        "comes from the label sets, not from adapting features.",
    ),
    "daume-shuffled": System(
        "Daume shuffled",
        "daume",
        _with_shuffled_domains,
        # A small random domain would lack slots by chance, which would handicap the control.
        fixed={"labels": "all"},
        needs_domain=False,
        gain_note="Daume shuffled has Daume's extra weights but random domains. What it gains "
        "over Union has nothing to do with domains.",
    ),
}
CRF_SYSTEMS = [name for name, system in SYSTEMS.items() if system.mode in CRF_MODES]
PROPOSED = ("kd-l", "daume")  # by the paper. A report focuses on the first of them that it has


def title_of(name: str) -> str:
    return SYSTEMS[name].title if name in SYSTEMS else name


def notes_on(names: list[str], n_domains: int) -> list[str]:
    """What a reader of these systems' table should know."""
    notes, backends = [], {MODES[SYSTEMS[name].mode].backend for name in names}
    if "lstm" in backends:
        notes.append("Each LSTM was trained once, and † doesn't allow for the luck of its seed.")
    if n_domains == 1:
        modes = "modes" if backends == {"crf"} else "CRF modes"
        notes.append(f"With one domain there is nothing to adapt, so all {modes} are one model.")
    return notes


def choose_systems(modes: str | Iterable[str] | None, neural: bool) -> list[str]:
    """From names, or from one string with commas between them."""
    with_lstms = ["daume", *modes_with(backend="lstm")]
    if modes is None:
        return with_lstms if neural else list(CRF_MODES)
    if neural:
        raise SettingError(
            f"--neural is short for --modes {','.join(with_lstms)}, so give one of the two."
        )
    chosen: list[str] = []
    for given in modes.split(",") if isinstance(modes, str) else modes:
        name = check_mode(given, [*SYSTEMS, "all"])
        chosen += CRF_SYSTEMS if name == "all" else [name]
    if not chosen:
        raise SettingError("Name at least one mode.")
    return list(dict.fromkeys(chosen))


def check_options_are_used(names: list[str], options: TaggerOptions) -> None:
    systems = [SYSTEMS[name] for name in names]
    options.check_used_by({system.title: system.mode for system in systems})
    for name in options.given():
        users = [each for each in systems if each.mode in (options.declared()[name].modes or MODES)]
        if all(name in each.fixed for each in users):
            raise SettingError(f"{users[0].title} sets {options.flag(name)} for itself.")


def recipes_for(
    names: list[str], options: TaggerOptions, seed: int, encoding: str | None
) -> dict[str, Recipe]:
    """A recipe for each system, from those of the options that apply to its mode."""
    first: dict[str, Recipe] = {}  # of each back end. The others share its templates and lexicons
    recipes = {}
    for name in names:
        system = SYSTEMS[name]
        own = replace(options, seed=seed).for_mode(system.mode)
        if (backend := MODES[system.mode].backend) not in first:
            first[backend] = Recipe.of(own, encoding)
        recipes[name] = replace(first[backend], options=own.resolved()).changed(**system.fixed)
        if own.engine != "native" and system.fixed.get("labels", "all") != "all":
            raise SettingError(f"CRFsuite has no label mask, so {name} needs --engine native.")
    return recipes


def drop_unusable_resources(recipes: dict[str, Recipe], train: Corpus) -> dict[str, Recipe]:
    """Where only some of the systems can use a lexicon or vectors, take them from the others."""
    if len({recipe.backend for recipe in recipes.values()}) == 1:
        return recipes
    unused = {
        name: set(each.unused_resources(each.templates(train))) for name, each in recipes.items()
    }
    by_all = set.intersection(*unused.values())
    return {
        name: recipes[name].changed(**dict.fromkeys(own - by_all)) for name, own in unused.items()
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


class Trial(NamedTuple):
    scores: Scores
    tuned: list[dict[str, Any]] | None


def try_system(name: str, data: Experiment, recipe: Recipe, job: Job, seed: int) -> Trial:
    system = SYSTEMS[name]
    title = f"{system.title}, {job.title}" if job.title else system.title
    predictions, tuned = system.run(data, recipe, job._replace(title=title), seed)
    return Trial(score(data.test, predictions), tuned)


def try_systems(
    recipes: dict[str, Recipe], data: Experiment, job: Job, seed: int
) -> dict[str, Trial]:
    """With one domain all the CRFs are the same model, so it is trained only once."""
    trials: dict[str, Trial] = {}
    for name, recipe in recipes.items():
        is_twin = len(data.domains) == 1 and name in CRF_SYSTEMS
        twins = [trials[other] for other in CRF_SYSTEMS if is_twin and other in trials]
        trials[name] = twins[0] if twins else try_system(name, data, recipe, job, seed)
    return trials
