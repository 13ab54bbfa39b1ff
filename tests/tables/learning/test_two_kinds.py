"""Readers and books whose ids coincide, from reading to suggestions."""

import json

import networkx as nx
import pandas as pd
import pytest
from commands import succeeds

from gnnbook import learn, predict, read
from gnnbook.tables.reading.network import contents_of

SMALL = "readerId,bookId\n1,1\n1,2\n2,2\n2,3\n"
# Each reader has all books of one shelf but one.
LOANS = [(r, b) for r in range(16) for b in range(16) if r % 2 == b % 2 and r != b]


def test_overlapping_ids_get_a_warning_or_are_kept_apart(file):
    merged, apart = read(file(SMALL)), read(file(SMALL), bipartite=True)
    assert merged.counts["nodes"] == 3 and "pass --bipartite" in repr(merged)
    assert apart.graph.nodes[2:4] == ("bookId:3", "readerId:1")
    assert (apart.counts["nodes"], apart.counts["edges"]) == (5, 4)
    for header in (
        "user_a,user_b",
        "from_x,to_x",
        "IdSource,IdTarget",
        "init_n,term_n",
    ):
        assert (
            "bipartite" not in repr(read(file(f"{header}\n1,2\n2,3\n"))).split(":")[1]
        )


@pytest.mark.parametrize(
    ("name", "text", "options", "nodes"),
    [
        ("out.x", "% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n", {}, 4),
        (
            "g.mtx",
            "%%MatrixMarket matrix array real general\n2 3\n" + "1\n0\n" * 3,
            {},
            5,
        ),
        ("g.net", "*Vertices 4 2\n*Edges\n1 3\n1 4\n2 3\n", {}, 4),
        ("g.matrix", ",1,2\n1,1,1\n2,1,0\n3,0,0\n", {"bipartite": True}, 5),
    ],
)
def test_other_formats(file, name, text, options, nodes):
    network = read(file(text, name), **options)
    assert (network.counts["nodes"], network.counts["edges"]) == (nodes, 3)
    ends = contents_of(network).second[network.graph.to_edge_index()[0]]
    assert (ends[0] != ends[1]).all()


def test_a_whole_graph_says_its_kinds_in_an_attribute():
    g = nx.complete_bipartite_graph(2, 3)
    assert read(g, bipartite=True).graph.nodes == tuple(g)
    with pytest.raises(ValueError, match="attribute 'bipartite'"):
        read(nx.path_graph(3), bipartite=True)


@pytest.mark.parametrize(
    ("text", "options", "node"),
    [
        ("size,bookId\n7,2\n", {}, "bookId:2"),
        ("id,size\n2,7\n", {"nodes_kind": "source"}, "readerId:2"),
        ("id,size\nreaderId:2,7\n", {}, "readerId:2"),
        ("id,size\n3,7\n", {}, "bookId:3"),
    ],
)
def test_the_nodes_rows_go_to_the_right_kind(file, text, options, node):
    network = read(file(SMALL), file(text, "nodes.csv"), bipartite=True, **options)
    assert network.table["size"].dropna().to_dict() == {node: "7"}


def test_a_row_that_could_be_of_either_kind_names_the_flag(file):
    with pytest.raises(ValueError, match="--nodes-kind"):
        read(file(SMALL), file("id,size\n2,7\n", "nodes.csv"), bipartite=True)


def test_training_and_predicting(quick, tmp_path):
    loans = pd.DataFrame(LOANS, columns=["reader", "book"])
    books = pd.DataFrame({"book": range(16), "label": ["even", "odd"] * 8})
    learn(read(loans, books, bipartite=True), seeds=1).save(tmp_path / "out")
    later = predict(tmp_path / "out", loans, books).set_index("id")["prediction"]
    assert len(later) == 32 and later[["reader:4", "book:5"]].tolist() == [
        "even",
        "odd",
    ]


@pytest.mark.parametrize("method", [[], ["--method", "gae"]])
def test_links_only_joins_the_two_kinds(file, method):
    edges = file(pd.DataFrame(LOANS, columns=["reader", "book"]).to_csv(index=False))
    command = ["links", "--edges", edges, "--bipartite", "--top", 500, "--json"]
    rows = json.loads(succeeds(*command, *method))["rows"]
    pairs = [(row["source"], row["target"]) for row in rows]
    assert len(set(pairs)) == len(pairs) == 16 * 16 - len(LOANS)
    assert all(a.startswith("reader:") and b.startswith("book:") for a, b in pairs)
    assert set(pairs[:16]) == {(f"reader:{n}", f"book:{n}") for n in range(16)}
