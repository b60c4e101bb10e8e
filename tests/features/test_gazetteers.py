import gzip
import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating import FrustratingError, Tagger
from frustrating.corpus.column import Column
from frustrating.features.gazetteer_files import read_gazetteers
from frustrating.features.gazetteers import ROLES, Gazetteers


def roles(lists, sentences, entry_folds=None, folds=None):
    """For each list, each token's role."""
    kinds, table = Gazetteers.build(lists, None, entry_folds).match(
        Column.of(sentences, "X"), folds
    )
    return [[ROLES[role] if role >= 0 else None for role in column] for column in table[kinds].T]


def plainly(entries, sentence):
    found = []
    while len(found) < len(sentence):
        rest = sentence[len(found) :]
        size = max((len(entry) for entry in entries if rest[: len(entry)] == entry), default=0)
        found += (
            [[None], ["whole"]][size] if size < 2 else ["first", *["inner"] * (size - 2), "last"]
        )
    return found


phrases = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), max_size=6)


@given(
    st.lists(phrases, min_size=1, max_size=4),
    st.lists(st.lists(st.sampled_from("abcd"), max_size=12), max_size=4),
)
def test_the_leftmost_longest_match_wins_in_each_list(lists, sentences):
    named = {str(number): map(" ".join, entries) for number, entries in enumerate(lists)}
    expected = [
        [role for each in sentences for role in plainly(entries, each)] for entries in lists
    ]
    assert roles(named, sentences) == expected


@pytest.mark.parametrize(
    ("entry", "tokens", "expected"),
    [
        ("St. Louis", ["st.", "louis"], ["first", "last"]),
        ("St. Louis", ["ST", ".", "LOUIS"], ["first", "inner", "last"]),
        ("O'Hare", ["o", "'", "hare"], ["first", "inner", "last"]),
        ("台北", ["台", "北"], ["first", "last"]),
        ("Zürich", ["zu\u0308rich"], ["whole"]),
        ("New York", ["new", "york's"], [None, None]),
        ("a be", ["abe"], [None]),
    ],
)
def test_entries_match_however_the_text_was_split(entry, tokens, expected):
    assert roles({"list": [entry]}, [tokens]) == [expected]


@given(phrases, st.lists(st.text("+=", min_size=1, max_size=3), max_size=10))
def test_a_match_covers_whole_tokens_of_several_pieces(entries, tokens):
    spelt = {"".join(entry).translate({97: "+", 98: "=", 99: "+"}) for entry in entries}
    expected = []
    while (first := len(expected)) < len(tokens):
        ends = [e for e in range(first, len(tokens) + 1) if "".join(tokens[first:e]) in spelt]
        size = max(ends, default=first) - first
        inner = ["inner"] * (size - 2)
        expected += [[None], ["whole"]][size] if size < 2 else ["first", *inner, "last"]
    assert roles({"list": spelt}, [tokens]) == [expected]


def test_a_long_repetitive_entry_is_matched_in_one_pass():
    """A walk from every token would take minutes."""
    [found] = roles({"list": ["a " * 20_000]}, [["a"] * 799_999])
    assert found == ["first", *["inner"] * 19_998, "last"] * 39 + [None] * 19_999


def test_an_entry_does_not_match_in_its_own_fold():
    entry_folds, folds = np.array([0, -1], np.int32), np.array([0, 1], np.int32)
    assert roles({"list": ["a", "b"]}, [["a", "b"]] * 2, entry_folds, folds) == [
        [None, *["whole"] * 3]
    ]


def test_files_and_folders(tmp_path):
    for name, content in {
        "a/city.txt": b"\xef\xbb\xbfParis\r\n\r\n  Washington, D.C. \r\n",
        "b/city.txt.gz": gzip.compress(b"Rome\t2800000\n"),
        "b/food.csv": b'pie,1\n"mac, cheese",2\nham,3\n',
        "b/license_plate.txt": b"# one a line\n\tAB 123\n",
        "b/README": b"about",
        "b/.DS_Store": b"\xff",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert read_gazetteers([tmp_path, tmp_path / "a" / "city.txt"]) == {
        "a/city": ["Paris", "Washington, D.C."],
        "b/city": ["Rome"],
        "license_plate": ["AB 123"],
        "food": ["pie", "mac, cheese", "ham"],
    }
    (tmp_path / "empty.txt").write_text("\n")
    with pytest.raises(FrustratingError, match="no entries"):
        read_gazetteers([tmp_path / "empty.txt"])


@pytest.mark.parametrize(
    "text",
    [
        "Oslo\nWashington, D.C.\nNew York\n",
        'City\nOslo\n"Washington, D.C."\n"New\nYork"\n',
        'name,note\nOslo,big; cold\n"Washington, D.C.",\n,\nNew York,x\n',
        "sep=;\nOur cities;\n;\nName;Size\nOslo;0,7\nWashington, D.C.;0,7\nNew York;8\n",
        "Oslo\t1\nWashington, D.C.\t2\nNew York\t3\n",
    ],
)
def test_a_spreadsheets_first_column(tmp_path, text):
    (tmp_path / "city.csv").write_text(text)
    assert read_gazetteers([tmp_path]) == {"city": ["Oslo", "Washington, D.C.", "New York"]}


def test_unseen_entries_help_and_idle_lists_are_reported(caplog):
    cities, others = [f"c{n}" for n in range(12)], [f"o{n}" for n in range(12)]
    tagger = Tagger(
        features="bias\ngazetteer[0]", gazetteers={"city": [*cities, "Oslo"], "idle": ["zzz"]}
    )
    with caplog.at_level(logging.WARNING):
        tagger.fit([[word] for word in cities + others], [["B-city"]] * 12 + [["O"]] * 12)
    assert tagger.predict([["oslo", "else"]]) == [["B-city", "O"]]
    assert "match nothing in the training data: 'idle'." in caplog.text
