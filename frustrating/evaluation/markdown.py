"""Tables as GitHub's Markdown."""

import re

from frustrating.evaluation.table import DAGGER, Row, Table
from frustrating.text import printable


def to_markdown(table: Table) -> str:
    rule = [":--" if n in table.text_columns else "--:" for n in range(len(table.header))]
    lines = [list(map(_escape, table.header)), rule, *map(_cells, table.rows + table.totals)]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    title = [f"**{_escape(table.title)}**"] if table.title else []
    return "\n\n".join([*title, grid, *map(_escape, table.notes)]) + "\n"


def _cells(row: Row) -> list[str]:
    return [_escape(row.name)] + [
        (f"**{cell}**" if n in row.best else cell) + DAGGER * (n in row.significant)
        for n, cell in enumerate(map(_escape, row.cells))
    ]


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))
