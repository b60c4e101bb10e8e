import numpy as np
import pytest

from frustrating import Corpus, Tagger


def noisy(seed, domains, noise, flip_in=()):
    """Words 0 to 19 are slots and 20 to 39 aren't, except in the domains `flip_in`."""
    rng = np.random.default_rng(seed)
    words, names = rng.integers(40, size=400), rng.choice(domains, 400).tolist()
    is_slot = (words < 20) ^ (rng.random(400) < noise) ^ np.isin(names, flip_in)
    return Corpus.of([[f"w{w}"] for w in words], [["B-x" if s else "O"] for s in is_slot], names)


def tuned(train, dev, mode="daume", **options):
    tagger = Tagger(mode, features="bias\nlower[0]", tune=True, **options)
    return tagger.fit(train.tokens, train.tags, train.domains, dev=dev)


def test_a_penalty_that_is_too_strong_is_lowered(train, test):
    options = {"features": "plain", "c2": 9}
    before = Tagger(**options).fit(train.tokens, train.tags, train.domains)
    after = Tagger(**options, tune=True).fit(train.tokens, train.tags, train.domains)
    [chosen] = after.model_.about["tuned"]
    assert chosen["c2"] < 9
    assert after.score(test.tokens, test.tags, test.domains) > 0.1 + before.score(
        test.tokens, test.tags, test.domains
    )
    again = Tagger(features="plain", c2=chosen["c2"], c2_domain=chosen["c2_domain"])
    assert again.fit(train.tokens, train.tags, train.domains).loss_ == after.loss_


def test_the_domains_penalty_follows_how_much_they_agree():
    def ratio(noise, flip_in):
        domains = list("abcd")
        tagger = tuned(noisy(0, domains, noise, flip_in), noisy(1, domains, 0, flip_in))
        [chosen] = tagger.model_.about["tuned"]
        return chosen["c2_domain"] / chosen["c2"]

    assert ratio(0.2, flip_in=[]) > 1 >= ratio(0, flip_in=["a"])


def test_noadapt_tunes_each_domain_on_its_own_dev(train, test):
    def chosen(dev):
        tagger = Tagger("noadapt", features="plain", tune=True)
        about = tagger.fit(train.tokens, train.tags, train.domains, dev=dev).model_.about
        return {each["domains"][0]: (each["c2"], each["c2_domain"]) for each in about["tuned"]}

    everything = chosen(test)
    assert len(everything) == 6
    assert {own for _, own in everything.values()} == {None}
    assert (
        chosen(test.take(np.flatnonzero(np.array(test.domains) == "places")))["places"]
        == everything["places"]
    )


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_too_little_data_keeps_the_defaults(mode):
    tagger = tuned(Corpus.of([["a"], ["b"]], [["B-x"], ["O"]], ["p", "q"]), None, mode)
    assert {each["c2"] for each in tagger.model_.about["tuned"]} == {1.0}


def test_unknown_dev_tags_are_not_counted_against_a_prediction(train, test):
    def chosen(dev):
        tagger = Tagger(features="plain", tune=True, max_iterations=20)
        return tagger.fit(train.tokens, train.tags, train.domains, dev=dev).model_.about["tuned"]

    tags = [each if number < 20 else [None] * len(each) for number, each in enumerate(test.tags)]
    assert chosen(Corpus.of(test.tokens, tags, test.domains)) == chosen(test.take(np.arange(20)))
