"""The result of `evaluate`: one model's scores, and where it goes wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from frustrating.corpus.corpus import Corpus
from frustrating.evaluation.mistakes import (
    MAX_EXAMPLE_TOKENS,
    at_thresholds,
    count_confusions,
    spans_of,
    tagged_pieces,
    wrong_sentences,
)
from frustrating.evaluation.scores import Scores
from frustrating.files import PathLike
from frustrating.reports import score_tables
from frustrating.reports.conll import scores_as_conll
from frustrating.reports.export import CsvRow, Exportable, render_html, slot_hues
from frustrating.reports.table import Table
from frustrating.text import counted

_MOST_SHOWN = 500  # wrong sentences, on the page


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Exportable):
    WRITERS: ClassVar[dict[str, str]] = Exportable.WRITERS | {
        ".html": "to_html",
        ".conll": "to_conll",
    }
    name: str  # of the model
    test: Corpus
    scores: Scores
    part: str | None
    is_training_set: bool
    inputs: Sequence[PathLike]

    def tables(self) -> list[Table]:
        by_slot, by_domain = score_tables.score_tables(self.scores)
        where = f" of the {self.part} part" if self.part else ""
        by_domain.notes.insert(0, f"In per cent, on {counted(len(self.test), 'sentence')}{where}.")
        if self.is_training_set:
            by_domain.notes.append(
                "These are training-set scores: the model learned from this very data."
            )
        return [by_slot, by_domain]

    def csv_rows(self) -> Iterator[CsvRow]:
        scores = self.scores
        yield ["Kind", "Name", *scores.total.to_dict()]
        kinds = {"domain": scores.domains, "total": {"Micro": scores.total}, "slot": scores.slots}
        for kind, rows in kinds.items():
            yield from ([kind, name, *counts.to_dict().values()] for name, counts in rows.items())

    def to_dict(self) -> dict[str, Any]:
        test, scores = self.test, self.scores
        words = scores.words or test.tokens
        return scores.to_dict() | {
            "sentences": len(test),
            "training_set": self.is_training_set,
            "thresholds": [
                {"confidence": c} | own.to_dict() for c, own in at_thresholds(scores).items()
            ],
            "confusions": [
                {"kind": kind.name.lower(), "gold": gold, "predicted": predicted, "count": count}
                for (kind, gold, predicted), count in count_confusions(scores).most_common()
            ],
            "mistakes": [
                {"sentence": n, "domain": test.domains[n]}
                | ({"guessed_domain": scores.guessed[n]} if scores.guessed else {})
                | {"tokens": words[n], "gold": spans_of(words, scores, n, gold=True)}
                | {"predicted": spans_of(words, scores, n)}
                for n in wrong_sentences(test, scores)
            ],
        }

    def to_conll(self) -> str:
        return scores_as_conll(self.test, self.scores)

    def to_html(self) -> str:
        test, scores, (by_slot, by_domain) = self.test, self.scores, self.tables()
        wrong, lengths = wrong_sentences(test, scores), test.tokens.lengths
        shown = [n for n in wrong if lengths[n] <= MAX_EXAMPLE_TOKENS][:_MOST_SHOWN]
        return render_html(
            "evaluation",
            name=self.name,
            domains=by_domain,
            slots=by_slot,
            thresholds=score_tables.threshold_table(scores),
            confusions=score_tables.confusion_table({"Times": scores}),
            n_wrong=len(wrong),
            n_sentences=len(test),
            examples=[
                (
                    test.domains[n],
                    scores.guessed and scores.guessed[n],
                    tagged_pieces(test, scores, n, gold=True),
                    tagged_pieces(test, scores, n),
                )
                for n in shown
            ],
            hues=slot_hues(scores.slots),
        )
