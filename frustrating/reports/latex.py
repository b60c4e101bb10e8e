"""Tables as booktabs LaTeX that compiles with any engine, whatever the names in them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from frustrating.corpus.normalize import compose
from frustrating.reports.table import DAGGER, Row, Table
from frustrating.text import printable

_MOST_ROWS = 32  # on a page of the article class, with room for totals and notes
_MOST_NARROW_COLUMNS = 5  # a table with more spans both columns of a paper
_PREAMBLE = r"""% Needs \usepackage{booktabs}. With graphicx too, wide tables shrink to fit.
\providecommand{\fittoline}[1]{\sbox0{#1}\ifdefined\resizebox\ifdim\wd0>\linewidth
  \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0}
"""
# pdfLaTeX stops at a character that its fonts lack, so there it gets the code point instead.
_ANY_CHARACTER = r"""\providecommand{\anychar}[2]{\ifdefined\Umathcode#1\else[U+#2]\fi}
"""
_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    DAGGER: r"\dag{}",
    "±": r"$\pm$",
}
_IN_DEFAULT_FONTS = set(map(chr, [*range(0x7F), *range(0xC0, 0x17F)])) - set(
    "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų"
)


def to_latex(tables: list[Table], name: str = "") -> str:
    body = "\n".join(each for table in tables for each in _floats(table, name))
    return _PREAMBLE + (_ANY_CHARACTER if r"\anychar" in body else "") + body


def _floats(table: Table, name: str) -> Iterator[str]:
    """A float can't break across pages, so a long table continues in further ones."""
    words = re.findall("[a-z0-9]+", f"{name} {table.title.partition(',')[0]}".lower())
    caption = rf"\caption{{{_escape(table.title)}}}" + "\n" + rf"\label{{tab:{'-'.join(words)}}}"
    rows = table.rows
    while len(rows) > _MOST_ROWS:
        yield _float(replace(table, rows=rows[:_MOST_ROWS], totals=[], notes=[]), caption)
        rows, caption = rows[_MOST_ROWS:], rf"\caption{{{_escape(table.title)}, continued}}"
    yield _float(replace(table, rows=rows), caption)


def _float(table: Table, caption: str) -> str:
    columns = "".join("l" if n in table.text_columns else "r" for n in range(len(table.header)))
    kind = "table*" if len(columns) > _MOST_NARROW_COLUMNS else "table"
    lines = [rf"\begin{{{kind}}}[htbp]", r"\centering\small\setlength{\tabcolsep}{4pt}", caption]
    lines += [r"\smallskip", rf"\fittoline{{\begin{{tabular}}{{{columns}}}", r"\toprule"]
    lines.append(" & ".join(map(_escape, table.header)) + r" \\")
    for rows in filter(None, (table.rows, table.totals)):
        lines += [r"\midrule", *map(_row, rows)]
    lines += [r"\bottomrule", r"\end{tabular}}", r"\par\smallskip\footnotesize\raggedright"]
    lines += [_escape(note) + r"\par" for note in table.notes]
    return "\n".join([*lines, rf"\end{{{kind}}}", ""])


def _row(row: Row) -> str:
    cells = [
        (rf"\textbf{{{cell}}}" if n in row.best else cell)
        + (r"\rlap{$^\dagger$}" if n in row.significant else "")
        for n, cell in enumerate(map(_escape, row.cells))
    ]
    # In braces, a name such as "[a]" or "*" can't pass for an option of the line break before it.
    name = _escape(row.name)
    return " & ".join([name if name[:1].isalnum() else f"{{{name}}}", *cells]) + r" \\"


def _escape(text: str) -> str:
    escaped = "".join(
        _ESCAPES.get(c, c if c in _IN_DEFAULT_FONTS else rf"\anychar{{{c}}}{{{ord(c):04X}}}")
        for c in printable(compose(text))
    )
    return escaped.replace("-", "-{}") if "--" in escaped else escaped  # or they would be a dash
