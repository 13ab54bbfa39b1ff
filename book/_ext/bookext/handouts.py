"""Both editions for a class, without the book's answers and without the teacher's."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from bookext import binder, bundle
from bookext.contents import EDITIONS, ROOT
from bookext.phrases import QUOTATION
from gnnbook.backend.drafts import replacing

_FOLDED = re.compile(r'<details class="solution">.*?</details>\n*', re.DOTALL)
_BLANK_TASK = re.compile(r'^def my_.*\n +""".*"""\n\n\n(?=\S)', re.MULTILINE)
_RANDOM_ID = re.compile(r"[0-9a-f-]{8,}")  # the book's own cells have names


def write(target: Path, root: Path = ROOT) -> None:
    """Replace ``target`` whole, since an answer may have been left in it too."""
    with tempfile.TemporaryDirectory() as folder, replacing(target) as draft:
        source = _last_commit(root, Path(folder)) if (root / ".git").exists() else root
        bundle.gather(draft, EDITIONS, binder.repository(root), source)
        for path in draft.glob("book/*/*.md"):
            path.write_text(_FOLDED.sub("", path.read_text("utf-8")), "utf-8")
        for path in sorted(draft.glob("book/*/*.ipynb")):
            notebook = json.loads(path.read_text("utf-8"))
            _remove_answers(notebook, path.relative_to(draft).as_posix())
            bundle.save(notebook, path)


def _last_commit(root: Path, folder: Path) -> Path:
    archive = folder / "commit.zip"
    subprocess.run(
        ["git", "archive", "-0", "-o", archive, "HEAD"], cwd=root, check=True
    )
    with ZipFile(archive) as files:
        files.extractall(folder)
    print("The handouts follow the last commit, and lack whatever has changed since.")
    return folder


def _remove_answers(notebook: Any, name: str) -> None:
    kept = []
    for cell in notebook["cells"]:
        source, tags = "".join(cell["source"]), cell["metadata"].get("tags", [])
        # The checks of the text go too: they know more than the text says.
        if "solution" in tags or QUOTATION.search(source):
            continue
        if _RANDOM_ID.fullmatch(cell["id"]) and "handout" not in tags:
            print(f'Left out an added cell of {name}. Tag it "handout" to keep it.')
            continue
        if cell["id"] == "code-blank":
            if not _BLANK_TASK.search(source):
                raise ValueError(
                    f"The exercise in code of {name} has been answered. Leave only the "
                    "docstring in its function, and commit that if this is a clone."
                )
            cell |= {"outputs": [], "execution_count": None}
        if source := _FOLDED.sub("", source).strip():
            kept.append(cell | {"source": source})
    notebook["cells"] = kept


def main() -> None:
    try:
        write(folder := ROOT / "_build" / "handouts")
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"No handouts were written. {error}")
    print(f"Hand out the whole of {folder}")
