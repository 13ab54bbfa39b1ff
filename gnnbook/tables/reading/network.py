"""Join a table of edges and a table of nodes by id, and report what was found."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gnnbook.backend.edge_lists import read_edges
from gnnbook.graph import Graph
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading import cells, kinds, names, roles
from gnnbook.tables.reading.read_options import ReadOptions
from gnnbook.tables.reading.sources import read_tables
from gnnbook.tables.reading.table import Array, Table, each, factored

_NOUNS = {"nodes": "node", "edges": "edge", "self_loops": "self-loop"}
_NOUNS |= {"isolated": "isolated node", "components": "component"}
_NOUNS |= {"duplicates": "merged duplicate"}
_SPOILED = re.compile(r"#N/A|#[A-Z/0]+[!?]|\d([.,]\d+)?E\+\d\d")


@dataclass(frozen=True, repr=False, eq=False)
class Network:
    """What :func:`read` returns. Printing it shows what was guessed and found.

    Attributes:
        graph: The :class:`Graph`. Its ids are sorted, whole numbers first. Those from
            files are text, and those from Python objects keep their type.
        counts: ``"nodes"``, ``"edges"`` (pairs of different nodes, whatever the
            direction), ``"self_loops"``, ``"isolated"`` (nodes without an edge to
            another), ``"components"``, ``"duplicates"`` (rows of edges that were
            merged), ``"only_in_edges"``, ``"only_in_nodes"`` and ``"skipped"`` (lines).
        notes: The guesses and findings, one sentence each.
    """

    graph: Graph
    counts: dict[str, int]
    notes: list[str]
    _name: str
    _keys: list[str]  # the ids as text
    _nodes: Table | None  # one row for each of them
    _id_column: str | None
    _options: ReadOptions
    _second: Array | None = None  # of two kinds of node, which are of the second

    @property
    def table(self) -> pd.DataFrame:
        """The nodes' cells as they were read, one row for each of ``graph.nodes``."""
        index = pd.Index(self.graph.nodes, name="id", tupleize_cols=False)
        if self._nodes is None:
            return pd.DataFrame(index=index)
        return self._nodes.frame.drop(columns=self._id_column).set_axis(index)

    def __repr__(self) -> str:
        found = (counted(self.counts[key], noun) for key, noun in _NOUNS.items())
        return "\n".join([*self.notes, f"{', '.join(found)}."])


def read(edges: Any, nodes: Any = None, **options: Any) -> Network:
    """Read your own graph from a table of edges and a table of nodes (chapter 19).

    Args:
        edges: A path to a CSV, TSV, text, ``.gz``, xlsx or Parquet file, or a
            DataFrame, with one edge per row. Or a whole graph: a file in one of the
            command line's formats, a networkx graph, or a PyG ``Data`` object.
        nodes: A path or a DataFrame, with one node per row.
        options: Overrides for the guesses. They are the command line's reading flags,
            so ``--edges-header 0`` is ``edges_header=0``.
    """
    chosen = ReadOptions(**options)
    edges, nodes = read_tables(edges, nodes, chosen)
    ends = roles.edge_ends(edges, nodes, chosen)
    if edges.unit != "edge" and len(edges.frame) > 1:
        _drop_totals(edges, ends[0], edges.frame[:-1])
    weight = roles.edge_weight(edges, ends, chosen)
    notes = [_describe_edges(edges, ends, weight, chosen.directed)]
    kind_names = ends if edges.named else ("source", "target")
    (sources, of_source), (targets, of_target) = (_ids(edges, end) for end in ends)
    sides = dict(zip(kind_names, (sources, targets), strict=True))
    declared = (each(pd.Series(ids), cells.key_of) for ids in edges.declared)
    parts = [sources, targets, *declared]
    two = chosen.bipartite or "marked as bipartite" in edges.notes
    if tag := two and edges.unit != "edge":
        parts = [f"{k}:" + ids for k, ids in zip(kind_names * 2, parts, strict=True)]
    notes += [] if two else kinds.warning(sides)
    codes, known = pd.factorize(np.concatenate(parts))
    codes = np.stack([codes[of_source], codes[len(sources) + of_target]])
    linked, column, listed = known[: codes.max() + 1], None, known[:0]

    if nodes is not None:
        spellings = np.concatenate([known, *(sides.values() if tag else [])])
        column = None if chosen.id is None else nodes.find(chosen.id, "--id")
        column = column or roles.node_id(nodes, spellings, ends)
        _drop_totals(nodes, column, spellings)
        nodes = _one_row_per_id(nodes, column)
        nodes = kinds.tagged(nodes, column, sides, chosen.nodes_kind) if tag else nodes
        notes.append(_describe(nodes, f"ids in column {column!r}"))
        listed = nodes.keys(column)
    keys = cells.in_order({*known, *listed})
    if spoiled := list(filter(_SPOILED.fullmatch, keys)):
        notes.append(f"A spreadsheet may have spoiled the id(s) {listing(spoiled)}.")
    index = pd.Index(keys, dtype=object)
    pairs = index.get_indexer(pd.Index(known, dtype=object))[codes]
    ids = _original_ids(keys, [(edges, ends[0]), (edges, ends[1]), (nodes, column)])
    graph = _build(ids, pairs, edges, weight, chosen)

    counts = _count(graph, len(edges.frame), chosen.directed)
    counts |= _compare_ids(linked, listed, edges, nodes, notes)
    counts["skipped"] = sum(table.skipped.total() for table in (edges, nodes) if table)
    nodes = nodes and _aligned(nodes, listed, index, chosen.missing)
    second = kinds.by_attribute(nodes, pairs, required=two and not tag)
    second = index.str.startswith(f"{kind_names[1]}:") if tag else second
    private = edges.name, keys, nodes, column, chosen, second
    return Network(graph, counts, notes, *private)


def _describe(table: Table, *findings: str) -> str:
    decimal = ["decimal commas"] if table.decimal == "comma" else []
    text = f"{table.name}: {', '.join([*table.notes, *decimal, *findings])}."
    skipped = ", ".join(f"{n:,} {why}" for why, n in (+table.skipped).items())
    return text + f" {table.unit.title()}s skipped: {skipped}." * bool(skipped)


def _describe_edges(
    edges: Table, ends: tuple[str, str], weight: str | None, directed: bool
) -> str:
    way = "directed edges from {} to" if directed else "undirected edges between {} and"
    findings = [f"{way.format(repr(ends[0]))} {ends[1]!r}"]
    findings.append("no weights" if weight is None else f"weights in {weight!r}")
    if unused := [name for name in edges.columns if name not in (*ends, weight)]:
        findings.append(f"not used: {listing(unused)}")
    types = (edges.keys(name) for name in unused if names.plain(name) == "type")
    marked = "marked as directed" in edges.notes or any("Directed" in t for t in types)
    advice = " Pass --directed to keep the directions that it declares."
    return _describe(edges, *findings) + advice * (marked and not directed)


def _ids(table: Table, column: str) -> tuple[Array, Array]:
    keys, codes = factored(table.frame[column], cells.key_of)
    if (empty := (keys == "")[codes]).any():
        raise table.error(empty.argmax(), column, "the id is missing. Fill it in.")
    return keys, codes


def _original_ids(keys: list[str], columns: list[tuple[Any, Any]]) -> tuple[Any, ...]:
    """Ids that came from Python as numbers or tuples are handed back as such."""
    originals = {}
    for table, column in columns:
        if table is not None and table.unit != "line":
            for value in table.frame[column].drop_duplicates().tolist():
                key = cells.key_of(value)
                originals[key] = key if isinstance(value, str) else value
    return tuple(originals.get(key, key) for key in keys)


def _drop_totals(table: Table, column: str, ids: Any) -> None:
    last = "".join(map(cells.key_of, table.frame[column].iloc[-1:]))
    if names.means("total", last) and not (ids == last).any(axis=None):
        table.frame, table.skipped["of totals"] = table.frame[:-1], 1


def _one_row_per_id(nodes: Table, column: str) -> Table:
    keys = np.take(*_ids(nodes, column))
    if not (repeated := pd.Index(keys, dtype=object).duplicated()).any():
        return nodes
    compared = [c for c in nodes.columns if not names.means("row number", c)]
    rows = pd.DataFrame({name: nodes.keys(name) for name in [column, *compared]})
    if (conflict := repeated & ~rows.duplicated().to_numpy()).any():
        key = keys[conflict][0]
        first = f"{nodes.unit} {nodes.frame.index[keys == key][0]}"
        cause = f"the id {key!r} is also on {first}, with other values"
        mend = "Keep one row per node, or name the column of ids with --id"
        raise nodes.error(conflict.argmax(), column, f"{cause}. {mend}.")
    nodes.skipped["repeated"] += int(repeated.sum())
    return replace(nodes, frame=nodes.frame[~repeated])


def _compare_ids(
    linked: Array, listed: Array, edges: Table, nodes: Table | None, notes: list[str]
) -> dict[str, int]:
    only_edges = cells.in_order(set(linked).difference(listed)) if nodes else []
    only_nodes = cells.in_order(set(listed).difference(linked)) if nodes else []
    if nodes and len(only_nodes) == len(listed):
        raise ValueError(
            f"{edges.name} and {nodes.name} have no id in common: the first has "
            f"{listing(only_edges)} and the second {listing(only_nodes) or 'none'}. "
            "Name the right columns with --id, --source and --target."
        )
    places = "edges, so without features or a label", "nodes, so without edges"
    for place, ids in zip(places, (only_edges, only_nodes), strict=True):
        text = f"Only in the {place}: {counted(len(ids), 'id')} ({listing(ids)})."
        notes += [text] * bool(ids)
    loose = {key.casefold().lstrip("0"): key for key in only_nodes}
    for key in [k for k in only_edges if k.casefold().lstrip("0") in loose][:1]:
        twin = loose[key.casefold().lstrip("0")]
        notes.append(f"{key!r} and {twin!r} count as different ids. Should they?")
    return {"only_in_edges": len(only_edges), "only_in_nodes": len(only_nodes)}


def _aligned(nodes: Table, listed: Array, index: pd.Index, missing: Any) -> Table:
    """One row per id. An id without a row gets empty cells."""
    frame = nodes.frame.set_axis(pd.Index(listed, dtype=object))
    lines = pd.Series(nodes.frame.index, frame.index).reindex(index, fill_value=0)
    frame = frame.reindex(index).set_axis(lines.to_numpy())
    if missing is not None:
        mark = cells.key_of(missing)
        frame = frame.mask(frame.apply(lambda c: each(c, cells.key_of) == mark))
    return replace(nodes, frame=frame)


def _build(
    ids: tuple[Any, ...], pairs: Array, edges: Table, column: Any, options: Any
) -> Graph:
    weights, merging = None, (options.directed, options.combine)
    if column is not None:
        values = edges.numbers(column, "pass --unweighted")
        if (empty := np.isnan(values)).any():
            text = "the weight is missing. Fill it in, or pass --unweighted."
            raise edges.error(empty.argmax(), column, text)
        if options.combine is None:
            _require_one_weight(pairs, values, edges, options.directed)
        weights = torch.tensor(values, dtype=torch.get_default_dtype())
    ends = torch.from_numpy(pairs)
    return Graph(ids, *read_edges(ids, ends, weights, None, *merging))


def _require_one_weight(pairs: Array, w: Array, edges: Table, directed: bool) -> None:
    same_edge = list(pairs if directed else np.sort(pairs, axis=0))
    first = pd.Series(range(len(w))).groupby(same_edge).transform("min").to_numpy()
    for row in np.flatnonzero(w != w[first])[:1]:
        there = f"{w[first[row]]:g} on {edges.unit} {edges.frame.index[first[row]]}"
        cause = f"this edge has the weight {w[row]:g} here, and {there}"
        turned = bool(pairs[0, row] != pairs[0, first[row]])
        mend = "--combine sum, mean or max" + ", or else --directed" * turned
        raise edges.error(row, None, f"{cause}. Pass {mend}.")


def _count(graph: Graph, rows: int, directed: bool) -> dict[str, int]:
    size = graph.num_nodes
    senders, receivers = graph.senders.numpy(), graph.receivers.numpy()
    real = senders != receivers
    loops = int((~real).sum())
    once = real if directed else senders < receivers
    low, high = np.sort([senders[once], receivers[once]], axis=0)
    links = coo_array((np.ones(len(low), bool), (low, high)), (size, size)).tocsr()
    components, component_of = connected_components(links, directed=False)
    return {
        "nodes": size,
        "edges": int(links.nnz),
        "self_loops": loops,
        "isolated": int((np.bincount(component_of) == 1).sum()),
        "components": int(components),
        "duplicates": rows - loops - len(low),
    }
