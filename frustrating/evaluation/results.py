"""What a comparison found, as numbers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from frustrating.evaluation.scores import Scores
from frustrating.evaluation.significance import Gain, Gains
from frustrating.experiments.curves import Curves
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.signature import signature_of
from frustrating.text import counted


class Line(NamedTuple):
    """A row of Table 2. The dicts are by system, and `gains` lacks the baseline."""

    name: str
    support: int | None
    scores: dict[str, float | None]
    gains: dict[str, Gain | None]


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    experiment: Experiment
    modes: dict[str, Scores]  # then other systems, by the names they were given
    baseline: str
    gains: dict[str, Gains]
    curves: Curves | None
    tuned: dict[str, list[dict[str, Any]]]
    settings: dict[str, Any]

    def __getitem__(self, mode: str) -> Scores:
        return self.modes[mode]

    @property
    def signature(self) -> str:
        return signature_of(self.settings)

    @property
    def has_spans(self) -> bool:
        return self.modes[self.baseline].has_spans

    @property
    def metric(self) -> str:
        return "F1" if self.has_spans else "accuracy"

    @property
    def notes(self) -> list[str]:
        experiment, tested = self.experiment, len(self.experiment.test)
        origin = f"Scored on the {tested:,} of the {experiment.scored_part} part."
        if experiment.scored_part is None:
            origin = (
                f"The data has no test part, so it was split: {tested:,} were held out at random "
                f"(seed {self.settings['seed']}), with repeated sentences kept on one side."
            )
        notes = [
            f"{'Exact-span F1' if self.has_spans else 'Accuracy'} in per cent, after training on "
            f"{counted(len(experiment.train), 'sentence')}. {origin}"
        ]
        has_lstms = "lstm_hidden_size" in self.settings
        if has_lstms:
            notes.append(
                "Each LSTM was trained once, and † doesn't allow for the luck of its seed."
            )
        if len(experiment.domains) == 1:
            modes = "CRF modes" if has_lstms else "modes"
            notes.append(
                f"With one domain there is nothing to adapt, so all {modes} are one model."
            )
        return notes

    def domain_lines(self) -> list[Line]:
        return [
            Line(
                domain,
                counts.support,
                {system: scores.domains[domain].f1 for system, scores in self.modes.items()},
                {system: gains.groups[number] for system, gains in self.gains.items()},
            )
            for number, (domain, counts) in enumerate(self.modes[self.baseline].domains.items())
        ]

    def total_lines(self) -> list[Line]:
        return [
            Line(
                kind.title(),
                support,
                {system: getattr(scores, kind) for system, scores in self.modes.items()},
                {system: getattr(gains, kind) for system, gains in self.gains.items()},
            )
            for kind, support in (("average", None), ("micro", self[self.baseline].total.support))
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
        return {
            "modes": modes,
            "baseline": self.baseline,
            "curves": self.curves and self.curves.to_dict(),
            "settings": self.settings,
            "signature": self.signature,
            "notes": self.notes,
        }
