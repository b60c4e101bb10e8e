"""One system's scores, or a comparison of several, laid out as tables."""

from collections.abc import Collection, Iterable

from frustrating.evaluation.mistakes import at_thresholds, count_confusions
from frustrating.evaluation.results import (
    GUESS_RATES,
    SOURCE_ONLY,
    Curves,
    Line,
    Point,
    Results,
    marked,
)
from frustrating.evaluation.scores import Counts, Scores
from frustrating.evaluation.significance import ALPHA, Gain
from frustrating.reports.table import DAGGER, NO_SCORE, Row, Table, p_value, percent
from frustrating.text import counted

_CONFUSIONS_SHOWN = 20


def _domain_notes(systems: Collection[Scores]) -> list[str]:
    notes = []
    if any(scores.unseen for scores in systems):
        notes.append("An unseen domain has no training sentences.")
    if any(scores.unscored is not None for scores in systems):
        notes.append(
            "A model with no shared weights has no score there. Its totals, and the gains that are "
            "measured with it, leave those sentences out."
        )
    if any(
        not counts.support
        for scores in systems
        if scores.unscored is None
        for counts in scores.domains.values()
    ):
        notes.append(
            f"A domain with no gold slots has no score ({NO_SCORE}) and is left out of the average."
        )
    if any(scores.right_domains is not None for scores in systems):
        notes.append(
            "Domains were guessed. A sentence is wholly right if its domain and all its tags are."
        )
    return notes


def score_tables(scores: Scores) -> list[Table]:
    """One table by slot, and one by domain."""

    def row(name: str, counts: Counts, *rates: str) -> Row:
        return Row(
            name, [*(percent(getattr(counts, rate)) for rate in rates), f"{counts.support:,}"]
        )

    if scores.has_spans:
        slot_rates = domain_rates = ["precision", "recall", "f1"]
        slot_header = ["Slot", "Precision", "Recall", "F1", "Support"]
        domain_header = ["Domain", *slot_header[1:]]
    else:
        slot_rates, domain_rates = ["precision", "recall"], ["recall"]
        slot_header = ["Tag", "Precision", "Recall", "Tokens"]
        domain_header = ["Domain", "Accuracy", "Tokens"]
    blanks = [""] * (len(domain_rates) - 1)
    average = Row("Average", [*blanks, percent(scores.average), ""])
    guesses = [
        Row(title, [*blanks, percent(getattr(scores, rate)), f"{len(scores.by_sentence):,}"])
        for rate, title in GUESS_RATES.items()
        if scores.right_domains is not None
    ]
    return [
        Table(
            slot_header,
            [row(*item, *slot_rates) for item in scores.slots.items()],
            title=f"By {slot_header[0].lower()}",
        ),
        Table(
            domain_header,
            [
                row(marked(name, scores.unseen), counts, *domain_rates)
                for name, counts in scores.domains.items()
            ],
            [average, row("Micro", scores.total, *domain_rates), *guesses],
            _domain_notes([scores]),
            title="By domain",
        ),
    ]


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
        f"{DAGGER} Differs from {results.titles[results.baseline]} at p < {ALPHA}, by a paired "
        "randomisation test, with no correction for the number of tests."
    )
    totals = [] if results.has_target else results.total_lines()
    notes = [significance] if results.gains else []
    return Table(
        ["Domain", *results.titles.values(), "Support"],
        list(map(row, results.domain_lines())),
        list(map(row, totals + results.guess_lines())),
        [*notes, *results.notes, *_domain_notes(results.modes.values()), results.signature],
        title=f"{results[results.baseline].metric} by domain",
        is_ranked=len(results.modes) > 1,
    )


def gain_table(results: Results, lines: list[Line]) -> Table:
    rows = [
        Row(line.name, [results.titles[system], *gain_cells(gain)], ends_group=n == len(line.gains))
        for line in lines
        for n, (system, gain) in enumerate(line.gains.items(), 1)
    ]
    return Table(
        ["Score", "System", "Gain", f"{1 - ALPHA:.0%} interval", "p"],
        rows,
        text_columns=(0, 1),
        title=f"Gain over {results.titles[results.baseline]}, in points of {results.metric}",
    )


def gain_cells(gain: Gain | None) -> list[str]:
    if gain is None:
        return [NO_SCORE] * 3
    return [f"{gain.gain:+z.2f}", f"{gain.low:+z.2f} to {gain.high:+z.2f}", p_value(gain.p)]


def curve_table(results: Results, curves: Curves) -> Table:
    rows = []
    for points in zip(*curves.modes.values(), strict=True):
        cells = [
            percent(point.mean) + ("" if point.spread is None else f" ±{point.spread:.1f}")
            for point in points
        ]
        rows.append(Row(f"{points[0].size:,}", cells, _best(point.mean for point in points)))
    return Table(
        ["Sentences", *(results.titles[mode] for mode in curves.modes)],
        rows,
        notes=[
            f"Mean ± standard deviation over {counted(curves.runs, 'random sample')} of the "
            "target's training sentences. The last row has them all.",
            f"{SOURCE_ONLY}, with none of them: {percent(curves.source_only)}.",
        ],
        title=f"Learning curve for {curves.target} ({results.metric})",
        is_ranked=len(curves.modes) > 1,
    )


def fold_table(results: Results) -> Table:
    rows = [
        Row(f"Fold {number}", list(map(percent, scores)), _best(scores))
        for number, scores in enumerate(zip(*results.folds.values(), strict=True), 1)
    ]
    points = [Point(0, [x for x in own if x is not None]) for own in results.folds.values()]
    means = [point.mean for point in points]
    return Table(
        ["", *(results.titles[system] for system in results.folds)],
        rows,
        [
            Row("Mean", list(map(percent, means)), _best(means)),
            Row("Standard deviation", [percent(point.spread) for point in points]),
        ],
        title=f"Micro {results.metric} by fold",
        is_ranked=len(results.folds) > 1,
    )


def threshold_table(scores: Scores) -> Table:
    rows = [
        Row(
            f"{least:.2f}",
            [
                *map(percent, (own.precision if own.predicted else None, own.recall, own.f1)),
                f"{own.predicted:,}",
            ],
        )
        for least, own in at_thresholds(scores).items()
    ]
    header = ["Confidence, at least", "Precision", "Recall", "F1", "Kept"]
    return Table(header, rows, title="Keeping only the surer predictions")


def slot_table(results: Results) -> Table:
    rows = [
        Row(name, [*map(percent, scores.values()), f"{support:,}"], _best(scores.values()))
        for name, support, scores, _ in results.slot_lines()
    ]
    header = ["Slot" if results.has_spans else "Tag", *results.titles.values(), "Support"]
    return Table(header, rows, title="F1 by slot" if results.has_spans else "Accuracy by tag")


def confusion_table(systems: dict[str, Scores]) -> Table:
    """By title. Each kind of mistake gets an equal share of rows, lest missed spans take all."""
    counters = list(map(count_confusions, systems.values()))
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
    return Table(["Mistake", *systems], rows, title="The commonest confusions")


def _best(scores: Iterable[float | None]) -> tuple[int, ...]:
    """The columns with the highest score as printed. None is best if all are equal."""
    shown = [round(score or 0, 2) for score in scores]
    return tuple(n for n, score in enumerate(shown) if min(shown) < score == max(shown))
