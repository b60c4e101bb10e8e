"""Pretrained encoders as features. All but the last test build a tiny one, with random weights."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from tokenizers import ByteLevelBPETokenizer
from typer.testing import CliRunner

from frustrating import FrustratingError, Tagger, compare
from frustrating.cli import app
from frustrating.corpus.column import Column
from frustrating.files import SAMPLE_DATA
from frustrating.neural import transformer

SIZES = {"hidden_size": 24, "num_hidden_layers": 4, "num_attention_heads": 2}
SIZES |= {"intermediate_size": 32, "max_position_embeddings": 40, "initializer_range": 0.1}


def save(folder, tokenizer, config, seed=0):
    torch.manual_seed(seed)
    network = transformers.AutoModel.from_config(config(vocab_size=len(tokenizer), **SIZES))
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory, train):
    letters = "abcdefghijklmnopqrstuvwxyzH0123456789北京"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    words = dict.fromkeys([*pieces, *sorted(word.lower() for word in train.tokens.types)])
    vocabulary = {piece: number for number, piece in enumerate(words)}
    tokenizer = transformers.BertTokenizer(vocabulary, do_lower_case=False)
    return save(tmp_path_factory.mktemp("bert"), tokenizer, transformers.BertConfig)


@pytest.fixture(scope="module")
def roberta(tmp_path_factory, train):
    folder, learner = tmp_path_factory.mktemp("roberta"), ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    learner.train_from_iterator(map(" ".join, train.tokens), 400, special_tokens=special)
    learner.save_model(str(folder))
    tokenizer = transformers.RobertaTokenizer.from_pretrained(folder)
    return save(folder, tokenizer, transformers.RobertaConfig)


@pytest.fixture(scope="module")
def tagger(bert, train):
    return Tagger(encoder=bert, max_iterations=30).fit(train)


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that reach a network."""
    seen, encode = [], transformer.Transformer.encode

    def spy(self, sentences, *where):
        seen.extend(map(tuple, sentences))
        return encode(self, sentences, *where)

    monkeypatch.setattr(transformer.Transformer, "encode", spy)
    return seen


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def vectors_of(folder, sentences):
    return transformer.load(str(folder)).encode(Column.of(sentences, "x"), 1).astype(float)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_a_words_vector_is_the_mean_of_its_pieces_in_transformers(kind, request):
    folder = request.getfixturevalue(kind)
    sentences = [["call", "xyzzy", "Home"], ["北", "京"], ["set", "an", "alarm", "for", "7", "☺"]]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    network, expected = transformers.AutoModel.from_pretrained(folder), []
    for words in sentences:
        pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        states = network(**pieces, output_hidden_states=True).hidden_states[3][0]
        expected += [states[slice(*pieces.word_to_tokens(n))].mean(0) for n in range(len(words))]
    expected = torch.stack(expected).detach().numpy()
    assert vectors_of(folder, sentences) == pytest.approx(expected, abs=0.05)  # in bfloat16


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_every_word_of_any_sentence_gets_a_vector(kind, request):
    odd = ["", "\u200b", " ", "\0", "\ud800", "[SEP]", "</s>", "x" * 90, "\u0301"]
    sentences = [odd, [], ["call", "home"] * 200 + ["now"], ["call", "home"] * 200 + ["set"]]
    vectors = vectors_of(request.getfixturevalue(kind), sentences)
    assert len(vectors) == len(odd) + 802
    assert (np.linalg.norm(vectors, axis=1) > 1).all()
    assert np.abs(vectors[len(odd) + 400] - vectors[-1]).max() > 0.3  # the ends are read


@given(st.integers(0, 200), st.integers(1, 40))
def test_windows_keep_each_piece_once_with_context(length, size):
    windows = list(transformer.windows_of(5, 5 + length, size))
    assert [piece for window in windows for piece in window.kept] == list(range(5, 5 + length))
    for read, kept in windows:
        assert len(read) == min(size, length)
        assert read.start <= max(5, kept.start - size // 8)
        assert read.stop >= min(5 + length, kept.stop + size // 8)


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_an_encoder_alone_learns_to_tag(bert, train, test, mode):
    alone = Tagger(mode, features="bias\n", encoder=bert, max_iterations=30).fit(train)
    assert alone.score(test) > 0.1 + Tagger(mode, features="bias\n").fit(train).score(test)


def test_the_model_holds_no_weights_and_is_the_same_on_any_threads(tagger, bert, train, tmp_path):
    tagger.save(tmp_path / "two")
    Tagger(encoder=str(bert), max_iterations=30, n_jobs=1).fit(train).save(tmp_path / "one")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    assert b"encoder.layer" not in (tmp_path / "one").read_bytes()


def test_it_saves_pickles_and_clones(tagger, train, test, tmp_path):
    tagger.save(tmp_path / "model")
    loaded, expected = Tagger.load(tmp_path / "model"), tagger.predict(test.tokens)
    assert loaded.predict(test.tokens) == expected
    assert pickle.loads(pickle.dumps(loaded)).predict(test.tokens) == expected
    assert clone(loaded).fit(train).predict(test.tokens) == expected
    assert loaded.predict([[], ["!"]]) == [[], ["O"]]


def test_case_and_marks_that_tell_nothing_do_not_reach_it(tagger):
    texts = ["call my mother", "CALL MY MOTHER 🙂", "Call My Mother"]
    first, *others = tagger.predict_marginals([text.split() for text in texts])
    assert [each[1] for each in others] == [pytest.approx(first[1])] * 2


def test_each_sentence_is_encoded_once_a_command(bert, train, encoded, tmp_path):
    options = {"encoder": bert, "guess_domain": True, "max_iterations": 2, "cache": None}
    first = compare(SAMPLE_DATA, **options)
    assert len(encoded) == len(set(encoded)) > 0
    encoded.clear()
    Tagger(encoder=bert, tune=True, max_iterations=1).fit(train.take(np.arange(100)))
    assert len(encoded) == len(set(encoded)) > 0
    assert f"encoder={bert.name}@" in first.signature
    options |= {"cache": tmp_path / "cache", "modes": "daume"}
    cold = compare(SAMPLE_DATA, **options)
    encoded.clear()
    assert compare(SAMPLE_DATA, **options)["daume"].micro == cold["daume"].micro
    assert not encoded


def test_tagging_forgets_old_sentences(tagger, encoded, monkeypatch):
    monkeypatch.setattr("frustrating.features.pretrained._RECENT_TOKENS", 2)
    for text in ("play some jazz now ok", "play some jazz now ok"):
        tagger.tag(text, "places")
    assert len(encoded) >= 2


def test_inspect_sums_a_vector_into_one_feature(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    shown = json.loads(run("inspect", tmp_path / "model", "--text", "call my mother", "--json"))
    assert sum(token["score"] for token in shown["tokens"]) == pytest.approx(shown["score"])
    assert [f["attribute"] for f in shown["tokens"][0]["features"]].count("encoder[0]") == 1
    assert "encoder(256)[0]" in shown["guess"]["evidence"]
    assert "encoder[" not in run("inspect", tmp_path / "model")


def test_a_moved_encoder_is_named_and_another_is_refused(bert, roberta, train, tmp_path):
    folder, model = shutil.copytree(bert, tmp_path / "here"), tmp_path / "model"
    Tagger(encoder=folder, max_iterations=5).fit(train).save(model)
    before = run("tag", model, "--text", "call home")
    folder.rename(tmp_path / "there")
    with pytest.raises(FrustratingError, match="give that folder as --encoder"):
        run("tag", model, "--text", "call home")
    assert run("tag", model, "--text", "call home", "--encoder", tmp_path / "there") == before
    there = [tmp_path / "there", "--cache", tmp_path / "cache", "--device", "cpu"]
    assert "Micro" in run("compare", SAMPLE_DATA, "--model", f"a={model}", "--encoder", *there)
    teaching = [
        "--teacher",
        model,
        "--unlabelled",
        SAMPLE_DATA / "dev.jsonl",
        "--teacher-encoder",
        *there,
    ]
    assert "Saved" in run(
        "fit", SAMPLE_DATA, "--max-iterations", 1, "-o", tmp_path / "s", *teaching
    )
    with pytest.raises(FrustratingError, match="not the one that this model was trained with"):
        run("tag", model, "--text", "call home", "--encoder", roberta)


def test_nothing_in_an_encoders_folder_is_run(bert, tmp_path):
    def changed(name, **config):
        folder = shutil.copytree(bert, tmp_path / name)
        (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | config))
        return folder

    own_code = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    pickled = changed("pickled")
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    for folder, message in {
        pickled: "needs whole weights in model.safetensors",
        changed("code", model_type="own", auto_map=own_code): "custom code",
        changed("other", transformers_weights="adapter_model.bin"): "other kernels or weights",
        changed("deeper", num_hidden_layers=12): "its file lacks",
    }.items():
        with pytest.raises(FrustratingError, match=message):
            transformer.load(str(folder))
    assert not (tmp_path / "ran").exists()
    kernel = changed("kernel", attn_implementation="someone/their-kernel")
    assert transformer.load(str(kernel))._network.config._attn_implementation == "eager"


def test_offline_and_with_a_bad_cache_the_message_says_what_to_do(bert, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    X, y = [["to", "Oslo"]], [["O", "B-city"]]
    with pytest.raises(FrustratingError, match="Offline, fetch it elsewhere"):
        Tagger(encoder="no-one/no-encoder").fit(X, y)
    (tmp_path / "file").touch()
    with pytest.raises(FrustratingError, match="Name another folder with --cache"):
        Tagger(encoder=bert, cache=tmp_path / "file").fit(X, y)
    assert Tagger(encoder=bert).fit(X, y).predict(X) == y


def test_a_mirror_serves_an_encoder_with_the_timeout_that_mirrors_ask_for(
    bert, monkeypatch, tmp_path
):
    files, commit = {path.name: path.read_bytes() for path in bert.iterdir()}, "a" * 40
    oids = {name: sha1(content).hexdigest() for name, content in files.items()}
    tree = [{"type": "file", "path": n, "size": len(files[n]), "oid": oids[n]} for n in files]

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rpartition("/")[2]
            about = tree if "/tree/" in self.path else {"id": "tiny/bert", "sha": commit}
            body = files.get(name) or json.dumps(about).encode()
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.send_header("ETag", oids.get(name))
            self.send_header("X-Repo-Commit", commit)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
        code = "from frustrating.neural.transformer import load; print(*load('tiny/bert').identity)"
        fetched = subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True)
        server.shutdown()
    expected = ["tiny/bert", commit, transformer.load(str(bert)).identity.hash]
    assert fetched.stdout.split()[:3] == expected


def test_the_command_prints_nothing_but_its_answer(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    command = [sys.executable, "-m", "frustrating", "tag", tmp_path / "model", "--text", "go home"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (json.loads(done.stdout)["tokens"], done.stderr) == (["go", "home"], "")


def test_its_student_needs_no_pytorch(tagger, train, tmp_path):
    Tagger(max_iterations=5).fit(train, teacher=tagger).save(tmp_path / "student")
    code = "import sys, frustrating as f; f.Tagger.load(sys.argv[1]).tag('a'); print(*sys.modules)"
    command = [sys.executable, "-c", code, tmp_path / "student"]
    assert "torch" not in subprocess.check_output(command, text=True).split()


@pytest.mark.skipif(not os.environ.get("FRUSTRATING_DOWNLOAD"), reason="make test-all runs it")
def test_a_real_encoder_beats_the_default_features(daume, train, test):
    tagger = Tagger(encoder="sentence-transformers/all-MiniLM-L6-v2").fit(train)
    assert tagger.score(test) > daume.score(test) + 0.03
    assert len(tagger.model_.given["encoder"].identity.revision) == 40
