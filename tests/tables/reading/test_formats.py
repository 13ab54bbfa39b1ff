"""Which columns are the ends, and files that are no list of edges."""

import io

import networkx as nx
import pandas as pd
import pytest

from gnnbook import read

LINE, WEIGHTED = {"ab": 1, "bc": 1}, {"ab": 0.5, "bc": 2}
ENDS = {"source": 1, "target": 3}


def found(network):
    """The nodes in a row, and each edge's weight."""
    edges = network.graph.to_networkx().edges(data="weight")
    named = {"".join(sorted(map(str, pair))): round(w, 5) for *pair, w in edges}
    return "".join(map(str, network.graph.nodes)), named


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("person1,person2,source\na,b,survey\nb,c,mail\n", {}, ("abc", LINE)),
        ("a\twet\tb\nb\tdry\tc\nb\t2\ta\n", ENDS | {"edges_header": 0}, ("abc", LINE)),
        ("from_id,from_name,to_name,to_id\na,A,B,b\nb,B,C,c\n", {}, ("abc", LINE)),
        (
            "boss,aide,From,To\na,b,1/5/20,3/7/21\nb,c,2/6/19,4/8/22\n",
            {},
            ("abc", LINE),
        ),
        (
            "by,of,start_at,end_at\na,b,08:00,08:20\nb,c,09:00,09:10\n",
            {},
            ("abc", LINE),
        ),
        ("bait,prey,ScoreA,ScoreB\na,b,0.5,0.6\nb,c,0.6,0.5\n", {}, ("abc", LINE)),
        ('"by"\t"of"\n"1"\t"a"\t"b"\n"2"\t"b"\t"c"\n', {}, ("abc", LINE)),
        (
            '"Var1" "Var2" "weight"\n"1" "a" "b" 0.5\n"4" "b" "c" 2\n',
            {},
            ("abc", WEIGHTED),
        ),
        ("#node1\tnode2\ts\na\tb\t0.5\nb\tc\t2\n", {"weight": "s"}, ("abc", WEIGHTED)),
        ("a b 1 1\nb c 1 2\n", {}, ("abc", LINE)),
        ('from,to\n"a, x",b\nb,c\n', {}, ("a, xbc", {"a, xb": 1, "bc": 1})),
    ],
)
def test_the_ends_among_other_columns(file, text, options, expected):
    assert found(read(file(text), **options)) == expected


PAJEK = (
    '% a\n*Network x\n*Vertices 4\n1 "a" 0.1 0.2\n2 b\n\n3 "c"\n4 d\n*Arcs\n*Edges\n'
)
MTX = "%%MatrixMarket matrix "
FILES = [
    ("g.adjlist", "# made up\nb a c\nd\n", ("abcd", LINE)),
    ("g.adjlist", "node,neighbours\nb,a,c\na,b\nd\n", ("abcd", LINE)),
    ("g.adjlist", "b: a c\nd:\n", ("abcd", LINE)),
    ("g.sif", "b binds a c\nd\n", ("abcd", LINE)),
    ("g.sif", "a\tacts on\tb\nb\tpp\tc\n", ("abc", LINE)),
    ("g.sif", "a|1 pp b,2\n", ("a|1b,2", {"a|1b,2": 1})),
    ("g.sif", "1,2-x pp 2,3-y\n", ("1,2-x2,3-y", {"1,2-x2,3-y": 1})),
    ("g.net", "*Vertices 3 1\n1 b\n2 a\n3 c\n*Matrix\n0.5 2\n", ("abc", WEIGHTED)),
    ("g.net", PAJEK + "1 2 0.5\n2 3 2 c Blue\n", ("abcd", WEIGHTED)),
    (
        "g.net",
        "*vertices 3\r\n*arcs\r\n1 2\r\n*edges\r\n2 3\r\n",
        ("123", {"12": 1, "23": 1}),
    ),
    ("g.net", "*Vertices 2\n1 a\n2 b\n*Matrix\n0 3\n3 0\n", ("ab", {"ab": 3})),
    (
        "g.mtx",
        MTX + "coordinate pattern symmetric\n% a\n3 3 1\n2 1\n",
        ("123", {"12": 1}),
    ),
    ("g.mtx", MTX + "array real general\n2 2\n0\n0.5\n0.5\n0\n", ("12", {"12": 0.5})),
    ("g.matrix", "1,0.5,0\n0.5,0,0\n0,0,0\n", ("012", {"00": 1, "01": 0.5})),
    ("g.matrix", ",a,b,c\na,,x,\nb,x,,x\nc,,x,\n", ("abc", LINE)),
    ("g.matrix", "a;b;c\n0;0,5;0\n0,5;0;2\n0;2;0\n", ("abc", WEIGHTED)),
    ("g.matrix", "a,0,0.5,0\nb,0.5,0,2\nc,0,2,0\n", ("abc", WEIGHTED)),
    ("g.matrix", '"a" "b" "c"\n"a" 0 1 0\n"b" 1 0 1\n"c" 0 1 0\n', ("abc", LINE)),
    (
        "g.matrix",
        "Who knows whom\nid,c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1\n",
        ("abc", LINE),
    ),
    ("g.matrix", ",a,b,\na,0,7,\nb,7,0,\n", ("ab", {"ab": 7})),
    ("g.matrix", ",1,2\n1,0,7\n2,7,0\n", ("12", {"12": 7})),
]


@pytest.mark.parametrize(("name", "text", "expected"), FILES, ids=lambda v: str(v)[:20])
def test_each_format_by_its_suffix_or_by_the_flag(file, name, text, expected):
    kind = name[2:].replace("net", "pajek")
    assert found(read(file(text, name))) == expected
    assert found(read(file(text, "g.txt"), edges_format=kind)) == expected


def test_a_matrix_leads_from_its_rows_to_its_columns(file):
    matrix = file("0,5\n0,0\n", "g.matrix")
    market = file(MTX + "coordinate real general\n2 2 1\n1 2 5\n", "g.mtx")
    for path in (matrix, market):
        assert read(path, directed=True).graph.to_dense().tolist() == [[0, 0], [5, 0]]


def test_an_edge_without_a_direction_leads_both_ways(file):
    mixed = file("*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3 5\n", "g.net")
    heard = [[0, 0, 0], [1, 0, 5], [0, 5, 0]]
    assert read(mixed, directed=True).graph.to_dense().tolist() == heard
    assert read(mixed, combine="sum").graph.to_dense()[2, 1] == 5
    assert read(nx.path_graph(2), directed=True).graph.to_dense().sum() == 2


def test_nodes_without_edges_stay_beside_a_table_of_nodes(file):
    nodes = file("id,size\na,1\nb,2\n", "nodes.csv")
    assert read(file("a b\nc\n", "g.adjlist"), nodes).graph.nodes == ("a", "b", "c")


GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
INNER = '<graph><node id="c"/><node id="d"/><edge source="c" target="d"/></graph>'
OUTER = (
    '<graph><node id="a"/><node id="b">{}</node><edge source="a" target="b"/></graph>'
)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.graphml", GRAPHML.format(OUTER.format(INNER)), "graphs inside its nodes"),
        ("g.graphml", GRAPHML.format(OUTER.format("") + INNER), "several graphs"),
        ("g.net", "*Vertices 3\n*Edgeslist\n1 2 3\n", "sections .edgeslist"),
        ("g.net", "*Vertices 2\n1 a\n2 a\n*Edges\n1 2\n", "repeat a name"),
        ("g.net", "*Vertices 2\n*Edges\n1 5\n", "leads beyond"),
        ("g.mtx", MTX + "coordinate real general\n3 3 2\n1 2 1\n", "cannot be read as"),
        ("g.mtx", MTX + "coordinate complex general\n2 2 1\n1 2 1 1\n", "complex"),
        ("g.sif", "a binds b\nb binds\n", "line 2: this relation has no target"),
        ("g.matrix", ",p,q\na,1,0\nb,0,1\n", "pass --bipartite"),
        ("g.matrix", "0,1,0\n1,0,inf\n0,1,0\n", "line 2, column '2': 'inf' is not"),
    ],
)
def test_what_would_be_lost_is_refused(file, name, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(file(text, name))


def test_gephis_namespace(file):
    text = "\n".join(nx.generate_gexf(nx.path_graph("abc"), version="1.3"))
    text = text.replace("http://gexf.net", "http://www.gexf.net")
    assert "www.gexf.net/1.3" in text
    assert found(read(file(text, "g.gexf"))) == ("abc", LINE)


def test_parquet(file, monkeypatch):
    stream = io.BytesIO()
    pd.DataFrame({"from": list("ab"), "to": list("bc")}).to_parquet(stream)
    path = file(stream.getvalue(), "g.parquet")
    assert found(read(path)) == ("abc", LINE)

    def without_an_engine(_):
        raise ImportError("Unable to find a usable engine")

    monkeypatch.setattr(pd, "read_parquet", without_an_engine)
    with pytest.raises(ValueError, match="as parquet: install pyarrow"):
        read(path)
