"""The page of errors: each example raises its message, and each cure runs."""

import builtins
import re
import shutil
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
from bookext.contents import ROOT

from gnnbook.datasets.download import fetch

PHONE = 44  # the characters of code that fit into 390 px


def page(edition):
    return (ROOT / "book" / edition / "errors.md").read_text("utf-8")


def blocks(text):
    return re.findall(r"(?s)```(\w+)\n(.*?)```", text)


OPENING, *SECTIONS = page("en").split("\n### ")
ENTRIES = {section.partition("\n")[0]: section for section in SECTIONS}
MISSING = {"The package is not installed": "gnnbook", "RDKit is missing": "rdkit"}
DOWNLOAD = "A data set cannot be downloaded"


def says(printed, error):
    """White space does not count, and `...` stands for anything."""
    line = f"{type(error).__name__}: {error}"
    parts = (re.escape(part) for part in "".join(printed.split()).split("..."))
    return re.fullmatch(".*".join(parts), "".join(line.split()))


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """The names in a notebook of `book/en` that has run the page's opening lines."""
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    shutil.copytree(ROOT / "book/examples", tmp_path / "book/examples")
    (tmp_path / "book/en").mkdir()
    monkeypatch.chdir(tmp_path / "book/en")
    [(_, opening)] = blocks(OPENING)
    exec(opening, names := {})
    return names


def fail_and_cure(title, names):
    [(_, mistake), (_, message), (_, cure)] = blocks(ENTRIES[title])
    with pytest.raises(Exception) as raised:
        exec(mistake, names)
    assert says(message, raised.value), raised.exconly()
    exec(re.sub(r"(?m)^%pip install (.*)", r"pip_install('\1')", cure), names)


@pytest.mark.parametrize("title", [t for t in ENTRIES if t not in {*MISSING, DOWNLOAD}])
def test_a_mistake_gives_its_message_and_the_cure_runs(title, notebook):
    fail_and_cure(title, notebook)


@pytest.mark.parametrize(("title", "module"), MISSING.items())
def test_the_cure_installs_the_missing_module(title, module, notebook, monkeypatch):
    """pip would need a network, so the module is hidden until pip is asked for it."""
    hidden, real_import = {module}, builtins.__import__

    def import_unless_hidden(name, *arguments, **options):
        if name in hidden:
            raise ModuleNotFoundError(f"No module named {name!r}")
        return real_import(name, *arguments, **options)

    def pip_install(target):
        if (project := Path(target, "pyproject.toml")).exists():
            target = tomllib.loads(project.read_text("utf-8"))["project"]["name"]
        hidden.remove(target)

    monkeypatch.setattr(builtins, "__import__", import_unless_hidden)
    fail_and_cure(title, notebook | {"pip_install": pip_install})


@pytest.mark.needs_data("cora")
def test_a_folder_cures_a_failed_download(notebook, tmp_path, monkeypatch):
    def unreachable(*arguments, **options):
        raise requests.ConnectionError

    shutil.copytree(fetch("cora")[0].parent, "data/cora", copy_function=shutil.copyfile)
    monkeypatch.setattr(requests, "get", unreachable)
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("GNNBOOK_DATA", str(tmp_path / "empty"))
    fail_and_cure(DOWNLOAD, notebook)


def test_there_are_twenty_entries_and_each_leads_on():
    assert len(ENTRIES) == len(SECTIONS) == 20
    for title, entry in ENTRIES.items():
        assert [kind for kind, _ in blocks(entry)] == ["python", "text", "python"]
        assert re.search(r"\]\([\w-]+\.(ipynb|md)", entry), title


def test_code_and_messages_fit_a_phone():
    lines = [line for _, block in blocks(page("en")) for line in block.splitlines()]
    assert [line for line in lines if len(line) > PHONE] == []


def test_the_chinese_page_has_the_same_code_and_messages():
    assert blocks(page("zh")) == blocks(page("en"))
