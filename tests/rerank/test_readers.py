import gzip
import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating import FrustratingError, read_nbest
from frustrating.errors import MAX_HYPOTHESIS_TOKENS
from frustrating.options.reranker import ListOptions
from frustrating.rerank import splitting
from frustrating.rerank.readers.reading import read_to_rerank

EXPECTED = [
    ("call home", [("call hum", -1.0), ("call home", -2.5), ("", -3.0), ("call hum", -4.0)]),
    ("dial +44", [("dial +44", -0.5)]),
]
MOSES = """0 ||| call hum ||| lm= -1 ||| -1
0|||call home||| lm= -2 ||| -2.5 ||| 0-0 1-1
0 |||  ||| lm= -3 ||| -3
0 ||| call hum ||| -4e0
1 ||| dial +44 ||| lm= -1 ||| -0.5
"""
KALDI = "a-b-1 call hum\na-b-2 call home\na-b-3 \na-b-4\tcall hum\nc-1 dial +44\n"
ACOUSTIC = "c-1 5\na-b-1 10\na-b-2 5\na-b-3 0\na-b-4 20\n"
LANGUAGE = "a-b-1 0\na-b-2 2\na-b-3 3\na-b-4 2\nc-1 0\n"


def content(lists):
    return [(u["reference"], [(h["text"], h["score"]) for h in u["hypotheses"]]) for u in lists]


def objects(text="text", score="score", reference="reference", hypotheses="hypotheses"):
    return [
        {"id": n, reference: truth, hypotheses: [{text: t, score: s} for t, s in own]}
        for n, (truth, own) in enumerate(EXPECTED)
    ]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def kaldi_folder(write, folder="", text="words_text"):
    write(f"{folder}ac_cost", ACOUSTIC)
    write(f"{folder}lm_cost", LANGUAGE)
    return write(f"{folder}{text}", KALDI).parent


@pytest.mark.parametrize(
    "text",
    [
        lines(objects()),
        "\ufeff\r\n" + lines(objects()).replace("\n", "\r\n\r\n"),
        json.dumps(objects(), indent=2),
        lines(objects("Text", "SCORE", "Ref", "N-best")),
        lines({"reference": truth.split(), "hypotheses": own} for truth, own in EXPECTED),
        lines(objects()).replace("-1.0", "-1").replace("-2.5", '"−2.5"'),
    ],
)
def test_json_as_people_write_it(write, text):
    assert content(read_nbest(write("lists.jsonl", text))) == EXPECTED


@given(st.lists(st.lists(st.text("ab\0\x01ç語😀 \t\n\x1c\xa0\u3000", max_size=14), max_size=4)))
def test_texts_are_split_as_python_splits_them(runs):
    splitter = splitting.Splitter()
    with patch.object(splitting, "_TEXTS_AT_ONCE", 3):
        for run in runs:
            splitter.extend(run)
    column = splitter.build()
    assert list(column) == [text.split() for run in runs for text in run]
    assert len(set(column.types)) == len(column.types)


def test_gzip_and_other_encodings(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(lines(objects()).encode("utf-16")))
    assert content(read_nbest(tmp_path / "a.gz", encoding="utf-16")) == EXPECTED


def test_a_list_without_hypotheses_has_an_empty_one(write):
    lists = read_nbest(write("a", '{"id": "a", "reference": "hi", "hypotheses": []}'))
    assert content(lists) == [("hi", [("", 0.0)])]


@pytest.mark.parametrize(
    "references",
    [
        "call home\ndial +44\n",
        "call home\r\ndial +44\r\n\r\n",
        "1 dial +44\n0 call home\n",
        "id text\n0 call home\n1 dial +44\n",
        ";; a comment\ncall home (0)\ndial +44 (1)\n",
    ],
)
def test_moses(write, references):
    lists = read_nbest(write("nbest", MOSES), references=write("truth", references))
    assert content(lists) == EXPECTED
    assert lists.ids == ["0", "1"]


def test_the_lines_of_a_list_may_lie_apart(write, caplog):
    first, *others = MOSES.splitlines(keepends=True)
    mixed = write("nbest", "".join([first, others[-1], *others[:-1]]))
    assert content(read_nbest(mixed, references=write("r", "call home\ndial +44"))) == EXPECTED
    assert "nbest:3: This id is that of an earlier list" in caplog.text


@pytest.mark.parametrize("references", ["\ncall home\ndial +44\n", "Title\ncall home\ndial +44\n"])
def test_references_without_ids_must_line_up(write, references):
    with pytest.raises(FrustratingError, match=r"has 3 lines, but .* has 2 lists"):
        read_nbest(write("nbest", MOSES), references=write("truth", references))


def test_ids_that_match_no_list_are_not_taken_for_words(write):
    lists = read_nbest(write("nbest", MOSES), references=write("r", "u1 call home\nu2 dial +44"))
    with pytest.raises(
        FrustratingError, match=r"'0' has no reference in .*r, whose first id is 'u1'"
    ):
        lists.check_references()


def test_plain_references_may_be_digits(write):
    values = [{"id": str(n), "hypotheses": []} for n in range(2)]
    lists = read_nbest(write("lists", lines(values)), references=write("r", "1 2\n1 3\n"))
    assert lists.references == [["1", "2"], ["1", "3"]]


def test_lists_numbered_from_1_dont_get_their_neighbours_references(write):
    values = [{"id": n, "split": part, "hypotheses": []} for n, part in [(1, "train"), (2, "test")]]
    with pytest.raises(FrustratingError, match=r"2 has no reference in .*2 lines for lists from 0"):
        read_nbest(write("lists", lines(values)), "train", references=write("r", "a\nb\n"))


def test_a_list_without_a_reference_leaves_the_others_theirs(write):
    lists = read_nbest(write("nbest", MOSES), references=write("r", "0 call home\n"))
    assert [each["reference"] for each in lists] == ["call home", None]
    lists[:1].check_references()
    with pytest.raises(FrustratingError, match="'1' has no reference"):
        lists.check_references()


@pytest.mark.parametrize("references", ["call home\ndial +44\n", "0 call home\n1 dial +44\n"])
def test_references_of_numbered_lists_serve_one_file(write, references):
    write("data/train.nbest", MOSES)
    folder = write("data/dev.nbest", MOSES).parent
    with pytest.raises(FrustratingError, match=r"is also in .*dev\.nbest, and .* can't serve both"):
        read_nbest(folder, references=write("truth", references))


@pytest.mark.parametrize(
    ("name", "references"),
    [("text", "c dial +44\na-b call home\n"), ("x.trn", "call home (a-b)\ndial +44 (c)\n")],
)
def test_kaldi_by_names_and_by_options(write, name, references):
    folder = kaldi_folder(write)
    write("utt2spk", "a-b a\nc c\n")
    named = {"acoustic_costs": folder / "ac_cost", "lm_costs": folder / "lm_cost"}
    by_options = read_nbest(folder / "words_text", references=write(name, references), **named)
    assert content(by_options) == content(read_nbest(folder)) == EXPECTED
    assert by_options.ids == ["a-b", "c"]


def test_files_named_by_options_are_not_read_as_lists(write):
    named = {"acoustic_costs": write("acwt", ACOUSTIC), "lm_costs": write("lmwt", LANGUAGE)}
    named["references"] = write("truth", "a-b call home\nc dial +44\n")
    assert content(read_nbest(write("text", KALDI).parent, **named)) == EXPECTED


def test_kaldis_alignments_are_not_read_as_lists(write):
    write("ali.1", "a-b-1 4 4 1 \n")
    with pytest.raises(FrustratingError, match=r"words_text:4: .* is also in .*ali\.1"):
        read_nbest(kaldi_folder(write))


@pytest.mark.parametrize("name", ["text", "ref.trn"])
def test_an_output_in_the_folder_is_not_taken_for_the_references(write, name):
    write(name, "call home (a-b)\ndial +44 (c)\n")
    write("hyp.trn", "call hum (a-b)\ndial +44 (c)\n")
    assert content(read_nbest(kaldi_folder(write, text="hyps"))) == EXPECTED


def test_what_is_overruled_or_unused_gets_a_warning(write, caplog):
    values = [each | {"split": "test"} for each in objects()]
    assert len(read_nbest(write("train.jsonl", lines(values)).parent, acoustic_scale=1)) == 2
    assert caplog.text.count("train.jsonl:") == 1
    assert "A field says test, but the file's name says train" in caplog.text
    assert "--acoustic-scale is unused" in caplog.text


def test_the_acoustic_scale_changes_the_first_best(write):
    folder = kaldi_folder(write, text="text")
    assert read_nbest(folder).first_best().tolist() == [0, 4]
    assert read_nbest(folder, acoustic_scale=1).first_best().tolist() == [2, 4]


def test_each_part_takes_the_files_named_for_it(write):
    for part in ("train", "dev"):
        folder = kaldi_folder(write, f"{part}/archives.1/")
        write(f"{part}/text", f"a-b {part}\nc (laughs)\n")
    for part in ("train", "dev"):
        assert read_nbest(folder.parents[1], part).references == [[part], ["(laughs)"]]


def test_parts_and_domains_from_fields_and_names(write):
    values = objects()
    values[0]["split"], values[1]["split"] = "validation", "train"
    assert read_nbest(write("all.jsonl", lines(values)), "dev").ids == [0]
    write("data/taxi.train.jsonl", lines(objects()))
    folder = write("data/bus.train.jsonl", lines(objects())).parent
    assert read_nbest(folder).domains == ["bus", "bus", "taxi", "taxi"]


def test_a_part_that_is_missing_or_given_for_only_some_lists(write):
    first, second = objects()
    with pytest.raises(FrustratingError, match="has no dev lists, only train"):
        read_nbest(write("a.jsonl", lines([first | {"split": "train"}])), "dev")
    with pytest.raises(FrustratingError, match=r"b\.jsonl:2: Some lists have a 'partition'"):
        read_nbest(write("b.jsonl", lines([first | {"split": "train"}, second])), "train")


def test_reranking_says_when_it_takes_training_lists_too(write, caplog):
    values = [
        each | {"split": part} for each, part in zip(objects(), ("train", "test"), strict=True)
    ]
    assert read_to_rerank(write("all.jsonl", lines(values)), ListOptions()).ids == [0, 1]
    assert "its train part is reranked too" in caplog.text


def test_companions_are_paths(write):
    with pytest.raises(FrustratingError, match="references must be a string or a path"):
        read_nbest(write("nbest", MOSES), references=["call home", "dial +44"])


def test_reranking_takes_the_test_part_and_ignores_the_folders_references(write):
    write("train.nbest", "7 ||| other ||| 0\n")
    write("test.ref", "one\ntwo\nthree\n")
    lists = read_to_rerank(write("test.nbest", MOSES).parent, ListOptions())
    assert lists.ids == ["0", "1"]
    assert lists[0]["reference"] is None


@pytest.mark.parametrize("score", ["NaN", "-Infinity", "1e999", "null", "true", '"1,5"', "[]"])
def test_a_score_that_is_not_finite_names_its_utterance(write, score):
    text = lines(objects()).replace("-0.5", score).replace('"id": 1', '"id": "u2"')
    with pytest.raises(FrustratingError, match=r"a\.jsonl:2: The utterance 'u2' .*finite"):
        read_nbest(write("a.jsonl", text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no N-best lists"),
        ("My lists\n" + MOSES, "a:1: Expected N-best lists"),
        (MOSES + "2 | x | 0\n", "a:6: Expected 'id"),
        (MOSES.replace("-2.5", "nan"), "a:2: The utterance '0' has the score 'nan'"),
        (MOSES + " ||| x ||| 0\n", "a:6: Expected 'id"),
        (KALDI, "has no scores"),
        ('{"id": "u", "tokens": ["a"]}', "a:1: Expected an N-best list"),
        ('{"id": "u", "hypotheses": ["ab"]}', "'u' has the hypothesis 'ab'. It needs a text and"),
        ('{"id": "u", "hypotheses": [{"text": 4, "score": 0.0}]}', "4, which is not a string"),
        ('{"id": [], "hypotheses": []}', "not a name or an integer"),
        ('{"id": "u", "split": "x", "hypotheses": []}', "not train, dev or test"),
        ('{"id": "u", "hypotheses": [', "a:1: This is not valid JSON"),
        pytest.param(
            f"0 ||| {'a ' * (MAX_HYPOTHESIS_TOKENS + 1)} ||| 0", "over 10,000 words", id="long"
        ),
    ],
)
def test_bad_lists_are_one_clear_error(write, text, message):
    with pytest.raises(FrustratingError, match=message):
        read_nbest(write("a", text))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ac_cost", ACOUSTIC.replace("c-1 5\n", ""), "text:5: The utterance 'c' has no cost"),
        ("lm_cost", LANGUAGE.replace("3 3", "3 inf"), "lm_cost:3: The utterance 'a-b' .* 'inf'"),
        ("lm_cost", LANGUAGE + "c-1 9\n", "lm_cost:6: .* already has another cost"),
        ("lm_cost", "key cost\n" + LANGUAGE, "lm_cost:1: Expected an utterance and a rank"),
        ("text", "a-b call home\n", "words_text:5: The utterance 'c' has no reference"),
        ("text", "c one\nc two\n", "text:2: The utterance 'c' already has another reference"),
        ("ref.trn", "call home (a-b)\ndial\n", r"ref.trn:2: Expected 'words \(id\)'"),
    ],
)
def test_bad_companions_are_one_clear_error(write, name, text, message):
    folder = kaldi_folder(write)
    write(name, text)
    with pytest.raises(FrustratingError, match=message):
        read_nbest(folder).check_references()


def other_scores(lists):
    return {name: scores.tolist() for name, scores in lists.other_scores.items()}


def test_kaldis_rescoring_archives(write):
    for name, text in {"acwt": ACOUSTIC, "lmwt.withlm": LANGUAGE, "lmwt.rnn": ACOUSTIC}.items():
        write(f"archives.1/{name}", text)
    lists = read_nbest(write("archives.1/words_text", KALDI).parent)
    assert lists.scores.tolist() == [-1, -2.5, -3, -4, -0.5]
    acoustic = [10, 5, 0, 20, 5]
    expected = {"acoustic_cost": acoustic, "lm_cost": [0, 2, 3, 2, 0], "lmwt.rnn": acoustic}
    assert other_scores(lists) == expected


@pytest.mark.parametrize("features", ["lm= -1 tm= 2 3", "lm: -1 tm: 2 3", "lm=-1 tm=2 3"])
def test_moses_components_are_kept(write, features):
    lists = read_nbest(write("nbest", f"0 ||| go ||| {features} ||| -4\n"))
    assert other_scores(lists) == {"lm": [-1], "tm_1": [2], "tm_2": [3]}


def test_other_scores_are_kept_but_not_those_from_the_reference(write):
    leaks = {"wer": 0.5, "numErrors": 1, "edit_distance": 1, "rank": 1, "final": True}
    hypothesis = {"text": "go", "score": -1, "LM score": -2, "scores": {"ctc": -3.5}, **leaks}
    lists = read_nbest(write("a.jsonl", lines([{"hypotheses": [hypothesis]}])))
    assert other_scores(lists) == {"lm_score": [-2], "ctc": [-3.5]}
