"""Students: models that also learn from what a teacher says of more text."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from frustrating import Corpus, FrustratingError, Tagger
from frustrating.cli import app
from frustrating.corpus.schemes import find_spans
from frustrating.files import SAMPLE_DATA
from frustrating.training.variations import vary


@pytest.fixture(scope="module")
def few(train):
    return train.take(np.arange(0, len(train), 6))


@pytest.mark.parametrize("mode", ["daume", "noadapt", "union"])
def test_unlabelled_text_passes_on_what_the_teacher_knows(daume, train, test, few, mode):
    texts = list(map(" ".join, train.tokens))
    student = Tagger(mode).fit(few, teacher=daume, unlabelled=texts)
    assert student.score(test) > Tagger(mode).fit(few).score(test) + 0.1
    assert student.model_.about["data"]["sentences"] == len(few)


def test_given_domains_win_and_the_scheme_is_the_datas(daume):
    X, y = [["call", "mum"], ["drive", "there"]], [["O", "S-contact_name"], ["O", "O"]]
    text = Corpus.of([["drive", "home"]] * 4, [["O", "O"]] * 4, "places")
    student = Tagger().fit(X, y, ["communication", "places"], teacher=daume, unlabelled=text)
    assert student.predict([["drive", "home"]], "places") == [["O", "S-place_type"]]


def test_variations_take_words_only_from_their_own_fold():
    tokens = [[f"w{n}", f"a{n}", f"b{n}", f"v{n}"][: 1 + n % 4] for n in range(60)]
    corpus = Corpus.of(tokens, [["O", "B-x", "I-x", "O"][: len(own)] for own in tokens])
    folds, originals = np.arange(60) % 5, np.arange(60).repeat(20)
    spans = find_spans(corpus.tags, corpus.scheme)
    varied = list(vary(corpus.tokens, spans, folds, originals))
    assert len(set(map(tuple, varied))) > 300
    for words, original in zip(varied, originals, strict=True):
        assert {int(word[1:]) % 5 for word in words} == {original % 5}
        assert all(words[n - 1] == f"a{w[1:]}" for n, w in enumerate(words) if w[0] == "b")


def test_variations_add_no_slot_word_or_value(daume, few, tmp_path):
    student, plain = (
        Tagger(labels="domain").fit(few, teacher=daume),
        Tagger(labels="domain").fit(few),
    )
    ours, theirs = (each.model_._state()["submodels"][0] for each in (student, plain))
    assert student.loss_ > 1.2 * plain.loss_
    assert ours["normalizer"] == theirs["normalizer"]
    assert ours["lexicons"]["seen_as"]["pieces"] == theirs["lexicons"]["seen_as"]["pieces"]
    assert {tag[2:] for tag in student.classes_} == {tag[2:] for tag in plain.classes_}


def test_the_command(daume_file, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    text, model = tmp_path / "log.txt", tmp_path / "student"
    text.write_text("Call Zebedee, please\r\n\r\ndrive home\r\n")
    fit = ["fit", SAMPLE_DATA, "--max-iterations", 5, "--teacher", daume_file, "--unlabelled", text]
    run(*fit, "-o", model)
    assert "yes, on unlabelled text" in run("inspect", model)
    assert "lower[0] = zebedee" in run("inspect", model, "--word", "zebedee")
    for output in (text, daume_file):
        with pytest.raises(FrustratingError, match="one of the inputs"):
            run(*fit, "-o", output)


def test_mistakes(daume, few):
    other = Tagger().fit([["a"]], [["B-unheard_of"]])
    for options, arguments, message in [
        ({}, {"unlabelled": ["hello"]}, "needs a --teacher"),
        ({}, {"teacher": daume, "unlabelled": "hello"}, "must be a list of sentences"),
        ({}, {"teacher": daume, "unlabelled": ["", " "]}, "has no sentences"),
        ({}, {"teacher": other}, "none of this data's labels"),
        (
            {},
            {"teacher": Tagger("union", features="plain").fit(few), "unlabelled": ["a"]},
            "domains",
        ),
        ({"tune": True}, {"teacher": daume}, "need a dev part"),
        ({"features": "pos[0]"}, {"teacher": daume, "columns": {"pos": few.tokens}}, "columns"),
    ]:
        with pytest.raises(FrustratingError, match=message):
            Tagger(**options).fit(few, **arguments)


def test_no_test_part_or_foreign_domain_is_learned_from(daume_file, train, tmp_path, caplog):
    two, data = {"taxi", "places"}, tmp_path / "two.jsonl"
    lines = (SAMPLE_DATA / "train.jsonl").read_text("utf-8").splitlines()
    data.write_text("\n".join(line for line in lines if json.loads(line)["domain"] in two), "utf-8")
    fit = ["fit", data, "--teacher", daume_file, "--unlabelled", SAMPLE_DATA, "-o", tmp_path / "m"]
    CliRunner().invoke(app, [*map(str, fit), "--max-iterations", "2"], catch_exceptions=False)
    assert "Passed over the 201 sentences of a test part" in caplog.text
    assert set(Tagger.load(tmp_path / "m").domains_) == two
    taxi = train.in_domains({"taxi"})
    student = Tagger().fit(taxi, teacher=daume_file, unlabelled=["text Ann that I am late"])
    assert "B-message" not in student.classes_
