"""Arrays in unusual shapes work, or get a message that names the cause."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import gnnbook
from gnnbook import GCN, Graph, NodeData, aggregate, six_nodes

GRAPH, X = six_nodes()


def masked(values):
    array = np.ma.array(values, mask=False)
    array[(0,) * array.ndim] = np.ma.masked
    return array


@pytest.mark.parametrize(
    "use",
    [
        lambda: aggregate(GRAPH, masked(X.numpy())),
        lambda: aggregate(GRAPH, list(masked(X.numpy()))),
        lambda: GCN(1, 2, 2)(masked(X.numpy()), GRAPH),
        lambda: GRAPH.with_weights(masked(np.ones(14))),
        lambda: Graph.from_edges(masked([[0, 1], [1, 2]])),
        lambda: Graph.from_edges([(0, 1)], nodes=masked([2, 0, 1])),
        lambda: Graph.from_adjacency(masked(np.eye(2))),
        lambda: Graph.from_edge_index(masked([[0], [1]]), 2),
        lambda: NodeData(GRAPH, X, masked([0, 1] * 3)),
        lambda: NodeData(GRAPH, X, [0, 1] * 3, train=masked([0, 1])),
    ],
)
def test_masked_entries_are_never_used(use):
    with pytest.raises(ValueError, match=r"masked array.*filled"):
        use()


def test_a_masked_array_without_masked_entries_is_an_array():
    assert_close(aggregate(GRAPH, np.ma.masked_invalid(X.numpy())), aggregate(GRAPH, X))


WEIGHTED = [
    gnnbook.GCNLayer(1, 2),
    gnnbook.ChebLayer(1, 2),
    gnnbook.APPNP(1, 2, 2).eval(),
    lambda x, graph: gnnbook.fourier_basis(graph)[0],
    lambda x, graph: gnnbook.modularity(graph, [0, 0, 0, 1, 1, 1]),
]


@pytest.mark.parametrize("use", [*WEIGHTED, lambda x, graph: aggregate(graph, x)])
def test_a_single_column_of_weights_is_one_weight_per_edge(use):
    weights = (GRAPH.senders + GRAPH.receivers).float()
    column, plain = GRAPH.with_weights(weights[:, None]), GRAPH.with_weights(weights)
    assert_close(use(X, column), use(X, plain))


@pytest.mark.parametrize("use", WEIGHTED)
def test_several_columns_of_weights_are_called_heads(use):
    with pytest.raises(
        ValueError, match="one weight per edge, but the graph has 2 heads"
    ):
        use(X, GRAPH.with_weights(torch.ones(14, 2)))
