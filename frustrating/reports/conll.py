"""Tags in columns, as conlleval reads them."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.corpus import Corpus
from frustrating.evaluation.scores import Scores
from frustrating.text import printable


def conll_sentence(*columns: Sequence[str]) -> str:
    """A line for each token, and then an empty one. White space would make a further column."""
    rows = zip(*columns, strict=True)
    lines = (" ".join(printable(re.sub(r"\s", "_", c)) or "_" for c in row) for row in rows)
    return "".join(f"{line}\n" for line in lines) + "\n"


def scores_as_conll(test: Corpus, scores: Scores) -> str:
    """The words, the gold tags and the predicted ones, with just the spans that were scored."""
    words, slots = scores.words or test.tokens, list(scores.slots)

    def spelt(spans: Ints) -> list[list[str]]:
        tags = np.full(len(words.ids), "O", object)
        for start, end, slot in spans.T.tolist():
            tags[start:end] = f"I-{slots[slot]}"
            tags[start] = f"B-{slots[slot]}" if scores.has_spans else slots[slot]
        return [tags[start:end].tolist() for start, end in pairwise(words.starts.tolist())]

    gold, predicted = spelt(scores.gold_spans), spelt(scores.predicted_spans)
    return "".join(map(conll_sentence, words, gold, predicted, strict=True))
