import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pooch
import pytest

from frustrating.cli.download import download
from frustrating.corpus.download import DATA_SETS
from frustrating.corpus.download import download as fetch
from frustrating.corpus.reading import read_corpus
from frustrating.errors import DataError, SettingError

ROW = b'{"partition": "train", "scenario": "phone", "annot_utt": "call [contact : home]"}\n'
SEQ = {"seq.in": b"call home\n", "seq.out": b"O B-contact\n", "label": b"phone\n"}


def archive():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for locale in ("en-US", "tr-TR"):
            member = tarfile.TarInfo(f"1.0/data/{locale}.jsonl")
            member.size = len(ROW)
            tar.addfile(member, io.BytesIO(ROW))
    return content.getvalue()


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Points every data set at a loopback server that has small stand-ins for its files."""
    served = tmp_path / "served"
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    server.url = f"http://127.0.0.1:{server.server_port}/"
    for name, data_set in list(DATA_SETS.items()):
        hashes = {}
        for file in data_set.hashes:
            content = SEQ.get(Path(file).name) or archive()
            (served / file).parent.mkdir(parents=True, exist_ok=True)
            (served / file).write_bytes(content)
            hashes[file] = hashlib.sha256(content).hexdigest()
        monkeypatch.setitem(DATA_SETS, name, replace(data_set, base_url=server.url, hashes=hashes))
    monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("name", "path", "licence"),
    [("massive", "massive/en-US.jsonl", "CC BY 4.0"), ("snips", "snips", "CC0")],
)
def test_the_data_arrives_with_its_licence_and_the_next_command(capsys, name, path, licence):
    download(name)
    output = capsys.readouterr().out
    assert f"Licence: {licence}" in output
    assert output.endswith(f"Next: frustrating compare {path}\n")
    assert read_corpus(path, "train").tags == [["O", "B-contact"]]


def test_another_locale_comes_from_the_cache(server):
    download("massive")
    stop(server)
    download("massive", locale="tr-TR", output=Path("my data"))
    assert Path("my data/tr-TR.jsonl").read_bytes() == ROW
    with pytest.raises(SettingError, match=r"no locale 'tr'.*'tr-TR'"):
        download("massive", locale="tr")


def test_offline_it_says_where_the_files_are(server):
    stop(server)
    with pytest.raises(DataError, match=f"(?s)no connection.*by hand.*{server.url}test/label"):
        download("snips")


def test_a_changed_file_is_refused():
    Path("served/test/label").write_text("changed")
    with pytest.raises(DataError, match="SHA-256 differs"):
        download("snips")
    assert not Path("snips").exists()


def test_a_mirror(server):
    with pytest.raises(DataError, match=r"elsewhere/train/seq\.in: error 404"):
        download("snips", mirror=server.url + "elsewhere")
    with pytest.raises(SettingError, match="http"):
        download("snips", mirror="elsewhere")


def test_a_file_that_the_user_changed_is_kept():
    download("snips")
    download("snips")
    Path("snips/train/label").write_text("mine")
    with pytest.raises(SettingError, match="Won't write over"):
        download("snips")
    assert Path("snips/train/label").read_text() == "mine"


def test_progress_reaches_the_size():
    reports = []
    fetch("snips", progress=lambda *report: reports.append(report))
    assert reports[-1][1] == reports[-1][2] > 0


def test_bad_arguments():
    with pytest.raises(SettingError, match="Did you mean 'snips'"):
        download("snip")
    with pytest.raises(SettingError, match="--locale is for massive"):
        download("snips", locale="tr-TR")
