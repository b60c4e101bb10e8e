"""With the real Morfessor and UDPipe."""

import json
import os
import pickle
import random
import sys
import unicodedata
from itertools import product

import pytest

from benchmarks.rerank_simulation import Recogniser, read_sentences
from benchmarks.rerank_udpipe import read_treebank, train_udpipe
from frustrating import FrustratingError, Reranker, read_nbest
from frustrating.options.reranker import ListOptions, RerankerOptions
from frustrating.rerank.annotation.analyses import Token
from frustrating.rerank.annotation.conllu import Parser, Treebank
from frustrating.rerank.annotation.morphs import MorphText
from frustrating.rerank.comparison import USUAL_SETS, compare

NOUNS, VERBS = ["cat", "dog", "bird", "fish"], ["sleep", "walk", "sing"]
STEMS = ["kitap", "okul", "masa", "araba", "kapı", "sınıf", "orman", "bardak"]
TURKISH = [stem + ending for stem, ending in product(STEMS, ["", "lar", "dan", "lardan", "mız"])]


def conllu(noun, verb):
    return (
        "1\tthe\tthe\tDET\t_\t_\t2\tdet\t_\t_\n"
        f"2\t{noun}s\t{noun}\tNOUN\t_\tNumber=Plur\t3\tnsubj\t_\t_\n"
        f"3\t{verb}\t{verb}\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    )


def treebank_of(text):
    treebank = Treebank()
    treebank.add(enumerate(text.split("\n"), 1), "file:")
    return treebank


@pytest.fixture(scope="module")
def udpipe(tmp_path_factory):
    text = "".join(conllu(*pair) for pair in product(NOUNS, VERBS))
    return train_udpipe(text * 5, tmp_path_factory.mktemp("udpipe") / "tiny.udpipe")


@pytest.fixture
def scrambled():
    """Lists whose first-best has the words in the wrong order."""
    return [
        {
            "reference": f"the {noun}s {verb}",
            "hypotheses": [(f"{verb} {noun}s the", 0), (f"the {noun}s {verb}", -1), ("", -9)],
        }
        for noun, verb in product(NOUNS, VERBS)
    ]


def test_udpipe_annotates_and_travels_in_the_model(udpipe, scrambled, tmp_path):
    copy = tmp_path / "copy.udpipe"
    copy.write_bytes(udpipe.read_bytes())
    Reranker("R(1)+IG(1)+PoS(2)+H2H(tt)", udpipe=copy).fit(scrambled).save(tmp_path / "model")
    copy.unlink()
    reranker = pickle.loads(pickle.dumps(Reranker.load(tmp_path / "model")))
    assert reranker.wer(scrambled) == 0
    expected = {"R(1) cat", "IG(1) [Number=Plur]", "PoS(2) [DET] [NOUN]"}
    expected |= {"H2H(tt) nsubj [NOUN] [VERB]", "H2H(tt) root [VERB] <root>"}
    assert expected <= set(reranker.extract(scrambled)[0][1])


def test_each_distinct_hypothesis_is_analysed_once(udpipe, scrambled, tmp_path, monkeypatch):
    analysed, analyse = [], Parser._analyse
    monkeypatch.setattr(
        Parser, "_analyse", lambda *both: analysed.append(both[1]) or analyse(*both)
    )
    path = tmp_path / "lists.jsonl"
    path.write_text("\n".join(map(json.dumps, scrambled * 2)))
    compare(path, ["PoS(1)", "H2H(all)"], RerankerOptions(udpipe=udpipe), ListOptions())
    assert len(analysed) == len(set(map(tuple, analysed))) == 2 * len(scrambled) + 1


def test_a_udpipe_model_that_wont_do(scrambled, write, tmp_path):
    tagger = train_udpipe(conllu("cat", "sing") * 5, tmp_path / "tagger", parser="none")
    for path, message in [
        (tagger, "tagger can't give what the features need: No parser"),
        (write("text", "not a model"), "text is not a UDPipe 1 model"),
        (tmp_path / "absent", "Can't read .*absent"),
    ]:
        with pytest.raises(FrustratingError, match=message):
            Reranker("H2H(ww)", udpipe=path).fit(scrambled)


def test_morfessor_finds_morphs_and_travels_in_the_model(write, tmp_path, capfd):
    text, state = write("text", " ".join(TURKISH)), random.getstate()
    lists = [[("Okullardan masamız", 0)]]
    Reranker("M(1)", morfessor=text, passes=0).fit(lists, ["x"]).save(tmp_path / "model")
    text.unlink()
    [[found]] = Reranker.load(tmp_path / "model").extract(lists)
    assert found == [f"M(1) {morph}" for morph in ("Okul", "+lar", "+dan", "masa", "+mız")]
    assert Reranker.load(tmp_path / "model").morfessor == "text"
    assert tmp_path.name.encode() not in (tmp_path / "model").read_bytes()
    assert random.getstate() == state
    assert "..." not in capfd.readouterr().err


def test_classes_of_morphs_dont_depend_on_how_accents_are_saved(write):
    def classes(form):
        text = write(form, unicodedata.normalize(form, "çöplük güçlü\n" * 2))
        reranker = Reranker("C_B(1)", morfessor=text, passes=0).fit(lists, ["çöplük güçlü"])
        return reranker.extract(lists)[0][0]

    lists = [[("çöplük güçlü", 0)]]
    assert classes("NFD") == classes("NFC")
    assert "C_B(1) <unk>" not in classes("NFD")


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs a path for a pipe")
def test_morfessors_text_may_be_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"okul masa\n")
    os.close(writing)
    lists = [[("okul masa", 0)]] * 2
    reranker = Reranker("C_B(1)", morfessor=f"/dev/fd/{reading}", passes=0)
    reranker.fit(lists, ["okul masa"] * 2)
    os.close(reading)
    assert "C_B(1) <unk>" not in reranker.extract(lists)[0][0]


@pytest.mark.parametrize(
    "text",
    [
        "Ev, ev evde\n\n ev",
        '"ev"\t"3.0e+00"\nevde\t1.0\n,\t1\n',
        "ev 3\nevde 1\n, 1\n",
        "  3 ev\n  1 evde\n  1 ,\n",
        '\ufeffword;count\r\nEv;3\r\n\r\n"evde";1\r\n",";1\r\n',
    ],
)
def test_morfessor_takes_text_or_counts(write, text):
    assert MorphText(write("words", text), None).counts() == {"ev": 3, "evde": 1, ",": 1}


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("morfessor", "ev 3\nevde 1\nevden\n", "file:3: Expected a word and its count"),
        ("morfessor", "\n", "no words to train Morfessor on"),
        ("analyses", "ev ev+Noun\nthe cat sat\n", "file:2: Expected a word and its analysis"),
        ("analyses", "ev,ev+Noun\n", "holds no analyses"),
    ],
)
def test_a_bad_file_is_one_clear_error(write, option, text, message):
    features = {"morfessor": "M(1)", "analyses": "R(1)"}[option]
    with pytest.raises(FrustratingError, match=message):
        Reranker(features, passes=0, **{option: write("file", text)}).fit([[("ev", 0)]], ["ev"])


def test_without_the_extra_words_work_and_the_rest_says_what_to_install(
    scrambled, write, monkeypatch
):
    for module in ("morfessor", "ufal.udpipe"):
        monkeypatch.setitem(sys.modules, module, None)
    assert Reranker("W(2)+C_B(1)").fit(scrambled).wer(scrambled) == 0
    for features, option in [("M(1)", "morfessor"), ("PoS(1)", "udpipe")]:
        with pytest.raises(FrustratingError, match=r'pip install "\.\[rerank\]"'):
            Reranker(features, **{option: write("file", "a b")}).fit(scrambled)


def test_conllu_joins_the_pieces_of_a_word():
    treebank = treebank_of(
        "# text = Evdeydi o\n"
        "1-2 Evdeydi _ _ _ _ _ _ _ _\n"
        "1 Evde ev NOUN _ Case=Loc 0 root _ MSeg=Ev-de\n"
        "2 ydi i AUX _ Tense=Past 1 cop _ MSeg=ydi\n"
        "2.1 _ _ _ _ _ _ _ _ _\n"
        "3 o _ _ o+Pron+A3sg _ 2 nsubj _ _"
    )
    assert treebank.parses == {
        "Evdeydi o": (
            Token("ev", "NOUN", ("Case=Loc", "Tense=Past"), ("Ev", "de", "ydi"), "root", 0),
            Token("o", "Pron", ("A3sg",), (), "nsubj", 1),
        )
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\tthe\tDET", "file:1: Expected CoNLL-U's ten columns"),
        ("1.0 a _ _ _ _ 0 root _ _", "file:1: Expected word 1"),
        (conllu("a", "b").strip() + "\n" + conllu("c", "d"), "file:4: Expected word 4"),
        (conllu("a", "b").replace("\t3\tnsubj", "\tx\tnsubj"), "file:2: .* as its head"),
        (conllu("a", "b").replace("\t3\tnsubj", "\t9\tnsubj"), "file:1: .* a word that it lacks"),
    ],
)
def test_bad_conllu_names_its_line(text, message):
    with pytest.raises(FrustratingError, match=message):
        treebank_of(text)


def test_parses_that_lack_a_layer_are_named_as_the_cause():
    lists = [[{"text": "a", "score": 0, "conllu": "1 a _ DET _ _ _ _ _ _"}]]
    with pytest.raises(FrustratingError, match=r"DEPREL\), and no word of the CoNLL-U has any"):
        Reranker("H2H(ww)", passes=0).fit(lists, ["a"])


def test_a_model_of_given_parses_needs_them_again(write):
    lists = write("data/nbest", "0 ||| the cats sing ||| 0\n0 ||| the dogs sing ||| -1\n")
    write("data/parses.conllu", conllu("cat", "sing") + conllu("dog", "sing"))
    reranker = Reranker("H2H(ww)", passes=1, score_weight=0.1)
    reranker.fit(read_nbest(lists.parent), ["the dogs sing"])
    assert reranker.predict(read_nbest(lists.parent)) == ["the dogs sing"]
    with pytest.raises(FrustratingError, match=r"needs dependencies .* Give --conllu"):
        reranker.predict(read_nbest(lists))
    with pytest.raises(FrustratingError, match="'0' has the hypothesis 'the dogs sing', and no"):
        reranker.predict(read_nbest(lists, conllu=write("some", conllu("cat", "sing"))))


def test_the_turkish_path_on_lists_simulated_from_real_text(public_data, tmp_path):
    sentences = read_sentences(public_data / "text" / "tr-mixed.txt.gz", "turkish")[:120]
    Recogniser(sentences).write(tmp_path / "lists.jsonl", sentences, 4)
    (tmp_path / "text").write_text("\n".join(map(" ".join, sentences)), "utf-8")
    treebanks = public_data / "treebanks"
    treebank = read_treebank(treebanks / "tr_boun-ud-dev.conllu.gz", 100)
    options = RerankerOptions(
        morfessor=tmp_path / "text",
        analyses=treebanks / "trmor2016.test.gz",
        udpipe=train_udpipe(treebank, tmp_path / "tr.udpipe"),
    )
    results = compare(tmp_path / "lists.jsonl", [], options, ListOptions())
    assert [line.name for line in results.sets] == list(USUAL_SETS)
    features = {line.name: line.features for line in results.sets}
    for name in USUAL_SETS:
        assert "+" not in name or features[name] > features[name.rpartition("+")[0]]
    assert all(
        results.oracle.dev_wer <= each.dev_wer <= results.first_best.dev_wer
        for each in results.sets
    )
