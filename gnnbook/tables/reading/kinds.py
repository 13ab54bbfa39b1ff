"""Two kinds of node, such as users and films, whose ids may coincide."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gnnbook.tables.phrases import listing
from gnnbook.tables.reading import names
from gnnbook.tables.reading.table import SAMPLE, Array, Table

Sides = dict[str, Array]  # the ids at each end, under the name of its kind


def warnings(edges: Table, ends: Sequence[str], ids: Array, pairs: Array) -> list[str]:
    """Signs that the same id stands for two nodes of different kinds."""
    found = []
    stems = {re.sub(r"[\d\W_]|id$", "", name.lower()) for name in ends}
    usual = names.pairs(ends) or names.having("target", ends)
    if len(stems) > 1 and not usual and len(shared := ids[np.intersect1d(*pairs)]):
        sign = f"both {ends[0]!r} and {ends[1]!r} have the ids {listing(shared)}"
        found += [f"Warning: {sign}. If they are two kinds of thing, pass --bipartite."]
    for name in (name for name in edges.columns[:20] if name not in ends):
        kinds = sorted(set(edges.keys(name, SAMPLE)))
        halves = {tuple(re.split(r"[\W_]+", word)) for word in kinds}
        if any(h[::-1] in halves and h[0] < h[-1] and h[0].isalpha() for h in halves):
            sign = f"column {name!r} ({listing(kinds)}) may give the ends' kinds"
            found.append(f"Warning: {sign}. If so, put them into the ids.")
    return found


def tagged(nodes: Table, column: str, sides: Sides, given: str | None) -> Table:
    """User 1 becomes user:1, by the flag, by the column's name, or by the edges."""
    keys, (first, second) = nodes.keys(column), sides
    if all(key.startswith((f"{first}:", f"{second}:")) for key in keys):
        return nodes
    told = {"source": first, "target": second, first: first, second: second}
    among = {kind: set(side).intersection(keys) for kind, side in sides.items()}
    if kind := told.get(given or column):
        among = {kind: set()}
    elif shared := sorted(among[first] & among[second]):
        raise ValueError(
            f"{nodes.name}: the ids {listing(shared)} could be of either kind. Pass "
            f"--nodes-kind source or target, or write them as in {first}:{shared[0]}."
        )
    usual = max(among, key=lambda kind: len(among[kind]))
    kinds = {key: kind for kind in among for key in among[kind]}
    ids = [f"{kinds.get(key, usual)}:{key}" for key in keys]
    return replace(nodes, frame=nodes.frame.assign(**{column: ids}))


def by_attribute(nodes: Table | None, pairs: Array, required: bool) -> Array | None:
    """A whole graph has distinct ids already, and marks its kinds as networkx does."""
    if nodes is not None and "bipartite" in nodes.columns:
        second: Array = nodes.keys("bipartite") == "1"
        if np.not_equal(*second[pairs]).all():
            return second
    if required:
        need = "For a whole graph, --bipartite needs a node attribute 'bipartite'"
        raise ValueError(f"{need} that is 0 at one end of each edge, 1 at the other.")
    return None
