"""Which columns hold the edges' ends, the weights and the nodes' ids.

``earlier`` holds the names that a saved model's training chose, under the same words.
"""

import re
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from gnnbook.tables.phrases import listing
from gnnbook.tables.reading import cells, names, neighbours, numbers
from gnnbook.tables.reading.read_options import ReadOptions
from gnnbook.tables.reading.table import SAMPLE, Array, Table, each

Pair = tuple[str, str]

_MOST_CANDIDATES, _SAMPLED_ROWS = 20, 20_000
_LIST = re.compile(r"\d,\d+,|; ?\w|^\[?\d+,? \d+\b")
_BY_NAME = {"", "relations", "lists"}  # what does not undo a pair of names


def edge_ends(edges: Table, ids: set[str], flags: ReadOptions, earlier: Any) -> Pair:
    """A pair of names that belong together, or else the first two columns."""
    if not len(edges.frame):
        raise ValueError(f"{edges.name} lists no edge. Give it one edge per row.")
    if len(columns := edges.columns) < 2:
        raise ValueError(f"{edges.name} has only one column. See --edges-separator.")
    columns = columns[len(columns) > 2 and names.means("row number", columns[0]) :]
    pairs = [p for p in names.pairs(columns) if {_odd(edges, c) for c in p} <= _BY_NAME]
    turned = names.means("target", columns[0]) or names.means("source", columns[1])
    pair = pairs[0] if pairs else (columns[turned], columns[not turned])
    wanted = {"--source": flags.source, "--target": flags.target}
    source, target = ("" if c is None else edges.find(c, f) for f, c in wanted.items())
    if source and source == target:
        raise ValueError("--source and --target name the same column. Name two.")
    if source or target:
        other = [c for c in (*pair, *columns) if c not in (source, target)]
        return source or other[0], target or other[0]
    if all(saved := (earlier.get("source"), earlier.get("target"))):
        if set(saved) <= set(edges.columns) and edges.named == edges.form.named:
            return saved
        matters = len(columns) > 2 or flags.directed or flags.bipartite
        if matters and not names.is_header(pair, "edges"):
            cause = f"it lacks the model's ends, {listing(saved)}"
            raise edges.stop(cause, _readings(edges, pair, pair[::-1]))
    if edges.unit != "edge":
        _require_one_reading(edges, columns, pair, bool(pairs), ids)
    return pair


def edge_weight(edges: Table, ends: Pair, flags: ReadOptions, earlier: Any) -> Any:
    if flags.weight is not None:
        return edges.find(flags.weight, "--weight")
    if flags.unweighted or (saved := earlier.get("weight", "")) is None:
        return None
    others = [name for name in edges.columns if name not in ends]
    for name in [c for c in others if c == saved] + names.having("weight", others):
        if any(edges.keys(name)):
            return name
    ways = {edges.flag("weight", c): f"column {c!r} has weights" for c in others[:3]}
    ways["--unweighted"] = "there are none"
    if saved:
        raise edges.stop(f"it lacks the model's weights, {saved!r}", ways)
    # Without a header, numbers after an end are weights by convention.
    for name in [c for c in others if not edges.named and int(c) > int(min(ends))][:1]:
        values, other = numbers.parse(edges, name)
        if 1000 < values.min() < values.max() < 2 * values.min():
            raise edges.stop(f"column {name} could hold weights or times", ways)
        return name if other.mean() <= 0.5 else None
    return None


def node_id(nodes: Table, in_edges: Array, ends: Pair, earlier: Any) -> str:
    """The column that is named like an id, or else the one that the edges refer to."""
    if (saved := earlier.get("id")) in (columns := nodes.columns):
        return str(saved)
    named = names.having("id", columns) or [end for end in ends if end in columns]
    named = named if nodes.named else columns[:1]
    candidates = [*named, *columns[:_MOST_CANDIDATES], columns[-1]]
    keys = {name: pd.Index(nodes.keys(name), dtype=object) for name in candidates}
    varied = [c for c in keys if c in named or 2 * keys[c].nunique() > len(keys[c])]
    shared = {c: keys[c].unique().isin(in_edges).sum() for c in varied or columns[:1]}
    most = max(shared.values())
    best = [name for name in named if 2 * shared[name] >= most][:1]
    best = best or [name for name in shared if shared[name] == most]
    best = [name for name in best if not names.means("row number", name)] or best
    best = [name for name in best if names.ends_like_an_id(name)] or best
    ways = {nodes.flag("id", name): f"{name!r} holds the ids" for name in best}
    counting = list(keys[best[0]][:2]) in (["0", "1"], ["1", "2"])
    if names.means("row number", best[0]) and counting and 0 < most < len(in_edges):
        raise nodes.stop("it seems to have no ids, only row numbers", ways)
    if most and any(not keys[name].equals(keys[best[0]]) for name in best):
        raise nodes.stop(f"{listing(best)} match the edges' ids equally well", ways)
    if saved and best[0] not in named:
        raise nodes.stop(f"it lacks the model's ids, {saved!r}", ways)
    return best[0]


def _require_one_reading(
    edges: Table, columns: list[str], pair: Pair, by_name: bool, ids: set[str]
) -> None:
    """Other columns that fit as well are never chosen, but only offered."""
    if (ways := neighbours.other_formats(edges)) or (edges.ragged and not edges.named):
        ways |= _readings(edges, pair)
        raise edges.stop("it may not have one edge per row", ways)
    odd = {c: _odd(edges, c) for c in [*columns[:_MOST_CANDIDATES], *pair]}
    values = {c: set(edges.keys(c, _SAMPLED_ROWS)) for c in odd}
    weights = names.having("weight", odd)
    spare = [c for c in odd if odd[c] in ("", "relations") and c not in weights]
    usable = [c for c in spare if not odd[c]]
    sure = by_name and {*pair} == {*columns[:2]}

    def shared(two: Any) -> Array:  # as a share, and as a number
        both = len(values[two[0]] & values[two[1]])
        return np.array([both / len(values[two[0]] | values[two[1]]), both])

    alike = max(combinations(usable, 2), key=lambda two: shared(two)[0], default=pair)

    def doubt(end: str) -> str:
        if odd[end] and (end not in spare or (len(spare) > 2 and not sure)):
            return f"look like {odd[end]}"
        keyed = names.plain(end).endswith(("id", "source", "target"))
        if by_name or len(usable) < 3:  # as with start_year, after two other columns
            late = by_name and len(usable) > 3 and {*pair}.isdisjoint(columns[:2])
            amounts = late and not keyed and all(map(cells.is_number, values[end]))
            return "may be amounts" * amounts
        unique = len(values[end]) == len(edges.frame[:_SAMPLED_ROWS]) > 2
        if unique and keyed and end == columns[0]:
            return "may be the rows' own ids"
        if not values[end] & ids and sum(bool(values[c] & ids) for c in usable) == 2:
            return "are not among the nodes"
        better = (shared(alike) > (shared(pair) * [2, 1]).clip(0.25)).all()
        return "fit the other end badly" * bool(better and end not in alike)

    for end in filter(doubt, reversed(pair)):
        rest = [c for c in (usable if len(usable) > 2 else spare) if c != end][:2]
        best = alike if shared(alike)[0] > 0.25 and end not in alike else rest
        ways = _readings(edges, best, rest, pair)
        if odd[end] == "lists" and edges.separator == "\t":
            ways["--edges-separator space"] = "spaces separate the cells too"
        shown = listing(dict.fromkeys(edges.keys(end, SAMPLE)))
        raise edges.stop(f"the end {end!r} holds {shown}, which {doubt(end)}", ways)


def _odd(edges: Table, column: str) -> str:
    """What a column looks like, if not like ids."""
    keys, ids = edges.keys(column, SAMPLE), set(edges.keys(edges.columns[0], SAMPLE))
    tests: dict[str, Any] = {
        "lists": lambda k: _LIST.search(k) or ids >= {*re.split("[,;|]", k)} != {k},
        "dates": cells.is_date,
        "fractions": re.compile(r"-?\d*[.,]\d+").fullmatch,
    }
    for kind in list(tests)[: 1 if names.plain(column) in ("source", "target") else 3]:
        if each(keys, tests[kind]).astype(bool).mean() > 0.3:
            return kind
    return "relations" * neighbours.are_few_words(keys)


def _readings(edges: Table, *pairs: Any) -> dict[str, str]:
    flags = {(*p,): " ".join(map(edges.flag, ["source", "target"], p)) for p in pairs}
    return {flags[p]: f"edges lead from {p[0]!r} to {p[1]!r}" for p in flags if p[1:]}
