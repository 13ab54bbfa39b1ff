"""The words within code cells that are meant for the reader, and their Chinese.

They are a task's docstring, the quotation that names a claim, and the first line of a
fold. Each notebook's are in book/zh/phrases. What the package prints has its own table.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from bookext.contents import ROOT
from gnnbook.teaching.replies import CHINESE
from gnnbook.teaching.solutions import CHINESE_MARKS

FOLDER = ROOT / "book" / "zh" / "phrases"
CHECKS = "# Checks of what the text says."
QUOTATION = re.compile(r'^with claim\("(.*)"\):$', re.MULTILINE)
_DOCSTRING = re.compile(r'^def my_.*\n +"""(.*)"""$', re.MULTILINE)
_FIRST_LINES = CHINESE_MARKS | {CHECKS: "# 核对正文中的结论"}


def table(english: Path) -> dict[str, str]:
    path = FOLDER / f"{english.stem}.yml"
    return dict(yaml.safe_load(path.read_text("utf-8"))) if path.exists() else {}


def needed(cell: Any) -> list[str]:
    return QUOTATION.findall(cell.source) + _DOCSTRING.findall(cell.source)


def translate(cell: Any, phrases: dict[str, str]) -> None:
    """Turn a copy of an English code cell into the Chinese one."""
    if needed(cell):
        for english, chinese in phrases.items():
            cell.source = cell.source.replace(f'"{english}"', f'"{chinese}"')
    first, *rest = cell.source.partition("\n")
    cell.source = "".join([_FIRST_LINES.get(first, first), *rest])
    cell.source = cell.source.replace('set_language("en")', 'set_language("zh")')
    if "solution" in cell.metadata.get("tags", []) or _DOCSTRING.search(cell.source):
        for output in cell.outputs:
            if "text" in output:
                output.text = _replies_in_chinese(output.text)
            else:
                output.data = {
                    k: _replies_in_chinese(v) for k, v in output.data.items()
                }


def _replies_in_chinese(text: str) -> str:
    """Those that a stored notebook has. The tests run it, and compare."""
    for english in (
        "The solution's output",
        "Not written yet: there is no result to check.",
    ):
        text = text.replace(english, CHINESE[english])
    correct = "Correct on all {count} graphs."
    pattern, template = correct.format(count=r"(\d+)"), CHINESE[correct]
    return re.sub(pattern, lambda found: template.format(count=found[1]), text)
