"""Write tables that are safe to open, and never leave a result half-written."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from gnnbook.backend import drafts
from gnnbook.tables.phrases import listing
from gnnbook.tables.reading.cells import text_of
from gnnbook.tables.reading.table import each

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # left by file browsers


def csv_text(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    safe = frame.rename(columns=_defused)
    for n, dtype in enumerate(frame.dtypes):
        if dtype == "float64" or not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(n, each(frame.iloc[:, n], _defused))
    return str(safe.to_csv(index=False, lineterminator="\n"))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    # Without the byte-order mark, Excel takes the file for the local legacy encoding.
    path.write_text(csv_text(frame), "utf-8-sig", newline="")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Replace one file in one step, but only if it holds a table of the same kind."""
    require_own_table(path, list(frame.columns))
    with replacing(path) as draft:
        write_csv(frame, draft)


def require_own_table(path: Path, columns: list[str], whole: bool = True) -> None:
    """Refuse a file unless it is one of ours, with this header or its start."""
    if path.suffix.lower() in (".xlsx", ".xls"):
        raise ValueError(f"The table is written as CSV, so name it {path.stem}.csv.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if path.is_file():
        with path.open(encoding="utf-8", errors="replace") as file:
            header = file.readline(10**6)
        ours = "\ufeff" + csv_text(pd.DataFrame(columns=columns))
        # Predictions may have been written without the classes' probabilities.
        shorter = ours.partition(",p(")[0] + "\n"
        if header.startswith((ours, shorter) if whole else ours.rstrip()):
            return
    cause = f"{path} holds something other than an earlier result of this kind"
    raise ValueError(f"{cause}, so it is left as it is. Name another file with --out.")


def require_own_folder(folder: Path, ours: set[str], is_ours: bool) -> None:
    """Refuse a folder that replacing would lose something from."""
    if folder.resolve() == Path.cwd() or os.path.ismount(folder.resolve()):
        mend = "Name a new folder inside it."
        raise ValueError(f"--out cannot be the current folder or a mount point. {mend}")
    if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ValueError(f"{folder} is a file, or read-only. Name another --out.")
    present = {path.name for path in folder.glob("*")} - _LITTER
    if foreign := sorted(present - ours if is_ours else present):
        cause = f"{folder} holds other files ({listing(foreign)})"
        raise ValueError(f"{cause}, so it is left as it is. Name a new one with --out.")
    with replacing(folder) as draft:  # find out now, and not after the training
        draft.mkdir()
        draft.rmdir()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    try:
        with drafts.replacing(path) as draft:
            yield draft
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror or error}"
        mend = "Close any program that has it open, or name another place with --out."
        raise OSError(f"{cause}. {mend}") from None


def _defused(value: object) -> object:
    if not isinstance(value, str) or _PLAIN_NUMBER.fullmatch(value):
        return text_of(value) if isinstance(value, float) else value  # with all digits
    return f"'{value}" if _FORMULA.match(value) else value
