"""Morphs from Morfessor Baseline (Creutz and Lagus 2005), and the words that it learns from."""

import logging
import os
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from frustrating.corpus.normalize import compose, lower_case
from frustrating.corpus.readers.lines import name_of, read_lines
from frustrating.corpus.readers.record import Lines, peek
from frustrating.corpus.tokenizers import Tokenizer
from frustrating.errors import DataError, import_extra
from frustrating.files import PathLike
from frustrating.text import counted

log = logging.getLogger(__name__)

_MOST_WORDS = 100_000  # the commonest. Morfessor takes some minutes for this many
_LONGEST_WORD = 60  # its search is quadratic in a word's length
_CACHED_WORDS = 1 << 19
_GROUPED, _PLAIN = r"[1-9]\d{0,2}(?:[,.\s]\d{3}){1,5}", r"\d{1,18}(?:\.\d+)?(?:[eE][+-]?\d\d?)?"
_COUNT = rf'"?(?:(?P<grouped>{_GROUPED})|(?P<plain>{_PLAIN}))"?'
_WORD = r'"?(?P<word>\S{1,200}?)"?'
_COUNT_LINES = [
    re.compile(rf"\s*{first}(?:\s*[,;]\s*|\s+){second}\s*")
    for first, second in [(_WORD, _COUNT), (_COUNT, _WORD)]
]


class Segmenter:
    """Splits words into the likeliest morphs of a lexicon, whatever their letter case."""

    def __init__(self, lexicon: dict[str, int]) -> None:
        self.lexicon = lexicon  # each morph's count, which is all that a model file keeps
        self._model = import_extra("morfessor").BaselineModel()
        self._model.load_data((count, morph) for morph, count in lexicon.items())
        self.split = lru_cache(_CACHED_WORDS)(self._split)

    @staticmethod
    def train(counts: Counter[str], seed: int) -> Segmenter:
        """Each word counts once, as by Morfessor's default: real counts leave most words whole."""
        morfessor = import_extra("morfessor")
        ranked = sorted(counts, key=lambda word: (-counts[word], word))
        words = [word for word in ranked if len(word) <= _LONGEST_WORD][:_MOST_WORDS]
        log.info("Training Morfessor on %s.", counted(len(words), "word"))
        model = morfessor.BaselineModel()
        model.load_data((1, word) for word in words)
        # Morfessor shuffles with Python's shared generator, and draws on stderr.
        state, draws = random.getstate(), morfessor.utils.show_progress_bar
        try:
            random.seed(seed)
            morfessor.utils.show_progress_bar = False
            model.train_batch()
        finally:
            random.setstate(state)
            morfessor.utils.show_progress_bar = draws
        return Segmenter(dict(model.get_constructions()))

    def _split(self, word: str) -> tuple[str, ...]:
        morphs, _ = self._model.viterbi_segment(lower_case(word), addcount=0)
        cuts = accumulate(map(len, morphs), initial=0)
        return tuple(filter(None, (word[start:end] for start, end in pairwise(cuts))))


class MorphText(NamedTuple):
    """A file of running text, or of words and their counts in either order."""

    path: PathLike
    encoding: str | None

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        pattern, lines = self._open()
        if pattern is None:
            counts.update(chain.from_iterable(_sentences(lines)))
        else:
            for number, line in lines:
                if match := pattern.fullmatch(line):
                    count = match["plain"] or re.sub(r"\D", "", match["grouped"])
                    counts[match["word"]] += round(float(count))
                elif counts:  # and not a title or a header
                    raise DataError(
                        f"{name_of(self.path)}:{number}: Expected a word and its count, as on "
                        f"the other lines, not {line!r:.60}."
                    )
        lowered: Counter[str] = Counter()
        for word, count in counts.items():
            lowered[lower_case(word)] += count
        if not any(len(word) <= _LONGEST_WORD for word in lowered):
            raise DataError(f"{name_of(self.path)} has no words to train Morfessor on.")
        return lowered

    def sentences(self) -> Iterator[list[str]] | None:
        """`None` if it holds counts, or is a pipe, which counting has used up."""
        if not os.path.isfile(self.path):
            return None
        pattern, lines = self._open()
        return None if pattern else _sentences(lines)

    def _open(self) -> tuple[re.Pattern[str] | None, Lines]:
        filled = (row for row in read_lines(self.path, self.encoding) if row[1].strip(" \t,;"))
        head, lines = peek(filled, 100)
        for pattern in _COUNT_LINES:
            if 2 * sum(bool(pattern.fullmatch(line)) for _, line in head) > len(head):
                return pattern, lines
        return None, lines


def _sentences(lines: Lines) -> Iterator[list[str]]:
    tokenizer = Tokenizer("words")
    for line in (compose(line) for _, line in lines):
        yield [line[start:end] for start, end in tokenizer.offsets(line)]
