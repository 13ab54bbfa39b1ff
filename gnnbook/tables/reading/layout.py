"""Where in a sheet the table starts, and whether its first row names the columns."""

import re
import zlib
from collections import Counter
from collections.abc import Container
from dataclasses import replace
from functools import cache, partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from gnnbook.tables.phrases import listing
from gnnbook.tables.reading import cells, names
from gnnbook.tables.reading.cells import filled
from gnnbook.tables.reading.table import SAMPLE, SHOWN, Rows, Table, require_size

Sample = list[list[str]]

_MOST_TITLES, _DIGITS = 20, re.compile(r"\d+")


def checksums(rows: Rows, header: int) -> list[int]:
    """Of the names on the header's line, or without a header, of the first id."""
    lines = rows.lines[rows.lines == header] if header else rows.lines
    row: list[str] = next(filter(None, (filled(rows[n]) for n in lines)), [])
    return [zlib.crc32(cell.encode()) for cell in row[: None if header else 1]]


def drop_blanks(sheet: Table) -> None:
    """Empty rows, and remarks that a spreadsheet has kept in a cell of their own."""
    rows = sheet.rows
    odd = np.array([text[:2] in ("", "# ") for text in rows.texts])
    suspects = rows.lines[odd[rows.grid(1)[:, 0]]]
    sheet.skip([n for n in suspects if not any(rows[n])], "empty")
    sheet.skip([n for n in suspects if rows[n][:1] == filled(rows[n]) != []], "comment")
    if not len(rows.lines):
        raise ValueError(f"{sheet.name} is empty. Check that it was saved.")
    if (header := sheet.form.header or 0) and header not in rows.lines:
        raise ValueError(f"{sheet.name} has no header on line {header}.")
    sheet.skip(rows.lines[rows.lines < header], "title")
    sheet.top = {n: rows[n] for n in rows.lines[:SHOWN]}


def as_grid(sheet: Table, kind: Any) -> pd.DataFrame:
    rows, lengths = sheet.rows, (sheet.rows.stops - sheet.rows.starts)[sheet.rows.lines]
    width, sheet.ragged = int(lengths.max()), bool(np.ptp(lengths))
    require_size(sheet.name, len(rows.lines), width)
    if kind == "category":  # so that ids are hashed only once
        kind = pd.CategoricalDtype(pd.Index(rows.texts, dtype=object))
        columns = (pd.Categorical.from_codes(c, dtype=kind) for c in rows.grid(width).T)
        return pd.DataFrame(dict(enumerate(columns)), rows.lines)
    return pd.DataFrame(rows.texts[rows.grid(width)], rows.lines, dtype=object)


def with_header(sheet: Table, others: Container[str]) -> Table:
    """Name the columns, by a header or else by number. ``others`` holds the cells of
    the user's other table."""
    rows, form = sheet.rows, sheet.form
    if not len(rows.lines):  # it came with its names
        return sheet
    start, named = (0, True) if form.header else _find_start(sheet, others)
    sample = [rows[line] for line in rows.lines[start : start + SAMPLE]]
    if named and _is_count(sheet, sample, start):
        start, named = start + 1, False
    sheet.skip(rows.lines[:start], "title")
    titles = _over_columns(sample, form) if named else []
    body = as_grid(sheet, "category" if form.role == "edges" else object)
    found = f"header on {sheet.unit} {body.index[0]}" if named else "no header"
    own, titles = len(titles), titles + [""] * (body.shape[1] - len(titles))
    if named:  # files that were pasted together repeat their header
        body = body[np.any([body[i] != t for i, t in body.iloc[0].items()], axis=0)]
        sheet.skipped["repeated header"] += len(rows.lines) - 1 - len(body)
    used = [i for i, title in enumerate(titles) if title or (body[i] != "").any()]
    if named and used[-1] >= own:
        raise ValueError(
            f"{sheet.name}, {sheet.unit} {(body[used[-1]] != '').idxmax()} has more "
            "cells than the header. Name every column, and quote text that holds the "
            f"separator. If each row starts with its name, pass {form.flag('header')} "
            f"{rows.lines[0]}."
        )
    chosen = [titles[i] if named else str(n) for n, i in enumerate(used, start=1)]
    body = body[used].set_axis(distinct_names(chosen), axis=1)
    sheet.notes.append(found)
    return replace(sheet, frame=body, rows=Rows(), named=named)


def distinct_names(titles: list[str]) -> list[str]:
    """A repeated or missing name gets the column's position, as in "node (2)"."""
    count, numbered = Counter([*titles, ""]), enumerate(titles, start=1)
    return [t if count[t] == 1 else f"{t or 'unnamed'} ({n})" for n, t in numbered]


def _find_start(sheet: Table, others: Container[str]) -> tuple[int, bool]:
    """The number of titles, and whether a header follows them."""
    rows, form = [sheet.rows[line] for line in sheet.rows.lines[:SAMPLE]], sheet.form
    judge = cache(partial(_is_header, sheet, rows, others))
    counts = [len(filled(row)) for row in rows]
    width = sorted(counts)[-2:][0]  # a single row may be too long by mistake
    n = min(_MOST_TITLES, next(n for n, count in enumerate(counts) if count >= width))
    if form.header == 0 or not judge(n):  # then a shorter row may be the first
        may_name = [form.header != 0 and count > 1 for count in counts]
        n = next((k for k in range(n) if judge(k) in (False, may_name[k])), n)
    if form.header == 0:
        return n, False
    lines, flag, verdict = sheet.rows.lines, form.flag("header"), judge(n)
    ids = [cells.key_of(row[0]) for row in rows[n + 1 :]]
    if verdict is None:  # unknown words over known ids are names
        verdict = _mostly(others.__contains__, ids) or form.named
    ways = {f"{flag} {lines[n]}": "it holds the columns' names"}
    if _is_count(sheet, rows[n:], n):
        ways, verdict = dict.fromkeys(ways, "it gives the sizes"), None
    # A title can be as wide as the table. Then another header follows it.
    for k in [k for k in range(n + 1, len(rows)) if counts[k] > 1][:1]:
        if rows[k] != rows[n] and all(map(cells.is_word, filled(rows[k]))) and judge(k):
            ways[f"{flag} {lines[k]}"] = f"it is a title, above {listing(rows[k])}"
    if verdict is None or len(ways) > 1:
        ways |= {f"{flag} 0": "it is data"} if not verdict else {}
        raise sheet.stop(f"{sheet.unit} {lines[n]} can be read in two ways", ways)
    return n, verdict


def _is_header(sheet: Table, rows: Sample, others: Container[str], n: int) -> Any:
    """True for names, False for data, and None if both readings remain."""
    of_edges, row = sheet.form.role == "edges", _over_columns(rows[n:], sheet.form)
    below, ids = [r for r in rows[n:] if r != rows[n]], filled(row)[: 1 + of_edges]
    known = all(cells.key_of(cell) in others for cell in ids)
    corner = not rows[n][0] and all(row[1:]) and below and all(r[0] for r in below)
    if corner or (names.is_header(row, sheet.form.role) and (of_edges or not known)):
        return True
    if known or (verdict := _looks_like_names(row, below, of_edges)) is False:
        return False
    first = rows[n].index(ids[0])
    codes = sheet.rows.grid(first + len(ids))[n:, first:]
    if np.isin(codes[(codes != codes[0]).any(axis=1)], codes[0][codes[0] > 0]).any():
        return False  # its ids recur below
    return verdict or row != rows[n] or None


def _looks_like_names(row: list[str], below: Sample, of_edges: bool) -> bool | None:
    columns = map(filled, zip_longest(*below, fillvalue=""))
    words = [(c, u) for c, u in zip(row, columns, strict=False) if cells.is_word(c)]
    numeric = cells.is_number if _DIGITS.search("".join(row)) else _DIGITS.search
    if any(_mostly(numeric, under) for _, under in words):
        return True
    alike = (_DIGITS.sub("0", w) == _DIGITS.sub("0", c) for w, u in words for c in u)
    if row == list(map(str, range(len(row)))) and below:
        return None  # as pandas names its columns
    if any(alike) or cells.is_number(filled(row)[0]) or not below:  # n17 is like n4
        return False
    roles = ("source", "target", "id", "name", "label", "thing")
    usual = [names.having(role, row) for role in roles] + [names.pairs(row)]
    if any(usual) or any(map(names.ends_like_an_id, row)):
        return True
    return False if of_edges and any(map(cells.is_number, row)) else None


def _over_columns(rows: Sample, form: Any) -> list[str]:
    """The first row, moved along if it lacks the cell over the rows' names, as in R."""
    row, *below = rows
    if len(row) < 2 or {len(other) for other in below} != {len(row) + 1}:
        return row
    first, second, third, *_ = (set(column) for column in zip(*below, strict=True))
    numbered = all(map(str.isdecimal, first))
    if form.role == "edges":  # or are the first two the ends, and the last unnamed?
        fits = numbered and len(first & second) < 1.5 * len(second & third) + 1
    else:
        fits = not names.means("id", row[0]) or (numbered and len(second) == len(below))
    return [""] * (bool(fits or form.header) and len(first) == len(below)) + row


def _is_count(sheet: Table, rows: Sample, n: int) -> bool:
    """Some files start with their sizes, such as the numbers of nodes and edges."""
    width = 1 + (sheet.form.role == "edges")
    row, ids = rows[0], {cell for other in rows[1:] for cell in other[:width]}
    fits = "".join(row).isdecimal() and str(len(sheet.rows.lines[n:]) - 1) in row
    return fits and int(row[0] or 0) >= len(ids) > 0


def _mostly(test: Any, values: list[str]) -> bool:
    return sum(bool(test(value)) for value in values) > 0.9 * len(values)
