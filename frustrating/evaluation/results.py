"""What a comparison found, as numbers."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any, NamedTuple

from frustrating.corpus.corpus import Corpus
from frustrating.evaluation.scores import Scores
from frustrating.evaluation.significance import Gain, Gains

SOURCE_ONLY = "Source only"
GUESS_RATES = {"domain_accuracy": "Domains right", "sentence_accuracy": "Wholly right"}


def marked(domain: str, unseen: Container[str]) -> str:
    return f"{domain} (unseen)" if domain in unseen else domain


class Point(NamedTuple):
    size: int  # the target's training sentences
    scores: list[float]  # one for each run, or none if the system can't do without the target

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def spread(self) -> float | None:
        """The standard deviation between runs."""
        return stdev(self.scores) if len(self.scores) > 1 else None


@dataclass(frozen=True)
class Curves:
    """Each system's score on the target domain, as its training sentences grow."""

    target: str
    runs: int
    source_only: float  # the score with no training sentences of the target
    modes: dict[str, list[Point]]

    def to_dict(self) -> dict[str, Any]:
        modes = {
            mode: [point._asdict() | {"mean": point.mean, "sd": point.spread} for point in points]
            for mode, points in self.modes.items()
        }
        return vars(self) | {"modes": modes}


class Line(NamedTuple):
    """One domain's scores, or a total. The dicts are by system, and `gains` lacks the baseline."""

    name: str
    support: int | None
    scores: dict[str, float | None]
    gains: dict[str, Gain | None]


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    test: Corpus
    modes: dict[str, Scores]  # the trained systems, then those given as predictions
    titles: dict[str, str]  # for each of `modes`, in order
    baseline: str  # the system that the others' gains are measured from
    focus: str  # the system whose mistakes a report sets against each other's
    gains: dict[str, Gains]
    curves: Curves | None
    folds: dict[str, list[float | None]]  # each system's Micro in each, if there were folds
    tuned: dict[str, list[dict[str, Any]]]  # the settings that were chosen on dev
    settings: dict[str, Any]
    signature: str  # the settings, in one line
    notes: list[str]  # on how the scores were made
    gain_notes: list[str]  # on how to read some systems' gains

    def __getitem__(self, mode: str) -> Scores:
        return self.modes[mode]

    @property
    def has_gains(self) -> bool:
        return bool(self.gains and self.modes[self.baseline].total.support)

    @property
    def has_target(self) -> bool:
        """Then there is one domain, and the totals would only repeat it."""
        return self.settings["target"] is not None

    @property
    def worse(self) -> list[str]:
        """The systems whose Micro is significantly below the baseline's, or that can't tag a
        domain that it can."""
        scored = [name for name, own in self[self.baseline].domains.items() if own.support]
        return [
            system
            for system, gains in self.gains.items()
            if ((gain := gains.micro) and gain.is_significant and gain.gain < 0)
            or not all(self[system].domains[name].support for name in scored)
        ]

    @property
    def has_spans(self) -> bool:
        return self.modes[self.baseline].has_spans

    @cached_property
    def unseen(self) -> set[str]:
        return {domain for scores in self.modes.values() for domain in scores.unseen}

    @property
    def metric(self) -> str:
        return "F1" if self.has_spans else "accuracy"

    def domain_lines(self) -> list[Line]:
        return [
            Line(
                marked(domain, self.unseen),
                max(scores.domains[domain].support for scores in self.modes.values()),
                {system: scores.domains[domain].f1 for system, scores in self.modes.items()},
                {system: gains.groups[number] for system, gains in self.gains.items()},
            )
            for number, domain in enumerate(self.modes[self.baseline].domains)
        ]

    def slot_lines(self) -> list[Line]:
        """The slots that the test part has, commonest first."""
        rate, slots = "f1" if self.has_spans else "recall", self[self.baseline].slots
        return [
            Line(
                slot,
                slots[slot].support,
                {
                    name: getattr(each.slots.get(slot), rate, None)
                    for name, each in self.modes.items()
                },
                dict.fromkeys(self.gains),
            )
            for slot in sorted(slots, key=lambda slot: -slots[slot].support)
            if slots[slot].support
        ]

    def guess_lines(self) -> list[Line]:
        """None, unless the systems guessed the domains."""
        lines = [
            Line(
                title,
                len(self.test),
                {name: getattr(each, rate) for name, each in self.modes.items()},
                dict.fromkeys(self.gains),
            )
            for rate, title in GUESS_RATES.items()
        ]
        return [line for line in lines if set(line.scores.values()) != {None}]

    def total_lines(self) -> list[Line]:
        return [
            Line(
                kind.title(),
                support,
                {system: getattr(scores, kind) for system, scores in self.modes.items()},
                {system: getattr(gains, kind) for system, gains in self.gains.items()},
            )
            for kind, support in (
                ("average", None),
                ("micro", max(each.total.support for each in self.modes.values())),
            )
        ]

    def to_dict(self) -> dict[str, Any]:
        def plain(gain: Gain | None) -> dict[str, float] | None:
            return gain._asdict() if gain else None

        modes = {system: scores.to_dict() for system, scores in self.modes.items()}
        for system, gains in self.gains.items():
            modes[system]["gains"] = {
                "domains": dict(zip(self[system].domains, map(plain, gains.groups), strict=True)),
                "average": plain(gains.average),
                "micro": plain(gains.micro),
            }
        for mode, penalties in self.tuned.items():
            modes[mode]["tuned"] = penalties
        for mode, scores in self.folds.items():
            modes[mode]["folds"] = scores
        return {
            "modes": modes,
            "baseline": self.baseline,
            "curves": self.curves and self.curves.to_dict(),
            "settings": self.settings,
            "signature": self.signature,
            "notes": self.notes,
        }
