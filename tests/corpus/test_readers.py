import csv
import json
import re

import pytest

from frustrating.corpus.column import UNKNOWN
from frustrating.corpus.reading import read_corpus
from frustrating.errors import DataError, SettingError

GOOD = '{"tokens": ["a"], "tags": ["B-x"]}\n'


def text_line(text, *spans):
    return json.dumps({"text": text, "spans": spans}) + "\n"


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.jsonl", GOOD + '{"tokens": ["a", "b"], "tags": ["O"]}', 2, "2 tokens but 1 tags"),
        ("a.jsonl", GOOD + '{"tokens": ["a"], "tags": ["O"]\n' + GOOD, 2, "not valid JSON"),
        ("a.jsonl", GOOD + '{"tokens": ["a"], "tagz": ["O"]}', 2, "'tagz'"),
        ("a.jsonl", GOOD + '{"tokens": [null], "tags": ["O"]}', 2, "must be a string"),
        ("a.jsonl", GOOD + '{"tokens": ["a", []], "tags": ["O", "O"]}', 2, "must be strings"),
        ("a.jsonl", GOOD + '{"tokens": ["a"], "tags": [""]}', 2, "null if it is unknown"),
        ("a.jsonl", GOOD + '{"tokens": ["\\ud83d"], "tags": ["O"]}', 2, "half of a character"),
        ("a.jsonl", GOOD * 2 + '{"tokens": ["a"], "tags": ["Bx"]}', 3, "'Bx'"),
        ("a.jsonl", GOOD + '{"tokens": ["a"], "tags": ["O"], "domain": "d"}', 1, "no domain"),
        ("a.jsonl", GOOD + '{"tokens": ["a"], "tags": ["O"], "split": "test"}', 2, "some don't"),
        ("a.jsonl", GOOD + '{"text": "call home"}', 2, "no 'tags'"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["O"], "split": "later"}', 1, "'later'"),
        ("a.jsonl", '{"tokens": ["a", "b"], "ner_tags": [0, 3]}', 1, "Replace each with its name"),
        ("a.jsonl", '{"text": "call home", "label": "phone"}', 1, "no tags"),
        ("a.jsonl", '{"phrase": "call home"}', 1, "'phrase'"),
        ("a.jsonl", text_line("ab cd", [0, 9, "x"]), 1, "isn't within"),
        ("a.jsonl", text_line("ab cd", [0, 5, "x"], [3, 5, "y"]), 1, "overlap"),
        ("a.jsonl", text_line("ab cd", [2, 3, "x"]), 1, "holds no word"),
        ("a.jsonl", text_line("ab", {"start": 0, "end": 1, "label": "x", "text": "ab"}), 1, "'a'"),
        ("a.json", f"[\n{GOOD},\n7]", 4, "Expected an object"),
        ("a.json", f"[\n{GOOD},", 1, "never ends"),
        ("a.json", '{"a": ' + "[" * 100_000, 1, "deeply nested"),
        ("a.conll", "a\tO\nb\nc\tO\n", 2, "Expected 2 columns"),
        ("a.conll", "a O\n#tag\nc O\n", 2, "Expected 2 columns"),
        ("a.conll", "a O\nb O\nc B-x\nNew York B-x\n", 4, "Expected 2 columns"),
        ("a.conll", "a B-x\nb O\nc 0\nd I-x\n", 1, "Token 3"),
        ("a.conll", "a\nb\n", 1, "only one column"),
        ("a.tsv", "call home\tO B-x\nplay jazz\tO B-y\n", 1, "header"),
        ("a.tsv", "phone\tcall [home](x)\n", 1, "No header"),
        ("a.csv", "1,call,O\n", 1, "No header"),
        ("a.csv", "id,token,tag\n1,a,O\n1,,,O\n", 3, "double quotes"),
        ("a.csv", "id,token,tag\n1,a,O\n1,b,\n", 3, "'tag' cell is empty"),
        ("a.csv", 'text\n[a](x)\n"call [b](x)\n', 3, "never closed"),
        ("a.csv", "text,text\na,b\n", 1, "Two columns"),
        ("a.txt", "call [home](x)\nwake me at [time : nine\n", 2, "unclosed"),
        ("a.txt", "call my mother\nplay some old jazz\n", 1, "plain text"),
        ("a.txt", "call mom\nplay jazz\n", 1, "plain text"),
        ("a.conll", "Call\tcall\nhome\thome\n", 1, "look like words"),
        ("a.csv", "token,tag\nO,call\nB-x,home\n", 2, "look like words"),
        ("a.conll", "".join(f"w{n} {'abcdefghijklmnopqrst'[n]}x\n" for n in range(20)), 1, "words"),
        ("a.conll", "".join(f"w t{n}\n" for n in range(2001)), 1, "the limit is 2,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_line_and_the_cause(write, name, content, line, cause):
    with pytest.raises(DataError, match=rf"{name}:{line}: .*{re.escape(cause)}"):
        read_corpus(write(name, content))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.conll", "a.csv", "a.txt"])
def test_an_empty_file_is_an_error(write, name):
    with pytest.raises(DataError, match="holds no sentences"):
        read_corpus(write(name, "\n"))


def test_bad_paths_and_options(write, tmp_path):
    path = write("train.jsonl", GOOD)
    with pytest.raises(DataError, match=r"does not exist. Did you mean 'train\.jsonl'"):
        read_corpus(tmp_path / "trian.jsonl")
    with pytest.raises(DataError, match="save it as CSV"):
        read_corpus(write("a.xls", "PK"))
    with pytest.raises(DataError, match="There is no field 'app'"):
        read_corpus(path, domain_field="app")
    with pytest.raises(SettingError, match="Did you mean 'conll'"):
        read_corpus(path, format="conl")


def test_json_columns_and_unknown_tags(write, caplog):
    rows = [
        {"tokens": ["at", 9], "tags": ["O", None], "pos": ["IN", "CD"], "n": [1, 2], "x": [1, 2]},
        {"tokens": ["go"], "tags": ["B-x"], "pos": ["VB"], "n": [3], "x": []},
    ]
    corpus = read_corpus(write("a.json", json.dumps(rows)))
    assert corpus.tokens == [["at", "9"], ["go"]]
    assert corpus.tags == [["O", UNKNOWN], ["B-x"]]
    assert corpus.columns == {"pos": [["IN", "CD"], ["VB"]], "n": [["1", "2"], ["3"]]}
    assert "'x' lacks a value" in caplog.text


def test_the_domain_field_can_be_named(write):
    path = write("a.jsonl", '{"tokens": ["a"], "tags": ["O"], "domain": "d", "App": 7}')
    assert read_corpus(path, domain_field="app").domains == ["7"]


def test_prodigy_tokens_give_way_to_the_text(write):
    row = {"text": "go home", "tokens": [{"text": "go"}, {"text": "home"}]}
    marked = row | {"spans": [{"start": 3, "end": 7, "label": "place"}]}
    corpus = read_corpus(write("a.jsonl", f"{json.dumps(marked)}\n{json.dumps(row)}"))
    assert corpus.tags == [["O", "B-place"], ["O", "O"]]


def test_punctuation_is_split_whether_or_not_a_span_ends_there(write):
    corpus = read_corpus(write("a.txt", "call [home](contact), now.\ncall home, now.\n"))
    assert corpus.tokens == [["call", "home", ",", "now", "."]] * 2


def test_a_span_that_cuts_a_token_splits_it_and_many_give_a_warning(write, caplog):
    path = write("a.txt", "[Ankara](city)'da\n" * 3)
    assert read_corpus(path).tokens[0] == ["Ankara", "'da"]
    assert "--tokenizer punctuation" in caplog.text
    assert read_corpus(path, tokenizer="punctuation").tags[0] == ["B-city", "O", "O"]


def test_a_span_that_ends_among_letters_gives_a_warning(write, caplog):
    assert read_corpus(write("a.jsonl", text_line("go home", [3, 6, "x"]))).tags[0][1] == "B-x"
    assert "a.jsonl:1: A span starts or ends inside a word" in caplog.text


def test_offsets_as_spreadsheets_leave_them(write):
    assert read_corpus(write("a.jsonl", text_line("go home", ["3", 7.0, "x"]))).tags == [
        ["O", "B-x"]
    ]


def test_a_span_never_parts_a_letter_from_its_accent(write):
    corpus = read_corpus(write("a.jsonl", text_line("cafe\u0301s", [0, 4, "x"])))
    assert corpus.tokens == [["cafe\u0301", "s"]]


def test_unspaced_text_and_another_scheme(write):
    corpus = read_corpus(write("a.txt", "在 [time : 五點] 叫我\n"), scheme="bilou")
    assert corpus.tokens == [list("在五點叫我")]
    assert corpus.tags == [["O", "B-time", "L-time", "O", "O"]]


def test_brackets_that_are_no_slots_stay_text(write, caplog):
    path = write("a.txt", "[a](x) [sic] [10:30] [http://x.org]\n")
    assert read_corpus(path).tags[0].count("O") == 9
    assert "a.txt:1: Brackets that mark no slot" in caplog.text


def test_conll_2003_columns(write):
    corpus = read_corpus(write("eng.train", "EU NNP I-NP I-ORG\nrejects VBZ I-VP O\n\n"))
    assert (corpus.tags, corpus.scheme.name) == ([["I-ORG", "O"]], "iob1")
    assert corpus.columns == {"pos": [["NNP", "VBZ"]], "chunk": [["I-NP", "I-VP"]]}


def test_a_repeated_word_is_no_sentence_id(write):
    assert read_corpus(write("a.conll", "no DT O\n" * 5)).tokens == [["no"] * 5]


def test_conllu(write):
    rows = ["1-2 don't _ _", "1 do do AUX", "2 n't not PART", "2.1 go go VERB", "3 # # SYM"]
    text = "".join("\t".join(row.split() + ["_"] * 6) + "\n" for row in rows)
    corpus = read_corpus(write("a.conllu", "# text = don't #\n" + text))
    assert (corpus.tokens, corpus.tags) == ([["do", "n't", "#"]], [["AUX", "PART", "SYM"]])
    assert corpus.columns["lemma"] == [["do", "not", "#"]]
    assert not corpus.scheme.has_spans


def test_conll_comments_and_odd_tokens(write):
    text = "# comment\n# O\n#1 B-x\n10\xa0000 O\na\u2028b O\n# a long remark\nword O\n"
    assert read_corpus(write("a.conll", text)).tokens == [
        ["#", "#1", "10\xa0000", "a\u2028b", "word"]
    ]


def test_tabs_let_a_token_hold_a_space(write):
    assert read_corpus(write("a.conll", "to\tO\nNew York\tB-x\n")).tokens == [["to", "New York"]]


def test_a_small_pos_file_is_not_taken_for_words(write):
    corpus = read_corpus(write("a.txt", "The det\ndog noun\nbarks verb\n. .\n\n"))
    assert corpus.tags == [["det", "noun", "verb", "."]]


def test_table_columns_and_blank_rows(write):
    corpus = read_corpus(write("a.csv", "id,Word,POS,Tag\n1,a,DT,O\n2,b,NN,B-x\n,,,\n3,c,NN,O\n"))
    assert corpus.tokens == [["a", "b"], ["c"]]
    assert corpus.columns["pos"] == [["DT", "NN"], ["NN"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "s1\tgo\tO\ns1\thome\tB-x\ns2\tgo\tO\ns2\thome\tB-x\n"),
        ("a.tsv", "1\tgo\tO\tO\n2\thome\tB-x\tB-y\n\n" * 2),
        ("a.csv", "line,word,tag\n1,go,O\n1,home,B-x\n2,go,O\n2,home,B-x\n"),
        ("a.csv", "doc_id,sent_id,word,tag\na,1,go,O\na,1,home,B-x\nb,1,go,O\nb,1,home,B-x\n"),
        ("a.txt", "go [home](x)\n\ngo [home](x)\n"),
    ],
)
def test_other_layouts(write, name, content):
    corpus = read_corpus(write(name, content))
    assert (corpus.tokens, corpus.tags) == ([["go", "home"]] * 2, [["O", "B-x"]] * 2)


def test_rows_out_of_order_give_a_warning(write, caplog):
    read_corpus(write("a.csv", "sentence_id,word,tag\n1,a,O\n2,b,O\n1,c,B-x\n"))
    assert "a.csv:4: This sentence id came before" in caplog.text


def test_a_cell_may_span_lines(write):
    corpus = read_corpus(write("a.csv", 'text,domain\n"call\n[home](x)",d\nstop,d\n'))
    assert corpus.tokens == [["call", "home"], ["stop"]]


def test_seq_files_must_line_up(write, tmp_path):
    write("seq.in", "a b\nc\n")
    with pytest.raises(DataError, match=r"no seq\.out"):
        read_corpus(tmp_path)
    write("seq.out", "O B-x\n")
    with pytest.raises(DataError, match=r"seq\.in:2: .*seq\.out ends before"):
        read_corpus(tmp_path)


def test_a_very_long_sentence(write):
    corpus = read_corpus(write("a.txt", "go [home](x), " * 35_000))
    assert corpus.tokens.lengths.tolist() == [105_000]


def test_a_joined_file_may_repeat_its_header_in_another_case(write):
    path = write("a.csv", "Text,Domain\ncall [home](x),a\ntext,domain\ngo [there](y),b\n")
    assert read_corpus(path).domains == ["a", "b"]


def test_lists_as_python_writes_them_keep_their_escapes(tmp_path):
    tokens = ["it's", '"so"', "'\"", "a\\b", "\u200b", "çay"]
    with (path := tmp_path / "lists.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["tokens", "tags"], [tokens, ["B-x"] + ["O"] * 5]])
    assert read_corpus(path).tokens == [tokens]
