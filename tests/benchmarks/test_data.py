import json
import threading
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from rasa_toplex.benchmarks import datasets, download
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.data.tokens import text_key


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A stand-in for the repository, with fold 1's two files. Gives the training file."""
    served, checksums = tmp_path / "served", tmp_path / "checksums.json"
    paths = [served / name for name in download.nlubm_names(1)]
    for path, content in zip(paths, (b"train", b"test"), strict=True):
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    checksums.write_text(json.dumps({1: [sha256(p.read_bytes()).hexdigest() for p in paths]}))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.setattr(download, "NLUBM_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(download, "_CHECKSUMS", checksums)
    monkeypatch.setenv("TOPLEX_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield paths[0]
    server.shutdown()
    server.server_close()


def test_a_fold_is_downloaded_once_and_checked_every_time(source):
    train, test = download.nlubm_files(1)
    assert (train.read_bytes(), test.read_bytes()) == (b"train", b"test")
    source.unlink()
    assert download.nlubm_files(1) == (train, test)
    train.write_bytes(b"edited")
    with pytest.raises(BenchmarkError, match="not the published file"):
        download.nlubm_files(1)


def test_a_wrong_or_failed_download_leaves_nothing(source, tmp_path):
    source.write_bytes(b"<html>sign in</html>")
    with pytest.raises(BenchmarkError, match="wrong checksum"):
        download.nlubm_files(1)
    source.unlink()
    with pytest.raises(BenchmarkError, match=r"404.*TOPLEX_DATA"):
        download.nlubm_files(1)
    assert not any(path.is_file() for path in (tmp_path / "data").rglob("*"))


def test_missing_data_says_where_to_put_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPLEX_DATA", str(tmp_path))
    with pytest.raises(BenchmarkError, match=r"TOPLEX_DATA.*snips/SNIPS"):
        datasets.load("snips")


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("nlubm-10", (9684, 1352)),
        ("topv2-weather", (176, 5682)),
        ("huric-1", (524, 132)),
        ("clinc", (15000, 5500)),
        ("xsid-zh", (300, 500)),
    ],
)
def test_the_sets_have_their_published_sizes(shared_data, monkeypatch, name, sizes):
    monkeypatch.setenv("TOPLEX_DATA", str(shared_data))
    split = datasets.load(name)
    assert (len(split.train.examples), len(split.test)) == sizes
    assert not any("/" in example.intent for example in split.test)


def test_validation_rows_come_out_of_the_training_rows(shared_data, monkeypatch):
    monkeypatch.setenv("TOPLEX_DATA", str(shared_data))
    final, tuning = (datasets.load("financial-demo", validation=v) for v in (False, True))
    train, test, tuning_train, validation = (
        {text_key(example.text) for example in rows}
        for rows in (final.train.examples, final.test, tuning.train.examples, tuning.test)
    )
    assert validation == train - tuning_train
    assert validation and not train & test
