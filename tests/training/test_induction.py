import numpy as np

from frustrating import Tagger
from frustrating.corpus.column import Column
from frustrating.corpus.schemes import Scheme, find_spans
from frustrating.training.words import induce_gazetteers


def test_a_slot_value_never_vouches_for_itself():
    words = Column.of(
        [["to", "rome"], ["to", "rome"], ["to", "new", "york"], ["in", "new", "york"]], "X"
    )
    tags = Column.of([["O", "B-city"]] * 2 + [["O", "B-city", "I-city"]] * 2, "y")
    lists, folds = induce_gazetteers(words, find_spans(tags, Scheme()), None)

    def matched(*arguments):
        kinds, roles = lists.match(words, *arguments)
        return np.array(words.types)[words.ids[roles[kinds, 0] >= 0]].tolist()

    assert matched(folds) == ["new", "york"] * 2
    assert matched() == ["rome"] * 2 + ["new", "york"] * 2


def test_the_default_and_the_paper_learn_their_lexicons_and_plain_does_not(train):
    for options, expected in [
        ({}, {"seen_as", "cluster"}),
        ({"paper": True}, {"seen_as", "cluster"}),
        ({"features": "plain"}, set()),
    ]:
        [part] = Tagger(**options).fit(train.tokens[:99], train.tags[:99]).model_.submodels
        assert set(part.extractor.lexicons) == expected


def test_given_clusters_reach_words_that_training_lacks():
    clusters = {"Rome": "00", "oslo": "00", "sleep": "01", "work": "01"}
    tagger = Tagger(clusters=clusters).fit([["rome"], ["sleep"]] * 5, [["B-city"], ["O"]] * 5)
    assert tagger.predict([["oslo"], ["work"]]) == [["B-city"], ["O"]]


def test_a_named_slot_may_be_absent_from_a_domain():
    tagger = Tagger("noadapt", features="lower[0]\nseen_as(city)[0]")
    X, y, domains = [["rome"], ["noon"]] * 3, [["B-city"], ["B-time"]] * 3, ["a", "b"] * 3
    assert tagger.fit(X, y, domains).predict(X, domains) == y
