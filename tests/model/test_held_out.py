import numpy as np
import pytest

from frustrating import Corpus, FrustratingError
from frustrating.model.held_out import set_aside

WORDS, EVERY = [[f"w{n}"] for n in range(20)], np.arange(20)


@pytest.mark.parametrize("rare", range(20))
def test_a_domains_only_example_of_a_tag_is_never_held_out(rare):
    domains = ["a", "b"] * 10
    tags = [["B-x" if n == rare or domains[n] != domains[rare] else "O"] for n in range(20)]
    kept, dev = set_aside(Corpus.of(WORDS, tags, domains), None, EVERY, 0.3)
    assert rare in kept
    assert len(kept) + len(dev) == 20


def test_a_dev_part_that_does_not_fit_is_not_passed_over_in_silence(caplog):
    corpus = Corpus.of(WORDS, [["B-x"], ["O"]] * 10, ["a", "b"] * 10)
    kept, _ = set_aside(corpus, Corpus.of([["w"]], [["B-x"]]), EVERY, 0.3)
    assert len(kept) < 20
    assert "Dev has no sentence in 'a', 'b'" in caplog.text
    with pytest.raises(FrustratingError, match="only one set has span tags"):
        set_aside(corpus, Corpus.of([["w", "w"]], [["NOUN", "VERB"]], "a"), EVERY, 0.3)
