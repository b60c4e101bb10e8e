"""What a comparison of feature sets found, as a table, CSV rows or a dict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from frustrating.evaluation.significance import Gain
from frustrating.files import PathLike
from frustrating.reports.export import CsvRow, Exportable
from frustrating.reports.table import NO_SCORE, Row, Table, p_value, percent
from frustrating.rerank.wer import MatchedPairs


class SetResult(NamedTuple):
    """One feature set's row. The first-best's and the oracle's have only error rates."""

    name: str
    dev_wer: float | None
    wer: float | None  # on the part that is scored
    features: int | None = None
    active_features: int | None = None
    score_weights: list[float] | None = None  # one, or in NoAdapt one for each domain
    passes: list[int] | None = None
    mapsswe: MatchedPairs | None = None
    bootstrap: Gain | None = None


@dataclass(repr=False)
class RerankResults(Exportable):
    first_best: SetResult
    oracle: SetResult
    sets: list[SetResult]
    scored: str  # "test" or, if the data has none, "dev"
    notes: list[str]
    settings: dict[str, Any]
    inputs: Sequence[PathLike]

    @property
    def best(self) -> SetResult | None:
        """The set with the lowest dev WER. A tie goes to the one with the fewest features."""
        tuned = [line for line in self.sets if line.dev_wer is not None]
        return min(tuned, key=lambda line: (line.dev_wer, line.features), default=None)

    def tables(self) -> list[Table]:
        test = ["Test WER", "Gain"] if self.scored == "test" else []
        header = ["Set", "Features", "Active", "Dev WER", "Gain", *test, "p"]
        rows = [self._row(line) for line in (self.first_best, *self.sets)]
        notes = [
            *self.notes,
            "Active features have a weight other than 0. Gain is the fall in WER from the "
            "first-best, and p is from NIST's matched-pairs segment test (MAPSSWE) on "
            f"{self.scored}.",
        ]
        if self.best and len(self.sets) > 1:
            notes.append(f"The best set on dev is {self.best.name}.")
        return [Table(header, rows, [self._row(self.oracle)], notes, title="Reranking")]

    def _row(self, line: SetResult) -> Row:
        cells = [NO_SCORE if n is None else f"{n:,}" for n in (line.features, line.active_features)]
        for column in ("dev_wer", "wer") if self.scored == "test" else ("dev_wer",):
            gain = None if line is self.first_best else self._gain(line, column)
            cells += [percent(getattr(line, column)), percent(gain)]
        cells.append(p_value(line.mapsswe.p) if line.mapsswe else NO_SCORE)
        bold = (2,) if line is self.best and len(self.sets) > 1 else ()  # the dev WER
        return Row(line.name, cells, bold, ends_group=line is self.first_best)

    def _gain(self, line: SetResult, column: str) -> float | None:
        before, after = getattr(self.first_best, column), getattr(line, column)
        return None if after is None else float(before - after)

    def _entry(self, line: SetResult) -> dict[str, Any]:
        fields: dict[str, Any] = line._asdict() | {"gain": self._gain(line, "wer")}
        fields["mapsswe"] = line.mapsswe and line.mapsswe._asdict()
        interval = fields.pop("bootstrap")
        fields["gain_interval"] = interval and {"low": interval.low, "high": interval.high}
        return {name: value for name, value in fields.items() if name != "name"}

    def to_dict(self) -> dict[str, Any]:
        return {
            "first_best": {"dev_wer": self.first_best.dev_wer, "wer": self.first_best.wer},
            "oracle": {"dev_wer": self.oracle.dev_wer, "wer": self.oracle.wer},
            "sets": {line.name: self._entry(line) for line in self.sets},
            "best": self.best and self.best.name,
            "scored": self.scored,
            "settings": self.settings,
            "notes": self.notes,
        }

    def csv_rows(self) -> Iterator[CsvRow]:
        yield ["Set", "Features", "Active", "Dev WER", "WER", "Gain", "Low", "High", "Z", "p"]
        for line in (self.first_best, *self.sets, self.oracle):
            low, high = line.bootstrap[1:3] if line.bootstrap else (None, None)
            z, p = (line.mapsswe.z, line.mapsswe.p) if line.mapsswe else (None, None)
            numbers = [line.features, line.active_features, line.dev_wer, line.wer]
            numbers += [self._gain(line, "wer"), low, high, z]
            yield [line.name, *(number and round(number, 4) for number in numbers), p]
