"""Best paths, marginals, n-best lists and span probabilities against a list of all legal paths."""

import tracemalloc
from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from frustrating import CRF, FrustratingError, Tagger
from frustrating.corpus.column import Column
from frustrating.corpus.schemes import Scheme
from frustrating.crf.problem import View, Weights
from frustrating.crf.scoring import BusyAttributes, ViewScorer, score_tokens
from frustrating.features.marks import HIDDEN
from frustrating.features.matrix import TokenFeatures
from frustrating.kernels.sparse import single_entries
from frustrating.model.decoding import Decoder, Scored
from frustrating.model.grammar import States
from tests.oracles import is_legal, spans_of, spell

PREFIXES = {"bio": "BI", "iob1": "BI", "iobes": "BIES", "bilou": "BILU"}


def tags_of(scheme):
    return ["O", *(f"{prefix}-{slot}" for slot in "xy" for prefix in PREFIXES[scheme])]


def random_case(rng, length, inner, outer, spread):
    """A decoder, the tokens' scores, and the score of each legal tag list."""
    labels = tags_of(inner)
    emissions = rng.normal(0, spread, (length, 2, len(labels)))
    transitions = rng.normal(0, spread, (len(labels),) * 2)
    weights = Weights.sorted(
        length, *np.indices(emissions.shape).reshape(3, -1), emissions.ravel(), transitions
    )
    view = View(np.array([0, 1], np.int32), np.arange(len(labels), dtype=np.int32))
    states = States.translating(labels, Scheme(inner), Scheme(outer))
    scores = {}
    for tags in product(tags_of(outer), repeat=length):
        if is_legal(tags, outer):
            path = [labels.index(label) for label in spell(spans_of(tags), length, inner)]
            scores[tags] = emissions.sum(axis=1)[range(length), path].sum()
            scores[tags] += sum(transitions[pair] for pair in pairwise(path))
    features = TokenFeatures(length, single_entries(np.arange(length)))
    emitted = score_tokens(
        ViewScorer.of(weights, view, BusyAttributes.of(weights, [view])), features
    )
    return Decoder(transitions, view, states, Scheme(outer)), emitted, scores


@given(
    st.integers(0, 2**32),
    st.integers(1, 4),
    st.sampled_from(["bio", "bilou"]),
    st.sampled_from(list(PREFIXES)),
    st.sampled_from([1.0, 5.0, 3000.0]),
    st.booleans(),
    st.sampled_from([0, 0, 1, 3]),
)
def test_everything_agrees_with_enumeration(seed, length, inner, outer, spread, pinning, n_hidden):
    rng = np.random.default_rng(seed)
    decoder, emitted, scores = random_case(rng, length, inner, outer, spread)
    some_path = list(scores)[rng.integers(len(scores))]
    pins = [tag if pinning and rng.random() < 0.4 else None for tag in some_path]
    scores = {
        tags: score
        for tags, score in scores.items()
        if all(pin in (None, tag) for pin, tag in zip(pins, tags, strict=True))
    }
    flags = rng.permutation([0] * length + [HIDDEN] * n_hidden)
    scored = Scored(emitted, np.array([0, length]), Column.of([pins], "pins", unknown=True), flags)
    shown, length = np.flatnonzero(flags == 0).tolist(), len(flags)

    def with_marks(tags):
        spans = [(slot, shown[start], shown[end - 1] + 1) for slot, start, end in spans_of(tags)]
        return tuple(spell(spans, length, outer))

    scores = {with_marks(tags): score for tags, score in scores.items()}
    chances = dict(zip(scores, softmax(list(scores.values())), strict=True))
    ranked = sorted(scores, key=scores.get, reverse=True)

    arguments = scored, np.array([0, length])
    [analysis] = decoder.analyse(*arguments)
    assert [analysis.tags] == decoder.predict(*arguments) == [list(ranked[0])]
    assert analysis.spans == spans_of(ranked[0])
    assert analysis.score == pytest.approx(scores[ranked[0]])

    for n in (1, 3, 1000):
        paths, probabilities = zip(*analysis.n_best(n), strict=True)
        assert list(map(tuple, paths)) == ranked[:n]
        assert probabilities == pytest.approx([chances[tags] for tags in ranked[:n]], abs=1e-9)

    of_tag, of_span = defaultdict(float), defaultdict(float)
    for tags, chance in chances.items():
        for key in enumerate(tags):
            of_tag[key] += chance
        for span in spans_of(tags):
            of_span[span] += chance
    for token, marginals in enumerate(analysis.marginals()):
        assert marginals == pytest.approx(
            {tag: of_tag[token, tag] for tag in tags_of(outer)}, abs=1e-9
        )
    for span in product("xyz", range(length), range(length + 1)):
        if span[1] < span[2]:
            assert analysis.span_probability(*span) == pytest.approx(of_span[span], abs=1e-9)


def test_a_domain_can_be_held_to_its_own_slots(train):
    daume = Tagger(labels="domain").fit(train)
    own = {
        tag[2:]
        for tags, d in zip(train.tags, train.domains, strict=True)
        if d == "taxi"
        for tag in tags
    }
    sentence = ["text", "Anna", "that", "I", "am", "late"]
    [marginals] = daume.predict_marginals([sentence], "taxi")
    assert {tag[2:] for token in marginals for tag, p in token.items() if p} == own
    assert all(list(token) == daume.classes_ for token in marginals)
    [paths] = daume.predict_n_best([sentence], 50, "taxi")
    assert {tag[2:] for tags, _ in paths for tag in tags} <= own


def test_pins_that_cannot_hold_are_errors(daume):
    sentences = [["call", "home"]] * 2
    with pytest.raises(FrustratingError, match="Sentence 1: no legal tag sequence"):
        daume.predict(sentences, "communication", pinned=[[None, "O"], ["O", "I-contact_name"]])
    with pytest.raises(FrustratingError, match=r"Sentence 1.*Did you mean 'B-contact_name'"):
        daume.predict(sentences, "communication", pinned=[[None, None], [None, "B-contactname"]])
    with pytest.raises(FrustratingError, match=r"pinned\[0\] has 1"):
        daume.predict(sentences, "communication", pinned=[[None], [None]])


@pytest.mark.parametrize("scheme", PREFIXES)
def test_output_is_legal_even_on_nonsense(train, scheme):
    tags = [spell(spans_of(each), len(each), scheme) for each in train.tags]
    tagger = Tagger("union", c2=0.01, max_iterations=30).fit(train.tokens, tags)
    rng = np.random.default_rng(0)
    nonsense = [rng.choice(train.tokens.types, 6) for _ in range(300)]
    predicted = tagger.predict(nonsense)
    assert all(is_legal(each, scheme) for each in predicted)
    assert sum(map(len, map(spans_of, predicted))) > 100


def test_spans_come_with_their_probability(daume):
    [[span]] = daume.predict_spans([["call", "home"]], "communication")
    [[(tags, probability)]] = daume.predict_n_best([["call", "home"]], 1, "communication")
    assert (span[:3], tags) == (("contact_name", 1, 2), ["O", "B-contact_name"])
    assert 0.5 < probability <= span.probability < 1


def test_tagging_takes_no_memory_for_each_domain_and_label():
    X = [[[f"w{n}", f"v{n % 7}", f"u{n % 5}"]] for n in range(300)]
    y, domains = [[f"tag{n % 150}"] for n in range(300)], list(map(str, range(300)))
    crf = CRF(max_iterations=2).fit(X, y, domains=domains)
    crf.predict_marginals(X[:1], domains[:1])
    tracemalloc.start()
    crf.predict_n_best(X, 2, domains)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000  # a decoder for each domain would be 100 MB
