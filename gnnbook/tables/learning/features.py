"""Turn the nodes' columns into a feature matrix, in a way that can be repeated.

An encoding is plain data, so that it is saved with the model. Each has a ``column`` and
a ``kind``: "number", "log" and "vector" have a ``fill``, a ``shift`` and a ``scale``
per number and say whether to ``flag`` empty cells; "category" and "tags" list
``values``. "log" raises smaller numbers to its ``floor`` first.
"""

from collections import Counter
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gnnbook.backend.arrays import as_floats
from gnnbook.graph import Graph
from gnnbook.tables.learning import amounts, packed
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading import cells, names
from gnnbook.tables.reading.table import Array, Table, each
from gnnbook.tasks.counts import neighbour_counts

Encoding = dict[str, Any]

MOST_VALUES = 250_000_000
_LEAST_SPREAD = 0.1  # or on a grid, the few nodes at the border would be huge
_MEND = "pass --categorical, --exclude or --missing"


def plan(
    nodes: Table, columns: list[str], categorical: list[str], chosen: bool
) -> tuple[list[Encoding], list[str]]:
    """How to encode each column, and notes on it. Unless the user has ``chosen`` them,
    columns that identify a node are left out."""
    encodings, left_out = [], dict[str, list[str]]()
    for column in columns:
        keys = nodes.keys(column)
        present = keys[~each(keys, _is_empty).astype(bool)]
        if not len(present):
            left_out.setdefault("empty", []).append(column)
            continue
        if column in categorical:
            encoding = _listed(column, "category", set(keys))
        else:
            encoding = _guess(nodes, column, keys, present)
            if not chosen and _identifies(encoding, present):
                dates = each(present, cells.is_date).mean() > 0.5
                why = "dates" if dates else "ids, names or free text"
                if codes := list(filter(cells.is_code, present))[:1]:
                    why = f"codes, for a leading zero as in {codes[0]!r}"
                left_out.setdefault(why, []).append(column)
                continue
        encodings.append(encoding)
    notes = [f"Left out as {why}: {listing(c, 8)}." for why, c in left_out.items()]
    return encodings, notes + _describe(encodings)


def logarithms(
    nodes: Table, encodings: list[Encoding], notes: list[str]
) -> list[Encoding]:
    """A second column for each skewed amount. Standardized, most of its values would
    be nearly equal."""
    logs = []
    for column in (e["column"] for e in encodings if e["kind"] == "number"):
        values = _numbers(nodes, column)
        if amounts.is_skewed(values[~np.isnan(values)]):
            floor = float(values[values > 0].min() / 2)
            found = _standardized(column, "log", np.log(values.clip(min=floor)))
            logs.append(found | {"floor": floor, "flag": False})
    if logs:
        skewed = listing((encoding["column"] for encoding in logs), 8)
        notes.append(f"Skewed, and so also given as logarithms: {skewed}.")
    return logs


def encode(nodes: Table, encodings: list[Encoding], notes: list[str]) -> Tensor:
    """The matrix, which is sparse if few of its entries are used."""
    size = len(nodes.frame)
    if absent := [name for name in columns_of(encodings) if name not in nodes.frame]:
        raise ValueError(
            f"{nodes.name} lacks the model's feature column(s) {listing(absent, 8)}. "
            "Add them, with the names that they had in training."
        )
    _require_room(size * sum(len(e.get("fill", "1")) for e in encodings))
    gaps, unseen = Counter[str](), Counter[str]()
    blocks = [
        _indicators(nodes, e, gaps, unseen)
        if "values" in e
        else _scaled(nodes, e, gaps)
        for e in encodings
    ]
    if gaps := +gaps:
        notes.append(
            f"{counted(gaps.total(), 'empty cell')} in {listing(gaps, 8)}: a number "
            "counts as its column's mean, and a category as none."
        )
    if unseen := +unseen:
        notes.append(
            f"{counted(unseen.total(), 'value')} in {listing(unseen, 8)} did not occur "
            "in training, and so count as none."
        )
    matrix = sparse.hstack(blocks, dtype=np.float32)
    thin = 10 * matrix.nnz < size * matrix.shape[1]
    return as_floats(matrix if thin else matrix.toarray(), "The features")


def columns_of(encodings: list[Encoding]) -> list[str]:
    return list(dict.fromkeys(encoding["column"] for encoding in encodings))


def degree_scale(graph: Graph) -> list[float]:
    """The shift and the scale that standardize the degree's logarithm."""
    logs = neighbour_counts(graph).double().log1p()
    return [logs.mean().item(), max(logs.std(correction=0).item(), _LEAST_SPREAD)]


def with_degree(x: Tensor | None, graph: Graph, shift: float, scale: float) -> Tensor:
    column = (neighbour_counts(graph).float().log1p()[:, None] - shift) / scale
    if x is None:
        return column
    if x.is_sparse:
        return torch.cat([x, column.to_sparse()], dim=1).coalesce()
    return torch.cat([x, column], dim=1)


def _require_room(values: int) -> None:
    if values > MOST_VALUES:
        raise ValueError(
            f"The features have {values:,} values, but the limit is {MOST_VALUES:,}. "
            "Pick fewer columns with --features."
        )


def _is_empty(key: str) -> bool:
    return key.lower() in cells.NO_VALUE


def _guess(nodes: Table, column: str, keys: Array, present: Array) -> Encoding:
    _, other = nodes.parse_numbers(column)
    distinct = set(present)
    codes = cells.are_codes(distinct)
    # A few words among many different numbers are slips, which the user should see.
    if 4 * other.sum() <= len(present) and 2 * len(set(keys[other])) < len(distinct):
        if not (codes or names.ends_like_an_id(column)):
            return _standardized(column, "number", _numbers(nodes, column))
    else:
        vectors = [packed.vector_of(key) for key in present[:1000]]
        lengths = Counter(0 if vector is None else len(vector) for vector in vectors)
        [(length, count)] = lengths.most_common(1)
        whole = all(v is None or (v % 1 == 0).all() for v in vectors)
        if length > 1 and count >= (0.9 if whole else 0.5) * len(vectors):
            return _standardized(column, "vector", _vectors(nodes, column, length))
        if packed.holds_tags(distinct):
            tags = {tag for key in distinct for tag in packed.tags_of(key)}
            return _listed(column, "tags", tags)
    return _listed(column, "category", set(keys))


def _identifies(encoding: Encoding, present: Array) -> bool:
    column, distinct = encoding["column"], set(present)
    repeats = 2 * len(distinct) <= len(present)
    if encoding["kind"] == "category":
        named = names.means("name", column) and not names.means("label", column)
        return named or not repeats
    if encoding["kind"] == "tags":
        return names.means("name", column) and not names.means("label", column)
    if encoding["kind"] == "vector" or len(distinct) < len(present):
        return False
    counting = [{str(n + first) for n in range(len(present))} for first in (0, 1)]
    roles = ("row number", "id", "name")
    return distinct in counting or any(names.means(role, column) for role in roles)


def _listed(column: str, kind: str, values: set[str]) -> Encoding:
    ordered = cells.in_order(set(map(cells.category_of, values)) - {""})
    return {"column": column, "kind": kind, "values": ordered}


def _standardized(column: str, kind: str, values: Array) -> Encoding:
    known = np.ma.masked_invalid(values)
    largest = abs(known).max(axis=0).filled(0)
    largest[largest == 0] = 1
    mean = (known / largest).mean(axis=0).filled(0) * largest  # cannot overflow
    spread = (known / largest).std(axis=0).filled(0) * largest
    # Marks and counts keep their zeros. Standardized, a rare word would be huge.
    marks = ((known == 0) | (known == 1)).all(axis=0).filled(True)
    marks |= (known == 0).mean(axis=0).filled(1) > 0.75
    return {
        "column": column,
        "kind": kind,
        "fill": mean.tolist(),
        "shift": np.where(marks, 0, mean).tolist(),
        "scale": np.where(marks | (spread < 1e-12 * largest), largest, spread).tolist(),
        "flag": bool(np.isnan(values).any()),
    }


def _numbers(nodes: Table, column: str) -> Array:
    return nodes.numbers(column, _MEND)[:, None]


def _vectors(nodes: Table, column: str, length: int) -> Array:
    keys = nodes.keys(column)
    _require_room(len(keys) * length)
    values = np.full((len(keys), length), np.nan)
    for row in np.flatnonzero(~each(keys, _is_empty).astype(bool)):
        vector = packed.vector_of(keys[row])
        if vector is None or len(vector) != length:
            raise nodes.error(
                row,
                column,
                f"this is not a list of {length} finite numbers, as the column's other "
                "cells are. Correct it or empty it.",
            )
        values[row] = vector
    return values


def _scaled(nodes: Table, encoding: Encoding, gaps: Counter[str]) -> Any:
    column = encoding["column"]
    if encoding["kind"] == "number":
        values = _numbers(nodes, column)
    elif encoding["kind"] == "log":
        values = np.log(_numbers(nodes, column).clip(min=encoding["floor"]))
    else:
        values = _vectors(nodes, column, len(encoding["fill"]))
    empty = np.isnan(values).any(axis=1, keepdims=True)
    gaps[column] = int(empty.sum())
    values = np.where(np.isnan(values), encoding["fill"], values)
    values = (values - encoding["shift"]) / encoding["scale"]
    return sparse.coo_array(np.hstack([values, empty]) if encoding["flag"] else values)


def _indicators(
    nodes: Table, encoding: Encoding, gaps: Counter[str], unseen: Counter[str]
) -> Any:
    column, keys = encoding["column"], nodes.keys(encoding["column"])
    gaps[column] = int((keys == "").sum())
    split = packed.tags_of if encoding["kind"] == "tags" else lambda key: [key]
    place = {value: n for n, value in enumerate(encoding["values"])}
    found = [
        (row, place.get(cells.category_of(value), -1))
        for row, key in enumerate(keys)
        for value in (split(key) if key else [])
    ]
    rows, columns = np.array(found, dtype=int).reshape(-1, 2).T
    known = columns >= 0
    unseen[column] = int((~known).sum())
    entries = np.ones(known.sum()), (rows[known], columns[known])
    return sparse.coo_array(entries, (len(keys), len(place)))


def _describe(encodings: list[Encoding]) -> list[str]:
    nouns = {
        "number": "numbers",
        "vector": "packed numbers",
        "category": "categories",
        "tags": "tags",
    }
    parts = [
        f"{noun} in {listing(columns, 8)}"
        for kind, noun in nouns.items()
        if (columns := [e["column"] for e in encodings if e["kind"] == kind])
    ]
    return [f"Features: {'; '.join(parts)}."] if parts else []
