"""The taggers that `compare` can train: the paper's CRFs and LSTMs, and two controls.

The controls follow Joshi et al. (2012). Daume can beat Union without adapting any feature:

    union-mask      by knowing which slots a domain has. This is Union with only that knowledge.
    daume-shuffled  by having more weights. This is Daume with domains dealt out at random.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from frustrating.adaptation import CRF_MODES, LSTM_MODES, MODES, UNADAPTED, check_mode
from frustrating.corpus.corpus import Corpus
from frustrating.errors import DataError, SettingError, listing, suggest
from frustrating.evaluation.evaluate import evaluate
from frustrating.evaluation.experiment import Experiment
from frustrating.evaluation.scores import Scores
from frustrating.model.recipe import CRF_OPTIONS, LSTM_OPTIONS, Recipe
from frustrating.model.training import train_model
from frustrating.progress import Report

MASK, SHUFFLED = "union-mask", "daume-shuffled"
TITLES = MODES | {MASK: "Union+mask", SHUFFLED: "Daume shuffled"}
_ADAPTING_LSTMS = [mode for mode in LSTM_MODES if mode not in UNADAPTED]
_USED_ONLY_BY = {"c2_domain": ["daume", SHUFFLED], "labels": ["daume", *_ADAPTING_LSTMS]}
_USES_VECTORS = re.compile(r"(?im)^[^#\n]*\bvector")


def title_of(system: str) -> str:
    return TITLES.get(system, system)


def choose_modes(modes: str | Iterable[str] | None, neural: bool) -> list[str]:
    """From names, or from one string with commas between them."""
    if modes is None:
        return ["daume", *LSTM_MODES] if neural else list(CRF_MODES)
    if neural:
        raise SettingError(
            "--neural is short for --modes daume,lstm,1d-e,1d-l,kd-e,kd-l, so give one of the two."
        )
    chosen: list[str] = []
    for given in modes.split(",") if isinstance(modes, str) else modes:
        name = check_mode(given, [*TITLES, "all"])
        chosen += [*CRF_MODES, MASK, SHUFFLED] if name == "all" else [name]
    if not chosen:
        raise SettingError("Name at least one mode.")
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
    crf: Recipe  # Daume's, if it is chosen. Each mode gets it less the options that don't apply.
    lstm: Recipe | None  # likewise KD&L's, if there are LSTMs to train
    jobs: int | None = None
    progress: Report | None = None

    @staticmethod
    def of(
        modes: list[str], options: Mapping[str, Any], jobs: int | None, progress: Report | None
    ) -> "Runner":
        """Each kind of model gets the options that it has. One that no mode has is an error."""

        def without(*names: str) -> dict[str, Any]:
            return {name: value for name, value in options.items() if name not in names}

        lstms = [mode for mode in modes if mode in LSTM_MODES]
        not_for_crf: tuple[str, ...] = LSTM_OPTIONS if lstms else ("seed",)
        not_for_lstm: tuple[str, ...] = CRF_OPTIONS if lstms != modes else ()
        if options.get("paper") and lstms != modes:  # the paper's LSTMs see only the word
            not_for_lstm += ("gazetteers", "clusters")
        crf = Recipe.of("daume", **without(*not_for_crf))
        for option, users in _USED_ONLY_BY.items():
            if options.get(option) is not None and not set(users).intersection(modes):
                raise SettingError(
                    f"--{option.replace('_', '-')} is an option of {listing(users)}, "
                    "and no such mode is chosen."
                )
        if "daume" not in modes:
            crf = replace(crf, labels="all") if SHUFFLED in modes else crf.for_mode("union")
        if lstms and not _USES_VECTORS.search(crf.features.text):
            crf = replace(crf, resources=replace(crf.resources, vectors=None))
        if MASK in modes and crf.engine != "native":
            raise SettingError(f"CRFsuite has no label mask, so {MASK} needs --engine native.")
        lstm = Recipe.of("kd-l", **without(*not_for_lstm)) if lstms else None
        if lstm and lstms == ["lstm"]:
            lstm = lstm.for_mode("lstm")
        return Runner(crf, lstm, jobs, progress)

    @property
    def recipes(self) -> list[Recipe]:
        return [self.crf, self.lstm] if self.lstm else [self.crf]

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
        if self.lstm and mode in LSTM_MODES:
            return self.lstm.for_mode(mode)
        if mode == MASK:
            return replace(self.crf.for_mode("union"), labels="domain")
        if mode == SHUFFLED:
            # A small random domain would lack slots by chance, which would handicap the control.
            return replace(self.crf, labels="all")
        return self.crf.for_mode(mode)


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
