"""What Kaldi's `nbest-to-linear` writes: lines of `utterance-rank words`, and of costs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from frustrating.corpus.readers.record import InputFile
from frustrating.rerank.lists import Utterance

ACOUSTIC_SCALE = 0.1
"""The customary weight of the acoustic cost against the language model's."""

Costs = dict[str, dict[int, float]]
"""By utterance, then by rank."""


class WeightedCosts(NamedTuple):
    kind: str  # what the reranker calls it, as a feature
    name: str
    weight: float
    costs: Costs


def read_kaldi(source: InputFile, tables: list[WeightedCosts]) -> Iterator[Utterance]:
    """A score is minus the weighted sum of the costs, so that higher is better.

    Each cost is also kept apart, so that the reranker can weigh them anew.
    """
    for name, run in groupby(_rows(source), lambda row: row[1]):
        utterance = Utterance("", name)
        for number, _, rank, text in run:
            utterance.place, costs = f"{source.name}:{number}", {}
            for table in tables:
                try:
                    costs[table.kind] = table.costs[name][rank]
                except KeyError:
                    raise utterance.error(
                        f"has no cost for its hypothesis {rank} in {table.name}."
                    ) from None
            utterance.texts.append(text)
            utterance.scores.append(0.0 - sum(table.weight * costs[table.kind] for table in tables))
            if len(tables) > 1:
                utterance.other_scores.append(costs)
        utterance.finite(min(utterance.scores) - max(utterance.scores), "range of scores")
        yield utterance


def read_costs(sources: Iterable[InputFile]) -> Costs:
    costs: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for source in sources:
        for number, name, rank, text in _rows(source):
            utterance = Utterance(f"{source.name}:{number}", name)
            cost = utterance.finite(text.strip(), "cost")
            if costs[name].setdefault(rank, cost) != cost:
                raise utterance.error(f"already has another cost for its hypothesis {rank}.")
    return dict(costs)


def is_kaldi_line(line: str) -> bool:
    name, _, rank = line.split(maxsplit=1)[0].rpartition("-")
    return bool(name) and rank.isdecimal() and len(rank) < 10


def _rows(source: InputFile) -> Iterator[tuple[int, str, int, str]]:
    """Each line's number, utterance, rank and the rest."""
    for number, line in source.lines:
        if fields := line.split(maxsplit=1):
            if not is_kaldi_line(fields[0]):
                raise source.error(
                    number,
                    "Expected an utterance and a rank, as in Kaldi's 'utt7-1', and then a space, "
                    f"not {line!r:.60}.",
                )
            name, _, rank = fields[0].rpartition("-")
            yield number, name, int(rank), "".join(fields[1:])
