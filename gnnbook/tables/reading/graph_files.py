"""Files that hold a whole graph, through the readers of networkx and SciPy."""

import io
import re
from collections import Counter
from xml.etree.ElementTree import iterparse

import networkx as nx
import pandas as pd
from scipy import sparse
from scipy.io import mminfo, mmread

from gnnbook.tables.reading.read_options import Format
from gnnbook.tables.reading.table import Table, require_size


def read_xml(content: bytes, kind: str) -> nx.Graph:
    # networkx knows Gephi's namespace only without its www.
    content = content.replace(b"//www.gexf.net/1.3", b"//gexf.net/1.3", 2)
    graph = getattr(nx, f"read_{kind}")(io.BytesIO(content))
    tags = Counter(e.tag.rpartition("}")[2] for _, e in iterparse(io.BytesIO(content)))
    lost = len(graph) < tags["node"] or len(graph.edges) < tags["edge"]
    if lost and tags["graph"] > 1:
        raise ValueError("it holds several graphs, or graphs inside its nodes")
    for *_, values in graph.edges(data=True):
        values |= graph.graph.get("edge_default", {}) | values
    for node, values in graph.nodes(data=True):
        values |= graph.graph.get("node_default", {}) | values
        values.pop("viz", None)  # colours and positions
        if values.get("label") == node:
            del values["label"]
    return graph


def read_gml(text: str) -> nx.Graph:
    text = re.sub(r"\bCreator +Gephi\b", "", text)  # Gephi leaves out the quotes
    if not re.search(r"\bmultigraph\s", text):  # or a repeated edge would be refused
        text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    graph = nx.parse_gml(text, label=None)
    if len({label for _, label in graph.nodes(data="label")} - {None}) < len(graph):
        return graph
    return nx.relabel_nodes(graph, {n: graph.nodes[n].pop("label") for n in graph})


def read_pajek(text: str, directed: bool) -> nx.Graph:
    """networkx needs a named line for each vertex, and one section of edges."""
    lines = [line.strip() for line in text.splitlines()]
    head, *lines = (line for line in lines if not re.match(r"(?i)%|\*network|$", line))
    size, *first_kind = map(int, head.split()[1:])
    require_size("it", size, 1)
    vertices = {str(n): f"{n} {n}" for n in range(1, size + 1)}
    section, start, edges, kind = "", 0, [], "*arcs" if directed else "*edges"
    for n, line in enumerate(lines):
        first, *rest = line.split()
        if first[0] == "*":
            section, start = first.lower(), n
        elif not section:
            vertices |= {first: line} if rest else {}
        elif section == "*matrix":  # with two kinds, its columns are the second
            row = enumerate(line.split(), start=1 + sum(first_kind))
            edges += [f"{n - start} {to} {w}" for to, w in row if float(w)]
        elif section in ("*arcs", "*edges"):
            back = directed and section == "*edges" and first != rest[0]
            edges += [line, " ".join([rest[0], first, *rest[1:]])][: 1 + back]
            kind = "*arcs" if section == "*arcs" else kind
        else:
            raise ValueError(f"networkx does not read its sections {section}")
    graph = nx.parse_pajek([f"*vertices {size}", *vertices.values(), kind, *edges])
    if len(graph) != size:
        raise ValueError("its vertices repeat a name, or an edge leads beyond them")
    for n, values in enumerate(graph.nodes.values()):
        values.clear()  # they are for drawing
        values |= {"bipartite": int(n >= first_kind[0])} if first_kind else {}
    return graph


def read_mtx(content: bytes, name: str, directed: bool) -> Table:
    """Its nodes count from 1, as in the file."""
    height, width, entries, *_, symmetry = mminfo(io.BytesIO(content))
    require_size("it", max(height, width, entries), 1)
    a = sparse.coo_array(mmread(io.BytesIO(content))).astype(float, "same_kind")
    a = sparse.tril(a) if symmetry == "symmetric" and not directed else a
    ends = pd.DataFrame({"source": a.row + 1, "target": a.col + 1}).astype(str)
    notes = ["Matrix Market", *["marked as bipartite"] * (height != width)]
    table = Table(name, Format("edges"), ends.assign(weight=a.data), "entry", notes)
    table.declared = range(1, height + 1), range(1, width + 1)
    return table
