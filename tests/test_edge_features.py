"""Edge features follow their edges. Each row here names its own edge's ends."""

from math import nan

import networkx as nx
import pytest
import torch
from reference import CASES, each_case, randn
from scipy import sparse
from torch.testing import assert_close

import gnnbook
from gnnbook import GATLayer, GCNLayer, Graph, add_self_loops, collate

PAIRS = [(2, 0), (0, 3), (1, 1), (3, 0), (0, 1)]
ROWS = [[1 + u, 1 + v] for u, v in PAIRS]
A = torch.zeros(4, 4).index_put(tuple(torch.tensor(PAIRS).T.flip(0)), torch.ones(5))
BY_ROW = sorted(ROWS, key=lambda row: row[::-1])


def networkx_graph():
    g = nx.empty_graph(4, nx.DiGraph)
    g.add_edges_from((u, v, {"ends": [1 + u, 1 + v]}) for u, v in PAIRS)
    return g


def ends_of(graph):
    return 1.0 + graph.to_edge_index()[0].T


def described(case):
    ends = case.edge_index.flip(1)
    weights = case.weights.flip(0)
    return Graph.from_edge_index(ends, case.size, weights, edge_features=1 + ends.T)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Graph.from_edges(PAIRS, edge_features=ROWS, directed=True),
        lambda: Graph.from_edge_index(torch.tensor(PAIRS).T, 4, edge_features=ROWS),
        lambda: Graph.from_adjacency(A, edge_features=BY_ROW),
        lambda: Graph.from_adjacency(A.to_sparse(), edge_features=BY_ROW),
        lambda: Graph.from_adjacency(sparse.csr_array(A), edge_features=BY_ROW),
        lambda: Graph.from_networkx(networkx_graph(), edge_features="ends"),
        lambda: Graph.from_networkx(
            g := networkx_graph(), edge_features=[[1 + u, 1 + v] for u, v in g.edges]
        ),
    ],
)
def test_each_constructor_brings_them_into_the_graphs_order(build):
    graph = build()
    assert_close(graph.to_dense(), A)
    assert_close(graph.edge_features, ends_of(graph))


def test_both_directions_share_a_row_and_its_gradient():
    rows = torch.tensor([5.0, 7.0, 9.0], requires_grad=True)
    graph = Graph.from_edges([(2, 1), (0, 1), (2, 2)], edge_features=rows)
    assert graph.edge_features.tolist() == [[7], [7], [5], [5], [9]]
    graph.edge_features.sum().backward()
    assert rows.grad.tolist() == [2, 2, 1]
    assert repr(graph).endswith("1 self-loop, 1 edge feature)")


@each_case
@pytest.mark.parametrize(
    "step",
    [
        gnnbook.mean_normalize,
        gnnbook.symmetric_normalize,
        lambda graph: graph.with_weights(2 * graph.weights),
        lambda graph: gnnbook.edge_softmax(graph, graph.weights),
    ],
)
def test_new_weights_leave_them_alone(case, step):
    graph = step(described(case))
    assert_close(graph.edge_features, ends_of(graph))


@each_case
@pytest.mark.parametrize("step", [add_self_loops, gnnbook.laplacian])
def test_new_loops_get_zeros(case, step):
    looped = step(described(case))
    old = case.mask[looped.receivers, looped.senders]
    assert_close(looped.edge_features, ends_of(looped) * old[:, None])


def test_a_batch_keeps_them_in_order():
    graphs = [described(case) for case in CASES.values()]
    batch = collate((graph, torch.ones(graph.num_nodes, 1), 0) for graph in graphs)
    first_node = torch.searchsorted(batch.owner, batch.owner)[batch.graph.senders]
    assert_close(batch.graph.edge_features, ends_of(batch.graph) - first_node[:, None])


@each_case
def test_there_and_back_through_networkx(case):
    """Where the two directions differ only in their features, they stay apart."""
    g = described(case).to_networkx()
    back = Graph.from_networkx(g, weight="weight", edge_features="features")
    assert_close(back.to_dense(), case.matrix().float())
    assert back.edge_features.tolist() == ends_of(back).tolist()


def test_they_move_with_the_graph_and_cannot_be_written_to():
    rows = torch.ones(1, 2)
    graph = Graph.from_edges([(0, 1)], edge_features=rows)
    rows.zero_(), graph.edge_features.zero_()
    assert graph.edge_features.all() and graph.to("meta").edge_features.is_meta
    assert Graph.from_edges([(0, 1)]).edge_features is None


@pytest.mark.parametrize("kind", [GCNLayer, GATLayer, gnnbook.GATv2Layer])
def test_they_are_no_weights(kind):
    case, layer, x = CASES["directed"], kind(3, 2), randn(4, 3)
    assert_close(layer(x, described(case)), layer(x, case.graph()))


def test_learned_ones_are_neither_cached_nor_left_behind():
    rows = torch.nn.Parameter(torch.ones(5, 2))
    graph = Graph.from_edges(PAIRS, edge_features=rows, directed=True)
    assert add_self_loops(graph) is not add_self_loops(graph)
    rows.data += 1
    with pytest.raises(RuntimeError, match="on every forward pass"):
        graph.edge_features.sum().backward()


def test_training_gives_them_the_models_dtype():
    class Summing(torch.nn.Linear):
        def forward(self, x, graph):
            return gnnbook.aggregate_messages(
                graph, super().forward(graph.edge_features)
            )

    graph = Graph.from_edges(PAIRS, edge_features=randn(5, 2), directed=True)
    data = gnnbook.NodeData(graph, None, [0, 1, 0, 1])
    assert gnnbook.train(Summing(2, 2), data, epochs=2).logits.dtype == torch.float32


def test_repeats_must_agree_or_be_combined():
    pairs, rows = [(0, 1), (1, 0)], [[1, 2], [3, 2]]
    with pytest.raises(ValueError, match=r"different edge_features.*combine="):
        Graph.from_edges(pairs, edge_features=rows)
    merged = Graph.from_edges(pairs, edge_features=rows, combine="mean")
    assert merged.edge_features.tolist() == [[2, 2], [2, 2]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[1:], "one entry for each of the 5 edges"),
        (torch.ones(5, 2, 2), r"\(E, columns\)"),
        ([[1, nan], *ROWS[1:]], r"edge_features of edge \(2, 0\) is nan"),
    ],
)
def test_errors(rows, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_edges(PAIRS, edge_features=rows, directed=True)


def test_a_matrix_that_is_stored_in_another_order_is_refused():
    a = sparse.csc_array(A)
    with pytest.raises(ValueError, match="order of edge_features is in doubt"):
        Graph.from_adjacency(a, edge_features=ROWS)


def test_a_graph_without_edges_fits_into_any_batch():
    atom = Graph.from_edges([], edge_features=[], nodes=[0])
    pair = Graph.from_edges([(0, 1)], edge_features=[[1, 2, 3]])
    batch = collate((g, torch.ones(g.num_nodes, 1), 0) for g in (atom, pair))
    assert batch.graph.edge_features.tolist() == [[1, 2, 3]] * 2
