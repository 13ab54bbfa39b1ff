"""A folder with the notebooks and all that they need, laid out as in the repository."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bookext import contents, script
from bookext.contents import ROOT

_NO_ADDRESS = 'REPOSITORY = ""'
_FOLDERS = ("gnnbook", "book/examples", "book/results", "book/_lab")
_FILES = (
    "LICENSE",
    "book/_ext/bookext/script.py",
    "book/_static/four-tasks.png",
    "book/_static/six-steps.png",
    "environment.yml",
    "pyproject.toml",
    "results.json",
)
# What only the built site has.
_LINK_TO_ZIP = re.compile(r'<a href="[\w-]+\.zip" download>(.*?)</a>')
_API_ENTRIES = re.compile(r"```\{eval-rst\}\n\.\. include:: (.*)\n```")


def gather(
    target: Path, editions: Sequence[str], address: str | None, root: Path = ROOT
) -> None:
    leftovers = shutil.ignore_patterns(".*", "__pycache__")
    for folder in _FOLDERS:
        shutil.copytree(root / folder, target / folder, ignore=leftovers)
    for name in _FILES:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, target / name)
    readmes = ["中文说明见下文。\n"] if len(editions) > 1 else []
    for edition in editions:
        _copy_pages(root, target, edition, address)
        readmes.append((root / f"book/README.{edition}.md").read_text("utf-8"))
    (target / "README.md").write_text("\n".join(readmes), "utf-8")


def _copy_pages(root: Path, target: Path, edition: str, address: str | None) -> None:
    """Only those in the contents: a reader's own files may lie beside them."""
    (folder := target / "book" / edition).mkdir()
    for page in contents.pages(edition):
        if (notebook := root / f"{page}.ipynb").exists():
            copy_with_address(notebook, folder / notebook.name, address)
        else:
            text = _LINK_TO_ZIP.sub(r"\1", (root / f"{page}.md").read_text("utf-8"))
            text = _API_ENTRIES.sub(_calls_of_help, text)
            (target / f"{page}.md").write_text(text, "utf-8")
    program = script.extract(root / "book/en" / script.NOTEBOOK.name)
    (folder / script.NAME).write_text(program, "utf-8")


def _calls_of_help(include: re.Match[str]) -> str:
    entries = (ROOT / "book" / "en" / include[1]).read_text("utf-8")
    names = re.findall(r"(?m)^\.\. auto\w+:: ([\w.]+)", entries)
    lines = [f"help({name})" for name in names] or re.findall(">>> (.*)", entries)
    return "\n".join(["```python", *lines, "```"])


def copy_with_address(source: Path, target: Path, address: str | None) -> None:
    notebook = json.loads(source.read_text("utf-8"))
    filled = f"REPOSITORY = {json.dumps(address or '')}"
    for cell in notebook["cells"]:
        if cell["id"] == "setup":
            cell["source"] = "".join(cell["source"]).replace(_NO_ADDRESS, filled)
    save(notebook, target)


def save(notebook: Any, path: Path) -> None:
    path.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", "utf-8")
