"""CRF++'s template files, such as `U02:%x[0,0]/%x[1,0]`, translated line for line into ours."""

import re
from collections.abc import Sequence

from frustrating.errors import TemplateError, listing

_LINE = re.compile(r"^\s*[UuBb*][^\s:%]*(?::.*)?%[xXtTmM]\[", re.M)
_MACRO = re.compile(r"%([xX])\[\s*([+-]?\d{1,9})\s*,\s*(\d{1,9})\s*\]")


def is_crfpp(text: str) -> bool:
    return bool(_LINE.search(text))


def translate(text: str, source: str, columns: Sequence[str]) -> str:
    """Column 0 is the word, and the others are the data's extra `columns`, in order."""
    lines, has_transitions = [], False
    by_literals: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            is_unigram = line[:1] in ("U", "u")
            lines.append(_unigram(line, columns) if is_unigram else "")
            if is_unigram and by_literals.setdefault(_MACRO.sub("%", line), line) != line:
                raise TemplateError(
                    "this has an earlier line's name, so the two would share their weights. "
                    "Give each its own or, in our syntax, write a bag: any word[-1,1]."
                )
            if line and not is_unigram and not line.startswith("#"):
                has_transitions = True
                if line[0] not in "Bb" or "%" in line:
                    raise TemplateError(
                        f"can't express {line!r}. A line starts with U, or is a bare B: here, "
                        "transitions don't depend on the words."
                    )
        except TemplateError as error:
            raise TemplateError(f"{source}, line {number}: {error}") from None
    if not has_transitions:
        raise TemplateError(f"{source} has no line B, but a model here always has transitions.")
    return "\n".join([*lines, "@case literal"])


def _unigram(line: str, columns: Sequence[str]) -> str:
    if "%" in _MACRO.sub("", line):
        raise TemplateError(f"can't express {line!r}. The macros are %x[row,column] and %X.")
    terms = []
    for macro, offset, column in _MACRO.findall(line):
        if int(column) > len(columns):
            others = f"then {listing(columns)}" if columns else "and no other but the tags"
            raise TemplateError(f"there is no column {column}. The data has the words, {others}.")
        if not int(column):
            name = "word" if macro == "x" else "lower"
        else:
            name = columns[int(column) - 1]
            name = f"column({name})" if macro == "x" else f"{name}.lower"
        terms.append(f"{name}[{offset}]")
    return " & ".join(terms) or "bias"
