"""Tables for a terminal."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from frustrating.reports.table import DAGGER, Row, Table
from frustrating.text import printable

_GAP = 3
_WIDEST_WORD = 13  # a longer name may be broken across lines


def draw(table: Table, console: Console) -> None:
    """Names wrap, but numbers never do: columns that don't fit go in a further grid."""
    header = list(map(printable, table.header))
    rows = [_cells(table, row) for row in table.rows + table.totals]
    widths = [
        _least_width(heading, [cells[column] for cells in rows], column in table.text_columns)
        for column, heading in enumerate(header)
    ]
    if table.title:
        console.print(Text(printable(table.title), "bold"))
    for number, columns in enumerate(_pages(widths, table.text_columns, console.width)):
        console.line(number > 0)
        console.print(_grid(table, header, rows, {column: widths[column] for column in columns}))
    has_stars = table.is_ranked and any(row.best for row in table.rows + table.totals)
    notes = ["* The best of its row.", *table.notes] if has_stars else table.notes
    console.line(bool(notes))
    for note in notes:
        console.print(Text(printable(note)))


def _cells(table: Table, row: Row) -> list[str]:
    cells = row.cells
    if table.is_ranked:
        cells = [
            (f"*{cell}" if n in row.best else cell) + (DAGGER if n in row.significant else " ")
            for n, cell in enumerate(cells)
        ]
    return list(map(printable, [row.name, *cells]))


def _least_width(heading: str, cells: list[str], is_text: bool) -> int:
    wrapping = heading.split(" ") + (cells if is_text else [])
    widest = min(max(map(cell_len, wrapping)), _WIDEST_WORD)
    return widest if is_text else max([widest, *map(len, cells)])


def _pages(widths: list[int], text_columns: tuple[int, ...], room: int) -> list[list[int]]:
    """The columns of each grid. Text columns are in them all."""
    pages = [list(text_columns)]
    for column in sorted(set(range(len(widths))) - set(text_columns)):
        needed = sum(widths[each] + _GAP for each in pages[-1]) + widths[column]
        if needed > room and len(pages[-1]) > len(text_columns):
            pages.append(list(text_columns))
        pages[-1].append(column)
    return list(map(sorted, pages))


def _grid(table: Table, header: list[str], rows: list[list[str]], widths: dict[int, int]) -> Grid:
    grid = Grid(box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for column, width in widths.items():
        if column in table.text_columns:
            grid.add_column(Text(header[column]), overflow="fold")
        else:
            grid.add_column(Text(header[column], justify="right"), overflow="fold", width=width)
    for count, (row, cells) in enumerate(zip(table.rows + table.totals, rows, strict=True), 1):
        # Justifying to the right would strip the space that stands in for a dagger.
        texts = [
            Text(
                cells[column].rjust(0 if column in table.text_columns else width),
                "bold" if column - 1 in row.best else "",
            )
            for column, width in widths.items()
        ]
        grid.add_row(*texts, end_section=row.ends_group or count == len(table.rows))
    return grid
