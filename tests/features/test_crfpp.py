"""CRF++'s template files, and properties of extra columns."""

import logging

import pytest
import sklearn_crfsuite
from typer.testing import CliRunner

from frustrating import FrustratingError, Tagger
from frustrating.cli import app

X = [["He", "reckons", "the", "Deficit"], ["The", "dogs", "ran"], ["Dogs", "reckon"]]
POS = [["PRP", "VBZ", "DT", "NN"], ["DT", "NNS", "VBD"], ["NNS", "VBP"]]
y = [["B-NP", "B-VP", "B-NP", "I-NP"], ["O", "B-NP", "B-VP"], ["B-NP", "B-VP"]]
COLUMNS = {"lemma": X, "pos": POS}


def crfsuite_loss(features_of):
    def at(row, n):
        return "<s>" if n < 0 else "</s>" if n >= len(row) else row[n]

    dicts = [
        [
            features_of(lambda k, n=n, w=w: at(w, n + k), lambda k, n=n, p=p: at(p, n + k))
            for n in range(len(w))
        ]
        for w, p in zip(X, POS, strict=True)
    ]
    return sklearn_crfsuite.CRF().fit(dicts, y).training_log_.last_iteration["loss"]


def test_a_crfpp_file_gives_the_model_of_its_features(tmp_path):
    lines = [
        "# Unigram",
        "U00: %x[-1,0]",
        "U01:%x[0,0]/%x[1, 2]",
        "",
        "U02:%X[0,0]",
        "U99:bias",
        "B",
    ]
    (tmp_path / "template").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    tagger = Tagger(features=tmp_path / "template").fit(X, y, columns=COLUMNS)
    expected = crfsuite_loss(
        lambda w, p: {"0": w(-1), "1": f"{w(0)}/{p(1)}", "2": w(0).lower(), "b": 1}
    )
    assert tagger.loss_ == pytest.approx(expected, rel=1e-4)
    tagger.save(tmp_path / "model")
    assert Tagger.load(tmp_path / "model").predict(X, columns={"pos": POS}) == y


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("U00:%x[0,0]\nB01:%x[0,0]", "line 2: can't express 'B01"),
        ("U00:%x[0,3]\nB", "line 1: there is no column 3.*'lemma', 'pos'"),
        ('U00:%m[0,0,"^.?"]\nB', "line 1: can't express"),
        ("U00:%x[0,0]\nU00:%x[1,0]\nB", "line 2: this has an earlier line's name"),
        ("U00:%x[0,0]\n", "has no line B"),
        ("U00:%x[500,0]\nB", "line 1: an offset must be"),
        ("pos.cluster(4)[0]", "a column has no 'cluster'"),
        ("poss.prefix(2)[0]", "Did you mean 'pos'"),
    ],
)
def test_what_cannot_be_expressed_is_refused(text, message):
    with pytest.raises(FrustratingError, match=message):
        Tagger(features=text).fit(X, y, columns=COLUMNS)


def test_a_column_has_word_properties(tmp_path):
    tagger = Tagger(
        features="pos.prefix(2)[0]\npos.length[0] & pos[-1]\nprefix(2)[0]\n@case literal"
    )
    tagger.fit(X, y, columns=COLUMNS).save(tmp_path / "model")
    expected = crfsuite_loss(
        lambda w, p: {"0": p(0)[:2], "1": f"{len(p(0))}/{p(-1)}", "2": w(0)[:2].lower()}
    )
    assert tagger.loss_ == pytest.approx(expected, rel=1e-4)
    unseen = {"pos": [["NNP", "VBG"]]}
    assert Tagger.load(tmp_path / "model").predict([["x", "y"]], columns=unseen) == [y[2]]


def test_fit_names_a_column_that_no_template_uses(tmp_path, caplog):
    rows = (
        "\n".join(map(" ".join, zip(*each, strict=True))) for each in zip(X, POS, y, strict=True)
    )
    (tmp_path / "data.conll").write_text("word pos tag\n" + "\n\n".join(rows))
    fit = ["fit", str(tmp_path / "data.conll"), "-o", str(tmp_path / "model")]
    with caplog.at_level(logging.INFO, "frustrating"):
        CliRunner().invoke(app, fit, catch_exceptions=False)
        assert "No template uses the column 'pos'. To try it, add pos[-1..1]" in caplog.text
        caplog.clear()
        CliRunner().invoke(app, [*fit, "--features", "pos[-1..1]"], catch_exceptions=False)
        assert "No template" not in caplog.text
