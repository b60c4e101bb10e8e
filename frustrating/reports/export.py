"""Writing a result in each format, and saving it in the one that a file's ending names."""

import csv
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from frustrating.errors import SettingError
from frustrating.files import PathLike, check_output, write_atomically
from frustrating.reports.latex import to_latex
from frustrating.reports.table import DAGGER, Row, Table
from frustrating.text import printable

CsvRow = Sequence[str | float | None]


class Exportable(ABC):
    """A result gives its tables, CSV rows and plain dict, and gets every format from them."""

    WRITERS: ClassVar[dict[str, str]] = {  # the method for each file ending
        ".md": "to_markdown",
        ".tex": "to_latex",
        ".csv": "to_csv",
        ".json": "to_json",
    }
    inputs: Sequence[PathLike]  # the files that it was made from, which `save` won't write over

    @abstractmethod
    def tables(self) -> list[Table]: ...

    @abstractmethod
    def csv_rows(self) -> Iterable[CsvRow]:
        """The header comes first."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @classmethod
    def check_outputs(cls, paths: Iterable[PathLike], inputs: Sequence[PathLike]) -> None:
        """Refuse now, before any long work, what `save` would refuse."""
        for path in paths:
            check_output(path, inputs)
            if Path(path).suffix.lower() not in cls.WRITERS:
                endings = ", ".join(cls.WRITERS)
                raise SettingError(f"Can't tell what to write to {path}. End it in {endings}.")

    def save(self, path: PathLike) -> None:
        """The name's ending chooses the format."""
        self.check_outputs([path], self.inputs)
        writer = self.WRITERS[Path(path).suffix.lower()]
        text = self.to_latex(Path(path).stem) if writer == "to_latex" else getattr(self, writer)()
        write_atomically(path, [text.encode()])

    def to_markdown(self) -> str:
        return "\n".join(map(_markdown, self.tables()))

    def latex_tables(self) -> list[Table]:
        return self.tables()

    def to_latex(self, name: str = "") -> str:
        """The `name` starts each table's label."""
        return to_latex(self.latex_tables(), name)

    def to_csv(self) -> str:
        file = io.StringIO()
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for row in self.csv_rows():
            writer.writerow(_csv_text(cell) if isinstance(cell, str) else cell for cell in row)
        return file.getvalue()

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return render_html("notebook", tables=self.tables())


def _markdown(table: Table) -> str:
    rule = [":--" if n in table.text_columns else "--:" for n in range(len(table.header))]
    header = list(map(_markdown_text, table.header))
    lines = [header, rule, *map(_markdown_cells, table.rows + table.totals)]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    title = [f"**{_markdown_text(table.title)}**"] if table.title else []
    return "\n\n".join([*title, grid, *map(_markdown_text, table.notes)]) + "\n"


def _markdown_cells(row: Row) -> list[str]:
    return [_markdown_text(row.name)] + [
        (f"**{cell}**" if n in row.best else cell) + (DAGGER if n in row.significant else "")
        for n, cell in enumerate(map(_markdown_text, row.cells))
    ]


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def _csv_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return printable(f"'{text}" if is_formula else text)


def slot_hues(slots: Iterable[str]) -> dict[str, int]:
    """Steps of the golden angle keep the colours of neighbouring slots apart."""
    return {slot: round(number * 137.5) % 360 for number, slot in enumerate(sorted(set(slots)))}


def render_html(template: str, **values: object) -> str:
    """Fill in one of the templates beside this file. Every value is escaped."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to import

    templates = Environment(
        loader=PackageLoader("frustrating.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(f"{template}.html.jinja").render(values)
