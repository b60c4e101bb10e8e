"""The template language, and the attributes that it gives."""

import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating import FrustratingError, Tagger, register_property
from frustrating.corpus.column import Column
from frustrating.corpus.normalize import STEMMED_LANGUAGES
from frustrating.corpus.tokenizers import Tokenizer
from frustrating.errors import TemplateError
from frustrating.features import properties
from frustrating.features.extractor import Extractor
from frustrating.features.gazetteers import Gazetteers
from frustrating.features.normalizer import Normalizer
from frustrating.features.registry import Offer
from frustrating.features.sources import Spelling, Words
from frustrating.features.templates import FeatureSet, parse_templates
from frustrating.kernels.sparse import multiply

LEXICONS = {
    "gazetteer": Gazetteers.build({"city": ["New York"], "food": ["york ham"]}),
    "cluster": {"york": "011010"},
}
OFFER = Offer(LEXICONS, "english", ["pos", "part of"])


def names(extractor, features):
    rows = multiply(features.tokens, features.item_attributes())
    return [
        sorted(map(extractor.describe, rows.indices[a:b].tolist()))
        for a, b in pairwise(rows.starts)
    ]


def fit(text, sentences, language="english", **columns):
    templates = parse_templates(FeatureSet("file", text), OFFER).templates
    words = Words(Column.of(sentences, "X"), {k: Column.of(v, k) for k, v in columns.items()})
    extractor = Extractor.fit(
        templates, Spelling(language, False), LEXICONS, words, Normalizer(Tokenizer("words"))
    )
    return extractor, extractor.encode(words)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("bias", ["bias"]),
        ("word", ["word[0] = York"]),
        (
            "LOWER [ -1 .. +1 ]  # comment",
            ["lower[-1] = new", "lower[0] = york", "lower[1] = hams"],
        ),
        ("lower[-3,2]", ["lower[-3] = <s>", "lower[2] = </s>"]),
        ("lower[first, last]", ["lower[first] = in", "lower[last] = hams"]),
        (
            "prefix(1..2)\nsuffix(9)",
            ["prefix(1)[0] = y", "prefix(2)[0] = yo", "suffix(9)[0] = york"],
        ),
        ("shape\nlong_shape\nlength", ["length[0] = 4", "long_shape[0] = Xxxx", "shape[0] = Xx"]),
        ("stem[1]", ["stem[1] = ham"]),
        (
            "pos[-1] & lower & shape[1]",
            ["pos[-1] & lower[0] & shape[1] = ADJ | york | x".replace("pos", "column(pos)")],
        ),
        ("shape[-1,1] & bias", ["shape[-1] & bias = Xx | ", "shape[1] & bias = x | "]),
        ("any lower[-2..-1]", ["any lower[-2..-1] = in", "any lower[-2..-1] = new"]),
        ("cluster(2,20)[-1..0]", ["cluster(2)[0] = 01", "cluster(20)[0] = 011010"]),
        ("gazetteer[-1..1]", ["gazetteer(city)[-1] = first", "gazetteer(city)[0] = last"]),
        ("gazetteer(city) & lower[1]", ["gazetteer(city)[0] & lower[1] = last | hams"]),
        ("bias\noptional vector[0]\noptional lemma[0]\nbias", ["bias"]),
    ],
)
def test_what_each_form_gives(line, expected):
    extractor, features = fit(
        line, [["in", "New", "York", "hams"]], pos=[["ADP", "ADJ", "NOUN", "NOUN"]]
    )
    assert names(extractor, features)[2] == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lowr[0]", "Did you mean 'lower'"),
        ("lower[0", "can't read"),
        ("lower[0] lower[1]", "one template a line"),
        ("lower[0] &", "can't read"),
        ("lower[2..-2]", "Write -2..2"),
        ("lower[x]", "an offset is a number"),
        ("lower[]", "an offset is a number"),
        ("lower[1000]", "from -100 to 100"),
        ("lower(-1)", "Offsets go in brackets"),
        ("prefix[0]", "needs a length"),
        ("prefix(0)", "from 1 to"),
        ("vector[0]", "needs --vectors"),
        ("gazetteer(town)", "only 'city', 'food'"),
        ("@scheme io", "@scheme bilou"),
        ("lower[-99..99] & lower[-99..99] & lower[-99..99] & lower[-99..99]", "limit"),
    ],
)
def test_a_mistake_names_its_line(line, message):
    with pytest.raises(TemplateError, match=f"^file, line 3: .*{message}"):
        fit(f"# comment\nbias\n{line}", [["a"]])


@pytest.mark.parametrize(
    ("word", "shape"),
    [
        ("École", "Xx"),
        ("МОСКВА", "X"),
        ("7:30pm", "d:dx"),
        ("٣٤", "d"),
        ("東京タワー", "ck"),
        ("हिन्दी", "a"),
        ("ǅep", "Xx"),
    ],
)
def test_shapes_know_unicode(word, shape):
    assert names(*fit("shape", [[word]])) == [[f"shape[0] = {shape}"]]


def test_spelling():
    decomposed = unicodedata.normalize("NFD", "Café")
    composed, other = names(*fit("word\nsuffix(2)\nlength\nlong_shape", [["Café", decomposed]]))
    assert composed == other
    turkish = names(*fit("lower", [["IRMAK", "İzmir"]], "turkish"))
    assert turkish == [["lower[0] = ırmak"], ["lower[0] = izmir"]]


sentences = st.lists(
    st.lists(st.sampled_from(["a", "b", "ab", "Ba", "\x00", "7"]), max_size=6), max_size=5
)


@given(sentences, sentences)
def test_tagging_gives_just_the_attributes_seen_in_training(seen, new):
    def plainly(sentence):
        padded = ["<s>", *sentence, "</s>"]
        return [
            {
                f"word[0] = {b}",
                f"word[-1] & word[0] & word[1] = {a} | {b} | {c}",
                f"word[1] & word[-1] = {c} | {a}",
            }
            for a, b, c in zip(padded, padded[1:], padded[2:], strict=False)
        ]

    extractor, features = fit("word\nword[-1] & word & word[1]\nword[1] & word[-1]", seen)
    expected = [token for sentence in seen for token in plainly(sentence)]
    assert list(map(set, names(extractor, features))) == expected
    known = set().union(*expected)
    found = names(extractor, extractor.encode(Words(Column.of(new, "X"), {})))
    assert list(map(set, found)) == [
        token & known for sentence in new for token in plainly(sentence)
    ]


def test_a_property_from_python_must_be_registered_again(tmp_path):
    register_property("is_even", lambda word: int(word) % 2 == 0 if word.isdigit() else None)
    tagger = Tagger(features="is_even[0]").fit([["1", "2", "x"]] * 5, [["O", "B-even", "O"]] * 5)
    tagger.save(tmp_path / "m")
    assert Tagger.load(tmp_path / "m").predict([["88", "77"]]) == [["B-even", "O"]]
    properties.REGISTERED.clear()
    with pytest.raises(FrustratingError, match=r"register_property\('is_even'"):
        Tagger.load(tmp_path / "m")
    with pytest.raises(FrustratingError, match="built in"):
        register_property("lower", str)


def test_a_model_that_needs_a_column_says_so():
    tagger = Tagger(features="pos[0]").fit(
        [["a", "b"]] * 5, [["O", "B-x"]] * 5, columns={"pos": [["D", "N"]] * 5}
    )
    assert tagger.predict([["c", "d"]], columns={"pos": [["N", "D"]]}) == [["B-x", "O"]]
    with pytest.raises(FrustratingError, match="needs the column 'pos'"):
        tagger.tag("a b")
    with pytest.raises(FrustratingError, match=r"columns\['pos'\]\[0\] has 1"):
        tagger.predict([["c", "d"]], columns={"pos": [["N"]]})


def test_a_template_file_as_windows_saves_it(tmp_path):
    (tmp_path / "mine.txt").write_bytes(b"\xef\xbb\xbfbias\r\n\r\n\tlower[0] \r\nlowr[1]\r\n")
    with pytest.raises(TemplateError, match=r"mine\.txt, line 4"):
        Tagger(features=tmp_path / "mine.txt").fit([["a"]], [["B-x"]])


def test_the_listed_stemmers_are_nltks():
    from nltk.stem.snowball import SnowballStemmer

    assert set(STEMMED_LANGUAGES) == set(SnowballStemmer.languages) - {"porter"}
