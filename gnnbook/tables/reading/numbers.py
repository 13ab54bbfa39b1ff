"""A column's numbers, read by that column's own evidence."""

import re

import numpy as np
import pandas as pd

from gnnbook.tables.reading import cells
from gnnbook.tables.reading.table import Array, Table, each


def parse(table: Table, column: str, lists: bool = False) -> tuple[Array, Array]:
    """Floats, and a mask of the cells that hold something else. Both those and the
    empty cells are NaN. With ``lists``, a cell might also hold several values."""
    series, other = table.frame[column], np.zeros(len(table.frame), bool)
    if pd.api.types.is_numeric_dtype(series):
        values = series.to_numpy(float, na_value=np.nan)
    else:
        written = each(series, lambda v: cells.text_of(v) if type(v) is str else "")
        if mark := _decimal_mark(table, column, pd.unique(written), lists):
            table.marks[column] = mark
        how = mark or "point", table.form.whole
        parsed = each(series, lambda value: cells.number_of(value, *how))
        values, other = parsed.astype(float), parsed == np.array(None)
    other |= np.isinf(values)
    return np.where(other, np.nan, values), other


def required(table: Table, column: str, mend: str) -> Array:
    values, other = parse(table, column)
    if other.any():
        cause = f"{table.keys(column)[other][0]!r:.40} is not a finite number"
        raise table.error(other.argmax(), column, f"{cause}. Correct it, or {mend}.")
    return values


def _decimal_mark(table: Table, column: str, texts: Array, lists: bool) -> str | None:
    form, separator, own = table.form, table.separator, cells.decimal_mark(texts)
    flag = form.flag("decimal")
    if own == "comma" and lists and not form.decimal and separator != ";":
        commas = [text for text in texts if "," in text]
        if commas and all(re.fullmatch(r"-?\d+,(0|[1-9]\d*)", t) for t in commas):
            cause = f"{commas[0]!r:.40} in column {column!r} is a fraction or a list"
            ways = {f"{flag} comma": "it is 1 number", f"{flag} point": "it is a list"}
            raise table.stop(cause, ways)
    # The flag is for the whole file, so it cannot make 0.5 anything but a half.
    if mark := own if own == "point" else form.decimal or own:
        return mark
    if not (unclear := next(filter(cells.is_ambiguous, texts), "")):
        return None
    # A program may write 1.022, but hardly with a unit, or beside a plain 985.
    shown = any(re.fullmatch(r"-?[1-9]\d\d", t) or cells.bare(t) != t for t in texts)
    usual = "point" if separator in (",", " ", "") and not shown else None
    usual = {",": "point", ";": "comma"}.get(separator) if "," in unclear else usual
    saved, same = form.marks.get(column), form.earlier_separator in (None, separator)
    if saved and (same or usual in (None, saved)):  # another kind of file may differ
        return saved
    if usual and not saved:
        return usual
    readings = {m: cells.number_of(unclear, m, 1) for m in ("point", "comma")}
    ways = {f"{flag} {mark}": f"it is {value:g}" for mark, value in readings.items()}
    raise table.stop(f"{unclear!r} in column {column!r} has two readings", ways)
