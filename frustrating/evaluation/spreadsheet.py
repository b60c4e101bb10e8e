"""Table 2 with its intervals, as CSV."""

import csv
import io

from frustrating.evaluation.results import Results
from frustrating.evaluation.significance import Gain
from frustrating.experiments.systems import title_of
from frustrating.text import printable


def to_csv(results: Results) -> str:
    """A plain rectangle, so the signature is a column rather than a comment."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    gains = [f"{title_of(system)} {part}" for system in results.gains for part in Gain._fields]
    header = ["Domain", *map(title_of, results.modes), "Support", *gains, "Signature"]
    writer.writerow(map(_as_text, header))
    signature = _as_text(f"{results.signature} metric={results.metric} baseline={results.baseline}")
    for line in results.domain_lines() + results.total_lines():
        numbers = [*line.scores.values(), line.support]
        for gain in line.gains.values():
            numbers += gain or [None] * len(Gain._fields)
        rounded = [number and round(number, 4) for number in numbers]
        writer.writerow([_as_text(line.name), *rounded, signature])
    return file.getvalue()


def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    return "'" * text.lstrip().startswith(tuple("=+-@＝＋－＠")) + printable(text)
