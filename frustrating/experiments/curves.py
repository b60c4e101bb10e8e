"""Learning curves: Daumé's own setting, with much source data and little of the target's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from frustrating.adaptation import CRF_MODES, MODES
from frustrating.arrays import Ints
from frustrating.errors import SettingError
from frustrating.evaluation.evaluate import score
from frustrating.evaluation.results import Curves, Point
from frustrating.evaluation.scores import Scores
from frustrating.experiments import methods
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.systems import Entry
from frustrating.jobs import count_threads, no_report, thread_map
from frustrating.text import counted
from frustrating.training.examples import Job

DEFAULT_SIZES = (10, 30, 100, 300, 1_000, 3_000, 10_000)
DEFAULT_RUNS, MAX_RUNS = 3, 100
_MOST_AT_ONCE = 4  # points, each of which holds the whole corpus


@dataclass(frozen=True)
class CurvePlan:
    """The training sets of a learning curve. `of` checks the options and makes one."""

    experiment: Experiment  # with a target
    pool: Ints  # the target's training sentences
    sizes: list[int]  # each less than the whole pool
    runs: int

    @staticmethod
    def of(
        experiment: Experiment, sizes: Iterable[int] | str | None, runs: int | None
    ) -> CurvePlan:
        runs = DEFAULT_RUNS if runs is None else runs
        if not isinstance(runs, int) or not 1 <= runs <= MAX_RUNS:
            raise SettingError(f"--runs must be from 0 to {MAX_RUNS}, not {runs!r}.")
        pool, _ = experiment.target_sentences()
        pool = pool[experiment.train.tokens.lengths[pool] > 0]
        return CurvePlan(
            experiment, pool, _checked_sizes(sizes, experiment.target, len(pool)), runs
        )

    def run(
        self,
        entries: Mapping[str, Entry],
        source_only: Entry,
        on_all_data: Mapping[str, Scores],
        job: Job,
        seed: int,
    ) -> Curves:
        """A curve for each entry, whose score `on_all_data` is its last point."""
        experiment, whole = self.experiment, len(self.pool)
        _, source = experiment.target_sentences()
        flat = score(experiment.test, source_only.run(experiment, job, seed).predictions).micro
        # The source models are trained now, with all the threads.
        jobs = {key: _starting_job(entry, experiment, job) for key, entry in entries.items()}
        tasks = [
            (run, size, key)
            for run, size, key in product(range(self.runs), self.sizes, entries)
            if size or not run
        ]
        is_local = job.scheduler is None and {e.system.mode for e in entries.values()} <= {
            *CRF_MODES
        }
        at_once = min(count_threads(job.jobs), _MOST_AT_ONCE) if is_local else 1

        def score_point(task: tuple[int, int, str]) -> float | None:
            run, size, key = task
            # All systems get the same sentences, and a larger sample holds the smaller ones.
            sample = np.random.default_rng([seed, run]).permutation(self.pool)[:size]
            data, entry = experiment.trained_on(np.append(source, sample)), entries[key]
            own = jobs[key]._replace(jobs=count_threads(job.jobs) // at_once, report=no_report)
            if size or entry.name == "daume-shuffled":
                output = entry.run(data, own, seed + run)
            elif MODES[entry.system.mode].sharing == "none":
                return None
            else:
                output = methods.source_only(data, entry.recipe, own, seed)
            return score(data.test, output.predictions).micro

        points = {key: {size: Point(size, []) for size in self.sizes} for key in entries}
        with thread_map(at_once) as map_:
            job.report("Learning curves", 0, len(tasks))
            for done, found in enumerate(map_(score_point, tasks)):
                _, size, key = tasks[done]
                points[key][size].scores.extend([] if found is None else [found])
                job.report("Learning curves", done + 1, len(tasks))
        curves = {
            key: [*by_size.values(), Point(whole, [on_all_data[key].micro or 0.0])]
            for key, by_size in points.items()
        }
        return Curves(str(experiment.target), self.runs, flat or 0.0, curves)


def _starting_job(entry: Entry, experiment: Experiment, job: Job) -> Job:
    """A CRF that learns from the sources too starts from their model."""
    if entry.name in ("union", "union-mask", "daume"):
        return methods.from_source_model(experiment, entry.recipe, job)
    return job


def _checked_sizes(sizes: Iterable[int] | str | None, target: object, whole: int) -> list[int]:
    """In order, and without `whole`, the size of the target's full training set."""
    if sizes is None:
        return [size for size in DEFAULT_SIZES if size < whole]
    if isinstance(sizes, str):
        if not all(size.strip().isdecimal() for size in sizes.split(",")):
            raise SettingError(f"--sizes takes whole numbers, as in 10,50,200, not {sizes!r}.")
        sizes = map(int, sizes.split(","))
    sizes = list(sizes)
    for size in sizes:
        if not isinstance(size, int | np.integer) or not 0 <= size <= whole:
            raise SettingError(
                f"Each of --sizes must be from 0 to {whole:,}, not {size!r}: "
                f"{target!r} has {counted(whole, 'training sentence')}."
            )
    return sorted(set(map(int, sizes)) - {whole})
