"""The result of `compare`, with its tables, its CSV and its HTML report."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from frustrating.evaluation.mistakes import Piece, only_right_in, sample_sentences, tagged_pieces
from frustrating.evaluation.results import Results
from frustrating.evaluation.significance import Gain
from frustrating.files import PathLike
from frustrating.reports import score_tables
from frustrating.reports.export import CsvRow, Exportable, render_html, slot_hues
from frustrating.reports.table import Table

_EXAMPLES = 6


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Results, Exportable):
    WRITERS: ClassVar[dict[str, str]] = Exportable.WRITERS | {".html": "to_html"}
    inputs: Sequence[PathLike]

    def tables(self) -> list[Table]:
        """The scores by domain, then the overall gains, and any folds or curves."""
        tables = [score_tables.domain_table(self)]
        if self.has_gains:
            tables.append(self._overall_gains())
        if self.folds:
            tables.append(score_tables.fold_table(self))
        if self.curves:
            tables.append(score_tables.curve_table(self, self.curves))
        return tables

    def _overall_gains(self) -> Table:
        lines = self.domain_lines() if self.has_target else self.total_lines()
        return score_tables.gain_table(self, lines)

    def latex_tables(self) -> list[Table]:
        return [*self.tables(), score_tables.slot_table(self)]

    def csv_rows(self) -> Iterator[CsvRow]:
        """A plain rectangle, so the signature is a column rather than a comment."""
        gains = [f"{self.titles[system]} {part}" for system in self.gains for part in Gain._fields]
        yield ["Domain", *self.titles.values(), "Support", *gains, "Signature", "Kind"]
        signature = f"{self.signature} metric={self.metric} baseline={self.baseline}"
        kinds = {
            "domain": self.domain_lines(),
            "total": self.total_lines() + self.guess_lines(),
            "slot": self.slot_lines(),
        }
        for kind, line in ((kind, line) for kind, lines in kinds.items() for line in lines):
            numbers = [*line.scores.values(), line.support]
            for gain in line.gains.values():
                numbers += gain or [None] * len(Gain._fields)
            yield [line.name, *(number and round(number, 4) for number in numbers), signature, kind]

    def to_html(self) -> str:
        """The full report: one file, with no script and nothing to fetch."""
        from frustrating.reports.charts import curve_chart, gain_chart, systems_chart  # slow import

        focus, curves = self.focus, self.curves
        charted = sorted(self.gains, key=lambda system: system != focus) if self.has_gains else []
        if self.has_target:
            charts = {"Each system": systems_chart(self)} if charted else {}
        else:
            charts = {self.titles[system]: gain_chart(self, system) for system in charted}
        return render_html(
            "report",
            results=self,
            domains=score_tables.domain_table(self),
            overall_gains=self._overall_gains(),
            domain_gains=score_tables.gain_table(self, self.domain_lines()),
            gain_charts={title: _data_url(chart) for title, chart in charts.items()},
            curve_table=curves and score_tables.curve_table(self, curves),
            curve_chart=curves and _data_url(curve_chart(self, curves)),
            slots=score_tables.slot_table(self),
            confusions=score_tables.confusion_table(
                {self.titles[n]: s for n, s in self.modes.items()}
            ),
            folds=self.folds and score_tables.fold_table(self),
            duels=[
                (_wins(self, focus, rival), _wins(self, rival, focus))
                for rival in self.modes
                if rival != focus
            ],
            hues=slot_hues(slot for scores in self.modes.values() for slot in scores.slots),
        )


class Wins(NamedTuple):
    """The sentences that only one of two systems gets right."""

    winner: str
    loser: str
    total: int
    examples: list[tuple[str, list[Piece], list[Piece]]]  # the domain, and each one's tagging


def _wins(results: Results, winner: str, loser: str) -> Wins:
    test, right, wrong = results.test, results[winner], results[loser]
    sentences = only_right_in(right, wrong)
    examples = [
        (test.domains[n], tagged_pieces(test, right, n), tagged_pieces(test, wrong, n))
        for n in sample_sentences(test, sentences, _EXAMPLES, results.settings["seed"])
    ]
    return Wins(results.titles[winner], results.titles[loser], len(sentences), examples)


def _data_url(svg: bytes) -> str:
    """As an image, an SVG can run nothing, and its ids can't clash with another's."""
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
