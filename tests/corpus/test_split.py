from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating.corpus.corpus import Corpus
from frustrating.corpus.split import split_corpus
from frustrating.errors import DataError, SettingError


def corpus_of(rows):
    return Corpus.of([[word] for _, word in rows], [["O"]] * len(rows), [name for name, _ in rows])


def rows_of(corpus):
    return sorted(zip(corpus.domains, [tokens[0] for tokens in corpus.tokens], strict=True))


SIZES = {"big": 100, "small": 10, "pair": 2, "lone": 1}
CORPUS = corpus_of([(name, f"{name}{n}") for name, size in SIZES.items() for n in range(size)])


def test_each_domain_gives_its_share():
    assert Counter(split_corpus(CORPUS)[1].domains) == {"big": 20, "small": 2, "pair": 1}


def test_the_seed_matters_and_the_order_does_not():
    backwards = CORPUS.take(np.arange(len(CORPUS))[::-1])
    assert rows_of(split_corpus(backwards)[1]) == rows_of(split_corpus(CORPUS)[1])
    assert rows_of(split_corpus(CORPUS, seed=1)[1]) != rows_of(split_corpus(CORPUS)[1])


@given(st.lists(st.tuples(st.sampled_from("wxyz"), st.sampled_from("aAbBcdef")), max_size=30))
def test_repeats_stay_together_and_every_domain_is_trained(rows):
    rows = [*rows, ("v", "one"), ("v", "two")]
    train, test = split_corpus(corpus_of(rows))
    assert sorted(rows_of(train) + rows_of(test)) == sorted(rows)
    assert set(train.domains) == {domain for domain, _ in rows}
    assert not set(map(str.lower, train.tokens.types)) & set(map(str.lower, test.tokens.types))


def test_a_domain_of_much_repeated_sentences_is_still_tested():
    assert len(split_corpus(corpus_of([("x", "a"), ("x", "b")] * 10))[1]) == 10


@pytest.mark.parametrize("rows", [[], [("x", "a"), ("x", "A")], [("x", "a"), ("y", "b")]])
def test_too_little_to_split(rows):
    with pytest.raises(DataError, match="too few"):
        split_corpus(corpus_of(rows))


def test_a_bad_share():
    with pytest.raises(SettingError, match="between 0 and 1"):
        split_corpus(CORPUS, test_share=20)
