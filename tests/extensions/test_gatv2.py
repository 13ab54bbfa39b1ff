"""GATv2, against PyTorch Geometric with the same weights."""

import pytest
import torch
from reference import CASES, assert_same_with_gradients, each_case, randn, randomized
from torch.testing import assert_close
from torch_geometric.nn import GATv2Conv

from gnnbook import GATv2Layer, Graph, aggregate


@each_case
@pytest.mark.parametrize(("heads", "concat"), [(1, True), (3, True), (3, False)])
def test_values_and_gradients_equal_pygs(case, heads, concat):
    layer, x = randomized(GATv2Layer(4, 2, heads, concat)), randn(case.size, 4)
    weights = {
        "lin_l.weight": layer.weight.T,
        "lin_r.weight": layer.weight_receiver.T,
        "att": layer.att[None],
    }
    conv = GATv2Conv(4, 2, heads, concat, bias=False)
    expected = torch.func.functional_call(conv, weights, (x, case.edge_index))
    assert_same_with_gradients(
        layer(x, case.graph()), expected + layer.bias, [x, *layer.parameters()]
    )


def test_sparse_features_and_the_coefficients():
    layer, graph = GATv2Layer(4, 2, heads=2), CASES["directed"].graph()
    x = torch.randn(4, 4).relu()
    assert_close(layer(x.to_sparse(), graph), layer(x, graph))
    assert_close(layer.attention(1e4 * x, graph).to_dense().sum(2), torch.ones(2, 4))


@each_case
@pytest.mark.parametrize(("heads", "concat"), [(1, True), (3, True), (3, False)])
def test_edge_features_count_as_in_pyg(case, heads, concat):
    layer = randomized(GATv2Layer(4, 2, heads, concat, edge_dim=5))
    x, ends = randn(case.size, 4), case.edge_index
    ends = ends[:, ends[0] != ends[1]].flip(1)  # PyG would blank a loop's features
    b = randn(ends.shape[1], 5)
    weights = {
        "lin_l.weight": layer.weight.T,
        "lin_r.weight": layer.weight_receiver.T,
        "lin_edge.weight": layer.weight_edge.T,
        "att": layer.att[None],
    }
    conv = GATv2Conv(4, 2, heads, concat, edge_dim=5, fill_value=0.0, bias=False)
    expected = torch.func.functional_call(conv, weights, (x, ends, b)) + layer.bias
    graph = Graph.from_edge_index(ends, case.size, edge_features=b)
    assert_same_with_gradients(layer(x, graph), expected, [x, b, *layer.parameters()])


def test_the_coefficients_are_those_of_the_forward_pass():
    layer, x = GATv2Layer(4, 2, 3, edge_dim=2), torch.randn(5, 4)
    graph = Graph.from_adjacency(torch.ones(5, 5), edge_features=torch.randn(25, 2))
    out = aggregate(layer.attention(x, graph), (x @ layer.weight).view(5, 3, 2))
    assert_close(out.flatten(1), layer(x, graph))


@pytest.mark.parametrize(("features", "has"), [(None, "no"), ([[1, 2]], "2")])
def test_edge_features_that_do_not_fit(features, has):
    graph = Graph.from_edges([(0, 1)], edge_features=features)
    with pytest.raises(ValueError, match=f"edge_dim=3, but the graph has {has} edge"):
        GATv2Layer(1, 2, edge_dim=3)(torch.ones(2, 1), graph)
