"""A comparison's results, laid out as tables."""

from collections.abc import Iterable

from frustrating.evaluation.mistakes import count_confusions
from frustrating.evaluation.results import Line, Results
from frustrating.evaluation.score_tables import unscored_note
from frustrating.evaluation.significance import ALPHA, Gain
from frustrating.evaluation.table import DAGGER, NO_SCORE, Row, Table, percent
from frustrating.experiments.curves import SOURCE_ONLY, Curves
from frustrating.experiments.systems import title_of
from frustrating.text import counted

_CONFUSIONS_SHOWN = 20


def summary_tables(results: Results) -> list[Table]:
    """Table 2, then the overall gains and the curves if there are any."""
    tables = [domain_table(results)]
    if results.gains and results[results.baseline].total.support:
        tables.append(gain_table(results, results.total_lines()))
    if results.curves:
        tables.append(curve_table(results.curves, results.metric))
    return tables


def domain_table(results: Results) -> Table:
    def row(line: Line) -> Row:
        gains = map(line.gains.get, line.scores)
        support = "" if line.support is None else f"{line.support:,}"
        return Row(
            line.name,
            [*map(percent, line.scores.values()), support],
            _best(line.scores.values()),
            significant=tuple(n for n, gain in enumerate(gains) if gain and gain.is_significant),
        )

    significance = (
        f"{DAGGER} Differs from {title_of(results.baseline)} at p < {ALPHA}, by a paired "
        "randomisation test, with no correction for the number of tests."
    )
    notes = [significance] if results.gains else []
    return Table(
        ["Domain", *map(title_of, results.modes), "Support"],
        list(map(row, results.domain_lines())),
        list(map(row, results.total_lines())),
        [*notes, *results.notes, *unscored_note(results[results.baseline]), results.signature],
        title=f"{results[results.baseline].metric} by domain",
        is_ranked=len(results.modes) > 1,
    )


def gain_table(results: Results, lines: list[Line]) -> Table:
    rows = [
        Row(line.name, [title_of(system), *gain_cells(gain)], ends_group=n == len(line.gains))
        for line in lines
        for n, (system, gain) in enumerate(line.gains.items(), 1)
    ]
    return Table(
        ["Score", "System", "Gain", f"{1 - ALPHA:.0%} interval", "p"],
        rows,
        text_columns=(0, 1),
        title=f"Gain over {title_of(results.baseline)}, in points of {results.metric}",
    )


def gain_cells(gain: Gain | None) -> list[str]:
    if gain is None:
        return [NO_SCORE] * 3
    p = "<0.001" if gain.p < 0.001 else f"{gain.p:.3f}"
    return [f"{gain.gain:+z.2f}", f"{gain.low:+z.2f} to {gain.high:+z.2f}", p]


def curve_table(curves: Curves, metric: str) -> Table:
    rows = []
    for points in zip(*curves.modes.values(), strict=True):
        cells = [
            percent(point.mean) + ("" if point.spread is None else f" ±{point.spread:.1f}")
            for point in points
        ]
        rows.append(Row(f"{points[0].size:,}", cells, _best(point.mean for point in points)))
    return Table(
        ["Sentences", *map(title_of, curves.modes)],
        rows,
        notes=[
            f"Mean ± standard deviation over {counted(curves.runs, 'random sample')} of the "
            "target's training sentences. The last row has them all.",
            f"{SOURCE_ONLY}, with none of them: {percent(curves.source_only)}.",
        ],
        title=f"Learning curve for {curves.target} ({metric})",
        is_ranked=len(curves.modes) > 1,
    )


def slot_table(results: Results) -> Table:
    """The slots that the test part has, commonest first."""
    rate = "f1" if results.has_spans else "recall"
    slots = results[results.baseline].slots
    rows = []
    for slot in sorted(slots, key=lambda slot: -slots[slot].support):
        if support := slots[slot].support:
            scores = [getattr(scores.slots[slot], rate) for scores in results.modes.values()]
            rows.append(Row(slot, [*map(percent, scores), f"{support:,}"], _best(scores)))
    header = ["Slot" if results.has_spans else "Tag", *map(title_of, results.modes), "Support"]
    return Table(header, rows, title="F1 by slot" if results.has_spans else "Accuracy by tag")


def confusion_table(results: Results) -> Table:
    """The commonest of each kind, or missed spans would crowd out the rest."""
    counters = list(map(count_confusions, results.modes.values()))
    ranked = [confusion for confusion, _ in sum(counters[1:], counters[0]).most_common()]
    kinds = dict.fromkeys(confusion.kind for confusion in ranked)
    rows = []
    for kind in kinds:
        shown = [each for each in ranked if each.kind is kind][: _CONFUSIONS_SHOWN // len(kinds)]
        rows += [
            Row(
                str(each),
                [f"{counts[each]:,}" for counts in counters],
                ends_group=each is shown[-1],
            )
            for each in shown
        ]
    header = ["Mistake", *map(title_of, results.modes)]
    return Table(header, rows, title="The commonest confusions")


def _best(scores: Iterable[float | None]) -> tuple[int, ...]:
    """Scores that print alike tie, and where all tie none is best."""
    shown = [round(score or 0, 2) for score in scores]
    return tuple(n for n, score in enumerate(shown) if min(shown) < score == max(shown))
