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
from gnnbook.tables.reading.table import Table, factored

Tables = tuple[Table, Table | None]


def read_tables(edges: Any, nodes: Any, options: ReadOptions, earlier: Any) -> Tables:
    """Each table helps to tell the other's header, so they are read together."""
    edge_form, node_form = (options.format_of(r, earlier) for r in ("edges", "nodes"))
    edge_table, node_table = _read(edges, edge_form, options)
    if nodes is not None:
        if node_table and not (isinstance(nodes, str | Path) and nodes == edges):
            edge_table.notes.append("its own node attributes are not used")
        table, inner = _read(nodes, node_form, options)
        node_table = inner or table
    for part, form in (edge_table, edge_form), (node_table, node_form):
        if part and part.unit in ("edge", "node", "entry"):  # made by a library
            part.form = form
    named = layout.with_header(edge_table, likely_ids(node_table))
    return named, node_table and layout.with_header(node_table, likely_ids(named))


def likely_ids(table: Table | None) -> set[str]:
    """The cells of a table's first columns, below what may be its header."""
    if table is None:
        return set()
    found = [table.rows.texts[np.unique(table.rows.grid(3)[1:])]]
    found += [factored(table.frame[c], cells.key_of)[0] for c in table.columns[:3]]
    return set(map(cells.key_of, np.concatenate(found)))


def _read(source: Any, form: Format, options: ReadOptions) -> Tables:
    """A table, or the two tables of a whole graph."""
    if isinstance(source, str | os.PathLike):
        return _from_file(str(source), form, options)
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, f"the {form.role} DataFrame", form), None
    if isinstance(source, nx.Graph):
        return _from_networkx(source, "the networkx graph", options.directed)
    if hasattr(source, "edge_index") and hasattr(source, "num_nodes"):
        return _from_pyg(source)
    kinds = "a path, a DataFrame, a networkx graph or a PyG Data object"
    raise TypeError(f"{form.role} must be {kinds}, not a {type(source).__name__}.")


def _from_file(name: str, form: Format, options: ReadOptions) -> Tables:
    suffix = Path(name.lower().removesuffix(".gz")).suffix[1:]
    given = options.edges_format if form.role == "edges" else None
    kind = given or ("pajek" if suffix == "net" else suffix)
    content = files.read_bytes(Path(name).expanduser(), whole=kind in WHOLE_GRAPHS)
    kind = "parquet" if content.startswith(files.PARQUET) else kind
    # Some lists of edges are named .net too.
    kind = "table" if kind == "pajek" and b"*" not in content else kind
    if kind == "sif" and form.separator is None:  # by the format's specification
        form = form._replace(separator="tab" if b"\t" in content else "space")
    if kind in (*WHOLE_GRAPHS, "parquet") or (kind == "mtx" and b"%Matrix" in content):
        try:
            return _by_library(content, kind, name, form, options.directed)
        except Exception as error:  # they pass on whatever their parsers raise
            cause = str(error).partition("\n")[0].removesuffix(".")
            cause = "install pyarrow first" if isinstance(error, ImportError) else cause
            raise ValueError(f"{name} cannot be read as {kind}: {cause}.") from None
    if content.startswith(files.WORKBOOK):
        sheet = workbooks.read_sheet(content, name, form)
    else:
        sheet = delimited.read_sheet(content, name, form)
    if form.header is not None:  # a saved flag holds only while its row is there
        sheet.first = layout.checksums(sheet.rows, form.header)
        now, then = set(sheet.first), set(form.first or ())
        if then and not (now and (now <= then or then <= now)):  # columns come and go
            return _from_file(name, form._replace(header=None), options)
    layout.drop_blanks(sheet)
    if kind in ("adjlist", "sif"):
        return from_lists(sheet, first=2 if kind == "sif" else 1), None
    if kind == "mtx":
        flag = "--edges-format table --edges-header"
        ways = {f"{flag} {min(sheet.top)}": "sizes come first", f"{flag} 0": "edges do"}
        raise sheet.stop("it lacks the line that starts with %%MatrixMarket", ways)
    return (from_matrix(sheet, options.bipartite) if kind == "matrix" else sheet), None


def _by_library(data: bytes, kind: str, name: str, form: Any, directed: bool) -> Tables:
    if kind == "parquet":
        return _from_frame(pd.read_parquet(io.BytesIO(data)), name, form), None
    if kind == "mtx":
        return read_mtx(data, name, directed), None
    if kind in ("graphml", "gexf"):
        return _from_networkx(read_xml(data, kind), name, directed)
    text, encoding = files.decode(data, name, form)
    graph = read_gml(text) if kind == "gml" else read_pajek(text, directed)
    return _from_networkx(graph, name, directed, encoding)


def _from_frame(frame: pd.DataFrame, name: str, form: Format) -> Table:
    # The index may hold the ids, so it becomes the last column.
    added = form.role == "nodes" and not any(frame.index.names)
    if form.role == "nodes" or any(frame.index.names):
        index = frame.index.set_names([None] * frame.index.nlevels).to_frame(False)
        index.columns = pd.Index([level or "index" for level in frame.index.names])
        frame = pd.concat([frame.reset_index(drop=True), index], axis=1)
    titles = layout.distinct_names([cells.text_of(title) for title in frame.columns])
    frame = frame.set_axis(titles, axis=1).reset_index(drop=True)
    return Table(name, form, frame, unit="row", added=titles[-1] * added)


def _from_networkx(graph: nx.Graph, name: str, directed: bool, *notes: str) -> Tables:
    def frame(own: dict[str, list[Any]], rows: list[dict[Any, Any]]) -> pd.DataFrame:
        attributes = pd.DataFrame(rows, dtype=object).rename(columns=str)
        taken = {title: f"{title} attribute" for title in own}
        first = pd.DataFrame({k: pd.Series(v, dtype=object) for k, v in own.items()})
        return first.join(attributes.rename(columns=taken))

    both_ways = graph.to_directed(as_view=True) if directed else graph
    triples = list(both_ways.edges(data=True))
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
