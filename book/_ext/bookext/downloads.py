"""What readers take away: one notebook, all of them with the package, or handouts."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from bookext import binder, solutions
from bookext.contents import EDITIONS, ROOT, translated

BUNDLE = "gnnbook-notebooks"
_NO_ADDRESS = 'REPOSITORY = ""'
_FOLDERS = ("gnnbook", "book/examples", "book/results", "book/_lab")
_FILES = (
    "LICENSE",
    "README.md",
    "book/_ext/bookext/script.py",
    "book/_static/four-tasks.png",
    "environment.yml",
    "pyproject.toml",
    "results.json",
)


def setup(app: Sphinx, priority: int) -> None:
    app.add_js_file("downloads.js")
    app.connect("html-page-context", _add_to_menu, priority)
    app.connect("build-finished", _write, priority)


def gather(target: Path, editions: Iterable[str], address: str | None) -> None:
    """Copy the notebooks and all that they need, laid out as in the repository."""
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "edition.yml")
    for folder in (*_FOLDERS, *(f"book/{edition}" for edition in editions)):
        shutil.copytree(ROOT / folder, target / folder, ignore=leftovers)
    for name in _FILES:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, target / name)
    for path in target.glob("book/*/*.ipynb"):
        copy_with_address(path, path, address)


def write_handouts(target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        gather(Path(folder), EDITIONS, binder.repository(ROOT))
        for path in Path(folder).glob("book/*/*.ipynb"):
            notebook = json.loads(path.read_text("utf-8"))
            solutions.remove(notebook)
            _save(notebook, path)
        shutil.copytree(folder, target, dirs_exist_ok=True)


def _write(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    site, address = Path(app.outdir), app.config.repository_address
    for copy in (site / "_sources").rglob("*.ipynb"):
        original = Path(app.srcdir, copy.relative_to(site / "_sources"))
        copy_with_address(original, copy, address)
    pages = Path(app.config.root_doc).parent
    with tempfile.TemporaryDirectory() as folder:
        gather(Path(folder, BUNDLE), [pages.name], address)
        shutil.make_archive(str(site / pages / BUNDLE), "zip", folder)
    for pattern in ("_sources/**/*.ipynb", "_sources/**/*.md", f"{pages}/*.py"):
        for path in site.glob(pattern):  # see downloads.js
            call = f"saveText({json.dumps([path.name, path.read_text('utf-8')])});"
            Path(f"{path}.js").write_text(call, "utf-8")


def _add_to_menu(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    pages = Path(app.config.root_doc).parent
    bundle = {
        "type": "link",
        "url": context["pathto"](f"{pages.as_posix()}/{BUNDLE}.zip", 1),
        "text": ".zip",
        "icon": "fas fa-file-zipper",
        "label": "download-all-button",
    }
    words = {
        ".ipynb": "This page as a notebook (.ipynb)",
        ".md": "This page as Markdown (.md)",
        ".zip": "All notebooks and the package (.zip)",
        ".pdf": "Print this page",
    }
    for menu in context.get("header_buttons", []):
        if menu.get("label") == "download-buttons":
            source, printing = menu["buttons"]
            printing["icon"] = "fas fa-print"
            menu["tooltip"] = translated("Download or print", pages.name)
            menu["buttons"] = [
                item
                | {"text": translated(words[item["text"]], pages.name), "tooltip": ""}
                for item in (source, bundle, printing)
            ]


def copy_with_address(source: Path, target: Path, address: str | None) -> None:
    notebook = json.loads(source.read_text("utf-8"))
    filled = f"REPOSITORY = {json.dumps(address or '')}"
    for cell in notebook["cells"]:
        if cell["id"] == "setup":
            cell["source"] = "".join(cell["source"]).replace(_NO_ADDRESS, filled)
    _save(notebook, target)


def _save(notebook: Any, path: Path) -> None:
    path.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", "utf-8")
