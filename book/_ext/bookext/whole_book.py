"""Offer an edition's PDF on its pages, for as long as it matches them.

The PDF is printed from the finished pages. So each page loads a script that a build
leaves empty, and that adds the link once there is something to link to.
"""

import json
import shutil
from pathlib import Path

from sphinx.application import Sphinx

from bookext.contents import translated

_SCRIPT = "whole-book.js"


def setup(app: Sphinx) -> None:
    app.add_js_file(_SCRIPT, loading_method="defer")
    app.connect("builder-inited", _withdraw)


def offer(site: Path, edition: str, pdf: Path) -> None:
    folder, name = site / ("zh" if edition == "zh" else ""), f"gnnbook-{edition}.pdf"
    size = max(1, round(pdf.stat().st_size / 1e6))
    words = translated("The whole book (.pdf, {} MB)", edition).format(size)
    shutil.copyfile(pdf, folder / name)
    call = f"offerBook({json.dumps([f'../{name}', words])});"  # see downloads.js
    (folder / "_static" / _SCRIPT).write_text(call, "utf-8")


def _withdraw(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    script = Path(app.outdir, "_static", _SCRIPT)
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text("", "utf-8")
    for stale in Path(app.outdir).glob("gnnbook-*.pdf"):
        stale.unlink()
