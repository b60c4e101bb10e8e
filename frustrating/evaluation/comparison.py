"""Modes side by side, as in Tables 2 and 3 of Kim, Stratos and Sarikaya (2016)."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from frustrating.adaptation import LSTM_MODES, UNADAPTED
from frustrating.arguments import arguments_for
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus, Sentences
from frustrating.corpus.readers.options import Field, ReadOptions
from frustrating.corpus.reading import data_files
from frustrating.errors import SettingError, check_choice
from frustrating.evaluation.comparison_tables import summary_tables
from frustrating.evaluation.curves import CurvePlan
from frustrating.evaluation.experiment import Experiment
from frustrating.evaluation.latex import to_latex
from frustrating.evaluation.markdown import to_markdown
from frustrating.evaluation.modes import Runner, Trial, check_domains, choose_modes, title_of
from frustrating.evaluation.predictions import check_names, score_predictions
from frustrating.evaluation.results import Results
from frustrating.evaluation.scores import f1_of_counts
from frustrating.evaluation.signature import settings_of
from frustrating.evaluation.significance import paired_gains
from frustrating.evaluation.spreadsheet import to_csv
from frustrating.files import PathLike, checked_writer, write_atomically
from frustrating.model.recipe import Recipe
from frustrating.model.resources import GazetteerOption
from frustrating.progress import Report
from frustrating.sample import SAMPLE_DATA
from frustrating.threads import count_threads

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
    modes: str | Iterable[str] | None = None,
    neural: bool = False,
    predictions: Mapping[str, PathLike | Sentences] | None = None,
    baseline: str | None = None,
    target: str | None = None,
    sizes: Iterable[int] | None = None,
    runs: int | None = None,
    seed: int = 0,
    output: PathLike | Iterable[PathLike] | None = None,
    features: PathLike | None = None,
    gazetteers: GazetteerOption = None,
    clusters: PathLike | Mapping[str, str] | None = None,
    vectors: PathLike | None = None,
    language: str | None = None,
    ignore_case: bool = False,
    labels: str | None = None,
    engine: str = "native",
    paper: bool = False,
    c1: float | None = None,
    c2: float | None = None,
    c2_domain: float | None = None,
    max_iterations: int | None = None,
    tune: bool = False,
    epochs: int | None = None,
    hidden_size: int | None = None,
    dropout: float | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    device: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    domain_field: Field = None,
    scheme: str | None = None,
    tokenizer: str | None = None,
    text_field: Field = None,
    token_field: Field = None,
    tag_field: Field = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: Report | None = None,
) -> Comparison:
    """Train each mode on the train part of `data`, and score it on the test part, or on `test`.

    Data without parts is split with `seed`. With no data, the bundled sample is used. The other
    arguments are the options of `frustrating compare`, which docs/comparing.md describes. All of
    them are checked before training starts.
    """
    if isinstance(gazetteers, str | os.PathLike):
        gazetteers = [gazetteers]
    modes, predictions = choose_modes(modes, neural), predictions or {}
    if not isinstance(seed, int) or seed < 0:
        raise SettingError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    runner = Runner.of(modes, arguments_for(Recipe.of, locals()), count_threads(n_jobs), progress)
    options = ReadOptions(**arguments_for(ReadOptions, locals()))
    check_names(predictions, modes)
    baseline = _choose_baseline(baseline, [*modes, *predictions], modes)
    if target is None and (sizes is not None or runs is not None):
        raise SettingError("--sizes and --runs shape the learning curves, so they need --target.")
    if data is None:
        log.warning("No data was given, so this uses the bundled sample, which is model-labelled.")
        data = SAMPLE_DATA
    inputs = _files_of([data, test, *predictions.values()], runner.recipes)
    outputs = _listed(output)
    for path in outputs:
        checked_writer(path, _WRITERS, inputs)

    experiment = Experiment.read(data, test, options, seed)
    check_domains(modes, experiment)
    plan = None if target is None else CurvePlan.of(experiment, target, sizes, runs)
    others = {
        name: score_predictions(name, given, experiment, encoding)
        for name, given in predictions.items()
    }
    has_crf = any(mode not in LSTM_MODES for mode in modes)
    settings = settings_of(runner.crf if has_crf else None, runner.lstm, experiment, seed)

    trials = _train(runner, modes, experiment, seed)
    ours = {mode: trial.scores for mode, trial in trials.items()}
    systems, (_, domain_ids) = ours | others, code(experiment.test.domains)
    base = systems[baseline].by_sentence
    comparison = Comparison(
        experiment,
        systems,
        baseline,
        gains={
            name: paired_gains(scores.by_sentence, base, f1_of_counts, domain_ids, seed)
            for name, scores in systems.items()
            if name != baseline
        },
        curves=plan.run(runner, ours, seed) if plan else None,
        tuned={mode: trial.tuned for mode, trial in trials.items() if trial.tuned},
        settings=settings,
        inputs=inputs,
    )
    for path in outputs:
        comparison.save(path)
    return comparison


def _train(runner: Runner, modes: list[str], experiment: Experiment, seed: int) -> dict[str, Trial]:
    """With one domain, all the CRFs are one model."""
    is_alone = len(experiment.domains) == 1
    run = cache(lambda mode: runner.run(mode, experiment, seed))
    return {mode: run("union" if is_alone and mode not in LSTM_MODES else mode) for mode in modes}


def _choose_baseline(name: str | None, systems: list[str], modes: list[str]) -> str:
    if name is None:
        return next((mode for mode in UNADAPTED if mode in modes), systems[0])
    known = {title_of(system): system for system in systems} | {s: s for s in systems}
    check_choice("baseline", name, known)
    return known[name]


def _listed(paths: PathLike | Iterable[PathLike] | None) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def _files_of(sources: list[object], recipes: list[Recipe]) -> list[Path]:
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    files = [file for recipe in recipes for file in recipe.files()]
    files += [file for path in paths for file in data_files(path)]
    return [Path(file).absolute() for file in files]
