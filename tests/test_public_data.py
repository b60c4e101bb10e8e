"""Raw text on the public corpora. These skip where the corpora are absent."""

import pytest

from frustrating import Tagger, read_corpus


def fit(folder, size):
    train = read_corpus(folder, "train")
    tagger = Tagger(features="plain", max_iterations=40)
    return tagger.fit(train.tokens[:size], train.tags[:size], train.domains[:size])


def test_massive_reads_text_as_it_was_trained(public_data):
    tagger = fit(public_data / "slots" / "massive-en", None)
    [span] = tagger.tag("Wake me at seven a. m., please.", "alarm")
    assert (span.label, span.text) == ("time", "seven a. m.")
    test = read_corpus(public_data / "slots" / "massive-en", "test")
    assert tagger.score(test.tokens, test.tags, test.domains) == pytest.approx(0.78, abs=0.005)


def test_sgd_splits_every_mark(public_data):
    model, text = fit(public_data / "slots" / "sgd", 3000).model_, "Let's say 1:30."
    _, [tokens], _ = model.read([text], model.domains[:1])
    assert tokens == ["Let", "'", "s", "say", "1", ":", "30", "."]
