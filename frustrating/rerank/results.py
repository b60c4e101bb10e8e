"""What a comparison of feature sets found, and the ways to write it out."""

import csv
import io
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from frustrating.evaluation.significance import Gain
from frustrating.files import PathLike, checked_writer, write_atomically
from frustrating.reports.export import to_markdown
from frustrating.reports.latex import to_latex
from frustrating.reports.table import NO_SCORE, Row, Table, percent
from frustrating.rerank.mapsswe import MatchedPairs


class Line(NamedTuple):
    """A row of Table 2 or 3. The first-best and the oracle have only their rates."""

    name: str
    dev_wer: float | None
    wer: float | None  # on the part that is scored
    features: int | None = None
    active_features: int | None = None
    score_weights: list[float] | None = None  # one, or in NoAdapt one for each domain
    passes: list[int] | None = None
    mapsswe: MatchedPairs | None = None
    bootstrap: Gain | None = None


class Results(NamedTuple):
    first_best: Line
    oracle: Line
    sets: list[Line]
    scored: str  # "test" or, if the data has none, "dev"
    notes: list[str]
    settings: dict[str, Any]

    @property
    def best(self) -> Line | None:
        """Chosen on dev. Of equals, the one with the fewest features."""
        tuned = [line for line in self.sets if line.dev_wer is not None]
        return min(tuned, key=lambda line: (line.dev_wer, line.features), default=None)

    def table(self) -> Table:
        header = ["Set", "Features", "Active", "Dev WER", "Gain"]
        header += ["Test WER", "Gain"] * (self.scored == "test") + ["p"]
        rows = [self._row(line) for line in (self.first_best, *self.sets)]
        notes = [
            *self.notes,
            "Active features have a weight other than 0. Gain is the fall in WER from the "
            "first-best, and p is from NIST's matched-pairs segment test (MAPSSWE) on "
            f"{self.scored}.",
        ]
        if self.best and len(self.sets) > 1:
            notes.append(f"The best set on dev is {self.best.name}.")
        return Table(header, rows, [self._row(self.oracle)], notes, title="Reranking")

    def _row(self, line: Line) -> Row:
        cells = [NO_SCORE if n is None else f"{n:,}" for n in (line.features, line.active_features)]
        for column in ("dev_wer", "wer")[: 1 + (self.scored == "test")]:
            gain = None if line is self.first_best else self._gain(line, column)
            cells += [percent(getattr(line, column)), percent(gain)]
        p = line.mapsswe and ("<0.001" if line.mapsswe.p < 0.001 else f"{line.mapsswe.p:.3f}")
        is_best = line is self.best and len(self.sets) > 1
        return Row(line.name, [*cells, p or NO_SCORE], (2,) * is_best, line is self.first_best)

    def _gain(self, line: Line, column: str) -> float | None:
        before, after = getattr(self.first_best, column), getattr(line, column)
        return None if after is None else float(before - after)

    def _entry(self, line: Line) -> dict[str, Any]:
        fields: dict[str, Any] = line._asdict() | {"gain": self._gain(line, "wer")}
        fields["mapsswe"] = line.mapsswe and line.mapsswe._asdict()
        interval = fields.pop("bootstrap")
        fields["gain_interval"] = interval and {"low": interval.low, "high": interval.high}
        return {name: value for name, value in fields.items() if name != "name"}

    def to_dict(self) -> dict[str, Any]:
        first_best, oracle = ({"dev_wer": e.dev_wer, "wer": e.wer} for e in self[:2])
        return {
            "first_best": first_best,
            "oracle": oracle,
            "sets": {line.name: self._entry(line) for line in self.sets},
            "best": self.best and self.best.name,
            "scored": self.scored,
            "settings": self.settings,
            "notes": self.notes,
        }

    def to_csv(self) -> str:
        """Every text in it is this library's own, so none needs guarding from a spreadsheet."""
        file = io.StringIO()
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        header = ["Set", "Features", "Active", "Dev WER", "WER", "Gain", "Low", "High"]
        writer.writerow([*header, "Z", "p"])
        for line in (self.first_best, *self.sets, self.oracle):
            numbers = [line.features, line.active_features, line.dev_wer, line.wer]
            numbers += [self._gain(line, "wer"), *(line.bootstrap or [None] * 3)[1:3]]
            z, p = (line.mapsswe or [None] * 4)[2:]
            writer.writerow([line.name, *(n and round(n, 4) for n in (*numbers, z)), p])
        return file.getvalue()

    def save(self, path: PathLike) -> None:
        write_atomically(path, [checked_writer(path, WRITERS)(self).encode()])


WRITERS: dict[str, Callable[[Results], str]] = {
    ".md": lambda results: to_markdown(results.table()),
    ".tex": lambda results: to_latex([results.table()]),
    ".csv": Results.to_csv,
    ".json": lambda results: json.dumps(results.to_dict(), indent=2) + "\n",
}
