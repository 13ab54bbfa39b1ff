"""Solutions as the pages show them."""

import json
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from gnnbook.teaching.solutions import CHINESE_MARKS, MARK

_MARKED = re.compile(rf"\A({MARK}|{CHINESE_MARKS[MARK]})\n")


def unwrap(app: Sphinx, page: str, source: list[str]) -> None:
    """A page folds the whole solution, and needs none of what JupyterLab does."""
    if Path(app.env.doc2path(page)).suffix != ".ipynb":
        return
    notebook = json.loads(source[0])
    for cell in filter(_is_solution, notebook["cells"]):
        cell["source"] = _MARKED.sub("", "".join(cell["source"]))
        cell["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": text}
            for text in (output["data"]["text/plain"] for output in cell["outputs"])
        ]
    source[0] = json.dumps(notebook)


def _is_solution(cell: Any) -> bool:
    return "solution" in cell["metadata"].get("tags", [])
