import copy
import logging
import re

import numpy as np
import pytest

torch = pytest.importorskip("torch")


from frustrating import FrustratingError, Tagger
from frustrating.adaptation import modes_with
from frustrating.neural.learner import Design, Learner
from frustrating.options.tagger import TaggerOptions
from frustrating.training.recipe import Recipe
from frustrating.training.words import WordExamples


def weights(tagger, part=0):
    return tagger.model_.submodels[part].scorer.network.state_dict()


def started(corpus, mode, weights):
    recipe = Recipe.of(TaggerOptions(mode, ignore_case=True, hidden_size=4))
    coded = WordExamples(corpus, weights, recipe).coded()
    return coded, Learner(coded, recipe.options, Design())


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in {*first, *second})


@pytest.mark.parametrize("mode", ["1d-e", "1d-l", "kd-e", "kd-l"])
def test_a_batch_moves_nothing_that_another_domain_owns(train, mode):
    coded, learner = started(train, mode, np.ones(len(train)))
    learner.epoch(lambda done, total: None)  # so that every domain has momentum

    def snapshot():
        """Each domain's parameters with Adam's moments and step counts, then the shared ones."""
        optimisers = [*learner.own_optimisers, learner.shared_optimisers[-1]]
        modules = [*learner.network.own, learner.network.shared]
        return [
            {
                (name, kind): copy.deepcopy(value)
                for name, parameter in module.items()
                for kind, value in ({"value": parameter.data} | optimiser.state[parameter]).items()
            }
            for module, optimiser in zip(modules, optimisers, strict=True)
        ]

    before = snapshot()
    learner.step(np.flatnonzero(coded.view_ids == 1)[:8])
    assert all(state["top", "exp_avg"].any() for state in before)
    moved = [n for n, pair in enumerate(zip(before, snapshot(), strict=True)) if not same(*pair)]
    assert moved == [1, len(coded.domains)]
    for batches in (learner.batches(), learner.batches()):
        assert all(len(set(coded.view_ids[batch])) == 1 for batch in batches)
        assert sorted(np.concatenate(batches)) == list(range(len(train)))


def test_the_unadapted_model_of_a_domain_owes_nothing_to_the_others(train, quick):
    first = min(train.domains)
    fewer = train.take(
        np.flatnonzero([d == first or n % 9 == 0 for n, d in enumerate(train.domains)])
    )
    assert same(weights(quick("lstm", epochs=1)), weights(quick("lstm", fewer, epochs=1)))


def test_the_seed_alone_decides_the_model(train, quick):
    backwards, state = train.take(np.arange(len(train))[::-1]), torch.get_rng_state()
    threads, model = torch.get_num_threads(), weights(quick(epochs=1))
    assert same(model, weights(quick(corpus=backwards, epochs=1)))
    assert not same(model, weights(quick(seed=1, epochs=1)))
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


def test_it_learns_the_sample_and_tells_domains_apart(kd_l, test):
    assert kd_l.score(test.tokens, test.tags, test.domains) > 0.7
    assert [span.label for span in kd_l.tag("Call home", "communication")] == ["contact_name"]
    assert [span.label for span in kd_l.tag("Drive home", "places")] == ["place_type"]


def test_training_stops_by_dev_and_keeps_the_best(train, dev, caplog):
    few = train.take(np.arange(0, len(train), 8))
    with caplog.at_level(logging.DEBUG, "frustrating"):
        tagger = Tagger("1d-e", hidden_size=8, learning_rate=0.05, n_jobs=1)
        tagger.fit(few.tokens, few.tags, few.domains, dev=dev)
    scores = list(map(float, re.findall(r"dev F1 ([\d.]+)", caplog.text)))
    assert len(scores) - 1 - np.argmax(scores) == Design().patience
    assert 100 * tagger.score(dev.tokens, dev.tags, dev.domains) == pytest.approx(
        max(scores), abs=0.01
    )


@pytest.mark.parametrize("mode", modes_with(backend="lstm"))
def test_tiny_partly_labelled_data_without_dev(mode):
    X = [["call", "ann", "now"], ["to", "oslo"], []]
    y = [["O", "U-name", None], ["O", "U-city"], []]
    tagger = Tagger(mode, hidden_size=4, epochs=30, learning_rate=0.05, dropout=0, n_jobs=1)
    first, second, empty = tagger.fit(X, y, ["a", "b", "b"]).predict(X, ["a", "b", "b"])
    assert (first[:2], second, empty) == (["O", "U-name"], ["O", "U-city"], [])
    assert tagger.predict([[]], "a") == [[]]


def test_vectors_speak_for_words_that_training_never_saw(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "vectors.txt"
    words = ["".join(rng.choice(list("abcdefgh"), 8)) for _ in range(200)]
    values = rng.normal(0, 0.3, (200, 60)) + np.arange(200)[:, None] % 2 - 0.5
    path.write_text(
        "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, values, strict=True))
    )
    X, y = [[word] for word in words], [["B-odd" if n % 2 else "O"] for n in range(200)]
    tagger = Tagger("kd-l", paper=True, vectors=path, epochs=60, n_jobs=1).fit(X[:100], y[:100])
    assert tagger.predict(X[100:]) == y[100:]
    network = tagger.model_.submodels[0].scorer.network
    assert network.shape[1:4] == (60, 100, 1)
    assert not network.shared["transitions"].any()


def test_a_sentence_too_long_to_train_on_is_refused():
    with pytest.raises(FrustratingError, match="20,000 tokens at most"):
        Tagger("kd-l").fit([["a"] * 20_001], [["B-x"] * 20_001])


def test_dev_is_never_learned_from(train, dev):
    tagger = Tagger("kd-e", hidden_size=4, epochs=1, n_jobs=1)
    models = [
        weights(tagger.fit(train.tokens, train.tags, train.domains, dev=each))
        for each in (dev, dev.take(np.arange(5)))
    ]
    assert same(*models)


@pytest.mark.parametrize("weights", [[0.7] * 24, [1] * 23 + [0.9], [1e300] * 24])
def test_like_weights_give_each_sentence_one_turn(train, weights):
    _, learner = started(train.take(np.arange(24)), "kd-e", np.array(weights, float))
    assert sum(map(len, learner.batches())) == 24


@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode])
def test_it_trains_where_autograd_is_off(quick, context):
    with context():
        inside = weights(quick("1d-e", epochs=1))
    assert same(inside, weights(quick("1d-e", epochs=1)))


@pytest.mark.parametrize("paper", [True, False])
def test_only_the_default_recipe_has_a_bias(quick, paper, tmp_path):
    quick(paper=paper, hidden_size=None, epochs=1).save(tmp_path / "model")
    network = Tagger.load(tmp_path / "model").model_.submodels[0].scorer.network
    assert any("bias" in name for name in network.state_dict()) != paper
