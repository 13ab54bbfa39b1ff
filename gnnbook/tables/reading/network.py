"""Join a table of edges and a table of nodes by id, and report what was found."""

import re
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gnnbook.backend.edge_lists import read_edges
from gnnbook.graph import Graph
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading import cells, kinds, names, numbers, roles
from gnnbook.tables.reading.read_options import ReadOptions
from gnnbook.tables.reading.sources import likely_ids, read_tables
from gnnbook.tables.reading.table import Array, Table, each, factored

_NOUNS = {"nodes": "node", "edges": "edge", "self_loops": "self-loop"}
_NOUNS |= {"isolated": "isolated node", "components": "component"}
_NOUNS |= {"duplicates": "merged duplicate"}
_SPOILED = re.compile(r"#N/A|#[A-Z/0]+[!?]|\d([.,]\d+)?E\+\d\d")


class Contents(NamedTuple):
    """All that was read, as learning needs it."""

    name: str
    graph: Graph
    keys: list[str]  # the ids as text
    nodes: Table | None  # one row for each of them
    second: Array | None  # of two kinds of node, which are of the second
    options: ReadOptions
    # Plain data for a saved model: the columns of the "source", "target", "weight"
    # and "id", and under "edges", "nodes" and their headers, what a `Format` remembers.
    decided: dict[str, Any]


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
    _contents: Contents

    @property
    def table(self) -> pd.DataFrame:
        """The nodes' cells as they were read, one row for each of ``graph.nodes``."""
        index = pd.Index(self.graph.nodes, name="id", tupleize_cols=False)
        if (nodes := self._contents.nodes) is None:
            return pd.DataFrame(index=index)
        return nodes.frame.drop(columns=self._contents.decided["id"]).set_axis(index)

    def __repr__(self) -> str:
        found = (counted(self.counts[key], noun) for key, noun in _NOUNS.items())
        return "\n".join([*self.notes, f"{', '.join(found)}."])


def contents_of(network: Network) -> Contents:
    return network._contents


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
    return read_as(edges, nodes, ReadOptions(**options), {})


def read_as(edges: Any, nodes: Any, flags: ReadOptions, earlier: Any) -> Network:
    """``earlier`` is what a saved model has decided, which only a flag overrules."""
    edges, nodes = read_tables(edges, nodes, flags, earlier)
    ends = roles.edge_ends(edges, likely_ids(nodes), flags, earlier)
    _drop_total(edges, ends)
    known, codes = _ids(edges, ends, required=flags.missing != "")
    two = flags.bipartite or "marked as bipartite" in edges.notes
    kind_names = ends if edges.named else ("source", "target")
    tags = [f"{k}:" for k in kind_names] if two and edges.unit != "edge" else []
    column, listed, nulls = "", known[:0], {*cells.NULLS, cells.key_of(flags.missing)}
    if nodes is not None:
        spellings = np.concatenate([known, *(tag + known for tag in tags)])
        column = "" if flags.id is None else nodes.find(flags.id, "--id")
        column = column or roles.node_id(nodes, spellings, ends, earlier)
        _drop_total(nodes, [column], spellings)
        nodes = _one_row_per_id(nodes, column)
        listed = nodes.keys(column)
    # With --missing 0 for the labels, a node 0 that is or was listed keeps its edges.
    unlisted = nulls.difference(listed, earlier.get("listed", ()))
    if (void := np.isin(known, list(unlisted))[codes].any(axis=0)).all():
        raise ValueError(f"{edges.name} lists no edge that has both of its ends.")
    if skipped := int(void.sum()):
        edges.frame, edges.skipped["without an end"] = edges.frame[~void], skipped
        known, codes = _ids(edges, ends)
    weight = roles.edge_weight(edges, ends, flags, earlier)
    doubts = [] if two else kinds.warnings(edges, kind_names, known, codes)
    decided = {"source": ends[0], "target": ends[1], "weight": weight, "id": column}
    decided["listed"] = sorted(nulls.intersection(listed))

    declared = [each(pd.Series(ids), cells.key_of) for ids in edges.declared]
    if tags and nodes:
        sides = dict(zip(kind_names, known[codes], strict=True))
        nodes = kinds.tagged(nodes, column, sides, flags.nodes_kind)
        listed = nodes.keys(column)
    if tags:
        declared = [tag + ids for tag, ids in zip(tags, declared, strict=True)]
        codes, used = pd.factorize(np.hstack([codes[0], codes[1] + len(known)]))
        known = np.concatenate([tag + known for tag in tags])[used]
    keys = cells.in_order(dict.fromkeys(chain(known, *declared, listed)))
    index = pd.Index(keys, dtype=object)
    pairs = index.get_indexer(pd.Index(known, dtype=object))[codes].reshape(2, -1)
    ids = _original_ids(keys, [(edges, ends[0]), (edges, ends[1]), (nodes, column)])
    graph = _build(ids, pairs, edges, weight, flags)

    notes = [_describe_edges(edges, ends, weight, flags.directed), *doubts]
    notes += [_describe(nodes, f"ids in column {column!r}")] if nodes else []
    if spoiled := list(filter(_SPOILED.fullmatch, keys)):
        notes.append(f"A spreadsheet may have spoiled the id(s) {listing(spoiled)}.")
    counts = _count(graph, len(edges.frame), flags.directed)
    counts |= _compare_ids(known, listed, edges, nodes, notes)
    tables = list(filter(None, [edges, nodes]))
    counts["skipped"] = sum(table.skipped.total() for table in tables)
    # The marks of the nodes' columns are filled in as learning reads those.
    for t in tables:
        found = {"named": t.named, "marks": t.marks, "earlier_separator": t.separator}
        decided |= {t.form.role: found, f"{t.form.role}_header": t.first}
    nodes = nodes and _aligned(nodes, column, index, nulls - {""})
    second = kinds.by_attribute(nodes, pairs, required=two and not tags)
    second = index.str.startswith(tags[1]) if tags else second
    contents = Contents(edges.name, graph, keys, nodes, second, flags, decided)
    return Network(graph, counts, notes, contents)


def _describe(table: Table, *findings: str) -> str:
    decimal = ["decimal commas"] * ("comma" in table.marks.values())
    text = f"{table.name}: {', '.join([*table.notes, *decimal, *findings])}."
    skipped = ", ".join(f"{n:,} {why}" for why, n in (+table.skipped).items())
    return text + f" {table.unit.title()}s skipped: {skipped}." * bool(skipped)


def _describe_edges(edges: Table, ends: roles.Pair, weight: Any, directed: bool) -> str:
    way = "directed edges from {} to" if directed else "undirected edges between {} and"
    findings = [f"{way.format(repr(ends[0]))} {ends[1]!r}"]
    findings.append("no weights" if weight is None else f"weights in {weight!r}")
    if unused := [name for name in edges.columns if name not in (*ends, weight)]:
        findings.append(f"not used: {listing(unused)}")
    types = (edges.keys(name) for name in unused if names.plain(name) == "type")
    marked = "marked as directed" in edges.notes or any("Directed" in t for t in types)
    advice = " Pass --directed to keep the directions that it declares."
    return _describe(edges, *findings) + advice * (marked and not directed)


def _ids(table: Table, columns: Any, required: bool = True) -> tuple[Array, Array]:
    """The distinct ids, and a row for each column with the places of its own."""
    parts = [table.frame[name] for name in columns]
    floats = (part.dropna().abs() for part in parts if part.dtype.kind == "f")
    if any((np.spacing(part) > 1).any() for part in floats):
        raise ValueError(f"{table.name}: as floats, its ids lose digits. Use text.")
    parts = [p if p.dtype == "category" else p.astype(object) for p in parts]
    keys, codes = factored(pd.concat(parts, ignore_index=True), cells.key_of)
    codes = codes.reshape(len(columns), -1)
    for row, n in np.argwhere((keys == "")[codes].T)[:required]:
        mend = ", or pass --missing= to skip such rows" * (len(columns) > 1)
        raise table.error(row, columns[n], f"the id is missing. Fill it in{mend}.")
    return keys, codes


def _original_ids(keys: list[str], columns: list[tuple[Any, Any]]) -> tuple[Any, ...]:
    """Ids that came from Python as numbers or tuples are handed back as such."""
    originals = {}
    for table, column in columns:
        if table is not None and table.unit != "line":
            for value in table.frame[column].drop_duplicates().tolist():
                key = cells.key_of(value)
                originals[key] = key if isinstance(value, str) else value
    return tuple(map(originals.get, keys, keys) if originals else keys)


def _drop_total(table: Table, ids: Any, known: Any = ()) -> None:
    """A last row is a total only if its numbers are the sums of those above."""
    last = {name: "".join(map(cells.key_of, c[-1:])) for name, c in table.frame.items()}
    if len(table.frame) < 2 or not names.having("total", list(last.values())[:3]):
        return
    elsewhere = {*known, *(key for name in ids for key in table.keys(name, -1))}
    amounts = [name for name in last if name not in ids and cells.is_number(last[name])]
    columns = (numbers.parse(table, name)[0] for name in amounts)
    sums = [np.isclose(np.nansum(column[:-1]), column[-1], 1e-3) for column in columns]
    if sums and all(sums) and elsewhere.isdisjoint(last[name] for name in ids):
        table.frame, table.skipped["of totals"] = table.frame[:-1], 1


def _one_row_per_id(nodes: Table, column: str) -> Table:
    keys = np.take(*_ids(nodes, [column]))[0]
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
            + "".join(f"\n{note}" for note in notes if note.startswith("Warning"))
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


def _aligned(nodes: Table, column: str, index: pd.Index, nulls: Any) -> Table:
    """One row per id. An id without a row gets empty cells."""
    frame = nodes.frame.drop(columns={nodes.added} - {column, ""})
    frame = frame.set_axis(pd.Index(nodes.keys(column), dtype=object))
    lines = pd.Series(nodes.frame.index, frame.index).reindex(index, fill_value=0)
    frame = frame.reindex(index).set_axis(lines.to_numpy())
    for name in frame.columns:
        if (empty := each(frame[name], lambda v: cells.key_of(v) in nulls)).any():
            frame[name] = frame[name].mask(empty.astype(bool))
    return replace(nodes, frame=frame)


def _build(ids: Any, pairs: Array, edges: Table, column: Any, flags: Any) -> Graph:
    weights, merging = None, (flags.directed, flags.combine)
    if column is not None:
        values = numbers.required(edges, column, "pass --unweighted")
        for row in np.flatnonzero(np.isnan(values))[:1]:
            text = "the weight is missing. Fill it in, or pass --unweighted."
            raise edges.error(row, column, text)
        if flags.combine is None:
            _require_one_weight(pairs, values, edges, flags.directed)
        weights = torch.tensor(values, dtype=torch.get_default_dtype())
    return Graph(ids, *read_edges(ids, torch.tensor(pairs), weights, None, *merging))


def _require_one_weight(pairs: Array, w: Array, edges: Table, directed: bool) -> None:
    same_edge = list(pairs if directed else np.sort(pairs, axis=0))
    first = pd.Series(range(len(w))).groupby(same_edge).transform("min").to_numpy()
    for row in np.flatnonzero(w != w[first])[:1]:
        there = f"{w[first[row]]:g} on {edges.unit} {edges.frame.index[first[row]]}"
        cause = f"this edge has the weight {w[row]:g} here, and {there}"
        mend = "--combine sum, mean or max"
        turned = ", or else --directed" * bool(pairs[0, row] != pairs[0, first[row]])
        raise edges.error(row, None, f"{cause}. Pass {mend}{turned}.")


def _count(graph: Graph, rows: int, directed: bool) -> dict[str, int]:
    size = graph.num_nodes
    senders, receivers = graph.senders.numpy(), graph.receivers.numpy()
    real = senders != receivers
    loops = int((~real).sum())
    once = real if directed else senders < receivers
    low, high = (f(senders, receivers)[once] for f in (np.minimum, np.maximum))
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
