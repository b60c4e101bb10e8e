import math
import random
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from frustrating import FrustratingError, Reranker
from frustrating.corpus.column import Column
from frustrating.rerank import edit_classes, triggers
from frustrating.rerank.annotation.pieces import Pieces
from frustrating.rerank.edit_classes import EditClasses, distances
from frustrating.rerank.notation import name_of_set, parse_features

FIGURE_1 = "Kent genel +inde devriye hizmet +leri de arttır +ılacak ."
WORDS = [
    ("Kent", "kent+Noun+A3sg+Pnon+Nom", 2, "CLASSIFIER"),
    ("genelinde", "genel+Noun+A3sg+P3sg+Loc", 6, "LOCATIVE.ADJUNCT"),
    ("devriye", "devriye+Noun+A3sg+Pnon+Nom", 4, "CLASSIFIER"),
    ("hizmetleri", "hizmet+Noun+A3pl+P3sg+Nom", 6, "SUBJECT"),
    ("de", "de+Conj", 4, "INTENSIFIER"),
    ("arttırılacak", "art+Verb^DB+Verb+Caus^DB+Verb+Pass+Pos+Fut+A3sg", 7, "SENTENCE"),
    (".", ".+Punc", 0, "ROOT"),
]
CONLLU = "\n".join(
    f"{n}\t{word}\t_\t_\t_\t_\t{head}\t{relation}\t_\tAnalysis={analysis}"
    for n, (word, analysis, head, relation) in enumerate(WORDS, 1)
)
TABLE_1 = [
    *("W(1) hizmetleri", "W(2) hizmetleri de", "M(1) hizmet", "M(2) hizmet +leri"),
    *("R(1) hizmet", "R(2) hizmet de", "IG(1) [A3pl+P3sg+Nom]", "IG(2) [A3pl+P3sg+Nom] [-]"),
    *("PoS(1) [Noun]", "PoS(2) [Noun] [Conj]", "H2H(ww) INTENSIFIER de hizmetleri"),
    *("H2H(tw) INTENSIFIER [Conj] hizmetleri", "H2H(wt) INTENSIFIER de [Noun]"),
    *("H2H(tt) INTENSIFIER [Conj] [Noun]", "M_LD(2) hizmet de", "M_LD(2) hizmet +ılacak"),
]


def extract(features, lists, **options):
    """The features of the first hypothesis."""
    reranker = Reranker(features, passes=0, **options).fit(lists, ["x"] * len(lists))
    return reranker.extract(lists)[0][0]


def morphs_of(sentences):
    return Pieces.marked(Column.of(map(str.split, sentences), "sentences"))


def test_figure_1_yields_table_1():
    other = {"text": "a b", "score": 0, "conllu": "1 a a X _ _ 0 r _ _\n2 b b X _ _ 1 r _ _"}
    lists = [[{"text": FIGURE_1, "score": 0, "conllu": CONLLU}]] * 2 + [[other]] * 200
    every = "W(1,2)+M(1,2)+R(1,2)+IG(1,2)+PoS(1,2)+H2H(all)+C_B(1,2)+C_MED(1,2)+M_LD(2)"
    found = Counter(extract(every, lists, marked_morphs=True))
    assert [feature for feature in TABLE_1 if feature not in found] == []
    assert (found["PoS(1) [Noun]"], found["C_MED(1) <initial>"]) == (4, 7)
    assert sum(count for name, count in found.items() if name.startswith("C_B(2)")) == 11
    assert "M_LD(2) hizmet +leri" not in found
    assert [name for name in found if name.startswith("IG(2)")][-4:] == [
        "IG(2) [A3pl+P3sg+Nom] [-]",
        "IG(2) [-] [Caus]",
        "IG(2) [-] [Pass+Pos+Fut+A3sg]",
        "IG(2) [Pass+Pos+Fut+A3sg] [-]",
    ]


def test_a_file_of_analyses_gives_what_conllu_does(write):
    rows = "".join(f"{word}\t{analysis} other+Noun\n" for word, analysis, *_ in WORDS)
    analyses = write("analyses", f"<S> <S>+BSTag\n{rows}")
    options = {"features": "R(1,2)+IG(1,2)+PoS(1,2)", "marked_morphs": True}
    parsed = extract(lists=[[{"text": FIGURE_1, "score": 0, "conllu": CONLLU}]], **options)
    assert extract(lists=[[(FIGURE_1, 0)]], analyses=analyses, **options) == parsed
    assert extract("R(1)+IG(1)", [[("kent yok", 0)]], analyses=analyses) == [
        *("R(1) kent", "R(1) yok", "IG(1) [A3sg+Pnon+Nom]", "IG(1) [?]")
    ]


def test_n_grams_reach_the_sentences_edges():
    assert extract("W(1,3)", [[("a +44", 0)]]) == [
        *("W(1) a", "W(1) +44", "W(3) <s> <s> a", "W(3) <s> a +44", "W(3) a +44 </s>")
    ]
    assert extract("W(1,2)", [[("", 0)]]) == ["W(2) <s> </s>"]


def test_brown_classes_may_come_from_a_file(write):
    paths = write("paths", "0\tcall\t2\n1\thome\t2\n")
    found = extract("C_B(1)", [[("Call home now", 0)]], clusters=paths)
    assert found == ["C_B(1) 0", "C_B(1) 1", "C_B(1) <unk>"]


def test_brown_classes_are_learned_from_the_oracles():
    sentences = [f"{verb} to {city}" for verb, city in product(["fly", "go"], ["oslo", "lima"])]
    lists = [[("noise noise", 0), (sentence, -1)] for sentence in sentences]
    reranker = Reranker("C_B(1)", passes=0, n_classes=3).fit(lists, sentences)
    [[noise, first], *_, [_, last]] = reranker.extract(lists)
    assert first == last
    assert len(set(first)) == 3
    assert set(noise) == {"C_B(1) <unk>"}


@pytest.mark.parametrize(
    ("written", "name"),
    [
        (" pos(2, 1) + w(1)", "W(1)+PoS(1,2)"),
        ("C_{MED}(1-3)+cb(1..2)+MLD", "C_B(1,2)+C_MED(1,2,3)+M_LD(2)"),
        ("H2H(TT,ww)+H2H(wt,tw)", "H2H(all)"),
    ],
)
def test_feature_names_as_people_type_them(written, name):
    assert name_of_set(parse_features(written)) == name


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("W", r"W takes 1 to 9, as in W\(1,2\)"),
        ("IG(3)", "IG takes 1, 2"),
        ("H2H(1)", "ww, tw, wt, tt or all"),
        ("Poss(1)", "Did you mean 'PoS'"),
        ("W(1),M(1)", r"Join features with \+"),
        ("M(1)", r"M\(1\) needs morphs. Give --marked-morphs .* --morfessor FILE"),
        ("W(1)+PoS(2)", r"PoS\(2\) needs parts of speech. Give --conllu .* --udpipe MODEL"),
        ("H2H(ww)", "needs dependencies"),
        ("IG(1)", "--analyses FILE"),
    ],
)
def test_a_feature_that_cant_be_made_says_why(written, message):
    with pytest.raises(FrustratingError, match=message):
        extract(written, [[("a", 0)]])


def test_harmony_and_dropped_consonants_cost_little():
    [costs] = distances(["+ya"], ["+ya", "+ye", "+a", "+e", "+ka", "+yı"]) * 2
    assert costs.tolist() == pytest.approx([0, 0.05, 0.1, 0.15, 1, 1])


def test_allomorphs_share_a_class_and_other_suffixes_dont(monkeypatch):
    groups = ["ler lar", "de da te ta", "den dan ten tan", "ya ye a e", "ı i u sı sü yı"]
    groups += ["acak ecek yacağ eceğ", "ın in nun nün", "inde ında", "inden ından", "dı tu ydi"]
    groups = [[f"+{morph}" for morph in group.split()] for group in groups]
    morphs = [morph for group in groups for morph in group]
    monkeypatch.setattr(edit_classes, "_MOST_CLUSTERED", len(morphs))
    classes = EditClasses.learn(Counter([*morphs, *morphs, "+tü"]))
    found = [set(classes.classes_of(group)) for group in groups]
    assert [len(each) for each in found] == [1] * len(groups)
    assert len(set.union(*found)) == len(groups)
    assert classes.classes_of(["+tü", "+NDE", "+ken"]) == [*found[-1], *found[1], "+ken"]


def test_the_likelihood_ratio_is_half_of_g():
    g = chi2_contingency([[8, 12], [22, 958]], False, "log-likelihood").statistic
    ratio = triggers.log_likelihood_ratio(np.array([8]), np.array([20]), np.array([30]), 1000)
    assert ratio.tolist() == pytest.approx([g / 2])


def test_triggers_agree_with_enumeration(monkeypatch):
    monkeypatch.setattr(triggers, "_PAIRS_AT_ONCE", 50)
    chance = random.Random(0)
    words = ["ev", "ev +de", "git +ti +m", "kal +ti", "ben", "o"]
    sentences = [chance.choices(words, k=chance.randint(0, 5)) for _ in range(60)]
    pairs = [
        [pair for a, b in combinations(own, 2) for pair in product(a.split(), b.split())]
        for own in sentences
    ]
    counts = Counter(pair for own in pairs for pair in own)

    def ratio(pair):
        table = np.zeros((2, 2))
        for other, count in counts.items():
            table[int(other[0] != pair[0]), int(other[1] != pair[1])] += count
        test = chi2_contingency(table, False, "log-likelihood")
        return math.copysign(round(test.statistic, 9), table[0, 0] - test.expected_freq[0, 0])

    morphs = morphs_of(map(" ".join, sentences))
    chosen = triggers.choose_triggers(morphs, 5)
    assert list(map(ratio, chosen)) == sorted(map(ratio, counts), reverse=True)[:5]
    found = [
        sorted(zip(*own, strict=True))
        for own in zip(*triggers.find_triggers(morphs, chosen), strict=True)
    ]
    assert found == [sorted(pair for pair in own if pair in chosen) for own in pairs]
