import math
import random
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frustrating.clusters import brown
from frustrating.clusters.bigrams import Bigrams
from frustrating.clusters.brown import MAX_CLUSTERS, brown_clusters, greedy_merges
from frustrating.corpus.column import Column
from frustrating.errors import SettingError

texts = st.lists(st.lists(st.sampled_from("abcdefghij"), max_size=12), min_size=1, max_size=8)


def column(sentences):
    return Column.of(sentences, "sentences")


def zipf_text(seed, n_words, n_sentences):
    """Sentences whose words range from frequent to rare, and depend on the word before."""
    rng = random.Random(seed)
    weights = [1 / rank**1.3 for rank in range(1, n_words + 1)]
    sentences = []
    for _ in range(n_sentences):
        ranks = rng.choices(range(n_words), weights, k=rng.randint(2, 12))
        sentences.append([f"w{rank ^ (before % 3)}" for before, rank in pairwise(ranks)])
    return sentences


def information(word_pairs, class_of):
    """The number of pairs times the mutual information of their classes, by its definition."""
    pairs, lefts, rights = Counter(), Counter(), Counter()
    for (left, right), count in word_pairs.items():
        left, right = class_of.get(left, "waiting"), class_of.get(right, "waiting")
        pairs[left, right] += count
        lefts[left] += count
        rights[right] += count
    total = pairs.total()
    return sum(n * math.log(n * total / (lefts[a] * rights[b])) for (a, b), n in pairs.items())


def assert_each_merge_is_best(sentences, k, min_count=1):
    bigrams = Bigrams.of(column(sentences), min_count)
    words = bigrams.words
    word_pairs = Counter(pair for tokens in sentences for pair in pairwise([None, *tokens, None]))
    del word_pairs[None, None]
    class_of = {None: "boundary"} | {word: rank for rank, word in enumerate(words[:k])}

    def merged(kept, absorbed):
        return {word: kept if label == absorbed else label for word, label in class_of.items()}

    merges = greedy_merges(bigrams, k).tolist()
    assert len(merges) == len(words) - 1
    for rank, (kept, absorbed) in enumerate(merges, k):
        if rank < len(words):
            class_of[words[rank]] = rank
        clusters = sorted(set(class_of.values()) - {"boundary"})
        left = {pair: information(word_pairs, merged(*pair)) for pair in combinations(clusters, 2)}
        assert left[kept, absorbed] == pytest.approx(max(left.values()), rel=0, abs=1e-4)
        class_of = merged(kept, absorbed)


@given(texts, st.integers(1, 11))
def test_each_merge_of_a_tiny_text_keeps_the_most_information(sentences, k):
    assert_each_merge_is_best([*sentences, ["a"]], k)


@pytest.mark.parametrize("seed", range(12))
def test_each_merge_is_best_when_rare_words_skip_the_search(seed):
    assert_each_merge_is_best(zipf_text(seed, 60, 150), k=3 + seed % 6, min_count=1 + seed % 3)


def test_each_merge_is_best_with_counts_beyond_the_table(monkeypatch):
    monkeypatch.setattr(brown, "_TABLE_SIZE", 8)
    assert_each_merge_is_best(zipf_text(0, 40, 200), k=6)


@given(texts, st.integers(2, 11), st.integers(1, 3))
def test_paths_are_the_leaves_of_a_full_binary_tree(sentences, k, min_count):
    paths = brown_clusters(column(sentences), k, min_count=min_count)
    counts = Counter(word for tokens in sentences for word in tokens)
    kept = [word for word in counts if counts[word] >= min_count]
    assert list(paths) == sorted(kept, key=lambda word: (-counts[word], word))
    leaves = sorted(set(paths.values()))
    assert len(leaves) == min(k, len(kept))
    assert not any(later.startswith(leaf) for leaf, later in pairwise(leaves))
    assert len(leaves) < 2 or sum(2 ** -len(leaf) for leaf in leaves) == 1


def test_words_used_alike_share_a_cluster_and_similar_clusters_a_prefix():
    days, cities = ["monday", "friday", "sunday"], ["paris", "oslo", "lima"]
    sentences = [["fly", "to", city, "on", day] for city in cities for day in days]
    sentences += [[*start, "from", city] for city in cities for start in (["fly"], [])]
    paths = brown_clusters(column(sentences), 6)
    assert len({paths[day] for day in days}) == len({paths[city] for city in cities}) == 1
    assert paths["monday"] != paths["paris"]
    assert paths["to"] != paths["from"]
    assert paths["to"][:-1] == paths["from"][:-1]


def test_sentence_boundaries_are_context():
    sentences = [["a", "x", "x"], ["b", "x", "x"], ["x", "x", "y"], ["x", "x", "z"]]
    paths = brown_clusters(column(sentences * 3), 3)
    assert paths["a"] == paths["b"] != paths["y"] == paths["z"]


def test_the_order_of_sentences_and_of_types_does_not_matter():
    sentences = zipf_text(1, 300, 300)
    expected = list(brown_clusters(column(sentences), 20).items())
    shuffled = column(random.Random(0).sample(sentences, len(sentences)))
    assert list(brown_clusters(shuffled, 20).items()) == expected
    assert list(brown_clusters(shuffled.renamed(shuffled.types), 20).items()) == expected


@pytest.mark.parametrize(
    ("sentences", "k", "expected"),
    [
        ([], 5, {}),
        ([[], []], 5, {}),
        ([["a", "a"]], 5, {"a": "0"}),
        ([["b", "a"], []], 5, {"a": "0", "b": "1"}),
        ([["b", "a"]], 1, {"a": "0", "b": "0"}),
    ],
)
def test_tiny_inputs(sentences, k, expected):
    assert brown_clusters(column(sentences), k) == expected


def test_types_that_never_occur_get_no_cluster():
    sentences = Column(["unused", "a"], np.array([1], np.int32), np.array([0, 1]))
    assert brown_clusters(sentences, 2) == {"a": "0"}


def test_pausing_for_progress_changes_nothing(monkeypatch):
    sentences = column(zipf_text(2, 100, 200))
    expected = brown_clusters(sentences, 8)
    monkeypatch.setattr(brown, "_PAIRS_PER_CALL", 1)
    reports = []
    assert brown_clusters(sentences, 8, progress=lambda *report: reports.append(report)) == expected
    total = len(expected) + 7
    assert reports == [(done, total) for done in range(1, total + 1)]


@pytest.mark.parametrize(
    ("k", "min_count"), [(0, 1), (MAX_CLUSTERS + 1, 1), (2.5, 1), ("3", 1), (3, 0), (3, None)]
)
def test_bad_settings_are_refused(k, min_count):
    with pytest.raises(SettingError, match=r"must be a whole number|5,000 at most"):
        brown_clusters(column([["a"]]), k, min_count=min_count)
