"""What a domain with few sentences borrows from the others."""

import numpy as np
import pytest

from frustrating import Tagger
from frustrating.model.inspection import explain


def with_target(n_sentences):
    """Three domains have dates. The target has sentences with none."""
    tokens = [["task", str(n), "today"] for n in range(40)] * 3
    tokens += [["order", f"item{n}"] for n in range(n_sentences)]
    tags = [["O", "O", "B-date"]] * 120 + [["O", "B-food"]] * n_sentences
    return tokens, tags, [*np.repeat(["a", "b", "c"], 40), *["target"] * n_sentences]


@pytest.mark.parametrize(
    ("n_sentences", "labels", "has_dates"),
    [(2, None, True), (60, None, False), (2, "domain", False)],
)
def test_a_slot_is_kept_until_there_is_evidence_against_it(n_sentences, labels, has_dates):
    tagger = Tagger(labels=labels).fit(*with_target(n_sentences))
    [[*_, last]] = tagger.predict_marginals([["task", "1", "today"]], "target")
    assert last["B-date"] > 0.5 if has_dates else last["B-date"] == 0


def test_a_small_domains_scores_are_explained_and_saved(tmp_path):
    tagger, tokens = Tagger().fit(*with_target(2)), ["task", "1", ",", "today"]
    tagger.save(tmp_path / "model")
    explanations, score = explain(Tagger.load(tmp_path / "model").model_, tokens, "target")
    assert sum(each.score for each in explanations) == pytest.approx(score)
    assert score == tagger.analyse([tokens], "target")[0].score
