"""Keep the Chinese pages in step with the English ones.

A Chinese notebook owns its prose and its alt texts. Its code cells and their outputs
are copies, matched by cell id, but for the words that phrases.py translates. Each piece
of prose records a digest of the English that it was translated from.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat

from bookext import phrases
from bookext.contents import ROOT, translated

_STAMP = re.compile(r"\A<!-- translated from (\w+) -->\n\n")


def twins(root: Path = ROOT) -> Iterator[tuple[Path, Path]]:
    for english in sorted((root / "book" / "en").iterdir()):
        if english.suffix in (".md", ".ipynb"):
            yield english, root / "book" / "zh" / english.name


def prose(cell: Any) -> str:
    """What a translator owns in a cell: its text, or its figure's alt text."""
    if cell.cell_type == "markdown":
        return str(cell.source)
    return str(cell.metadata.get("mystnb", {}).get("image", {}).get("alt", ""))


def merged(english: Path, chinese: Path) -> Any:
    """The English notebook with the Chinese prose. New prose stays English for now."""
    notebook = deepcopy(_read(english))
    own = {cell.id: cell for cell in _read(chinese).cells} if chinese.exists() else {}
    table = phrases.table(english)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            phrases.translate(cell, table)
        prompts = cell.metadata.get("mystnb", {})
        for name in {"code_prompt_show", "code_prompt_hide"} & prompts.keys():
            prompts[name] = translated(prompts[name], "zh")
        old = own.pop(cell.id, None)
        if old is None or not (prose(cell) and prose(old)):
            continue
        if cell.cell_type == "markdown":
            cell.source = prose(old)
        else:
            cell.metadata.mystnb.image.alt = prose(old)
        if "translated_from" in old.metadata:
            cell.metadata.translated_from = old.metadata.translated_from
    if lost := [name for name, cell in own.items() if cell.cell_type == "markdown"]:
        raise ValueError(
            f"{chinese} has the cells {lost}, which the English notebook lacks. Move "
            "their text elsewhere and delete them, or restore their ids."
        )
    return notebook


def outdated(english: Path, chinese: Path) -> list[str]:
    """The cells, or the page, whose English has changed since it was translated."""
    if not chinese.exists():
        return [chinese.name]
    if english.suffix == ".md":
        stamp = _STAMP.match(chinese.read_text("utf-8"))
        current = stamp and stamp[1] == _digest(english.read_text("utf-8"))
        return [] if current else [chinese.name]
    stamps = {c.id: c.metadata.get("translated_from") for c in _read(chinese).cells}
    cells, table = _read(english).cells, phrases.table(english)
    return [
        f"{chinese.name}, cell {cell.id}"
        for cell in cells
        if prose(cell) and stamps.get(cell.id) != _digest(prose(cell))
    ] + [
        f"phrases/{english.stem}.yml, {phrase!r}"
        for cell in cells
        for phrase in phrases.needed(cell)
        if phrase not in table
    ]


def accept(english: Path, chinese: Path) -> None:
    """Record that the Chinese page now says what the English one does."""
    if english.suffix == ".md":
        text = _STAMP.sub("", chinese.read_text("utf-8"))
        digest = _digest(english.read_text("utf-8"))
        chinese.write_text(f"<!-- translated from {digest} -->\n\n{text}", "utf-8")
        return
    notebook = merged(english, chinese)
    for original, cell in zip(_read(english).cells, notebook.cells, strict=True):
        if prose(cell) != prose(original):
            cell.metadata.translated_from = _digest(prose(original))
    nbformat.write(notebook, chinese)


def main(accepted: list[str]) -> None:
    known = {chinese.resolve(): english for english, chinese in twins()}
    try:
        for name in accepted:
            if (path := Path(name).resolve()) not in known or not path.exists():
                raise ValueError(f"{name} is not a page of book/zh.")
            accept(known[path], path)
        for english, chinese in twins():
            if english.suffix == ".ipynb":
                nbformat.write(merged(english, chinese), chinese)
            for place in outdated(english, chinese):
                print(f"To translate: {place}")
    except ValueError as error:
        sys.exit(str(error))


def _read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
