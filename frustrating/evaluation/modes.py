"""The taggers that `compare` can train: the paper's three, and two controls.

The controls follow Joshi et al. (2012). Daume can beat Union without adapting any feature:

    union-mask      by knowing which slots a domain has. This is Union with only that knowledge.
    daume-shuffled  by having more weights. This is Daume with domains dealt out at random.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from frustrating.adaptation import MODES
from frustrating.corpus.corpus import Corpus
from frustrating.errors import DataError, SettingError, check_choice, suggest
from frustrating.evaluation.evaluate import evaluate
from frustrating.evaluation.experiment import Experiment
from frustrating.evaluation.scores import Scores
from frustrating.model.recipe import Recipe
from frustrating.model.trainer import Report
from frustrating.model.training import train_model

MASK, SHUFFLED = "union-mask", "daume-shuffled"
TITLES = MODES | {MASK: "Union+mask", SHUFFLED: "Daume shuffled"}


def title_of(system: str) -> str:
    return TITLES.get(system, system)


def choose_modes(modes: str | Iterable[str], recipe: Recipe) -> list[str]:
    """From names, or from one string with commas between them."""
    chosen: list[str] = []
    for given in modes.split(",") if isinstance(modes, str) else modes:
        name = str(given).strip().lower().replace("é", "e")
        check_choice("mode", name, [*TITLES, "all"])
        chosen += TITLES if name == "all" else [name]
    if not chosen:
        raise SettingError("Name at least one mode.")
    if MASK in chosen and recipe.engine != "native":
        raise SettingError(f"CRFsuite has no label mask, so {MASK} needs --engine native.")
    return list(dict.fromkeys(chosen))


def check_domains(modes: list[str], experiment: Experiment) -> None:
    known = experiment.domains
    unseen = sorted(set(experiment.test.domains).difference(known))
    unable = [mode for mode in modes if mode not in ("union", SHUFFLED)]
    if unseen and unable and len(known) > 1:
        raise DataError(
            f"The domain {unseen[0]!r} is tested but has no training sentences, so "
            f"{' and '.join(map(title_of, unable))} can't tag it. {suggest(unseen[0], known)}"
        )


class Trial(NamedTuple):
    scores: Scores
    tuned: list[dict[str, Any]] | None  # the penalties that tuning chose


@dataclass(frozen=True)
class Runner:
    recipe: Recipe  # Daume's. The other modes get the same, less Daume's own options.
    jobs: int | None = None
    progress: Report | None = None

    def run(self, mode: str, experiment: Experiment, seed: int, stage: str = "") -> Trial:
        """Train and score one mode. `stage` is shown with the progress."""

        def report(text: str, done: int, total: int) -> None:
            if self.progress:
                text = text.replace(MODES[recipe.mode], TITLES[mode], 1)
                self.progress(stage + text, done, total)

        recipe, test = self._recipe_for(mode), experiment.test
        seen = _with_shuffled_domains(experiment, seed) if mode == SHUFFLED else experiment
        model = train_model(seen.train, recipe, dev=seen.dev, jobs=self.jobs, report=report)
        scores = evaluate(model, test, self.jobs, told=seen.test.domains)
        return Trial(scores, model.about.get("tuned"))

    def _recipe_for(self, mode: str) -> Recipe:
        if mode == MASK:
            return replace(self.recipe.for_mode("union"), labels="domain")
        if mode == SHUFFLED:
            # A small random domain would lack slots by chance, which would handicap the control.
            return replace(self.recipe, labels="all")
        return self.recipe.for_mode(mode)


def _with_shuffled_domains(experiment: Experiment, seed: int) -> Experiment:
    """Training domains keep their sizes, and other sentences get one in those proportions."""
    random = np.random.default_rng(seed)
    names = np.array(experiment.train.domains, object)

    def dealt(corpus: Corpus) -> Corpus:
        return replace(corpus, domains=random.choice(names, len(corpus)).tolist())

    return replace(
        experiment,
        train=replace(experiment.train, domains=random.permutation(names).tolist()),
        test=dealt(experiment.test),
        dev=experiment.dev and dealt(experiment.dev),
    )
