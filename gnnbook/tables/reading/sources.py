"""Turn whatever the user has into a table of edges and a table of nodes."""

import io
import os
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from gnnbook.backend.edge_sources import read_edge_index
from gnnbook.tables.reading import cells, delimited, files, layout, workbooks
from gnnbook.tables.reading.graph_files import read_gml, read_mtx, read_pajek, read_xml
from gnnbook.tables.reading.neighbours import from_lists, from_matrix
from gnnbook.tables.reading.read_options import WHOLE_GRAPHS, Format, ReadOptions
from gnnbook.tables.reading.table import Table, each

Tables = tuple[Table, Table | None]

_SAMPLED_ROWS = 500_000


def read_tables(edges: Any, nodes: Any, options: ReadOptions) -> Tables:
    """Each table helps to guess the other's header, so they are read together."""
    edge_table, own_nodes = _read(edges, "edges", options, set())
    if nodes is None:
        return layout.with_header(edge_table, set()), own_nodes
    if own_nodes is not None and not (isinstance(nodes, str | Path) and nodes == edges):
        edge_table.notes.append("its own node attributes are not used")
    table, inner = _read(nodes, "nodes", options, _values(edge_table, first=True))
    node_table = layout.with_header(inner or table, _values(edge_table))
    return layout.with_header(edge_table, _values(node_table)), node_table


def _values(table: Table, first: bool = False) -> set[str]:
    """What may be ids in a table. Its first row may be a header."""
    raw = isinstance(table.frame.columns, pd.RangeIndex)
    rows = table.frame.iloc[int(raw and not first) : _SAMPLED_ROWS, :3]
    return set(each(rows.to_numpy(object).ravel(), cells.key_of))


def _read(source: Any, role: str, options: ReadOptions, ids: set[str]) -> Tables:
    """A table, or the two tables of a whole graph."""
    form = options.format_of(role)
    if isinstance(source, str | os.PathLike):
        return _from_file(str(source), form, options, ids)
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, f"the {role} DataFrame", form), None
    if isinstance(source, nx.Graph):
        return _from_networkx(source, "the networkx graph")
    if hasattr(source, "edge_index") and hasattr(source, "num_nodes"):
        return _from_pyg(source)
    kinds = "a path, a DataFrame, a networkx graph or a PyG Data object"
    raise TypeError(f"{role} must be {kinds}, not a {type(source).__name__}.")


def _from_file(name: str, form: Format, options: ReadOptions, ids: set[str]) -> Tables:
    suffix = Path(name.lower().removesuffix(".gz")).suffix[1:]
    given = options.edges_format if form.role == "edges" else None
    kind = given or ("pajek" if suffix == "net" else suffix)
    content = files.read_bytes(Path(name).expanduser(), whole=kind in WHOLE_GRAPHS)
    kind = "parquet" if content.startswith(files.PARQUET) else kind
    # Some lists of edges are named .net too.
    kind = "table" if kind == "pajek" and b"*" not in content else kind
    if kind in (*WHOLE_GRAPHS, "parquet", "mtx"):
        try:
            return _from_library(content, kind, name, form, options.directed)
        except Exception as error:  # they pass on whatever their parsers raise
            cause = str(error).partition("\n")[0].removesuffix(".")
            cause = "install pyarrow first" if isinstance(error, ImportError) else cause
            raise ValueError(f"{name} cannot be read as {kind}: {cause}.") from None
    if content.startswith(files.WORKBOOK):
        sheet = workbooks.read_sheet(content, name, form)
    else:
        sheet = delimited.read_sheet(content, name, form)
    layout.drop_blanks(sheet)
    if kind in ("adjlist", "sif"):
        return from_lists(sheet, first=2 if kind == "sif" else 1), None
    layout.drop_titles(sheet, ids)
    grid = layout.as_grid(sheet, form.role == "edges" and kind != "matrix")
    return (from_matrix(grid, options.bipartite) if kind == "matrix" else grid), None


def _from_library(
    data: bytes, kind: str, name: str, form: Format, directed: bool
) -> Tables:
    if kind == "parquet":
        return _from_frame(pd.read_parquet(io.BytesIO(data)), name, form), None
    if kind == "mtx":
        return read_mtx(data, name, directed), None
    if kind in ("graphml", "gexf"):
        return _from_networkx(read_xml(data, kind), name)
    text, encoding = files.decode(data, name, form)
    return _from_networkx(
        (read_gml if kind == "gml" else read_pajek)(text), name, encoding
    )


def _from_frame(frame: pd.DataFrame, name: str, form: Format) -> Table:
    # The index may hold the ids, so it becomes the last column.
    if form.role == "nodes" or any(frame.index.names):
        index = frame.index.set_names([None] * frame.index.nlevels).to_frame(False)
        index.columns = pd.Index([level or "index" for level in frame.index.names])
        frame = pd.concat([frame.reset_index(drop=True), index], axis=1)
    titles = layout.distinct_names([cells.text_of(title) for title in frame.columns])
    frame = frame.set_axis(titles, axis=1).reset_index(drop=True)
    return Table(name, form, frame, unit="row")


def _from_networkx(graph: nx.Graph, name: str, *notes: str) -> Tables:
    def frame(own: dict[str, list[Any]], rows: list[dict[Any, Any]]) -> pd.DataFrame:
        attributes = pd.DataFrame(rows, dtype=object).rename(columns=str)
        taken = {title: f"{title} attribute" for title in own}
        first = pd.DataFrame({k: pd.Series(v, dtype=object) for k, v in own.items()})
        return first.join(attributes.rename(columns=taken))

    triples = list(graph.edges(data=True))
    sources, targets, rows = ([triple[i] for triple in triples] for i in range(3))
    edges = frame({"source": sources, "target": targets}, rows)
    if "weight" in edges:  # networkx's own convention, and GEXF's
        edges["weight"] = [row.get("weight", 1) for row in rows]
    nodes = frame({"id": list(graph)}, [graph.nodes[node] for node in graph])
    table = Table(name, Format("edges"), edges, "edge", declared=(list(graph), ()))
    table.notes += [*notes, *["marked as directed"] * graph.is_directed()]
    return table, Table(name, Format("nodes"), nodes, "node")


def _from_pyg(data: Any) -> Tables:
    def array(name: str) -> Any:
        value = getattr(data, name, None)
        return None if value is None else value.detach().cpu().to_dense().numpy()

    if data.edge_index is None:
        raise ValueError("The Data object has no edge_index. Give it one.")
    ends = read_edge_index(array("edge_index"), data.num_nodes)[1].numpy()
    edges = pd.DataFrame(ends.T, columns=["source", "target"])
    if (weights := array("edge_weight")) is not None:
        edges["weight"] = weights
    columns: dict[str, Any] = {"id": np.arange(data.num_nodes)}
    if (x := array("x")) is not None:
        columns |= {f"x{n}": column for n, column in enumerate(x.reshape(len(x), -1).T)}
    if (y := array("y")) is not None and len(y) == data.num_nodes:
        if (y := y.reshape(len(y), -1)).shape[1] > 1:
            columns |= {f"y{n}": column for n, column in enumerate(y.T)}
        else:  # -1 is the usual mark of a node without a class
            unknown = (y[:, 0] == -1) & (y.dtype.kind == "i")
            columns["y"] = np.where(unknown, None, y[:, 0].astype(object))
    for part in ("train", "val", "test"):
        if (mask := array(f"{part}_mask")) is not None:
            columns[f"{part}_mask"] = mask.reshape(len(mask), -1)[:, 0]
    name = "the Data object"
    notes = [] if array("edge_attr") is None else ["edge_attr is not used"]
    table = Table(name, Format("edges"), edges, "edge", notes=notes)
    return table, Table(name, Format("nodes"), pd.DataFrame(columns), "node")
