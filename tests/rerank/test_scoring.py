"""Word errors against jiwer, and the matched-pairs test against NIST's own program."""

import random
import re
import shutil
import subprocess

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating import read_nbest
from frustrating.cli.rerank.apply import WRITERS
from frustrating.rerank import lists as lists_module
from frustrating.rerank.readers.json_lists import lists_of
from frustrating.rerank.wer import count_errors, matched_pairs

texts = st.lists(st.sampled_from(["a", "A", "b", "ab", "ç", "+44", "語"]), max_size=6).map(" ".join)


def jiwer_errors(reference, hypothesis):
    output = jiwer.process_words(reference, hypothesis)
    return output.substitutions + output.insertions + output.deletions


@given(st.lists(st.tuples(texts.filter(bool), st.lists(texts, min_size=1, max_size=3)), min_size=1))
def test_errors_agree_with_jiwer(data):
    references = [reference for reference, _ in data]
    lists = lists_of([[(text, 0.0) for text in own] for _, own in data], references)
    errors = count_errors(lists, marked=False)
    assert errors.counts.tolist() == [jiwer_errors(r, text) for r, own in data for text in own]
    expected = 100 * jiwer.wer(references, [own[0] for _, own in data])
    assert errors.rate(lists.first_best()) == pytest.approx(expected)


def test_batches_change_nothing(sample, monkeypatch):
    whole = count_errors(sample["dev"], marked=False)
    monkeypatch.setattr(lists_module, "_BATCH_TOKENS", 100)
    assert count_errors(sample["dev"], marked=False).counts.tolist() == whole.counts.tolist()


def test_marks_are_joined_only_when_asked():
    hypotheses = ["ev +ler +de kal", "ev +ler kal", "+ler + kal"]
    lists = lists_of([[(text, 0.0) for text in hypotheses]], ["evler +de kal"])
    assert count_errors(lists, marked=True).counts.tolist() == [0, 1, 2]
    assert count_errors(lists, marked=False).counts.tolist() == [2, 2, 2]


def test_accents_are_equal_however_they_are_encoded():
    lists = lists_of([[("cafe\u0301 café", 0.0)]], ["café cafe\u0301"])
    assert count_errors(lists, marked=False).counts.tolist() == [0]


def test_the_oracle_is_the_best_scored_of_the_least_wrong():
    lists = lists_of([[("x y", 0.0), ("a x", -2.0), ("x b", -1.0)]], ["a b"])
    assert count_errors(lists, marked=False).oracles(lists).tolist() == [2]


def test_two_right_words_in_a_row_part_segments():
    reference = list("abcdefg")
    one_between, two_between = list("xbxdefg"), list("xbcxefg")
    assert matched_pairs([reference], [reference], [one_between])[:2] == (1, 2.0)
    assert matched_pairs([reference], [reference], [two_between])[:2] == (2, 1.0)
    assert matched_pairs([reference], [list("abxcdefg")], [list("abcdxefg")])[:2] == (2, 0.0)


def test_equal_systems_and_equal_gains():
    assert matched_pairs([["a"]] * 9, [["x"]] * 9, [["x"]] * 9) == (9, 0, 0, 1)
    assert matched_pairs([["a"]] * 9, [["a"]] * 9, [["x"]] * 9).z == 3


@pytest.mark.skipif(not shutil.which("sctk"), reason="NIST's sctk is not installed")
def test_mapsswe_agrees_with_sctk(tmp_path):
    chance = random.Random(0)

    def garbled(words, rate):
        options = ([[word], ["x"], [], [word, "y"]] for word in words)
        chosen = (chance.choices(each, [1 - rate, *[rate / 3] * 3])[0] for each in options)
        return [word for words in chosen for word in words]

    references = [[f"w{n}" for n in range(chance.randint(1, 12))] for _ in range(400)]
    system, baseline = ([garbled(words, rate) for words in references] for rate in (0.1, 0.2))
    for name, sentences in {"ref": references, "system": system, "baseline": baseline}.items():
        lines = (WRITERS["trn"](f"s_{n}", " ".join(words)) for n, words in enumerate(sentences))
        (tmp_path / name).write_text("\n".join(lines) + "\n")

    def sctk(line, stdin=None):
        return subprocess.check_output(["sctk", *line.split()], cwd=tmp_path, input=stdin)

    align = "sclite -r ref trn -h {} trn -i spu_id -o sgml stdout -f 0"
    aligned = sctk(align.format("baseline")) + sctk(align.format("system"))
    report = sctk("sc_stats -p -t mapsswe -v -n -", aligned).decode()
    segments, z = re.search(r"# segs: (\d+).*Z Stat: (\S+)\)", report).groups()
    ours = matched_pairs(references, system, baseline)
    assert ours.segments == pytest.approx(int(segments), rel=0.01)
    assert ours.z == pytest.approx(float(z), rel=0.02)


def test_the_published_figures_on_dstc2(public_data):
    folder = public_data / "nbest" / "dstc2"
    files = (folder / "mapsswe" / f"{name}.trn" for name in ("ref", "reranked", "onebest"))
    sides = [[line.split()[:-1] for line in file.read_text().splitlines()] for file in files]
    assert matched_pairs(*sides)[:3] == pytest.approx((2820, 0.273, 18.457), rel=0.01)
    lists = read_nbest(folder, "test")
    errors = count_errors(lists, marked=False)
    rates = [errors.rate(lists.first_best()), errors.rate(errors.oracles(lists))]
    assert rates == pytest.approx([34.78, 23.93], abs=0.005)
