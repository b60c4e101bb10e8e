"""Learning curves: Daumé's own setting, with much source data and little of the target's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from frustrating.adaptation import modes_with
from frustrating.arrays import Ints
from frustrating.errors import SettingError, check_choice
from frustrating.evaluation.results import SOURCE_ONLY, Curves, Point
from frustrating.evaluation.scores import Scores, score_tags
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.systems import try_system
from frustrating.text import counted
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe

SOURCE_ONLY_SYSTEM = "union"  # trained without the target, for the curves' flat reference line
DEFAULT_SIZES = (10, 30, 100, 300, 1_000, 3_000, 10_000)
DEFAULT_RUNS, MAX_RUNS = 3, 100


@dataclass(frozen=True)
class CurvePlan:
    """The training sets of a learning curve. `of` checks the options and makes one."""

    experiment: Experiment  # tested on the target alone
    target: str
    pool: Ints  # the target's training sentences
    sizes: list[int]  # each less than the whole pool
    runs: int

    @staticmethod
    def of(
        experiment: Experiment, target: str, sizes: Iterable[int] | str | None, runs: int | None
    ) -> "CurvePlan":
        check_choice("target domain", target, experiment.domains)
        if len(experiment.domains) == 1:
            raise SettingError("--target needs other domains to learn from, and there are none.")
        test = experiment.test.in_domains({target})
        if not score_tags(test.tags, test.tags, scheme=test.scheme).total.support:
            raise SettingError(f"The target {target!r} has nothing to score in the test part.")
        runs = DEFAULT_RUNS if runs is None else runs
        if not isinstance(runs, int) or not 1 <= runs <= MAX_RUNS:
            raise SettingError(f"--runs must be from 1 to {MAX_RUNS}, not {runs!r}.")
        train = experiment.train
        in_target = np.array([domain == target for domain in train.domains])
        pool = np.flatnonzero(in_target & (train.tokens.lengths > 0))
        smaller = _checked_sizes(sizes, target, len(pool))
        return CurvePlan(replace(experiment, test=test), target, pool, smaller, runs)

    def run(
        self, recipes: Mapping[str, Recipe], on_all_data: Mapping[str, Scores], job: Job, seed: int
    ) -> Curves:
        """A curve for each system in `on_all_data`, whose scores there are its last point."""
        train = self.experiment.train
        source = np.flatnonzero([domain != self.target for domain in train.domains])

        def score(name: str, sentences: Ints, run: int, stage: str) -> float:
            smaller, dev = train.take(sentences), self.experiment.dev
            dev = dev and dev.in_domains(set(smaller.domains))
            data = replace(self.experiment, train=smaller, dev=dev or None)
            trial = try_system(name, data, recipes[name], job._replace(title=stage), seed + run)
            return trial.scores.micro or 0.0

        points = {mode: {size: Point(size, []) for size in self.sizes} for mode in on_all_data}
        for run in range(self.runs):
            # All modes get the same sentences, and a larger sample holds the smaller ones.
            order = np.random.default_rng([seed, run]).permutation(self.pool)
            for size, mode in product(self.sizes, points):
                # NoAdapt's model of the target owes nothing to the other domains.
                sentences = (
                    order[:size]
                    if mode in modes_with(sharing="none")
                    else np.append(source, order[:size])
                )
                stage = f"run {run + 1} of {self.runs}, size {size:,}"
                points[mode][size].scores.append(score(mode, sentences, run, stage))
        whole = len(self.pool)
        for mode, scores in on_all_data.items():
            points[mode][whole] = Point(whole, [scores.domains[self.target].f1 or 0.0])
        curves = {mode: list(by_size.values()) for mode, by_size in points.items()}
        source_only = score(SOURCE_ONLY_SYSTEM, source, 0, SOURCE_ONLY.lower())
        return Curves(self.target, self.runs, source_only, curves)


def _checked_sizes(sizes: Iterable[int] | str | None, target: str, whole: int) -> list[int]:
    """In order, and without `whole`, the size of the target's full training set."""
    if sizes is None:
        return [size for size in DEFAULT_SIZES if size < whole]
    if isinstance(sizes, str):
        if not all(size.strip().isdecimal() for size in sizes.split(",")):
            raise SettingError(f"--sizes takes whole numbers, as in 10,50,200, not {sizes!r}.")
        sizes = map(int, sizes.split(","))
    sizes = list(sizes)
    for size in sizes:
        if not isinstance(size, int | np.integer) or not 1 <= size <= whole:
            raise SettingError(
                f"Each of --sizes must be from 1 to {whole:,}, not {size!r}: "
                f"{target!r} has {counted(whole, 'training sentence')}."
            )
    return sorted(set(map(int, sizes)) - {whole})
