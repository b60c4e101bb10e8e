"""Tables of results, apart from how they are shown."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from frustrating.evaluation.scores import Counts, Scores
from frustrating.text import printable

NO_SCORE = "-"


class Row(NamedTuple):
    name: str
    cells: list[str]
    best: tuple[int, ...] = ()  # the cells to mark
    ends_group: bool = False


@dataclass
class Table:
    header: list[str]
    rows: list[Row]
    totals: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    text_columns: tuple[int, ...] = (0,)  # the others hold numbers

    def to_markdown(self) -> str:
        lines = [list(map(_escape, self.header)), [":--", *["--:"] * (len(self.header) - 1)]]
        for row in self.rows + self.totals:
            cells = [f"**{cell}**" if n in row.best else cell for n, cell in enumerate(row.cells)]
            lines.append([_escape(row.name), *cells])
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return "\n\n".join([grid, *map(_escape, self.notes)]) + "\n"


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def percent(score: float | None) -> str:
    return NO_SCORE if score is None else f"{score:.2f}"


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
