"""Moses' N-best lists: `id ||| text ||| feature scores ||| total`, perhaps with more after it."""

import math
from collections.abc import Iterator
from itertools import groupby

from frustrating.corpus.readers.record import InputFile
from frustrating.rerank.lists import Utterance

SEPARATOR = "|||"


def read_moses(source: InputFile) -> Iterator[Utterance]:
    rows = ((number, line.split(SEPARATOR)) for number, line in source.lines if line.strip("| \t"))
    ended: set[str] = set()
    for name, run in groupby(rows, lambda row: row[1][0].strip()):
        utterance = Utterance("", name)
        for number, fields in run:
            if len(fields) < 3 or not name:
                raise source.error(
                    number,
                    "Expected 'id ||| text ||| features ||| score', as Moses writes, "
                    f"not {SEPARATOR.join(fields)!r:.60}.",
                )
            if name in ended:
                source.warn_once(
                    number,
                    "This id is that of an earlier list, so the hypothesis is added to it. "
                    "If files were joined, number their lists anew.",
                )
            utterance.place = f"{source.name}:{number}"
            utterance.texts.append(fields[1])
            utterance.scores.append(utterance.finite(fields[:4][-1].strip()))
            utterance.other_scores.append(_components(utterance, fields[2]) if fields[3:] else {})
        ended.add(name)
        yield utterance


def _components(utterance: Utterance, features: str) -> dict[str, float]:
    """`LM0= -9 TM0= -1 -2` has LM0, TM0_1 and TM0_2. Older files have `lm: -9`, or `lm=-9`."""
    groups: dict[str, list[float]] = {}
    name = "feature"
    for item in features.replace("=", "= ").split():
        if item[-1] in "=:":
            name = item[:-1]
            continue
        try:
            groups.setdefault(name, []).append(float(item))
        except ValueError:
            raise utterance.error(f"has {item!r:.40} among its feature scores.") from None
    return {
        name if len(values) == 1 else f"{name}_{number}": value
        for name, values in groups.items()
        for number, value in enumerate(values, 1)
        if math.isfinite(value)
    }
