import shutil
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import frustrating
from frustrating import Corpus, FrustratingError, Tagger
from frustrating.files import SAMPLE_DATA

compare = partial(frustrating.compare, features="plain", n_jobs=1, max_iterations=20)


def corpus_of(*rows):
    """From a domain and a sentence such as "call home/place"."""
    pairs = [[word.partition("/")[::2] for word in text.split()] for _, text in rows]
    return Corpus.of(
        [[word for word, _ in sentence] for sentence in pairs],
        [[f"B-{slot}" if slot else "O" for _, slot in sentence] for sentence in pairs],
        [domain for domain, _ in rows],
    )


@pytest.fixture(scope="module")
def everything():
    return compare(SAMPLE_DATA, modes="all")


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_a_column_is_what_that_mode_scores_alone(everything, mode, train, test):
    tagger = Tagger(mode, features="plain", max_iterations=20, n_jobs=1)
    tagger.fit(train.tokens, train.tags, train.domains)
    alone = 100 * tagger.score(test.tokens, test.tags, test.domains)
    assert everything[mode].micro == pytest.approx(alone)


def test_gains_are_differences_from_noadapt(everything):
    modes = everything.to_dict()["modes"]
    base = modes.pop("noadapt")
    assert list(modes) == ["union", "daume", "union-mask", "daume-shuffled"]
    for scores in modes.values():
        for kind in ("average", "micro"):
            difference = scores[f"{kind}_f1"] - base[f"{kind}_f1"]
            assert scores["gains"][kind]["gain"] == pytest.approx(difference)
        for domain, gain in scores["gains"]["domains"].items():
            difference = scores["domains"][domain]["f1"] - base["domains"][domain]["f1"]
            assert gain["gain"] == pytest.approx(difference)


def test_a_column_does_not_depend_on_the_others(everything):
    fewer = compare(SAMPLE_DATA, modes=["Daume-Shuffled", "noadapt"])
    assert fewer.gains["daume-shuffled"] == everything.gains["daume-shuffled"]


@pytest.mark.parametrize(
    ("in_b", "perfect"),
    [
        ("go home/city work/office", {"daume", "union-mask"}),
        ("go home/office work/place", {"daume"}),
    ],
)
def test_the_controls_tell_label_sets_from_adaptation(in_b, perfect):
    data = corpus_of(*[("a", "go home/place work/office"), ("b", in_b)] * 30)
    results = compare(data, data, modes="union,daume,union-mask,daume-shuffled")
    assert {mode for mode, scores in results.modes.items() if scores.micro == 100} == perfect
    assert results.baseline == "union"


def test_shuffling_keeps_the_domains_sizes(trainings, train):
    compare(SAMPLE_DATA, modes="daume-shuffled")
    [(shuffled, recipe, _)] = trainings
    assert shuffled.domains != train.domains
    assert Counter(shuffled.domains) == Counter(train.domains)
    assert recipe.options.labels == "all"


def test_the_scored_part_is_never_the_dev_part(trainings, tmp_path):
    for part in ("train", "dev"):
        shutil.copy(SAMPLE_DATA / f"{part}.jsonl", tmp_path)
    assert "of the dev part" in compare(tmp_path, modes="union").notes[0]
    compare(SAMPLE_DATA, modes="union")
    assert [dev is None for _, _, dev in trainings] == [True, False]


def test_one_domain_is_one_model(trainings, train):
    results = compare(replace(train, domains=["only"] * len(train)), modes="all")
    assert len(trainings) == 1
    assert {gains.micro.p for gains in results.gains.values()} == {1}
    assert "one model" in results.notes[1]


def test_unsplit_data_is_split_by_the_seed_and_says_so(train):
    first, again, other = (compare(train, modes="union", seed=seed) for seed in (3, 3, 4))
    assert "it was split" in first.notes[0]
    assert first.to_dict() == again.to_dict()
    assert first.settings["test"] != other.settings["test"]
    assert first.settings["test_in_train"] == 0


def test_the_signature():
    train = corpus_of(("a", "call home/place"), ("b", "play jazz/genre"))
    test = corpus_of(("b", "Call home"), *[("a", "call work/place")] * 3)
    results = compare(train, test, c2=0.5, seed=7, features="bias\nword[0]\n")
    words = results.signature.split()
    assert words[:2] == ["frustrating", frustrating.__version__]
    assert {"c2=0.5", "labels=auto", "seed=7", "test_in_train=25.0%"} <= set(words)
    assert {f"train={train.fingerprint()}", f"test={test.fingerprint()}"} <= set(words)
    assert results.signature != compare(train, test, c2=0.5, seed=7, features="bias\n").signature


@pytest.mark.parametrize("modes", ["union", "noadapt,union-mask"])
def test_options_that_no_mode_uses_are_refused_and_never_signed(modes):
    train = corpus_of(("a", "call home/place"), ("b", "play jazz/genre"))
    for option in ({"c2_domain": 50}, {"labels": "all"}):
        with pytest.raises(FrustratingError, match=r"is an option of Daume.*, not of"):
            compare(train, train, modes=modes, **option)
    signature = compare(train, train, modes=modes).signature
    assert "labels" not in signature
    assert "c2_domain" not in signature
    alone = corpus_of(("a", "call home/place"))
    assert "c2_domain" not in compare(alone, alone, c2_domain=50).signature


def test_curves_grow_the_target_alone(trainings, train):
    results = compare(SAMPLE_DATA, modes="noadapt,daume", target="places", sizes=[20, 5], runs=2)
    whole = train.domains.count("places")
    for mode, points in results.curves.modes.items():
        assert [(point.size, len(point.scores)) for point in points] == [
            (5, 2),
            (20, 2),
            (whole, 1),
        ]
        assert points[-1].mean == results[mode].domains["places"].f1
        assert points[1].spread == pytest.approx(np.std(points[1].scores, ddof=1))

    sources, steps = trainings[2:4], trainings[4:]
    assert [recipe.options.mode for _, recipe, _ in sources] == ["union", "daume"]
    for source, _, dev in sources:
        assert "places" not in source.domains + dev.domains
        assert len(source) == len(train) - whole
    samples = [
        {tuple(words) for words, d in zip(c.tokens, c.domains, strict=True) if d == "places"}
        for c, _, _ in steps
    ]
    assert [len(c) for c, _, _ in steps[:4]] == [5, len(source) + 5, 20, len(source) + 20]
    assert samples[0] == samples[1] < samples[2] == samples[3] != samples[7]


def test_a_sample_of_the_target_may_have_no_slots():
    data = corpus_of(*[("a", "hello there")] * 9, ("a", "go home/place"), ("b", "go work/place"))
    curves = compare(data, data, modes="all", target="a", sizes=[1]).curves
    assert min(curves.modes["noadapt"][0].scores) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"modes": "duame"}, "Did you mean 'daume'"),
        ({"modes": [], "features": None, "max_iterations": None}, "at least one mode"),
        ({"modes": "all", "engine": "crfsuite"}, "needs --engine native"),
        ({"baseline": "union-mask"}, "Unknown baseline"),
        ({"seed": -1}, "0 or more"),
        ({"n_jobs": 0}, "number of jobs"),
        ({"target": "place"}, "Did you mean 'places'"),
        ({"target": "places", "sizes": [9999]}, "training sentences"),
        ({"target": "places", "runs": 101}, "from 0 to 100"),
        ({"runs": 2}, "needs --target"),
        ({"modes": "prior"}, "Prior needs a --target"),
        ({"target": "places", "source": "places"}, "Unknown source domain"),
        ({"folds": 3, "leave_one_out": True}, "don't go together"),
        ({"folds": 1}, "2 or more"),
        ({"folds": 3, "predictions": {"mine": []}}, "train anew"),
        ({"modes": "none", "predictions": {"mine": []}}, "Nothing is trained, so --features"),
        ({"output": "table.pdf"}, "End it in .md"),
        ({"output": ["table.md", "missing/table.md"]}, "no folder"),
        ({"predictions": {"Daume": []}}, "is taken"),
        ({"predictions": {"mine": "missing.jsonl"}}, "missing.jsonl"),
        ({"predictions": {"mine": [["O"]]}}, "don't fit the test part"),
        ({"test": corpus_of(("taxy", "go")), "unknown_domain": "error"}, "Did you mean 'taxi'"),
        ({"test": corpus_of(("taxi", "go")), "target": "taxi"}, "nothing to score"),
    ],
)
def test_mistakes_are_found_before_training(options, message, trainings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FrustratingError, match=message):
        compare(SAMPLE_DATA, **options)
    assert not trainings
    assert not list(tmp_path.iterdir())


def test_saving_never_harms_an_input(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text(text := "domain,text\na,call [home](place)\na,call [work](place)\n")
    with pytest.raises(FrustratingError, match="one of the inputs"):
        compare(data).save(data)
    assert data.read_text() == text
