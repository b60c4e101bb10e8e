import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating.corpus.column import UNKNOWN, Column, joined
from frustrating.errors import MAX_SENTENCE_TOKENS, DataError

SENTENCES = st.lists(st.lists(st.text("aB\0", max_size=2), max_size=4), max_size=6)


@given(SENTENCES, st.slices(6))
def test_a_column_reads_like_its_lists(sentences, some):
    column = Column.of(sentences, "tokens")
    assert list(column) == [column[index] for index in range(len(column))] == sentences
    assert list(column[some]) == sentences[some]
    assert set(column[some].types) == {word for words in sentences[some] for word in words}


@given(SENTENCES)
def test_locate_and_rename(sentences):
    column = Column.of(sentences, "tokens")
    places = [(row, token) for row, words in enumerate(sentences) for token in range(len(words))]
    assert [column.locate(position) for position in range(len(places))] == places
    lengths = column.renamed(str(len(word)) for word in column.types)
    assert list(lengths) == [[str(len(word)) for word in words] for words in sentences]


@given(SENTENCES, SENTENCES)
def test_joined(first, second):
    assert list(joined([Column.of(first, "a"), Column.of(second, "b")])) == first + second


def test_numpy_strings_and_unknown_tags():
    assert type(Column.of(np.array([["a"]]), "tokens")[0][0]) is str
    assert Column.of([["O", None]], "tags", unknown=True) == [["O", UNKNOWN]]


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        (None, "tokens must be a list"),
        (["call home"], "tokens[0] must be a list"),
        ([["a"], ["b", None]], "tokens[1][1] must be a string"),
        ([["a"] * (MAX_SENTENCE_TOKENS + 1)], "more than"),
    ],
)
def test_wrong_shapes_name_the_place(sentences, message):
    with pytest.raises(DataError, match=re.escape(message)):
        Column.of(sentences, "tokens")
