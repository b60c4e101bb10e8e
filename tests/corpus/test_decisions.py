"""Which fields are taken, what is refused for doubt, and what the result is checked for."""

import json
import re

import pytest

from frustrating.corpus.readers.formats import READERS
from frustrating.corpus.readers.record import SAMPLE_SIZE
from frustrating.corpus.reading import read_corpus, read_records
from frustrating.errors import DataError
from frustrating.options.reading import FORMATS, ReadOptions

TWO = ["call [Ann Lee](x)", "ring [Bo](y) now"]
WORDS = [["call", "Ann", "Lee"], ["ring", "Bo", "now"]]
TAGS = [["O", "B-x", "I-x"], ["O", "B-y", "O"]]
SPANS = [[5, 12, "x"], [5, 7, "y"]]


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def by_token(row, header="", end="\n", between="\n", outside="O"):
    """The two sentences, with `row` filled in for each token."""
    return header + end.join(
        "".join(
            row.format(s=s, n=n, w=w, t=outside if t == "O" else t, p="NN" if n > 1 else "VB")
            + between
            for n, (w, t) in enumerate(zip(words, tags, strict=True), 1)
        )
        for s, (words, tags) in enumerate(zip(WORDS, TAGS, strict=True), 1)
    )


def by_sentence(make):
    rows = zip(WORDS, TAGS, SPANS, strict=True)
    return lines(*(make(words, " ".join(words), tags, span) for words, tags, span in rows))


def named(span):
    return dict(zip(("start", "end", "label"), span, strict=True))


POS = ["VB", "NN", "NN"]
READ = [
    ("a.conll", by_token("s{s}_{n} {w} {t}"), {}),
    ("a.conll", by_token("doc-a.s{s}.t{n} {w} {t}"), {}),
    ("a.conll", by_token("de:{w} {t}"), {}),
    ("a.conll", by_token("{w}\t{t}", "#id\t17\n"), {}),
    ("a.tsv", by_token("{w}|{t}", between=" "), {}),
    ("a.csv", by_token("{n},{w},{t}", ",word,tag\n", end="4,,\n"), {}),
    ("a.csv", by_token("{w},{t},x", "word,tag,E-mail\n"), {}),
    ("a.conll", by_token("doc7 {s} {n} {w} {p} {t}"), {}),
    ("a.conll", by_token("{s}\t{n}\t{w}\t{t}", end=""), {}),
    ("a.conll", by_token("{w} O {t} O"), {}),
    ("a.conll", by_token("{w}\t\t{t}"), {}),
    ("a.conll", by_token("{w} {t} B-NP"), {}),
    ("a.conll", by_token("{w} {t} 0.98"), {}),
    ("a.conll", by_token("{w} {p} {t}", "Word POS Tag\n"), {}),
    ("a.conll", by_token("{w} {t}", outside="_"), {}),
    ("a.conll", by_token("{w} {t}", outside="NONE") + "\n" * 2, {}),
    ("a.conll", by_token("{w} {t} {t}"), {}),
    ("a.conll", by_token("{w} {t} B-z"), {"tag_field": 2}),
    ("a.conll", by_token("{p} {w} {t}"), {"token_field": 2}),
    ("a.txt", by_token("{w} {t}", "# id a1b2 \n"), {}),
    ("a.txt", by_token("{w} {t}").replace("\n", "\r\r\n"), {}),
    ("a.txt", by_token("{w}/{t}", between=" "), {}),
    ("a.txt", by_token("{w}_{t}", between=" "), {}),
    ("a.txt", by_token("{w}/{p}/{t}", between=" "), {}),
    ("a.tsv", by_token("{w}\t{p}\t{t}", "word\ttag\tner\n"), {}),
    ("a.tsv", by_token("{w}\t{t}", "word\ttag\n-DOCSTART-\tO\n"), {}),
    ("a.tsv", by_token("{w}\t{t}", "Wort\tNE\n"), {"token_field": "wort", "tag_field": "NE"}),
    ("a.csv", by_token("{w},{t}", "Wort,NE\n"), {"token_field": 1, "tag_field": 2}),
    ("a.csv", by_token("{w},{t}"), {"token_field": 1, "tag_field": 2}),
    ("a.csv", by_token("7,{w},{t}", "note_id,word,tag\n"), {}),
    ("a.csv", by_token("{s},{w},{t}", "id,word,tag\n", end="").replace("n\n", "n\n\n"), {}),
    ("a.csv", by_token("text {s},{w},{t}", "text,token,label\n", end=""), {}),
    ("a.csv", by_token("{s},{w},{t}", "sentence_id,text,label\n", end=""), {}),
    ("a.jsonl", by_token('{{"sent": {s}, "word": "{w}", "tag": "{t}"}}', end=""), {}),
    (
        "a.tsv",
        "call Ann Lee\tO B-x I-x\nring Bo now\tO B-y O\n",
        {"token_field": 1, "tag_field": 2},
    ),
    ("a.tsv", "".join(f"d\t{text}\n" for text in TWO), {"text_field": 2, "domain_field": 1}),
    ("a.csv", "text,label\n" + "".join(f"{text},phone call\n" for text in TWO), {}),
    ("a.csv", "text,entities\n" + "".join(f"{text},\n" for text in TWO), {"tag_field": "text"}),
    ("a.csv", "text,slots\ncall Ann Lee,\"[(5, 12, 'x')]\"\nring Bo now,\"[(5, 7, 'y')]\"\n", {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"words": w, "tags": POS, "ner": t}), {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"words": w, "tags": POS, "entities": t}), {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"text": x, "tags": POS, "ents": [s]}), {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"text": x, "words": 3, "tags": t}), {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"text": x, "labels": ["a"], "spans": [s]}), {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"text": x, "spans": [], "entities": [s]}), {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"text": x, "spans": json.dumps([s])}), {}),
    ("a.jsonl", by_sentence(lambda w, x, t, s: {"text": x, "ner": [named(s)]}), {}),
    (
        "a.jsonl",
        by_sentence(lambda w, x, t, s: {"text": x, "spans": {k: [v] for k, v in named(s).items()}}),
        {},
    ),
    (
        "a.jsonl",
        by_sentence(lambda w, x, t, s: {"body": x, "text": "?", "gold": [s], "spans": []}),
        {"text_field": "body", "tag_field": "gold"},
    ),
    (
        "a.jsonl",
        lines({"tokens": WORDS[0], "tags": TAGS[0]}, {"text": "ring Bo now", "spans": SPANS[1:]}),
        {},
    ),
]


@pytest.mark.parametrize(("name", "content", "options"), READ, ids=lambda value: str(value)[:30])
def test_the_same_two_sentences(write, marked, caplog, name, content, options):
    assert marked(read_corpus(write(name, content), **options)) == TWO
    assert not caplog.text


GOOD = {"text": "call Ann", "spans": [[5, 8, "x"]]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", lines(GOOD, {**GOOD, "spans": "5-8"}), ":2: '5-8' is not a span"),
        ("a.jsonl", lines(GOOD, {**GOOD, "spans": {"x": "Ann"}}), ":2: .* is not a span"),
        ("a.jsonl", lines(GOOD, {**GOOD, "spans": [5, 8, "x"]}), ":2: 5 is not a span"),
        ("a.jsonl", lines({"text": "call [Ann](x)", "entities": ["Ann"]}), "not a span"),
        ("a.csv", "text,label\ncall Ann,\"[[5,8,'x']]\"\ncall Bo,5 7 x\n", ":3: .* not a span"),
        ("a.csv", "tokens,tags\n['a'],['B-x']\n['a'],[B-x]\n", ":3: 'tags' must be a list"),
        (
            "a.jsonl",
            lines({"tokens": ["a"], "pos": ["X"], "spans": [[0, 1, "x"]]}),
            "need a 'text'",
        ),
        ("a.jsonl", lines({"tokens": ["a"], "pos": ["X"], "ne": ["B-x"]}), "'pos' or 'ne'"),
        ("a.csv", by_token("{w},{p},{t}", "word,pos,ne\n"), "'pos' or 'ne'.*--tag-field"),
        ("a.csv", 'id,text\n1,"a [b](x)\n2,c\n3,5"\n', ':2: A cell opens with "'),
        ("a.jsonl", lines({"text": "🙂 a b c", "spans": [[2, 3, "x"], [7, 8, "x"]]}), "UTF-16"),
        ("a.txt", "a/O b/B-x c/O d/O e/O f/O g/O h/O i/O j/O\nk/O l\n", ":2: Expected word/TAG"),
        ("a.conll", by_token("{w} {t}").replace("-", "."), "'B.x' and 'I.x' look like"),
        ("a.conll", by_token("{w} {t}", between="\n\n"), "Every sentence has just one token"),
        ("a.csv", by_token("w={w},{t}", "word,tag\n"), "words look like features"),
        ("a.txt", "O\tbias\tw=go\tBOS\nB-x\tbias\tw=home\tEOS\n", "CRFsuite's feature"),
        ("a.iob", "BOS go home EOS\tO O B-x go\n", "hold sentences"),
        ("a.conll", "a O\nb B-x\n c\n", ":3: Expected 2 columns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_doubt_is_refused(write, name, content, message):
    with pytest.raises(DataError, match=message):
        read_corpus(write(name, content))


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.conll", by_token("{w} {t} B-z"), "Columns 2 and 3 hold entity tags"),
        ("a.conll", by_token("{n} {t}"), "words are all numbers"),
        ("a.conll", by_token("{w} O"), "No sentence has a span"),
        ("a.conll", by_token("{w} {p}", between="\n\n"), "Every sentence has just one token"),
        ("a.conll", by_token("{w} {t}", end="") * 40, "all one sentence of 240 tokens"),
        ("a.csv", "word,tag\na,B-x\n,O\n", "a.csv:3: Rows whose token is blank"),
        ("a.txt", "".join(f"to [city]({c}ville)\n" for c in "ABCD"), "reversed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_may_be_meant_gets_a_warning(write, caplog, name, content, warning):
    read_corpus(write(name, content))
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "fields"),
    [
        ("a.conll", "a DT B-NP\n", "'column1', 'pos', 'chunk'"),
        ("a.csv", "word,tag\na,O\n", "'word', 'tag'"),
        ("a.jsonl", lines(GOOD), "'text', 'spans'"),
        ("a.txt", "call [Ann](x)\n", "no fields for --tag-field"),
    ],
)
@pytest.mark.parametrize("field", ["gold", 0, 9])
def test_a_field_that_is_not_there(write, name, content, fields, field):
    with pytest.raises(DataError, match=re.escape(fields)):
        read_corpus(write(name, content), tag_field=field)


@pytest.mark.parametrize("field", ["pos", 2, "2"])
def test_parts_of_speech_in_conll_2000(write, field):
    corpus = read_corpus(write("a.txt", "He PRP B-NP\nran VBD B-VP\n\n"), tag_field=field)
    assert (corpus.tags, corpus.columns) == ([["PRP", "VBD"]], {"chunk": [["B-NP", "B-VP"]]})


@pytest.mark.parametrize("gap", ["\t", " "])
def test_labels_with_spaces(write, marked, gap):
    text = f"Ilka{gap}B-First Name\nVorn{gap}I-First Name\nsang{gap}O\n"
    assert marked(read_corpus(write("a.txt", text))) == ["[Ilka Vorn](First Name) sang"]


def test_a_domain_may_be_named_like_a_licence(write, tmp_path, caplog):
    write("notice.txt", "post [this](note)\n")
    write("car.txt", "drive [home](place)\n")
    write("LICENSE.txt", "Copyright 2020.\n")
    assert read_corpus(tmp_path).domains == ["car", "notice"]
    assert not caplog.text


def test_other_entity_tags_are_not_called_pos(write):
    assert list(read_corpus(write("a.conll", by_token("{w} O {t}"))).columns) == ["column2"]


def test_nltks_parts_of_speech(write):
    corpus = read_corpus(write("ca01", "\n\tIt/pps is/bez 1/2/cd ./.\n\n\tGo/vb ./.\n"))
    assert corpus.tokens == [["It", "is", "1/2", "."], ["Go", "."]]
    assert corpus.tags == [["pps", "bez", "cd", "."], ["vb", "."]]


def test_a_field_that_first_comes_after_the_sample(write, marked):
    plain = [{"text": "stop"}] * SAMPLE_SIZE
    assert marked(read_corpus(write("a.jsonl", lines(*plain, GOOD))))[-1] == "call [Ann](x)"
    with pytest.raises(DataError, match="but line 1 has markup"):
        read_corpus(write("a.jsonl", lines({"text": "[a](b)"}, *plain, GOOD)))


def test_the_span_field_is_the_same_for_every_row(write, marked):
    rows = [GOOD | {"entities": []}, GOOD | {"spans": [], "entities": [[0, 4, "y"]]}]
    assert marked(read_corpus(write("a.jsonl", lines(*rows)))) == ["call [Ann](x)", "call Ann"]


@pytest.mark.parametrize(
    "units", [lambda text: len(text), lambda text: len(text.encode("utf-16")) // 2 - 1]
)
def test_offsets_in_characters_and_in_utf16_units(write, marked, units):
    pieces = [("去", "北京", "玩"), ("🙂去", "北京", "玩吧"), ("👍🏽👍🏽去", "上海", "玩一玩")]
    rows = [{"text": a + b + c, "spans": [[units(a), units(a + b), "x"]]} for a, b, c in pieces]
    found = marked(read_corpus(write("a.jsonl", lines(*rows))))
    assert [re.search(r"\[(.*)\]", line)[1] for line in found] == ["北 京", "北 京", "上 海"]


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ('"a ""b"""\td\n"a, b"\td\n', ['a "b"', "a, b"]),
        ('"a\nb"\td\n', ["a\nb"]),
        ('"a b"\td\n"c"\td\n', ["a b", "c"]),
        ('a\td\n"b"\td\n', ["a", '"b"']),
        ('"a, b"\td\nsay "c"\td\n', ['"a, b"', 'say "c"']),
    ],
)
def test_a_tsv_file_shows_whether_it_is_quoted(write, rows, texts):
    assert [r.text for r in read_records(write("a.tsv", f"text\tdomain\n{rows}"))] == texts


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.jsonl", lines({"text": "go home", "words": 2, "tokens": [101, 7]}), None),
        ("a.jsonl", lines({"text": "go home", "words": [{"word": "go"}]}), None),
        ("a.jsonl", lines({"annot_utt": "go [x : home]", "utt": "go home"}), None),
        ("a.jsonl", lines({"body": "go home", "entities": [{"start": 3, "text": "home"}]}), "body"),
        ("a.json", json.dumps([{"id": 1, "data": {"text": "go home"}}]), None),
        ("a.csv", "text,word\ngo home,home\ngo home!,go\n", None),
        ("a.csv", "id,text,form\n1,go home,web\n1,go home,app\n", None),
        ("a.json", json.dumps([{"id": 1, "data": {"review": "go home"}}]), None),
        ("a.csv", "Report\n\ntext\ngo home\ndata\n", None),
        ("a.txt", "ticket\tmessage\n1\tgo home\n", 2),
        ("a.txt", "1\tgo home\n", 2),
    ],
)
def test_the_text_to_be_tagged(write, name, content, field):
    record = next(read_records(write(name, content), ReadOptions(text_field=field)))
    assert (record.text, record.tokens) == ("go home", None)


def test_columns_that_are_tagged_as_text_get_a_warning(write, caplog):
    assert len(list(read_records(write("a.txt", by_token("{w} {t}"))))) == 7
    assert "pass --format conll" in caplog.text


def test_every_format_has_a_reader():
    assert tuple(READERS) == FORMATS
