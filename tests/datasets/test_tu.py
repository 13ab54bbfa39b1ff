"""Folders in the TU format. MUTAG is compared with PyG in test_published.py."""

import pytest

from gnnbook import collate, read_tu

FILES = {
    "A": "1, 3\r\n3, 1\r\n4, 4\r\n",
    "graph_indicator": "1\n2\n1\n3\n",
    "graph_labels": "7\n-1\n7\n",
    "node_labels": "5\n5\n9\n5\n",
    "node_attributes": "0.5, 1\n1.5, 2\n2.5, 3\n3.5, 4\n",
}


@pytest.fixture
def folder(tmp_path):
    def write(**changes):
        for part, text in (FILES | changes).items():
            if text is not None:
                (tmp_path / f"TOY_{part}.txt").write_bytes(text.encode())
        return tmp_path

    return write


def test_nodes_need_not_be_sorted_by_graph(folder):
    found = [(g.to_dense().tolist(), x.tolist(), y) for g, x, y in read_tu(folder())]
    assert found == [
        ([[0, 1], [1, 0]], [[0.5, 1, 1, 0], [2.5, 3, 0, 1]], 1),
        ([[0]], [[1.5, 2, 1, 0]], 0),
        ([[1]], [[3.5, 4, 1, 0]], 1),
    ]


def test_the_optional_files_are_optional(folder):
    absent = dict.fromkeys(["graph_labels", "node_labels", "node_attributes"])
    _, x, y = read_tu(folder(A="", graph_attributes="0.5\n1\n2\n", **absent))[0]
    assert (x.tolist(), y) == ([[1], [1]], 0.5)


def test_an_empty_graph_is_left_out_with_its_label(folder):
    with pytest.warns(UserWarning, match="empty: graph 2"):
        graphs = read_tu(folder(graph_indicator="1\n3\n1\n3\n"))
    assert [(len(x), y) for _, x, y in graphs] == [(2, 1), (2, 1)]


def test_edge_features_follow_their_edges_into_the_graphs_order(folder):
    toy = folder(edge_labels="8\n2\n8\n", edge_attributes="-1\n0.5\n0\n")
    graph = collate(read_tu(toy, edge_features=True)).graph
    assert (graph.senders.tolist(), graph.receivers.tolist()) == ([1, 0, 3], [0, 1, 3])
    assert graph.edge_features.tolist() == [[0.5, 1, 0], [-1, 0, 1], [0, 0, 1]]
    assert graph.weights.tolist() == [1, 1, 1]
    assert collate(read_tu(toy)).graph.edge_features is None


def test_edge_files_matter_only_when_they_are_asked_for(folder):
    with pytest.raises(FileNotFoundError, match=r"neither TOY_edge_labels\.txt"):
        read_tu(folder(), edge_features=True)
    assert len(read_tu(folder(edge_labels="1\n"))) == 3
    with pytest.raises(ValueError, match=r"edge_labels\.txt has 1 rows"):
        read_tu(folder(), edge_features=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": None}, "exactly one file"),
        ({"graph_indicator": None}, "indicator.txt is missing"),
        ({"graph_indicator": "1\n0\n1\n3\n"}, "number the graphs from 1"),
        ({"A": "1, 3\n1, 2\n"}, "row 2: this edge joins two graphs"),
        ({"A": "0, 2\n"}, "row 1: nodes must be numbered from 1"),
        ({"A": "1, 3\n#N/A, 1\n"}, "TOY_A.txt must hold rows of numbers"),
        ({"A": "1, x\n"}, "TOY_A.txt must hold rows of numbers"),
        ({"node_attributes": "nan\n1\n1\n1\n"}, "finite"),
        ({"node_labels": "1\n"}, "has 1 rows"),
    ],
)
def test_errors_name_the_file_and_the_cause(folder, changes, message):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        read_tu(folder(**changes))
