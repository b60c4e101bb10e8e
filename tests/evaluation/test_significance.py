from itertools import product

import numpy as np
import pytest

from frustrating.evaluation.scores import f1_of_counts
from frustrating.evaluation.significance import paired_gains

SPANS_A_SENTENCE = 1.5


def simulate(random, recalls):
    """Two systems' counts, from each one's recall in each sentence (2, sentences).

    Both put one wrong span where they miss one, so F1 is recall. They fail together in half the
    sentences, as real systems do.
    """
    support = random.poisson(SPANS_A_SENTENCE, recalls.shape[1])
    together = support * (random.random(len(support)) < recalls)
    correct = np.where(
        random.random(len(support)) < 0.5, together, random.binomial(support, recalls)
    )
    return [np.stack([found, support, support], axis=1) for found in correct]


def test_intervals_cover_the_true_gain_95_times_in_100():
    random, groups = np.random.default_rng(0), np.repeat([0, 1], [150, 450])
    recalls = np.array([[0.8, 0.7], [0.65, 0.68]])[:, groups]
    truths = [15, 2, (15 + 2) / 2, (15 + 3 * 2) / 4]  # each group, the average, and micro
    covered = []
    for seed in range(500):
        gains = paired_gains(*simulate(random, recalls), f1_of_counts, groups, seed, 500)
        found = [*gains.groups, gains.average, gains.micro]
        covered.append([g.low <= truth <= g.high for g, truth in zip(found, truths, strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


def test_on_20_sentences_they_cover_it_about_90_times():
    random, recalls = np.random.default_rng(0), np.repeat([[0.8], [0.65]], 20, axis=1)
    gains = [
        paired_gains(*simulate(random, recalls), f1_of_counts, None, seed, 500).micro
        for seed in range(500)
    ]
    assert np.mean([gain.low <= 15 <= gain.high for gain in gains]) == pytest.approx(0.9, abs=0.04)


def test_equally_good_systems_differ_at_most_5_times_in_100():
    random, recalls = np.random.default_rng(0), np.full((2, 200), 0.7)
    found = [
        paired_gains(*simulate(random, recalls), f1_of_counts, None, seed, 500).micro.is_significant
        for seed in range(500)
    ]
    assert 0.01 < np.mean(found) < 0.065


def test_a_system_against_itself():
    counts, _ = simulate(np.random.default_rng(0), np.full((2, 90), 0.7))
    gains = paired_gains(counts, counts, f1_of_counts, np.arange(90) % 3)
    assert {*gains.groups, gains.average, gains.micro} == {(0, 0, 0, 1)}


def test_p_is_that_of_all_swaps_for_any_metric():
    def error_rate(counts):
        return counts[..., 0] / counts[..., 1]

    words = [5, 3, 8, 4, 4, 4, 6, 2]
    errors = np.array([[1, 0, 2, 0, 0, 0, 3, 1], [2, 1, 2, 1, 1, 2, 1, 1]])
    differences = errors[0] - errors[1]
    swapped = [abs(differences @ signs) for signs in product([1, -1], repeat=len(words))]
    system, baseline = (np.stack([row, words], axis=1) for row in errors)
    gain = paired_gains(system, baseline, error_rate, resamples=20_000).micro
    assert gain.gain == pytest.approx(-4 / 36)
    assert gain.p == pytest.approx(np.mean(np.array(swapped) >= 4), abs=0.015)


def test_the_seed_matters_and_the_order_of_sentences_does_not():
    system, baseline = simulate(np.random.default_rng(0), np.full((2, 90), 0.7))
    gains = paired_gains(system, baseline, f1_of_counts, seed=1)
    assert gains == paired_gains(system[::-1], baseline[::-1], f1_of_counts, seed=1)
    assert gains != paired_gains(system, baseline, f1_of_counts, seed=2)


def test_groups_with_little_or_nothing_to_score():
    system = np.array([[1, 1, 1], [0, 0, 0], [0, 1, 0]])
    baseline = np.array([[0, 0, 1], [0, 0, 0], [0, 0, 0]])
    gains = paired_gains(system, baseline, f1_of_counts, np.array([0, 0, 1]))
    assert gains.groups == [(100, 0, 100, 1), None]
    assert gains.average == gains.groups[0]
    nothing = paired_gains(system[2:], baseline[2:], f1_of_counts)
    assert nothing == ([None], None, None)


def test_a_group_without_sentences_has_no_gain():
    system, baseline = np.array([[1, 1, 1]] * 4), np.array([[0, 1, 1], [1, 1, 1]] * 2)
    gains = paired_gains(system, baseline, f1_of_counts, np.array([0, 0, 2, 2]))
    assert [gain and gain.gain for gain in gains.groups] == [50, None, 50]
    assert gains.average.gain == gains.micro.gain == 50
