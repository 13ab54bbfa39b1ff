"""Downloads, against a server of our own and a data set of two small files."""

import hashlib
import pickle
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pooch
import pytest

import gnnbook
from gnnbook.datasets import download
from gnnbook.datasets.download import Source, read_files

FILES = {"a.txt": b"1 2\n" * 100, "b.txt": b"3 4\n"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = FILES.get(self.path.rpartition("/")[2], b"")
        status, body, length = self.server.answer(content)
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def whole(content):
    return 200, content, len(content)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    for name in ("GNNBOOK_DATA", "GNNBOOK_MIRROR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / name)
    return tmp_path / "gnnbook"


@pytest.fixture
def server(cache):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answer = [], whole
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def toy(server, monkeypatch):
    table = [
        Source(f"toy/{name}", hashlib.sha256(text).hexdigest(), f"{server.url}/{name}")
        for name, text in FILES.items()
    ]
    monkeypatch.setattr(download, "sources", lambda dataset: table)


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_files_are_fetched_once(toy, server, cache, capsys):
    assert read_files("toy") == read_files("toy") == FILES
    assert server.asked == ["/a.txt", "/b.txt"]
    assert files_in(cache) == list(FILES)
    assert capsys.readouterr().out == ""


def test_a_mirror_is_laid_out_like_the_folder(toy, server, monkeypatch):
    monkeypatch.setenv("GNNBOOK_MIRROR", f"{server.url}/copy/")
    assert read_files("toy") == FILES
    assert server.asked == ["/copy/toy/a.txt", "/copy/toy/b.txt"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda content: whole(content[:10]), "cut-off file"),
        (lambda content: (200, content[:10], len(content)), "failed|cut-off"),
        (lambda content: whole(b"<html>Please log in</html>"), "login page"),
        (lambda content: (404, b"", 0), "404"),
    ],
)
def test_a_bad_answer_leaves_nothing_behind(toy, server, cache, answer, cause):
    server.answer = answer
    with pytest.raises(OSError, match=cause) as caught:
        read_files("toy")
    assert f"into {cache / 'toy'}:\n  a.txt  from {server.url}" in str(caught.value)
    assert "b.txt" in str(caught.value)
    assert files_in(cache) == [] and server.asked == ["/a.txt"] * 3
    server.answer = whole
    assert read_files("toy") == FILES


def test_a_download_is_tried_again(toy, server, capsys):
    failures = [(503, b"", 0), whole(b"cut")]
    server.answer = lambda content: failures.pop() if failures else whole(content)
    assert read_files("toy") == FILES
    assert server.asked == ["/a.txt"] * 3 + ["/b.txt"]
    assert capsys.readouterr().out == ""


def test_offline_names_the_files_and_the_settings(toy, server):
    server.shutdown()
    server.server_close()
    advice = r"(?s)ConnectionError.*a\.txt.*b\.txt.*GNNBOOK_DATA.*GNNBOOK_MIRROR"
    with pytest.raises(OSError, match=advice):
        read_files("toy")


def test_a_damaged_cache_is_repaired(toy, server, cache):
    read_files("toy")
    (cache / "toy" / "b.txt").write_bytes(b"3")
    assert read_files("toy") == FILES
    assert server.asked[2:] == ["/b.txt"]


def test_the_users_folder_is_only_read(toy, server, tmp_path, monkeypatch):
    folder = tmp_path / "mine" / "toy"
    folder.mkdir(parents=True)
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    monkeypatch.setenv("GNNBOOK_DATA", str(folder.parent))
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert read_files("toy") == FILES
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before

    (folder / "b.txt").write_bytes(b"my notes")
    with pytest.raises(OSError, match=r"b\.txt is not the expected file"):
        read_files("toy")
    assert (folder / "b.txt").read_bytes() == b"my notes" and not server.asked


def test_a_folder_that_cannot_be_written_is_named(toy, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GNNBOOK_DATA", str(tmp_path / "file"))
    with pytest.raises(OSError, match=r"a\.txt cannot be written"):
        read_files("toy")


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled_before_its_checksum_matches(
    server, tmp_path, monkeypatch
):
    sprung = tmp_path / "sprung"
    server.answer = lambda _: whole(pickle.dumps(Trap(sprung)))
    monkeypatch.setenv("GNNBOOK_MIRROR", server.url)
    with pytest.raises(OSError, match="wrong checksum"):
        gnnbook.cora()
    assert server.asked and not sprung.exists()


def test_a_file_is_as_readable_as_any_other(toy, cache, file):
    read_files("toy")
    assert (cache / "toy" / "a.txt").stat().st_mode == file("plain").stat().st_mode
