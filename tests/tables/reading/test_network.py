"""Joining the tables by id, counting, and graphs that come from other libraries."""

import networkx as nx
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

from gnnbook import read


def test_the_counts_and_the_join(file):
    edges = file("source,target\nb,a\na,b\nb,a\nb,c\nd,d\nc,x\n")
    nodes = file("size,id\n4,d\n1,a\n5,e\n3,c\n2,b\n1,a\n16,Total\n", "nodes.csv")
    network = read(edges, nodes)
    assert network.counts == {
        "nodes": 6,
        "edges": 3,
        "self_loops": 1,
        "isolated": 2,
        "components": 3,
        "duplicates": 2,
        "only_in_edges": 1,
        "only_in_nodes": 1,
        "skipped": 2,
    }
    assert network.table["size"].dropna().to_dict() == dict(
        zip("abcde", "12345", strict=True)
    )
    assert "1 id ('x')" in repr(network) and "1 of totals, 1 repeated" in repr(network)

    directed = read(edges, directed=True)
    assert (directed.counts["edges"], directed.counts["duplicates"]) == (3, 1)
    assert directed.graph.to_dense()[2].tolist() == [0, 1, 0, 0, 0]  # c hears b


def test_gephi_columns(file):
    edges = file("Id,Type,Target,Source,weight,book\r0,Directed,b,a,3,1\r")
    network = read(edges, file("Id,Label\ra,Ann\rb,Bo\r", "nodes.csv"))
    assert network.graph.to_dense().tolist() == [[0, 3], [3, 0]]
    assert "--directed" in repr(network)
    assert read(edges, weight="BOOK").graph.weights.tolist() == [1, 1]
    assert read(edges, unweighted=True).graph.weights.tolist() == [1, 1]


def test_the_ids_are_the_column_that_the_edges_use(file):
    nodes = file(",age,member\n0,30,2\n1,40,0\n2,50,1\n", "nodes.csv")
    assert list(read(file("0,1\n1,2\n"), nodes).table["age"]) == ["40", "50", "30"]


def test_a_content_and_cites_pair(file):
    content = file("31\t0\t1\tTheory\n7\t1\t0\tRules\nx9\t1\t1\tTheory\n", "a.content")
    network = read(file("7\t31\nx9\t7\n", "a.cites"), content)
    assert network.table["4"].to_dict() == {
        "7": "Rules",
        "31": "Theory",
        "x9": "Theory",
    }


@pytest.mark.parametrize(
    ("nodes", "options", "message"),
    [
        (
            "id,a\n1,x\n2,y\n1,z\n",
            {},
            "line 4, column 'id': the id '1' is also on line 2",
        ),
        ("id,a\n1,x\n,y\n", {}, "line 3, column 'id': the id is missing"),
        ("id,a\n8,x\n9,y\n", {}, "no id in common.*--id"),
        ("p,q\n1,2\n2,1\n", {}, "(?s)equally well.*--id p.*--id q"),
        ("id,a\n1,x\n", {"id": "key"}, "no column 'key' for --id.*'id', 'a'"),
    ],
)
def test_tables_that_cannot_be_joined(file, nodes, options, message):
    with pytest.raises(ValueError, match=message):
        read(file("1,2\n"), file(nodes, "nodes.csv"), **options)


@pytest.mark.parametrize("kind", ["graphml", "gexf", "gml", "graphml.gz"])
def test_graph_files(tmp_path, kind):
    g = nx.Graph([("007", "b", {"weight": 2.0}), ("b", "c", {"weight": 0.5})])
    g.add_node("alone")
    nx.set_node_attributes(g, {"007": "x", "c": "y"}, "club")
    path = tmp_path / f"g.{kind}"
    getattr(nx, f"write_{kind.partition('.')[0]}")(g, path)
    network = read(path)
    assert nx.utils.graphs_equal(
        network.graph.to_networkx(), nx.Graph(nx.to_dict_of_dicts(g))
    )
    assert network.table.dropna().to_dict() == {"club": {"007": "x", "c": "y"}}

    path.write_bytes(b"graph [")
    with pytest.raises(ValueError, match="cannot be read as"):
        read(path)


def test_graph_files_as_other_programs_write_them(file):
    gml = """graph [ Creator Gephi directed 0 node [ id 0 label "Zoë" ]
        node [ id 1 label "Bo" ]
        edge [ source 0 target 1 ] edge [ source 1 target 0 ] ]"""
    network = read(file(gml, "g.gml", "cp1252"))
    assert network.graph.nodes == ("Bo", "Zoë") and network.counts["duplicates"] == 1
    graphml = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="w" for="edge" attr.name="weight" attr.type="double">
        <default>5</default></key><graph edgedefault="undirected">
        <node id="a"/><node id="b"/>
        <edge source="a" target="b"/></graph></graphml>"""
    assert read(file(graphml, "g.graphml")).graph.weights.tolist() == [5, 5]


def test_only_the_first_full_row_can_be_the_header(file):
    edges = file("source,target\nCN,IN\nIN,ID\nID,PK\n")
    body = "CN,1410,a\nID,277,b\nIN,1400,a\nPK,240,b\n"
    for text in ("country,people,part\n" + body, body, "ID,277,b\n" + body):
        network = read(edges, file(text, "nodes.csv"))
        assert network.table.iloc[:, 0].tolist() == ["1410", "277", "1400", "240"]


def test_words_over_known_ids_are_a_header(file):
    nodes = file("animal,diet\ncat,meat\ncow,grass\n", "nodes.csv")
    network = read(file("hunter,prey\ncat,cow\n"), nodes)
    assert network.table.to_dict() == {"diet": {"cat": "meat", "cow": "grass"}}


@pytest.mark.parametrize(("null", "missing"), [("\\N", None), ("?", "?"), ("", "")])
def test_a_row_without_an_end_is_skipped_and_counted(file, null, missing):
    edges = file(f"source,target\na,b\nb,{null}\nc,{null}\n")
    network = read(edges, file(f"id,y\na,{null}\nb,1\n", "n.csv"), missing=missing)
    assert network.graph.nodes == ("a", "b") and network.counts["skipped"] == 2
    assert "2 without an end" in repr(network)
    assert list(filter(None, network.table["y"].dropna())) == ["1"]


def test_the_mark_for_a_missing_label_takes_no_listed_node_its_edges(file):
    network = read(
        file("0,1\n1,2\n2,0\n"), file("id,y\n0,1\n1,0\n", "n.csv"), missing=0
    )
    assert network.counts["edges"] == 3
    assert network.table["y"].dropna().to_dict() == {"0": "1"}


def test_a_column_that_may_give_the_ends_kinds_is_pointed_out(file):
    edges = file("0\t0\tb-r\n0\t1\tr-b\n1\t2\tb-r\n2\t0\tr-b\n")
    assert "column '3' ('b-r', 'r-b') may give the ends' kinds" in repr(read(edges))
    with pytest.raises(ValueError, match=r"(?s)no id in common.*the ends' kinds"):
        read(edges, file("b0\t1\nb1\t1\nb2\t0\nb3\t0\n", "labels.txt"))


def test_row_numbers_that_are_off_by_one_are_no_ids():
    edges = pd.DataFrame({"source": [1, 2], "target": [2, 3]})
    with pytest.raises(ValueError, match="seems to have no ids"):
        read(edges, pd.DataFrame({"label": ["a", "b", "a"]}))


def test_an_index_of_ids_need_not_have_every_node():
    edges = pd.DataFrame({"source": [10, 20], "target": [20, 30]})
    network = read(edges, pd.DataFrame({"label": ["a", "b"]}, index=[10, 20]))
    assert network.table["label"].dropna().to_dict() == {10: "a", 20: "b"}
    assert "1 id ('30')" in repr(network)


def test_ids_that_a_spreadsheet_spoiled_are_pointed_out(file):
    assert "'#N/A', '1.2E+17'" in repr(read(file("from,to\n1.2E+17,#N/A\n")))


def test_python_objects_keep_their_ids():
    edges = pd.DataFrame({"from": [10, 2], "to": [2.0, 3.0]})
    by_index = pd.DataFrame({"size": [0.1, 0.3, 0.2]}, index=[10, 3, 2])
    for nodes in (by_index, by_index.rename_axis("id").reset_index()):
        assert read(edges, nodes).table["size"].to_dict() == {2: 0.2, 3: 0.3, 10: 0.1}
    grid = read(nx.grid_2d_graph(2, 2))
    assert grid.graph.nodes == ((0, 0), (0, 1), (1, 0), (1, 1))


@pytest.mark.parametrize("kind", ["category", "string", {"from": "category"}])
def test_any_dtype_of_the_ends(kind):
    edges = pd.DataFrame({"from": [*"abc"], "to": [*"bcd"]}).astype(kind)
    assert nx.utils.edges_equal(
        read(edges).graph.to_networkx().edges, map(tuple, ["ab", "bc", "cd"])
    )
    with pytest.raises(ValueError, match="row 1, column 'to': the id is missing"):
        read(edges.assign(to=edges["to"].where(edges["to"] != "c")))


def test_a_dataframes_row_numbers_are_no_column():
    edges = pd.DataFrame({"from": ["a"], "to": ["b"]})
    assert list(read(edges, pd.DataFrame({"id": [*"ab"], "x": 1})).table) == ["x"]


def test_ids_too_long_for_floats_are_refused():
    edges = pd.DataFrame({"from": [2**60, 2**60 + 1], "to": [1.0, 2.0]})
    assert read(edges).counts["nodes"] == 4
    with pytest.raises(ValueError, match="its ids lose digits"):
        read(edges.astype(float))


def test_a_pyg_data_object():
    data = Data(
        torch.tensor([[0.5], [1.5], [2.5]]),
        torch.tensor([[0], [1]]),
        y=torch.tensor([1, -1, 0]),
        edge_weight=torch.tensor([2.0]),
    )
    network = read(data, directed=True)
    assert network.graph.to_dense()[1].tolist() == [2, 0, 0]
    assert network.table["x0"].tolist() == [0.5, 1.5, 2.5]
    assert network.table["y"].dropna().to_dict() == {0: 1, 2: 0}


def test_other_things_are_refused(tmp_path):
    with pytest.raises(TypeError, match="not a list"):
        read([(1, 2)])
    with pytest.raises(FileNotFoundError, match=r"Cannot read .*absent\.csv"):
        read(tmp_path / "absent.csv")
