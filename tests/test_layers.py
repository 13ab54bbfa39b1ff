"""GCNLayer and GATLayer, against dense formulas and PyG with the same weights."""

from functools import partial
from math import nan, sqrt

import pytest
import reference
import torch
from reference import (
    CASES,
    SIX_EDGES,
    assert_same_with_gradients,
    each_case,
    randn,
    randomized,
)
from scipy import sparse
from torch.autograd import gradcheck
from torch.func import functional_call
from torch.testing import assert_close
from torch_geometric.nn import GATConv, GCNConv

from gnnbook import GATLayer, GATv2Layer, GCNLayer, Graph, community_graph

SIX = CASES["six nodes"]
each_layer = pytest.mark.parametrize(
    "build", [GCNLayer, partial(GATLayer, heads=2)], ids=["GCN", "GAT"]
)


def formula(layer, x, case):
    if isinstance(layer, GCNLayer):
        return reference.gcn(layer, x, case.matrix(), case.mask)
    return reference.gat(layer, x, case.mask)


def call_with(conv, parameters, *inputs):
    """PyG's layer computing with our very tensors, so that gradients reach them."""
    present = {name: value for name, value in parameters.items() if value is not None}
    return functional_call(conv, present, inputs, strict=True)


@each_case
@pytest.mark.parametrize("bias", [True, False])
def test_gcn_values_and_gradients(case, bias):
    layer = randomized(GCNLayer(3, 2, bias))
    x, weights = randn(case.size, 3), case.weights.requires_grad_()
    out = layer(x, case.graph().with_weights(weights))
    dense = reference.gcn(layer, x, case.matrix(weights), case.mask)
    assert_same_with_gradients(out, dense, [x, weights, *layer.parameters()])

    parameters = {"lin.weight": layer.weight.T, "bias": layer.bias}
    theirs = call_with(
        GCNConv(3, 2, bias=bias), parameters, x, case.edge_index, weights
    )
    # At a degree of 0, PyG's gradient for the edge weights is NaN.
    learned = [weights] if case is not CASES["zero weights"] else []
    assert_same_with_gradients(out, theirs, [x, *learned, *layer.parameters()])


@each_case
@pytest.mark.parametrize("heads", [1, 3])
@pytest.mark.parametrize("concat", [True, False])
@pytest.mark.parametrize("bias", [True, False])
def test_gat_values_and_gradients(case, heads, concat, bias):
    options = {"heads": heads, "concat": concat, "bias": bias}
    layer, x = randomized(GATLayer(4, 2, **options)), randn(case.size, 4)
    out, inputs = layer(x, case.graph()), [x, *layer.parameters()]
    assert_same_with_gradients(out, reference.gat(layer, x, case.mask), inputs)

    parameters = {
        "lin.weight": layer.weight.T,
        "att_dst": layer.att_receiver[None],
        "att_src": layer.att_sender[None],
        "bias": layer.bias,
    }
    theirs = call_with(GATConv(4, 2, **options), parameters, x, case.edge_index)
    assert_same_with_gradients(out, theirs, inputs)


@each_case
def test_attention_has_loops_and_no_dropout(case):
    layer = randomized(GATLayer(3, 2, heads=2, dropout=0.9, value_dropout=0.9))
    x = randn(case.size, 3)
    alpha = layer.train().attention(x, case.graph()).to_dense()
    inputs = [x, layer.weight, layer.att_receiver, layer.att_sender]
    assert_same_with_gradients(alpha, reference.attention(layer, x, case.mask), inputs)


@each_layer
@pytest.mark.parametrize("name", ["directed", "loops"])
def test_finite_differences(build, name):
    case, layer = CASES[name], randomized(build(3, 2))
    graph, names = case.graph(), dict(layer.named_parameters())

    def forward(x, weights, *values):
        parameters = dict(zip(names, values, strict=True))
        return functional_call(layer, parameters, (x, graph.with_weights(weights)))

    inputs = (randn(case.size, 3), case.weights.requires_grad_(), *layer.parameters())
    assert gradcheck(forward, inputs)


@each_layer
def test_string_ids_and_repeated_edges_change_nothing(build):
    layer, x = randomized(build(3, 2)), randn(6, 3)
    named = [(f"n{u}", f"n{v}") for u, v in SIX_EDGES]
    graph = Graph.from_edges([*named, named[0], named[1][::-1]])
    assert_close(layer(x, graph), formula(layer, x, SIX))


@each_layer
@each_case
def test_large_features(build, case):
    layer, x = build(3, 2), (1e4 * torch.randn(case.size, 3)).requires_grad_()
    out = layer(x, case.graph())
    gradients = torch.autograd.grad(out.square().sum(), [x, *layer.parameters()])
    assert all(gradient.isfinite().all() for gradient in gradients)
    assert_close(out / 1e4, formula(layer.double(), x.double(), case).float() / 1e4)


@each_layer
@pytest.mark.parametrize(
    "convert",
    [torch.Tensor.to_sparse, torch.Tensor.numpy, sparse.csr_array, torch.Tensor.long],
)
def test_sparse_numpy_and_integer_features(build, convert):
    layer, x = randomized(build(3, 2)), torch.randint(3, (6, 3)).double()
    out, parameters = layer(convert(x), SIX.graph()), list(layer.parameters())
    assert_same_with_gradients(out, formula(layer, x, SIX), parameters)


@each_layer
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_the_result_has_the_dtype_of_x(build, dtype):
    assert build(3, 2)(torch.ones(6, 3, dtype=dtype), SIX.graph()).dtype == dtype


@each_layer
def test_the_result_can_be_changed_in_place(build):
    layer, x = randomized(build(3, 2, bias=False)), randn(6, 3)
    out = layer(x, SIX.graph()).relu_()
    assert_same_with_gradients(out, formula(layer, x, SIX).relu(), [x])


def test_gat_ignores_even_negative_edge_weights():
    layer, x = randomized(GATLayer(3, 2)), randn(6, 3)
    graph = SIX.graph().with_weights(-torch.rand(14))
    assert_close(layer(x, graph), formula(layer, x, SIX))


def transparent_gat(**options):
    """With X = I, Wh is the identity too, so that the output is the matrix α."""
    layer = randomized(GATLayer(6, 6, bias=False, **options))
    torch.nn.init.eye_(layer.weight)
    x = torch.eye(6, dtype=torch.float64)
    return layer(x, SIX.graph()), reference.attention(layer, x, SIX.mask)[0]


def test_dropout_removes_single_coefficients_and_does_not_renormalize():
    out, alpha = transparent_gat(dropout=0.5)
    kept = out != 0
    assert_close(out, 2 * alpha * kept)
    assert (kept.any(0) & (~kept & (alpha > 0)).any(0)).any()


def test_value_dropout_acts_on_a_sender_for_all_receivers_and_after_scoring():
    out, alpha = transparent_gat(value_dropout=0.5)
    kept_senders = (out != 0).any(0)
    assert 0 < kept_senders.sum() < 6
    assert_close(out, 2 * alpha * kept_senders)


@pytest.mark.parametrize("option", ["dropout", "value_dropout"])
def test_dropout_is_for_training_only(option):
    layer, x = randomized(GATLayer(3, 2, heads=2, **{option: 1.0})), randn(6, 3)
    assert_close(layer(x, SIX.graph()), layer.bias.expand(6, 4))
    assert_close(layer.eval()(x, SIX.graph()), formula(layer, x, SIX))


ATTENTION = {"weight": (3, 8), "att_receiver": (4, 2), "att_sender": (4, 2)}


@pytest.mark.parametrize(
    ("layer", "shapes"),
    [
        (GCNLayer(3, 2), {"weight": (3, 2), "bias": (2,)}),
        (GCNLayer(3, 2, bias=False), {"weight": (3, 2)}),
        (GATLayer(3, 2, 4), {**ATTENTION, "bias": (8,)}),
        (GATLayer(3, 2, 4, concat=False), {**ATTENTION, "bias": (2,)}),
        (GATLayer(3, 2, 4, bias=False), ATTENTION),
    ],
)
def test_parameter_shapes(layer, shapes):
    assert {name: p.shape for name, p in layer.named_parameters()} == shapes


def test_initial_weights_are_glorot_for_one_head():
    gcn, gat = GCNLayer(40, 60), GATLayer(40, 60, heads=8)
    fans = {gcn.weight: 100, gat.weight: 100, gat.att_receiver: 61, gat.att_sender: 61}
    for parameter, fan in fans.items():
        assert 0.95 < parameter.abs().max() / sqrt(6 / fan) <= 1
    assert not gcn.bias.any()
    assert not gat.bias.any()


def test_repr():
    assert repr(GCNLayer(3, 2, bias=False)) == "GCNLayer(3, 2, bias=False)"
    assert repr(GATLayer(3, 2, 4, dropout=0.6)) == (
        "GATLayer(3, 2, bias=True, heads=4, concat=True, dropout=0.6, "
        "value_dropout=0.0)"
    )


WITH_NAN = torch.ones(6, 3).index_fill(0, torch.tensor(4), nan)


@each_layer
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (torch.ones(5, 3), "has 6 nodes. Give one row per node"),
        (torch.ones(6, 4), r"3 feature columns.*in_features=x\.shape\[1\]"),
        (torch.ones(6), "Make a single feature a column"),
        (WITH_NAN, r"NaN.*x\[4, 0\].*Fill in"),
        (WITH_NAN.to_sparse(), r"NaN.*x\[4, 0\].*Fill in"),
    ],
)
def test_bad_features(build, x, message):
    with pytest.raises(ValueError, match=message):
        build(3, 2)(x, SIX.graph())


@each_layer
def test_a_tensor_where_the_graph_belongs(build):
    with pytest.raises(TypeError, match=r"torch\.Tensor.*Graph\.from_edge_index"):
        build(3, 2)(torch.ones(6, 3), SIX.edge_index)
    with pytest.raises(TypeError, match=r"layer\(x, graph\)"):
        build(3, 2)(SIX.graph(), torch.ones(6, 3))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (partial(GCNLayer, 0, 2), "in_features must be an integer of 1 or more"),
        (partial(GCNLayer, 3, 2.0), "out_features must be an integer"),
        (partial(GATLayer, 3, 2, heads=0), "heads must be an integer"),
        (partial(GATLayer, 3, 2, dropout=60), "dropout must be between 0 and 1"),
        (partial(GATLayer, 3, 2, value_dropout=-1), "value_dropout must be between"),
    ],
)
def test_bad_settings(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize("kind", [GATLayer, GATv2Layer])
def test_gradients_are_the_same_in_every_run_on_several_threads(kind):
    """Those of ``t[i]`` are not, since its backward pass adds in any order."""
    data, layer = community_graph(2000), kind(16, 2, heads=8)
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        first, *others = (
            torch.autograd.grad(layer(data.x, data.graph).square().sum(), layer.weight)
            for _ in range(5)
        )
    finally:
        torch.set_num_threads(threads)
    assert_close(others, [first] * 4, rtol=0, atol=0)
