import json
import pickle
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating.corpus.column import Column
from frustrating.corpus.reading import read_corpus
from frustrating.corpus.tokenizers import TOKENIZERS, Tokenizer, learn_tokenizer, pieces
from frustrating.errors import SettingError

TEXTS = st.text(
    st.sampled_from("ab1 \t\x1c\xa0.,'’\"@/:-ns五點ก\u0e34\u0301\u200d👍🏽🇹İ") | st.characters()
)


def split(tokenizer, text):
    return "|".join(text[start:end] for start, end in tokenizer.offsets(text))


def learn(*sentences):
    return learn_tokenizer(Column.of([sentence.split() for sentence in sentences], "tokens"))


@pytest.mark.parametrize("name", TOKENIZERS)
@given(text=TEXTS)
def test_every_character_but_white_space_is_in_one_token(name, text):
    offsets = Tokenizer(name, ["五點", "a."], ["'s"]).offsets(text)
    covered = [index for start, end in offsets for index in range(start, end)]
    assert covered == [index for index, character in enumerate(text) if not character.isspace()]
    assert all(start < end for start, end in offsets)


@pytest.mark.parametrize("name", TOKENIZERS)
@pytest.mark.parametrize(
    "whole", ["e\u0301", "👩🏽\u200d🚀", "🇹🇷", "1\ufe0f\u20e3", "か\u3099", "कि"]
)
def test_accents_and_emoji_stay_whole(name, whole):
    assert split(Tokenizer(name), f"a {whole} b") == f"a|{whole}|b"


@pytest.mark.parametrize(
    ("training", "text", "expected"),
    [
        ("at nine a. m. what's up", "At seven A. M., please.", "At|seven|A.|M.|,|please|."),
        ("it ' s 2 : 15 .", "Let's say 1:30.", "Let|'|s|say|1|:|30|."),
        ("it 's Jo 's , do n't", "Al’s dog can't.", "Al|’s|dog|ca|n't|."),
        ("it's top-rated", "(Al's plan B.)", "(|Al's|plan|B|.|)"),
        ("learn C++ at Café! now", "c++, CAFE\u0301!! go!", "c++|,|CAFE\u0301!|!|go|!"),
        ("@al :) ok ...", "@bo: #fun... :-(", "@bo|:|#fun|...|:-("),
        ("it's ok . ok . ok.", "ok.", "ok|."),
        ("it's", "see http://x.org/a/.", "see|http://x.org/a/|."),
        ("五 點 叫 email", "五點寄email給我。", "五|點|寄|email|給|我|。"),
        ("北京 北京大学 在", "我在北京大学北京大", "我|在|北京大学|北京|大"),
        ("ไป กิน", "ไปกินดี", "ไป|กิน|ดี"),
        ("五 點 i P a d", "五點iPod", "五|點|i|P|o|d"),
    ],
)
def test_text_is_split_as_the_training_data_was(training, text, expected):
    tokenizer = Tokenizer.from_state(json.loads(json.dumps(learn(training).state())))
    assert split(tokenizer, text) == expected


def test_a_rare_exception_is_tolerated():
    assert learn(*["it ' s fine"] * 500, "o'clock").name == "punctuation"


def test_only_words_that_the_rule_would_split_are_kept():
    assert learn("it's plain C++ :)").state()["vocabulary"] == ["c++"]
    assert learn("plain words .").state()["vocabulary"] == []


def test_nltk_by_name():
    assert split(Tokenizer("treebank"), 'Say "don\'t".') == 'Say|"|do|n\'t|"|.'
    with pytest.raises(SettingError, match="Did you mean 'treebank'"):
        Tokenizer("treebnk")


def test_pieces():
    assert pieces("St. Mary's  B52 東京e\u0301") == [
        *["St", ".", "Mary", "'", "s", "B52", "東", "京", "e\u0301"]
    ]


@pytest.mark.parametrize("unit", ["(", "a.", "五", "🇹", "\u0301"])
def test_a_long_run_is_split_to_its_end(unit):
    text = "a" + unit * 50_000
    assert Tokenizer("words", ["五點"]).offsets(text)[-1][1] == len(text)


@pytest.mark.parametrize(
    ("name", "space"),
    [
        *[(name, " ") for name in ("massive-en", "massive-tr", "massive-zh", "snips", "wnut17")],
        ("massive-zh", ""),
        ("sgd", " "),
    ],
)
def test_public_test_sentences_come_back(public_data, name, space):
    folder = public_data / "slots" / name
    tokenizer = learn_tokenizer(read_corpus(folder, "dev" if name == "sgd" else "train").tokens)
    found = total = 0
    for tokens in read_corpus(folder, "test").tokens[:1500]:
        starts = accumulate((len(token + space) for token in tokens), initial=0)
        gold = {(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)}
        found += len(gold.intersection(tokenizer.offsets(space.join(tokens))))
        total += len(tokens)
    assert found / total > 0.99


def test_a_tokenizer_that_has_been_used_can_be_pickled():
    tokenizer = Tokenizer("words", ["C++"])
    offsets = tokenizer.offsets("çay, C++")
    assert pickle.loads(pickle.dumps(tokenizer)).offsets("çay, C++") == offsets
    assert offsets == [(0, 3), (3, 4), (5, 8)]
