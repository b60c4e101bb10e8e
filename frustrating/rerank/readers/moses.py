"""Moses' N-best lists: `id ||| text ||| feature scores ||| total`, perhaps with more after it."""

from collections.abc import Iterator
from itertools import groupby

from frustrating.corpus.readers.record import Source
from frustrating.rerank.lists import Utterance

SEPARATOR = "|||"


def read_moses(source: Source) -> Iterator[Utterance]:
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
        ended.add(name)
        yield utterance
