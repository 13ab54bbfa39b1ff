"""Turn the nodes' columns into a feature matrix, in a way that can be repeated.

An encoding is plain data, so that it is saved with the model. Each has a ``column`` and
a ``kind``: "number", "log" and "vector" have a ``fill``, a ``shift`` and a ``scale``
per number and say whether to ``flag`` empty cells; "category" and "tags" list
``values``. "log" raises smaller numbers to its ``floor`` first. From format 3 on,
``quartiles`` holds training's lowest value, its middle half, and its highest.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gnnbook.backend.arrays import as_floats
from gnnbook.graph import Graph
from gnnbook.tables.learning import amounts, packed
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading import cells, names, numbers
from gnnbook.tables.reading.table import Array, Table, each
from gnnbook.tasks.counts import neighbour_counts

Encoding = dict[str, Any]
Findings = dict[str, Counter[str]]  # how many cells of each column

MOST_VALUES = 250_000_000
_LEAST_SPREAD = 0.1  # or on a grid, the few nodes at the border would be huge
_quartiles = partial(np.quantile, q=[0, 0.25, 0.75, 1], axis=0)
_NOUNS = {"number": "numbers", "vector": "packed numbers"}
_NOUNS |= {"category": "categories", "tags": "tags"}


def plan(
    nodes: Table,
    columns: list[str],
    categorical: list[str],
    chosen: list[str],
    is_copy: Callable[[str, str], bool],
    notes: list[str],
) -> list[Encoding]:
    """How to encode each column. Unless the user has ``chosen`` them, those that
    identify a node or repeat its label are left out."""
    encodings, groups = [], defaultdict[str, list[str]](list)
    for column in columns:
        keys = nodes.texts(column)
        present = keys[~each(keys, cells.is_empty).astype(bool)]
        guessed = len(present) > 0 and column not in categorical
        encoding = _guess(nodes, column, present) if guessed else None
        encoding = encoding or _listed(column, "category", set(keys))
        why = "" if len(present) else "empty"
        if is_copy(column, encoding["kind"]):
            why = "" if chosen else "a copy of the label (see --features)"
            groups["Warning: these give the label away"] += [column] * bool(chosen)
        elif guessed and not chosen and _identifies(encoding, present):
            why = "dates" if cells.is_date(present[0]) else "ids, names or free text"
            for code in list(filter(cells.is_code, present))[:1]:
                why = f"codes, for a leading zero as in {code!r}"
        kept = f"Features, as {_NOUNS[encoding['kind']]}"
        groups[f"Left out as {why}" if why else kept].append(column)
        encodings += [encoding] * (not why)
    notes += [f"{text}: {listing(c, 8)}." for text, c in groups.items() if c]
    return encodings


def logarithms(nodes: Table, plain: list[Encoding], notes: list[str]) -> list[Encoding]:
    """A second column for each skewed amount, whose values are mostly near 0."""
    logs = []
    for column in (e["column"] for e in plain if e["kind"] == "number"):
        values = _numbers(nodes, column)
        if amounts.is_skewed(values[~np.isnan(values)]):
            floor = float(values[values > 0].min() / 2)
            found = _standardized(column, "log", np.log(values.clip(min=floor)))
            logs.append(found | {"floor": floor, "flag": False})
    if skewed := listing(columns_of(logs), 8):
        notes.append(f"Skewed, and so also given as logarithms: {skewed}.")
    return logs


def encode(nodes: Table, encodings: list[Encoding], notes: list[str]) -> Tensor:
    """The matrix, which is sparse if few of its entries are used."""
    size = len(nodes.frame)
    if absent := [name for name in columns_of(encodings) if name not in nodes.frame]:
        cause = f"{nodes.name} lacks the model's feature column(s) {listing(absent, 8)}"
        raise ValueError(f"{cause}. Add them, with the names that they had.")
    _require_room(size * sum(len(e.get("fill", "1")) for e in encodings))
    found = defaultdict[str, Counter[str]](Counter)
    blocks = [(_scaled if "fill" in e else _marks)(nodes, e, found) for e in encodings]
    if gaps := +found["gaps"]:
        where = f"{counted(gaps.total(), 'empty cell')} in {listing(gaps, 8)}"
        notes.append(f"{where}: taken as the mean, or as no category.")
    if unseen := +found["unseen"]:
        where = f"{counted(unseen.total(), 'value')} in {listing(unseen, 8)}"
        notes.append(f"{where} did not occur in training, and so count as none.")
    if far := listing(+found["far"], 8):
        notes.append(f"The values in {far} are far from training's. Is the unit right?")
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
    both = torch.cat([x, column.to_sparse() if x.is_sparse else column], dim=1)
    return both.coalesce() if x.is_sparse else both


def _require_room(values: int) -> None:
    if values > MOST_VALUES:
        cause = f"The features have {values:,} values, but the limit is {MOST_VALUES:,}"
        raise ValueError(f"{cause}. Pick fewer columns with --features.")


def _guess(nodes: Table, column: str, present: Array) -> Encoding | None:
    _, other = numbers.parse(nodes, column, lists=True)
    distinct, words = set(present), set(nodes.texts(column)[other])
    # A few words among many different numbers are slips, which the user should see.
    if 4 * other.sum() <= len(present) and 2 * len(words) < len(distinct):
        if not (cells.are_codes(distinct) or names.ends_like_an_id(column)):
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
    return None


def _identifies(encoding: Encoding, present: Array) -> bool:
    column, kind = encoding["column"], encoding["kind"]
    distinct = set(map(cells.key_of, present))
    if kind in ("category", "tags"):
        named = names.means("name", column) and not names.means("label", column)
        return named or (kind == "category" and 2 * len(distinct) > len(present))
    counting = [{str(n + first) for n in range(len(present))} for first in (0, 1)]
    named = any(names.means(role, column) for role in ("row number", "id", "name"))
    return distinct in counting or (named and len(distinct) == len(present))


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
        "quartiles": _quartiles(np.where(np.isnan(values), mean, values)).tolist(),
    }


def _is_far(values: Array, quartiles: Any) -> bool:
    """Well beyond training's range, or with a middle half that misses training's."""
    (low, first, third, high), new = np.array(quartiles), _quartiles(values)
    beyond = (new[0] < 2 * low - high) | (new[3] > 2 * high - low)
    shifted = (new[1] > third) | (new[2] < first) if len(values) >= 10 else False
    return bool((beyond | shifted).mean() >= 0.5)


def _numbers(nodes: Table, column: str) -> Array:
    return numbers.required(nodes, column, "pass --categorical or --exclude")[:, None]


def _vectors(nodes: Table, column: str, length: int) -> Array:
    keys = nodes.texts(column)
    _require_room(len(keys) * length)
    values = np.full((len(keys), length), np.nan)
    for row in np.flatnonzero(~each(keys, cells.is_empty).astype(bool)):
        vector = packed.vector_of(keys[row])
        if vector is None or len(vector) != length:
            cause = f"this is not a list of {length} finite numbers, like the others"
            raise nodes.error(row, column, f"{cause}. Correct it or empty it.")
        values[row] = vector
    return values


def _scaled(nodes: Table, encoding: Encoding, found: Findings) -> Any:
    column = encoding["column"]
    if encoding["kind"] == "number":
        values = _numbers(nodes, column)
    elif encoding["kind"] == "log":
        values = np.log(_numbers(nodes, column).clip(min=encoding["floor"]))
    else:
        values = _vectors(nodes, column, len(encoding["fill"]))
    empty = np.isnan(values).any(axis=1, keepdims=True)
    values = np.where(np.isnan(values), encoding["fill"], values)
    if encoding["kind"] != "log":
        found["gaps"][column], usual = int(empty.sum()), encoding.get("quartiles")
        found["far"][column] = bool(usual and _is_far(values, usual))
    values = (values - encoding["shift"]) / encoding["scale"]
    return sparse.coo_array(np.hstack([values, empty]) if encoding["flag"] else values)


def _marks(nodes: Table, encoding: Encoding, found: Findings) -> Any:
    column, keys = encoding["column"], nodes.texts(encoding["column"])
    found["gaps"][column] = int((keys == "").sum())
    split = packed.tags_of if encoding["kind"] == "tags" else lambda key: [key]
    place = {value: n for n, value in enumerate(encoding["values"])}
    places = [
        (row, place.get(cells.category_of(value), -1))
        for row, key in enumerate(keys)
        for value in (split(key) if key else [])
    ]
    rows, columns = np.array(places, dtype=int).reshape(-1, 2).T
    known = columns >= 0
    found["unseen"][column] = int((~known).sum())
    entries = np.ones(known.sum()), (rows[known], columns[known])
    return sparse.coo_array(entries, (len(keys), len(place)))
