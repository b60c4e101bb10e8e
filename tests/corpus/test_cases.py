"""Every input in cases/ gives its result."""

import json
from pathlib import Path

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from frustrating.corpus.reading import read_corpus, read_records
from frustrating.errors import DataError
from frustrating.features.gazetteer_files import read_gazetteers
from frustrating.features.vectors import read_vectors
from frustrating.options.reading import ReadOptions

CASES = Path(__file__).parent / "cases"
OPTIONS = {"header-unknown-tag-name": {"tag_field": "NE-COARSE-LIT"}}
REFUSED = {
    "crfsuite-features": "data.txt:1: This is CRFsuite's feature format",
    "header-unknown-tag-name": "'NE-COARSE-LIT', 'NE-NESTED', 'MISC'. Choose with --tag-field",
    "spacy-v2-json": "data.json:2: This is spaCy v2's JSON",
    "two-labels-message": "has two labels.* may have only one",
    "unreadable-spans": "data.csv:3: .* is not a span",
    "webanno-tsv": "data.tsv:1: This is WebAnno TSV",
}
EXACT = {path.parent.name for path in CASES.glob("*/expected.json")} - {*REFUSED} | {*OPTIONS}


def case(name):
    [path] = (path for path in (CASES / name).iterdir() if path.stem != "expected")
    return path


@pytest.mark.parametrize("name", sorted(EXACT))
def test_the_reading(name):
    corpus = read_corpus(case(name), **OPTIONS.get(name, {}))
    found = []
    for tokens, tags, domain in zip(corpus.tokens, corpus.tags, corpus.domains, strict=True):
        tags = ["O" if tag == "0" else tag for tag in tags]
        spans = [[slot, a, b + 1] for slot, a, b in get_entities(tags, name == "suffix-tags")]
        found.append({"tokens": tokens, "spans": spans, "domain": domain})
    assert found == json.loads((CASES / name / "expected.json").read_text("utf-8"))
    assert corpus.scheme.name == "bio"


@pytest.mark.parametrize("name", REFUSED)
def test_the_refusal(name):
    with pytest.raises(DataError, match=REFUSED[name]):
        read_corpus(case(name))


@pytest.mark.parametrize(
    ("name", "sentences", "warning"),
    [
        ("annotator-files", ["ring [Vellin](PER)", "ring Ilka", "ask Vorn"], "unknown.jsonl"),
        ("blank-token", ["so [Zorbton](LOC) wins", "well done"], "data.conll:2: Rows whose token"),
        ("doccano-emoji", ["🙂 🙂 🙂 go to [LA](city) on Friday", "🙂 fly to [Oslo](city)"], ""),
        ("quotes-join-rows", ['" call [Ann](x)', "drive home", 'the screen is 5 "', "go home"], ""),
        ("rasa-md-file-dropped", ["pay [Vellin](name)", "go to [Zorbton](town)"], ""),
    ],
)
def test_the_sentences_and_the_warning(marked, caplog, name, sentences, warning):
    assert marked(read_corpus(case(name))) == sentences
    assert warning in caplog.text if warning else not caplog.text


def test_entities_in_misc(marked, caplog):
    path = case("conllu-misc-entities")
    assert marked(read_corpus(path, tag_field="name")) == ["[Ilka Vorn](PER) sang"]
    assert not caplog.text
    assert read_corpus(path).tags == [["PROPN", "PROPN", "VERB"]]
    assert "MISC holds entity tags in 'name'" in caplog.text


def test_a_documents_comments_and_xpos():
    corpus = read_corpus(case("genre-comment"), domain_field="meta::genre", tag_field="xpos")
    assert (corpus.domains, corpus.tags) == (["news", "news", "blog"], [["NNS"], ["VB"], ["UH"]])


@pytest.mark.parametrize(
    ("name", "field", "sentences"),
    [
        ("tag-late-header", "message", ["call home", "text", "drive home"]),
        ("tag-late-header", 2, ["call home", "text", "drive home"]),
        ("tag-numbered-rows", None, [["ask", "Ilka", "now"], ["go", "to", "Zorbton"]]),
        ("tag-text-like-columns", None, ["traffic on I-95"]),
        ("tag-word-count", None, ["call home please", "run fns[0](x) now"]),
    ],
)
def test_input_to_be_tagged(name, field, sentences):
    records = read_records(case(name), ReadOptions(text_field=field))
    assert [record.tokens or record.text for record in records] == sentences


def test_a_cell_of_the_data_is_no_header():
    with pytest.raises(DataError, match=r"input.csv:1: .* 'id', 'message'.* --text-field"):
        list(read_records(case("tag-late-header")))


def test_an_entry_of_a_gazetteer_is_no_header():
    lists = read_gazetteers([case("gazetteer-header")])
    assert lists == {"apps": ["Excel", "Outlook", "Word", "Teams"]}


def test_vectors_are_split_at_ascii_spaces_only():
    words = read_vectors(case("vectors-no-break-space")).words
    assert words == ["new\xa0york", "web\xa02.0", "\xa0km", "km"]
