import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from frustrating.corpus.column import Column
from frustrating.corpus.schemes import Scheme, TagError, detect_scheme, find_spans
from frustrating.errors import SettingError

BIO = "O B-a I-a I-a B-a B-b O"
SPELLINGS = {
    BIO: Scheme("bio"),
    "O I-a I-a I-a B-a I-b O": Scheme("iob1"),
    "O B-a I-a E-a S-a S-b O": Scheme("iobes"),
    "O B-a I-a L-a U-a U-b O": Scheme("bilou"),
    "O B-a M-a E-a S-a S-b O": Scheme("bmes"),
    "o b_a i_a i_a b_a b_b o": Scheme("bio", "o", "_", lower_case=True),
    "O a-B a-I a-I a-B b-B O": Scheme("bio", suffixes=True),
    "- a_B a_I a_E a_S b_S -": Scheme("iobes", "-", "_", suffixes=True),
    "0 B-a I-a I-a B-a B-b 0": Scheme("bio", "0"),
}
SEQUENCES = st.lists(st.lists(st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"])), min_size=1)


def column(*sentences):
    return Column.of([sentence.split() for sentence in sentences], "tags")


def table(spans):
    return [
        (spans.slots[slot], start, end) for start, end, slot in zip(*spans.table(), strict=True)
    ]


@pytest.mark.parametrize(("tags", "scheme"), SPELLINGS.items())
def test_every_scheme_is_detected_read_and_spelled(tags, scheme):
    assert detect_scheme(column(tags)) == scheme
    assert table(find_spans(column(tags), scheme)) == [("a", 1, 4), ("a", 4, 5), ("b", 5, 6)]
    assert find_spans(column(BIO), Scheme()).spell(scheme) == column(tags)


@pytest.mark.parametrize(
    ("tags", "name"),
    [
        ("others time time others e-mail", "bare"),
        ("DET NOUN VERB", "token"),
        ("S B I O N V N V", "token"),
        ("N-S V-S N-S DET", "token"),
        ("0 0 time 0", "bare"),
        ("B I O B", "bio"),
        ("O O", "bio"),
    ],
)
def test_tags_without_prefix_and_slot(tags, name):
    assert detect_scheme(column(tags)).name == name


@given(SEQUENCES)
def test_spans_agree_with_seqeval(sentences):
    expected, offset = [], 0
    for tags in sentences:
        expected += [(slot, offset + a, offset + b + 1) for slot, a, b in get_entities(tags)]
        offset += len(tags)
    assert table(find_spans(Column.of(sentences, "tags"), Scheme())) == expected


@given(SEQUENCES, st.sampled_from(list(SPELLINGS.values())))
def test_spelling_keeps_the_spans(sentences, scheme):
    spans = find_spans(Column.of(sentences, "tags"), Scheme())
    assert table(find_spans(spans.spell(scheme), scheme)) == table(spans)


@pytest.mark.parametrize(
    ("tags", "message"),
    [("0 1 2", "numbers"), ("O B-a I-a a", "neither"), ("O O a a a B-a", "with and without")],
)
def test_tags_that_cannot_be_read(tags, message):
    with pytest.raises(TagError, match=message):
        detect_scheme(column(tags))


def test_a_name_overrides():
    assert detect_scheme(column("0 1 2"), "token").name == "token"
    with pytest.raises(SettingError, match="Did you mean 'bilou'"):
        detect_scheme(column(BIO), "biluo")
