"""The plain reranker that people write: features in Counters, and weights in a dict.

It is the peer of the speed benchmark and the oracle of the tests. To be a fair peer, it counts
errors with rapidfuzz, extracts features once for all passes, and averages lazily.
"""

import json
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein


def prepare(utterance, daume=False):
    """Each hypothesis's W(1,2) features, score and errors."""
    reference, prepared = utterance["reference"].split(), []
    for hypothesis in utterance["hypotheses"]:
        words = hypothesis["text"].split()
        features = Counter(f"W(1) {word}" for word in words)
        features.update(f"W(2) {a} {b}" for a, b in pairwise(["<s>", *words, "</s>"]))
        if daume:
            features.update({f"{utterance['domain']}: {f}": n for f, n in features.items()})
        prepared.append((features, hypothesis["score"], Levenshtein.distance(reference, words)))
    return prepared


def read(path):
    with open(path, encoding="utf-8") as file:
        return [prepare(json.loads(line)) for line in file]


def scores_of(hypotheses, weights, score_weight):
    get, scores = weights.get, []
    for features, score, _ in hypotheses:
        total = 0
        for feature, count in features.items():
            total += get(feature, 0) * count
        scores.append(total + score_weight * score)
    return scores


def train(lists, score_weight, margin, passes, seed=0):
    """The averaged weights after each pass."""
    weights, early, visits = defaultdict(int), defaultdict(int), 0
    random = np.random.default_rng(seed)
    for _ in range(passes):
        for number in random.permutation(len(lists)):
            hypotheses = lists[number]
            scores = scores_of(hypotheses, weights, score_weight)
            errors = [errors for *_, errors in hypotheses]
            oracle = max(range(len(scores)), key=lambda n: (-errors[n], scores[n]))
            rival = max(range(len(scores)), key=lambda n: scores[n] + margin * errors[n])
            if errors[rival] > errors[oracle]:
                change = hypotheses[oracle][0].copy()
                change.subtract(hypotheses[rival][0])
                for feature, count in change.items():
                    weights[feature] += count
                    early[feature] += count * visits
            visits += 1
        yield {feature: weight - early[feature] / visits for feature, weight in weights.items()}


def count_errors(lists, weights, score_weight):
    chosen = (each[np.argmax(scores_of(each, weights, score_weight))] for each in lists)
    return sum(errors for *_, errors in chosen)
