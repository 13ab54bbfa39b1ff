"""A table that remembers where its cells came from, so that errors can say so."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gnnbook.tables.phrases import listing
from gnnbook.tables.reading import cells
from gnnbook.tables.reading.read_options import Format

Array = NDArray[Any]

SAMPLE, SHOWN = 500, 6  # rows from which the layout is found, and that a stop shows
MOST_ROWS, MOST_CELLS = 10_000_000, 50_000_000
END = "\x1e\x1d\x1e"  # of a row


def factored(values: Any, convert: Callable[[Any], Any]) -> tuple[Array, Array]:
    """A column's distinct values, converted, and which of them each cell holds."""
    if getattr(values, "dtype", None) != "category":
        values = np.asarray(values, dtype=object)
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:  # lists cannot be hashed
        codes, distinct = np.arange(len(values)), values
    return np.fromiter(map(convert, np.asarray(distinct, object)), object), codes


def each(values: Any, convert: Callable[[Any], Any]) -> Array:
    return np.take(*factored(values, convert))


def coded(rows: Iterable[list[str]]) -> Any:
    """All cells as places among the distinct ones, with 0 around each row."""
    ended = chain.from_iterable(map(list.__add__, rows, repeat([END])))
    return pd.factorize(np.fromiter(chain([END], ended), object))


class Rows:
    """Ragged rows, as places in ``texts``, under the ``lines`` on which they start.
    As lists they would take gigabytes."""

    def __init__(self, codes: Any = (0,), raw: Any = (), text: bool = False) -> None:
        bounds = np.flatnonzero(np.equal(codes, 0))
        self.lines: Any = np.arange(1, len(bounds))
        if text and "\n" in "".join(raw):
            breaks = np.array([cell.count("\n") for cell in raw])
            self.lines += breaks[codes].cumsum()[bounds[:-1]]
        self.starts, self.stops = np.zeros((2, self.lines.max(initial=0) + 1), int)
        self.starts[self.lines], self.stops[self.lines] = bounds[:-1] + 1, bounds[1:]
        texts = [t.strip(cells.BLANKS) if type(t) is str else t for t in raw[1:]]
        merged, self.texts = pd.factorize(np.array(["", *texts], object))
        self.codes = merged.astype(np.int32).take(codes)  # the first is "", and pads

    def __getitem__(self, line: int) -> list[str]:
        return list(self.texts[self.codes[self.starts[line] : self.stops[line]]])

    def grid(self, width: int) -> Any:
        at = self.starts[self.lines, None] + np.arange(width)
        return np.take(self.codes, at * (at < self.stops[self.lines, None]))


@dataclass(eq=False)
class Table:
    name: str
    form: Format
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)  # indexed by line
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    rows: Rows = field(default_factory=Rows)  # a file's, until they are in the frame
    top: dict[int, list[str]] = field(default_factory=dict)  # and its first few
    first: list[int] | None = None  # as in a `Format`
    skipped: Counter[str] = field(default_factory=Counter)  # lines, by reason
    separator: str = ""  # of a text file
    named: bool = True  # whether the columns' names are the user's
    added: str = ""  # the column for a DataFrame's row numbers, which may be its ids
    ragged: bool = False  # whether its rows differ in length
    declared: tuple[Sequence[Any], Sequence[Any]] = (), ()  # ends, even without edges
    marks: dict[str, str] = field(default_factory=dict)  # the decimal ones, by column

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def skip(self, lines: Sequence[int], reason: str) -> None:
        self.skipped[reason] += len(lines)
        self.rows.lines = self.rows.lines[~np.isin(self.rows.lines, lines)]

    def error(self, row: Any, column: str | None, text: str) -> ValueError:
        place = f"{self.name}, {self.unit} {self.frame.index[row]}"
        return ValueError(f"{place}{f', column {column!r}' * bool(column)}: {text}")

    def stop(self, cause: str, readings: dict[str, str]) -> ValueError:
        """More than one reading is left. ``readings`` says when each flag is right."""
        top = self.top or dict(self.frame[:SHOWN].astype(object).iterrows())
        lines = [f"{self.name}: {cause}. It starts:"]
        lines += [f"  {self.unit} {n}: {listing(row, 8)}" for n, row in top.items()]
        lines += [f"If {when}, pass {flags}" for flags, when in readings.items()]
        return ValueError("\n".join(lines))

    def flag(self, name: str, column: str) -> str:
        """The flag for a column, in a form that needs no quotes in any shell."""
        plain = re.fullmatch(r"\w+", column)
        return f"--{name} {column if plain else self.columns.index(column) + 1}"

    def texts(self, column: str) -> Array:
        return each(self.frame[column], cells.text_of)

    def find(self, wanted: str | int, flag: str) -> str:
        """A column by its name, in any case, or by its position from 1."""
        wanted, columns = str(wanted).strip(), self.columns
        alike = [name for name in columns if name.casefold() == wanted.casefold()]
        if wanted in alike or len(alike) == 1:
            return wanted if wanted in alike else alike[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
            return columns[int(wanted) - 1]
        mend = f"Use a position from 1, or one of {listing(columns, 12)}."
        raise ValueError(f"{self.name} has no column {wanted!r} for {flag}. {mend}")

    def find_all(self, wanted: str | Sequence[str] | None, flag: str) -> list[str]:
        """Columns from a list, or from names between commas."""
        if isinstance(wanted, str | int):
            wanted = [wanted] if wanted in self.columns else str(wanted).split(",")
        names = [] if wanted is None else wanted
        return list(dict.fromkeys(self.find(name, flag) for name in names))

    def keys(self, column: str, most: int | None = None) -> Array:
        return each(self.frame[column].iloc[:most], cells.key_of)


def require_size(name: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS + 1000 or rows * columns > MOST_CELLS:  # room for titles
        raise ValueError(
            f"{name} has {rows:,} rows of {columns:,} columns, but the limits are "
            f"{MOST_ROWS:,} rows and {MOST_CELLS:,} cells. Use a part of it, or build "
            "a Graph and a NodeData in Python."
        )
