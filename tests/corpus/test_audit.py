import pytest

from frustrating.corpus.audit import audit
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.summary import Sizes, summarize


def corpus(*rows):
    """Each row is a domain, then words, each with `/tag` unless it is O. `/?` is unknown."""
    pairs = [[(word + "/O").split("/")[:2] for word in row.split()[1:]] for row in rows]
    tokens = [[word for word, _ in row] for row in pairs]
    tags = [[None if tag == "?" else tag for _, tag in row] for row in pairs]
    return Corpus.of(tokens, tags, [row.split()[0] for row in rows])


def kinds(**parts):
    return {finding.kind: finding.count for finding in audit(parts)}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["d a/B-x b/I-x", "e a b/B-x"], {}),
        (["d a/B-x", "d b/B-x", "d c d/I-x e/I-y"], {"malformed_spans": 1}),
        (["d a/S-x", "d b/B-x c"], {"malformed_spans": 1}),
        (["d a/B-x", "d b/? c/I-x", "d a/?"], {}),
        (["d a/B-city b/B-City"], {"similar_labels": 1}),
        (["d a/B-artist b/B-aritst"], {"similar_labels": 1}),
        (["d a/B-date b/B-rate c/B-stop_1 d/B-stop_2"], {}),
        (["weather a", "wether b"], {"similar_domains": 1}),
        (["d a/B-x", "d A", "d a/B-y"], {"conflicting_tags": 1}),
        (["d", "d" + " a" * 1001], {"empty_sentences": 1, "long_sentences": 1}),
    ],
)
def test_findings_within_a_part(rows, expected):
    assert kinds(all=corpus(*rows)) == expected


def test_findings_between_parts():
    train = corpus("d a/B-x", "e b/B-y")
    test = corpus("d A/B-x", "d c/B-y", "f c/B-z")
    expected = {"unseen_domains": 1, "unseen_slots": 1, "seen_in_train": 1}
    assert kinds(train=train, test=test) == expected


def test_sizes():
    parts = {"train": corpus("d a/B-x b a", "e b"), "test": corpus("d c/B-y")}
    domains, total = summarize(parts)
    assert domains == {
        "d": Sizes(2, {"train": 1, "test": 1}, 2),
        "e": Sizes(0, {"train": 1, "test": 0}, 1),
    }
    assert total == Sizes(2, {"train": 2, "test": 1}, 2)
