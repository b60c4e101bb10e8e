"""Protocols in which sentences are held out in turns: folds, and leaving out each domain."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Ints, group_by
from frustrating.corpus.column import code, joined
from frustrating.corpus.split import deal_into_folds
from frustrating.errors import SettingError
from frustrating.evaluation.evaluate import Predictions
from frustrating.experiments.experiment import Experiment
from frustrating.text import counted


class Round(NamedTuple):
    """One training of each system."""

    name: str  # empty if there is only the one
    training: Ints | None = None  # of the experiment's sentences. `None`: all
    tested: Ints | None = None

    def of(self, experiment: Experiment) -> Experiment:
        if self.training is None or self.tested is None:
            return experiment
        return replace(experiment.trained_on(self.training), test=experiment.test.take(self.tested))


class Schedule(NamedTuple):
    rounds: list[Round]
    note: str = ""  # for the table


ONE_ROUND = Schedule([Round("")])


def cross_validation(experiment: Experiment, n_folds: int, seed: int) -> Schedule:
    """The sentences that are tested are the training ones or, if there is a target, only its."""
    test = experiment.test
    own, others = experiment.target_sentences()
    if experiment.target is None:
        own, others = others, own
    folds = group_by(deal_into_folds(test.tokens, test.domains, n_folds, seed), n_folds)
    rounds = [
        Round(f"fold {number}", np.sort(np.append(others, np.delete(own, fold))), fold)
        for number, fold in enumerate(folds, 1)
    ]
    note = (
        f"Each of {counted(len(test), 'training sentence')} was scored once, in {n_folds}-fold "
        f"cross-validation (seed {seed}), with its repeats in the same fold."
    )
    return Schedule(rounds, note)


def leave_one_out(experiment: Experiment) -> Schedule:
    if len(experiment.domains) < 2:
        raise SettingError("--leave-one-out needs several domains, and the data has one.")
    names, domain_ids = code(experiment.test.domains)
    trained = np.array(experiment.train.domains, object)
    rounds = [
        Round(f"without {name}", np.flatnonzero(trained != name), tested)
        for name, tested in zip(names, group_by(domain_ids, len(names)), strict=True)
    ]
    note = "Each domain was scored by models that were trained on all the other domains."
    return Schedule(rounds, note)


def pooled(rounds: list[Round], each: list[Predictions], experiment: Experiment) -> Predictions:
    """The rounds' predictions, in the order of the test sentences."""
    if len(rounds) == 1 and rounds[0].tested is None:
        return each[0]
    order = np.argsort(np.concatenate([r.tested for r in rounds if r.tested is not None]))
    words, tags = (joined([own[n] for own in each]).take(order) for n in (0, 1))  # type: ignore[misc]
    guessed = np.array([name for own in each for name in own.guessed or ()], object)
    # A domain is marked only where a system has no score for it.
    unscored = {name for own in each if not own.has_unseen_tags for name in own.unseen}
    return Predictions(
        experiment.test.tokens if words == experiment.test.tokens else words,
        tags,
        each[0].scheme,
        guessed[order].tolist() if len(guessed) else None,
        unscored,
        not unscored,
    )
