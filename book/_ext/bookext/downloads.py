"""What readers take away: one notebook, or all of them with the package."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from bookext.bundle import copy_with_address, gather
from bookext.contents import translated

BUNDLE = "gnnbook-notebooks"


def setup(app: Sphinx, priority: int) -> None:
    app.add_js_file("downloads.js")
    app.connect("html-page-context", _add_to_menu, priority)
    app.connect("build-finished", _write, priority)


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
