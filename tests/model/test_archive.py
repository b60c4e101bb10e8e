"""The model file: whole or refused."""

import errno
import json
import os
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from frustrating import CRF, FrustratingError, Tagger
from frustrating.errors import ModelError
from frustrating.files import SAMPLES
from frustrating.model import archive
from frustrating.model.model import Model


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    tagger = Tagger(gazetteers={"names": ["mary ann"]})
    tagger.fit(
        [["call", "mary", "ann"], ["go", "home"]],
        [["O", "B-who", "I-who"], ["O", "B-to"]],
        ["a", "b"],
    )
    path = tmp_path_factory.mktemp("tiny") / "tiny.model"
    tagger.save(path)
    return path, path.read_bytes()


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_a_model_needs_no_other_file(train, test, mode, tmp_path):
    resources = tmp_path / "resources"
    resources.mkdir()
    (resources / "paths").write_text("0010\thome\t9\n0011\tWork\t5\n11\tunseen\t1\n")
    (resources / "vectors").write_text("home 1 0\nwork 0.9 0.2\ncall -1 3\n")
    (resources / "city.txt").write_text(
        (SAMPLES / "gazetteers" / "city.txt").read_text("utf-8"), "utf-8"
    )
    tagger = Tagger(
        mode,
        gazetteers=resources / "city.txt",
        clusters=resources / "paths",
        vectors=resources / "vectors",
        language="english",
    ).fit(train.tokens, train.tags, train.domains)
    tagger.save(tmp_path / "first")
    for file in resources.iterdir():
        file.unlink()
    loaded = Tagger.load(tmp_path / "first")
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert copy.predict_spans(test.tokens, test.domains) == tagger.predict_spans(
            test.tokens, test.domains
        )
    loaded.fit(train.tokens, train.tags, train.domains).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "first").read_bytes()


@given(st.data())
def test_any_cut_or_flipped_byte_is_an_error(tiny, data):
    path, whole = tiny
    at = data.draw(st.integers(0, 60) | st.integers(0, len(whole) - 1))
    flipped = whole[:at] + bytes([whole[at] ^ data.draw(st.integers(1, 255))]) + whole[at + 1 :]
    for damaged in (whole[:at], flipped, whole + b"\n"):
        path.with_name("damaged").write_bytes(damaged)
        with pytest.raises(ModelError, match="damaged"):
            Tagger.load(path.with_name("damaged"))


@given(st.data())
def test_wrong_indices_under_a_right_checksum_never_reach_a_kernel(tiny, data):
    path = tiny[0].with_name("forged")
    state = Model.load(tiny[0])._state()
    [submodel], lists = state["submodels"], state["lexicons"]["gazetteer"]
    places = [
        (submodel["scorer"], key)
        for key in ("weights_per_attribute", "weight_blocks", "weight_labels")
    ]
    places += [(submodel["space"], "transition_pairs"), (submodel["space"]["views"][0], "labels")]
    places += [(lists, "ids"), (lists, "lengths"), (lists, "lists")]
    owner, key = data.draw(st.sampled_from(places))
    owner[key] = owner[key].copy()
    owner[key][data.draw(st.integers(0, len(owner[key]) - 1))] = data.draw(
        st.sampled_from([-(10**6), 10**6])
    )
    archive.write_archive(path, archive.pack("tagger", state))
    with pytest.raises(ModelError, match="not hold a valid model"):
        Tagger.load(path)


def test_other_files_are_named_for_what_they_are(tiny, tmp_path, monkeypatch):
    path, whole = tmp_path / "file", tiny[1]
    for content, message in [
        (whole[:12] + (3).to_bytes(4, "little") + whole[16:], "format version 3.*Upgrade"),
        (pickle.dumps(np.arange(3)), "not a model file"),
        (json.dumps({"tokens": []}).encode(), "not a model file"),
        (b"lCRF" + bytes(99), "from_crfsuite"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ModelError, match=message):
            Tagger.load(path)
    with pytest.raises(ModelError, match="holds a Tagger, not a CRF"):
        CRF.load(tiny[0])
    with pytest.raises(ModelError, match="No such file"):
        Tagger.load(tmp_path / "absent")
    monkeypatch.setattr(archive, "MAX_MODEL_BYTES", 100)
    with pytest.raises(ModelError, match="at most"):
        Tagger.load(tiny[0])


@pytest.mark.parametrize(
    "fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()]
)
def test_a_failed_save_leaves_the_old_model_and_nothing_else(daume, tmp_path, monkeypatch, fault):
    def fail(descriptor):
        raise fault

    (tmp_path / "slots.model").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(fault)):
        daume.save(tmp_path / "slots.model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_saving_keeps_links_and_permissions(daume, tmp_path):
    real, link = tmp_path / "v1.model", tmp_path / "current.model"
    real.touch(0o600)
    link.symlink_to(real)
    daume.save(link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert Tagger.load(real).classes_ == daume.classes_
    for path in (tmp_path, tmp_path / "missing" / "m", os.devnull):
        with pytest.raises(FrustratingError, match="Can't write"):
            daume.save(path)


@pytest.mark.parametrize("kind", [CRF, Tagger])
@pytest.mark.parametrize("suffix", [".bin", ".joblib"])
def test_released_models_tag_as_they_did(kind, suffix, tmp_path):
    """Each was trained with every kind of lexicon, and its JSON holds what it gave then."""
    path = Path(__file__).with_name("released") / f"format-1-{kind.__name__.lower()}{suffix}"
    case = json.loads(path.with_suffix(".json").read_text())
    estimator = kind.load(path) if suffix == ".bin" else joblib.load(path)
    estimator.save(tmp_path / "again")
    for each in (estimator, kind.load(tmp_path / "again"), pickle.loads(pickle.dumps(estimator))):
        [paths] = each.predict_n_best([case["sentence"]], 3, case["domain"])
        assert paths == [(tags, pytest.approx(chance)) for tags, chance in case["n_best"]]
    assert clone(estimator).get_params().keys() == kind().get_params().keys()
