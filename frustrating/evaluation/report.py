"""The HTML report: one file, with no script and nothing to fetch."""

from base64 import b64encode
from typing import NamedTuple

from frustrating.evaluation import comparison_tables as tables
from frustrating.evaluation.charts import curve_chart, gain_chart
from frustrating.evaluation.mistakes import Piece, only_right_in, sample_sentences, tagged_pieces
from frustrating.evaluation.pages import render
from frustrating.evaluation.results import Results
from frustrating.experiments.systems import title_of

_EXAMPLES = 6
_FOCUS = ("kd-l", "daume")  # the systems that the paper proposes
_GOLDEN_ANGLE = 137.5  # steps of it keep the hues of neighbouring slots apart


class Wins(NamedTuple):
    """The sentences that only one of two systems gets right."""

    winner: str
    loser: str
    total: int
    examples: list[tuple[str, list[Piece], list[Piece]]]  # the domain, and each one's tagging


def to_html(results: Results) -> str:
    focus = next(filter(results.modes.__contains__, _FOCUS), list(results.modes)[-1])
    slots = sorted({slot for scores in results.modes.values() for slot in scores.slots})
    curves, totals = results.curves, results.total_lines()
    compared = results.gains if results[results.baseline].total.support else {}
    return render(
        "report",
        results=results,
        domains=tables.domain_table(results),
        overall_gains=tables.gain_table(results, totals),
        domain_gains=tables.gain_table(results, results.domain_lines()),
        gain_charts={
            system: _address(gain_chart(results, system))
            for system in sorted(compared, key=lambda system: system != focus)
        },
        curve_table=curves and tables.curve_table(curves, results.metric),
        curve_chart=curves and _address(curve_chart(curves, results.metric)),
        slots=tables.slot_table(results),
        confusions=tables.confusion_table(results),
        duels=[
            (_wins(results, focus, rival), _wins(results, rival, focus))
            for rival in results.modes
            if rival != focus
        ],
        hues={slot: round(number * _GOLDEN_ANGLE) % 360 for number, slot in enumerate(slots)},
    )


def _wins(results: Results, winner: str, loser: str) -> Wins:
    test, right, wrong = results.experiment.test, results[winner], results[loser]
    sentences = only_right_in(right, wrong)
    examples = [
        (test.domains[n], tagged_pieces(test, right, n), tagged_pieces(test, wrong, n))
        for n in sample_sentences(test, sentences, _EXAMPLES, results.settings["seed"])
    ]
    return Wins(title_of(winner), title_of(loser), len(sentences), examples)


def _address(svg: bytes) -> str:
    """As an image, an SVG can run nothing, and its ids can't clash with another's."""
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
