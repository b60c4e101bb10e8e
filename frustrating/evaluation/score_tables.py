"""One system's scores, laid out as tables."""

from frustrating.evaluation.scores import Counts, Scores
from frustrating.evaluation.table import NO_SCORE, Row, Table, percent


def unscored_note(scores: Scores) -> list[str]:
    if all(counts.support for counts in scores.domains.values()):
        return []
    return [
        f"A domain with no gold slots has no score ({NO_SCORE}) and is left out of the average."
    ]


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
    average = Row("Average", [*[""] * (len(domain_rates) - 1), percent(scores.average), ""])
    return [
        Table(slot_header, [row(*item, *slot_rates) for item in scores.slots.items()]),
        Table(
            domain_header,
            [row(*item, *domain_rates) for item in scores.domains.items()],
            [average, row("Micro", scores.total, *domain_rates)],
            unscored_note(scores),
        ),
    ]
