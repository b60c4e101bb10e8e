"""A table of results, in a form that every output format can draw."""

from dataclasses import dataclass, field
from typing import NamedTuple

NO_SCORE = "-"
DAGGER = "†"


class Row(NamedTuple):
    name: str
    cells: list[str]
    best: tuple[int, ...] = ()  # the cells to set in bold
    ends_group: bool = False
    significant: tuple[int, ...] = ()  # the cells to mark with a dagger


@dataclass
class Table:
    header: list[str]
    rows: list[Row]
    totals: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    text_columns: tuple[int, ...] = (0,)  # the others hold numbers
    title: str = ""
    is_ranked: bool = False  # bold means best, so it needs a mark where there is no bold


def percent(score: float | None) -> str:
    return NO_SCORE if score is None else f"{score:.2f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
