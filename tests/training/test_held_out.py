import numpy as np
import pytest

from frustrating import Corpus, FrustratingError
from frustrating.training.words import WordExamples

WORDS = [[f"w{n}"] for n in range(20)]


def set_aside(corpus, dev):
    """The sentences' weights are their numbers."""
    kept, dev = WordExamples(corpus, np.arange(20), None).set_aside(dev, 0.3)
    return kept.weights, dev


@pytest.mark.parametrize("rare", range(20))
def test_a_domains_only_example_of_a_tag_is_never_held_out(rare):
    domains = ["a", "b"] * 10
    tags = [["B-x" if n == rare or domains[n] != domains[rare] else "O"] for n in range(20)]
    kept, dev = set_aside(Corpus.of(WORDS, tags, domains), None)
    assert rare in kept
    assert len(kept) + len(dev) == 20


def test_a_dev_part_that_does_not_fit_is_not_passed_over_in_silence(caplog):
    corpus = Corpus.of(WORDS, [["B-x"], ["O"]] * 10, ["a", "b"] * 10)
    kept, _ = set_aside(corpus, Corpus.of([["w"]], [["B-x"]]))
    assert len(kept) < 20
    assert "Dev has no sentence in 'a', 'b'" in caplog.text
    with pytest.raises(FrustratingError, match="only one set has span tags"):
        set_aside(corpus, Corpus.of([["w", "w"]], [["NOUN", "VERB"]], "a"))
