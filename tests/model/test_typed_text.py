"""Text written in ways that the training data lacks: marks, letter case and typos."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating import Corpus, Tagger
from frustrating.corpus.column import Column
from frustrating.corpus.normalize import compose
from frustrating.features.case import caseless_sentences, choose_copies
from frustrating.features.gazetteers import ROLES, Gazetteers
from frustrating.features.vocabulary import Vocabulary

ARTISTS = [
    "adele",
    "rock & roll",
    "chambers s band",
    "beyoncé",
    "mamma mia !",
    "ışık",
    "nina simone",
]
FRAMES = ["play {} now", "play {}", "put on {} for me", "i don t like {}", "{} is what i want"]


def corpus_of(frames, values):
    tokens, tags = [], []
    for frame in frames:
        before, after = (side.split() for side in frame.split("{}"))
        for value in map(str.split, values):
            tokens.append(before + value + after)
            inside = ["B-artist"] + ["I-artist"] * (len(value) - 1)
            tags.append(["O"] * len(before) + inside + ["O"] * len(after))
    tokens.append(["wake", "me", "at", "5:30"])
    tags.append(["O", "O", "O", "B-time"])
    return Corpus.of(tokens * 2, tags * 2, ["a"] * len(tokens) + ["b"] * len(tokens))


@pytest.fixture(scope="module", params=["daume default", "union plain", "noadapt word[-1..1]"])
def bare(request, tmp_path_factory):
    """Trained without punctuation or capitals, and then saved and loaded."""
    mode, features = request.param.split()
    path = tmp_path_factory.mktemp("typed") / "model"
    Tagger(mode, features=features, c2=0.1).fit(corpus_of(FRAMES, ARTISTS)).save(path)
    return Tagger.load(path)


def found(tagger, text, domain="a"):
    spans = tagger.tag(text, domain)
    assert all(span.text == text[span.start : span.end] for span in spans)
    return [span.text for span in spans]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Play Adele.", "Adele"),
        ("Play Adele 🙏", "Adele"),
        ("play adele🙏now", "adele"),
        ("Play “Nina Simone”, now!", "Nina Simone"),
        ("play 'nina simone'", "nina simone"),
        ("play adele,now", "adele"),
        ("play...adele", "adele"),
        ("Play Adele!", "Adele"),
        ("play adele <3 :D", "adele"),
        ("Play Mamma Mia!", "Mamma Mia!"),
        ("¿play rock & roll?", "rock & roll"),
        ("play nina - simone", "nina - simone"),
        ("play AC/DC now.", "AC/DC"),
        ("Wake me at 5:30.", "5:30"),
        ("wake me at ５：３０", "５：３０"),
        ("Play Chambers’s band", "Chambers’s band"),
        ("I don't like Beyonce :(", "Beyonce"),
        ("ＰＬＡＹ ＡＤＥＬＥ。", "ＡＤＥＬＥ"),
        ("IŞIK IS WHAT I WANT", "IŞIK"),
    ],
)
def test_typed_text(bare, text, value):
    assert found(bare, text) == [value]


def test_marks_alone_are_no_span(bare):
    assert found(bare, "?! 🙏") == []
    [analysis] = bare.analyse([["...", "🙏"]], "a")
    assert analysis.n_best(3) == [(["O", "O"], 1.0)]
    assert [token["O"] for token in analysis.marginals()] == [1, 1]


@given(st.data())
def test_marks_change_nothing_for_the_words_round_them(bare, data):
    words = data.draw(
        st.lists(st.sampled_from(["play", "nina", "simone", "now", "zed"]), max_size=5)
    )
    marked = list(words)
    for mark in data.draw(st.lists(st.sampled_from([*'.,?!"(—🙂', "..."]), min_size=1, max_size=3)):
        marked.insert(data.draw(st.integers(0, len(marked))), mark)
    plain, typed = bare.predict_marginals([words, marked], "a")
    assert plain == [each for word, each in zip(marked, typed, strict=True) if word.isalpha()]
    for span in bare.predict_spans([marked], "a")[0]:
        assert marked[span.start].isalpha()
        assert marked[span.end - 1].isalpha()


def test_tokens_split_at_spaces_alone(bare):
    typed, plain = bare.predict_marginals(
        [["Play", '"Adele",', "now."], ["play", "adele", "now"]], "a"
    )
    assert typed == plain


def test_a_pinned_mark_is_kept(bare):
    tags = bare.predict([["play", ",", "adele", "."]], "a", pinned=[[None, None, None, "I-artist"]])
    assert tags == [["O", "O", "B-artist", "I-artist"]]


def test_a_familiar_mark_stays_off_the_edges_of_spans():
    """With no features but the bias, the likeliest path would be one long span."""
    tokens = [["a", "b", "c", "d"]] * 20 + [["a", ",", "b"]] * 5 + [["e", ",", "e", ","]] * 2
    tags = [["B-x"] + ["I-x"] * (len(each) - 1) for each in tokens[:25]] + [["O"] * 4] * 2
    tagger = Tagger(features="bias\n").fit(tokens, tags)
    assert tagger.predict([["a", ",", "b"], ["a", "b", ","]]) == [tags[20], ["B-x", "I-x", "O"]]


def test_marks_that_values_begin_with_are_kept():
    tokens = [["pay", "$", str(n)] for n in range(9)] + [["react", "with", e] for e in "😀😎🎉"]
    tags = [["O", "B-sum", "I-sum"]] * 9 + [["O", "O", "B-emoji"]] * 3
    tagger = Tagger(c2=0.1).fit(tokens, tags)
    assert found(tagger, "Pay $45.") == ["$45"]
    assert found(tagger, "react with 🙏") == ["🙏"]


def test_the_papers_recipe_is_literal():
    tagger = Tagger(paper=True).fit(corpus_of(FRAMES, ARTISTS))
    plain, typed = tagger.predict_marginals([["play", "zed"], ["play", "zed", "🙏"]], "a")
    assert typed[1] != plain[1]
    assert typed[2]["I-artist"] > 0


def test_parts_of_speech_tag_their_marks():
    tagger = Tagger(scheme="token").fit([["go", "."], ["run", "!"]] * 3, [["VERB", "PUNCT"]] * 6)
    assert tagger.predict([["go", "?"]]) == [["VERB", "PUNCT"]]


@pytest.mark.parametrize(
    ("sentence", "caseless"),
    [
        ("fly to paris", True),
        ("FLY TO PARIS", True),
        ("Fly To Paris", True),
        ("We ' ll Fly To Paris", True),
        ("Yes . Can I fly to paris", True),
        ("fly to Paris", False),
        ("NASA flies there", False),
        ("buy an iPhone", False),
    ],
)
def test_when_capitals_tell_nothing(sentence, caseless):
    assert caseless_sentences(Column.of([[], sentence.split()], "X")).tolist() == [True, caseless]


@pytest.fixture(scope="module")
def cased():
    """After "like", only a capital tells a name. After "call", the context does."""
    names = ["Anna", "Boris", "Chen", "Dora", "Emil", "Farid"]
    things = ["apples", "books", "cheese", "dogs", "eggs", "fish"]
    tokens = [["we", verb, name] for verb in ("like", "call") for name in names]
    tags = [["O", "O", "B-who"]] * 12 + [["O"] * 3] * 12
    return Corpus.of(tokens + [["we", v, t] for v in ("like", "buy") for t in things], tags)


def test_capitals_count_where_they_tell_something(cased):
    tagger = Tagger().fit(cased)
    assert found(tagger, "we like Zuzu") == ["Zuzu"]
    assert found(tagger, "we like zuzu") == []
    for case in (str.lower, str.upper, str.title, str.capitalize):
        assert found(tagger, case("we call zuzu")) == [case("we call zuzu")[-4:]]
        assert found(tagger, case("we buy zuzu")) == []


def test_ignoring_case_is_training_in_lower_case(cased):
    lowered = Tagger().fit([[word.lower() for word in each] for each in cased.tokens], cased.tags)
    tagger, X = Tagger(ignore_case=True).fit(cased), [["we", "like", "Zuzu"]]
    for ours, theirs in zip(
        tagger.predict_marginals(X)[0], lowered.predict_marginals(X)[0], strict=True
    ):
        assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("features", ["default", "plain"])
def test_one_capital_does_not_make_a_model_fragile(features):
    corpus = corpus_of(FRAMES, ARTISTS)
    tagger = Tagger(features=features).fit(
        [*corpus.tokens, ["play", "Adele"]], [*corpus.tags, ["O", "B-artist"]]
    )
    mixed, lower = tagger.predict_marginals([["put", "On", "zed"], ["put", "on", "zed"]])
    assert mixed == lower


def test_only_some_cased_sentences_of_a_large_corpus_are_copied():
    random = np.random.default_rng(0)
    ids = random.zipf(1.3, 400_000).clip(max=9999).astype(np.int32)
    words = Column(list(map(str, range(10_000))), ids, np.arange(0, 400_001, 10))
    caseless = random.random(len(words)) < 0.3
    copied = choose_copies(words, caseless)
    assert len(copied) == len(words) // 5
    assert not caseless[copied].any()


def test_a_typo_borrows_from_a_known_word(daume):
    for typed, right in [
        ("Call my motehr", "Call my mother"),
        ("Call mom tomorow", "Call mom tomorrow"),
    ]:
        tags = daume.predict([typed.split(), right.split()], "communication")
        assert tags[0] == tags[1] != ["O"] * 3


def test_a_new_name_is_not_corrected(daume):
    assert daume.model_.submodels[0].extractor.normalizer.vocabulary.nearest("hope") == "home"
    assert found(daume, "call Hope", "communication") == ["Hope"]


@given(
    st.lists(st.text("abc", min_size=3, max_size=6), unique=True),
    st.text("abc", min_size=4, max_size=6),
)
def test_nearest_is_the_commonest_word_within_one_edit(words, word):
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edits = {a + new + b[n:] for a, b in cuts for new in ("", "a", "b", "c") for n in (0, 1)}
    edits |= {a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1}
    expected = word if word in words else next((each for each in words if each in edits), word)
    assert Vocabulary(words, len(words)).nearest(word) == expected


def test_a_domain_is_one_name_however_its_accents_are_spelt():
    tagger = Tagger().fit([["go"], ["go"]], [["B-x"], ["O"]], ["cafe\u0301", "bar"])
    assert tagger.domains_ == ["bar", "café"]
    assert found(tagger, "go", "café") == found(tagger, "go", "cafe\u0301") == ["go"]


def test_a_word_with_endless_accents():
    accents = "\u0301\u0316" * 200_000  # out of order, which takes minutes to sort in one piece
    assert compose("e" + accents)[0] == "é"
    assert compose("x " * 400 + "e\u0301" * 999) == "x " * 400 + "é" * 999


@pytest.mark.parametrize("entry", ["Joe’s Café", "Joe's Café"])
def test_a_gazetteer_matches_either_apostrophe(entry):
    words = Column.of([["joe's", "café"], ["joe’s", "café"]], "X")
    kinds, roles = Gazetteers.build({"places": [entry]}).match(words)
    assert [ROLES[role] for role in roles[kinds, 0]] == ["first", "last"] * 2
