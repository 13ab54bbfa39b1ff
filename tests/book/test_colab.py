"""On Colab, and on Kaggle, whose image is built on it, a notebook runs alone.

Installing the package must replace nothing there: pip would report a conflict, and a
library that is already imported would stay as it was until a restart.
"""

import os
import re
import subprocess
import sys
import threading
import tomllib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import nbformat
import pytest
from bookext import bundle
from contents import ROOT
from environments import OURS, Bare, alone, commit, shorten
from packaging.requirements import Requirement

from gnnbook.datasets.download import fetch

# From pip-freeze.gpu.txt in googlecolab/backend-info.
COLAB = {
    "chardet": "5.2.0",
    "charset-normalizer": "3.4.9",
    "ipykernel": "6.17.1",
    "ipython": "7.34.0",
    "matplotlib": "3.10.0",
    "networkx": "3.6.1",
    "numpy": "2.1.3",
    "openpyxl": "3.1.5",
    "pandas": "2.2.3",
    "pooch": "1.9.0",
    "requests": "2.32.4",
    "safetensors": "0.8.0",
    "scikit-learn": "1.6.1",
    "scipy": "1.16.3",
    "torch": "2.11.0",
    "tqdm": "4.67.3",
    "typer": "0.27.3",
}
NOT_ON_COLAB = {"graspologic-native", "rdkit"}
# What the older of those need, and our own libraries do not.
HELPERS = ["backcall", "decorator", "nest-asyncio", "pickleshare", "pytz", "tzdata"]


def test_every_bound_admits_colabs_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = project["dependencies"] + project["optional-dependencies"]["molecules"]
    for needed in map(Requirement, lines):
        if needed.name not in NOT_ON_COLAB:
            assert COLAB[needed.name] in needed.specifier, needed


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """Colab's versions, but for torch, which is too large to install twice."""
    folder = tmp_path_factory.mktemp("colab")
    pins = [f"{name}=={version}" for name, version in COLAB.items() if name != "torch"]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile"]
    done = subprocess.run(
        [*pip, "--only-binary", ":all:", "--target", folder, *pins, *HELPERS],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        pytest.skip(f"Colab's libraries cannot be installed: {done.stderr[-300:]}")
    return folder


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The address of a git repository of the book."""
    folder = tmp_path_factory.mktemp("git") / "the repository"
    bundle.gather(folder, ["en"], None)
    commit(folder)
    return folder.as_uri()


@pytest.fixture
def colab(libraries, repository, tmp_path):
    """Runs a lone notebook up to a cell, and returns what one more line prints."""
    bare = Bare(tmp_path / "environment", [libraries, OURS], ["torch_geometric"])

    def run(name, last_cell, last_line, **settings):
        path, before = alone(name, repository, tmp_path), bare.versions()
        shorten(path, last_cell, last_line, first_line="import chardet, requests")
        done = bare.run(path, **settings)
        assert done.returncode == 0, done.stderr
        [added] = bare.versions() ^ before
        assert added.startswith("gnnbook-")
        cells = nbformat.reads(done.stdout, 4).cells
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        # A figure that cannot be drawn shows an error, yet its cell counts as run.
        assert not [output.evalue for output in outputs if "evalue" in output]
        for stream in (output for output in outputs if "text" in output):
            # What pip says arrives on stdout.
            assert stream.name == "stdout" and "ERROR" not in stream.text, stream.text
        return outputs[-1].text.strip()

    return run


@pytest.mark.site
def test_a_notebook_installs_the_package(colab, tmp_path):
    printed = colab("02-sum.ipynb", "package", "import gnnbook; print(gnnbook)")
    assert re.search(r"environment/.*/gnnbook/__init__\.py", printed)
    assert os.listdir(tmp_path / "empty") == ["02-sum.ipynb"]


@pytest.mark.site
@pytest.mark.needs_data("lipophilicity")
def test_a_notebook_downloads_its_data(colab, tmp_path):
    [source] = fetch("lipophilicity")
    handler = partial(SimpleHTTPRequestHandler, directory=source.parents[1])
    with HTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        printed = colab(
            "16-graph-classification.ipynb",
            "opening",
            "print(len(smiles))",
            GNNBOOK_DATA=str(tmp_path / "data"),
            GNNBOOK_MIRROR=f"http://127.0.0.1:{mirror.server_port}",
        )
        mirror.shutdown()
    assert printed == "4200"
    assert (tmp_path / "data/lipophilicity" / source.name).exists()


@pytest.mark.site
def test_a_notebook_reads_the_books_files_and_the_readers(colab, file):
    names = {"gbk": ["张三", "李四"], "cp1252": ["Jörg", "Müller"]}
    paths = [
        str(file("source,target\n" + ",".join(pair), f"{encoding}.csv", encoding))
        for encoding, pair in names.items()
    ]
    line = f"print(len(books), [sorted(read(path).graph.nodes) for path in {paths}])"
    rows = len((ROOT / "book/examples/books.csv").read_text("utf-8").splitlines()) - 1
    printed = colab("19-your-own-graph.ipynb", "tables", line)
    assert printed == f"{rows} {list(names.values())}"
