from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from seqeval import metrics as seqeval

from frustrating import span_f1
from frustrating.corpus.schemes import Scheme
from frustrating.errors import DataError
from frustrating.evaluation.scores import f1_of_counts, score_tags
from tests.oracles import spans_of, spell

TAGS = st.sampled_from(["O", "O", "B-a", "I-a", "B-b", "I-b", "B-x-y", "I-x-y"])
SCHEMES = st.sampled_from(["bio", "iob1", "iobes", "bilou"])


@st.composite
def taggings(draw):
    """Gold and predicted tags, ill-formed ones included, and domains."""
    token = st.tuples(TAGS, st.none() | TAGS)
    sentences = draw(st.lists(st.lists(token, min_size=1, max_size=6), min_size=1, max_size=8))
    gold = [[true for true, _ in sentence] for sentence in sentences]
    predicted = [[guess or true for true, guess in sentence] for sentence in sentences]
    assume(any(map(spans_of, gold)))
    return gold, predicted, [draw(st.sampled_from("xyz")) for _ in sentences]


@given(taggings())
def test_bio_scores_are_seqevals(tagging):
    gold, predicted, _ = tagging
    scores = score_tags(gold, predicted)
    report = seqeval.classification_report(gold, predicted, output_dict=True, zero_division=0)
    for name, counts in {**scores.slots, "micro avg": scores.total}.items():
        ours = [(rate or 0) / 100 for rate in (counts.precision, counts.recall, counts.f1)]
        assert [*ours, counts.support] == pytest.approx(list(report[name].values()))
    assert span_f1(gold, predicted) == pytest.approx(report["micro avg"]["f1-score"])


@given(taggings(), SCHEMES, SCHEMES)
def test_every_scheme_gives_the_oracles_counts(tagging, gold_scheme, predicted_scheme):
    gold, predicted, domains = tagging
    scores = score_tags(
        [spell(spans_of(tags), len(tags), gold_scheme) for tags in gold],
        [spell(spans_of(tags), len(tags), predicted_scheme) for tags in predicted],
        domains,
        Scheme(gold_scheme),
        Scheme(predicted_scheme),
    )
    expected, by_domain = [], {domain: Counter() for domain in domains}
    for true, guess, domain in zip(gold, predicted, domains, strict=True):
        true, guess = set(spans_of(true)), set(spans_of(guess))
        expected.append([len(true & guess), len(guess), len(true)])
        by_domain[domain].update(dict(enumerate(expected[-1])))
    assert scores.by_sentence.tolist() == expected
    assert scores.domains == {name: tuple(sums.values()) for name, sums in by_domain.items()}
    f1s = [200 * sums[0] / (sums[1] + sums[2]) for sums in by_domain.values() if sums[2]]
    assert scores.average == pytest.approx(np.mean(f1s))
    assert f1_of_counts(scores.by_sentence.sum(axis=0)) == pytest.approx(scores.micro)


def test_a_domain_without_gold_slots_is_left_out_of_the_average_only():
    scores = score_tags([["B-a"], ["O"]], [["B-a"], ["B-a"]], ["full", "empty"])
    assert scores.domains["empty"].f1 is None
    assert (scores.average, scores.micro) == (100, pytest.approx(200 / 3))


def test_tags_that_are_not_spans_get_accuracy():
    gold, predicted = [["NOUN", "NOUN", "VERB", "ADJ"]], [["NOUN", "NOUN", "VERB", "VERB"]]
    summary = score_tags(gold, predicted).to_dict()
    assert summary["accuracy"] == 75
    assert list(summary["tags"]) == ["ADJ", "NOUN", "VERB"]
    assert "f1" not in str(summary)
    with pytest.raises(DataError, match="aren't spans"):
        span_f1(gold, predicted)


def test_spans_beside_an_unknown_tag_are_not_judged():
    scores = score_tags([["B-a", None, "O", "O", "B-b"]], [["B-a", "I-a", "O", "O", "B-b"]])
    assert scores.total == (1, 1, 1)


def test_tags_must_line_up():
    with pytest.raises(DataError, match=r"y_pred\[0\] has 1"):
        score_tags([["O", "B-a"]], [["O"]])
