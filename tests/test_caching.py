"""A graph remembers constant results, and never anything that could go stale."""

import weakref
from copy import deepcopy

import pytest
import reference
import torch
from reference import CASES, assert_same_with_gradients, randn, randomized
from torch.testing import assert_close

from gnnbook import (
    GATLayer,
    GCNLayer,
    add_self_loops,
    aggregate,
    mean_normalize,
    symmetric_normalize,
)

CASE = CASES["directed"]
each_mode = pytest.mark.parametrize("mode", [torch.inference_mode, torch.no_grad])


@pytest.mark.parametrize("step", [add_self_loops, mean_normalize, symmetric_normalize])
def test_only_constant_weights_are_remembered(step):
    graph = CASE.graph()
    assert step(graph) is step(graph)
    learned = graph.with_weights(CASE.weights.requires_grad_())
    assert step(learned) is not step(learned)


def test_the_graph_keeps_its_transposed_weights_for_as_long_as_it_lives():
    graph = CASE.graph()
    aggregate(graph, randn(4, 3)).sum().backward()
    transposed = weakref.ref(graph._matrix(torch.float64).transposed())
    assert transposed() is not None
    del graph
    assert transposed() is None


@each_mode
@pytest.mark.parametrize("built_inside", [False, True])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_training_after_evaluation(mode, built_inside, dtype):
    gcn, gat = GCNLayer(3, 2).to(dtype), GATLayer(3, 2).to(dtype)
    x, graph = randn(4, 3).to(dtype), CASE.graph()
    with mode():
        graph = CASE.graph() if built_inside else graph
        for used in (gcn, gat, lambda x, graph: aggregate(graph, x)):
            used(x, graph)
        repr(graph), repr(add_self_loops(graph))  # these compute the transposes
    a = CASE.matrix().to(dtype)
    assert_same_with_gradients(aggregate(graph, x), a @ x, [x])
    assert_same_with_gradients(gcn(x, graph), reference.gcn(gcn, x, a, CASE.mask), [x])
    assert_same_with_gradients(gat(x, graph), reference.gat(gat, x, CASE.mask), [x])


@each_mode
def test_learned_weights_get_gradients_after_evaluation(mode):
    layer, x = randomized(GCNLayer(3, 2)), randn(4, 3)
    weights = CASE.weights.requires_grad_()
    graph = CASE.graph().with_weights(weights)
    with mode():
        layer(x, graph), aggregate(graph, x)
    a = CASE.matrix(weights)
    out = layer(x, graph) + aggregate(graph, x)[:, :2]
    expected = reference.gcn(layer, x, a, CASE.mask) + (a @ x)[:, :2]
    assert_same_with_gradients(out, expected, [weights])


@pytest.mark.parametrize("fused", [False, True])
def test_learned_weights_follow_the_optimizer(fused):
    layer, x, graph = randomized(GCNLayer(3, 2)), randn(4, 3), CASE.graph()

    def learn(forward):
        weights = torch.nn.Parameter(CASE.weights)
        optimizer = torch.optim.Adam([weights], lr=0.05, fused=fused)
        for _ in range(4):
            optimizer.zero_grad()
            forward(weights).square().sum().backward()
            optimizer.step()
            with torch.no_grad():
                out = forward(weights)
        return weights, out

    ours = learn(lambda w: layer(x, graph.with_weights(w)))
    dense = learn(lambda w: reference.gcn(layer, x, CASE.matrix(w), CASE.mask))
    assert_close(ours, dense)
    assert (ours[0] != CASE.weights).all()


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize(
    "build",
    [
        lambda w: CASE.graph().with_weights(w),
        lambda w: CASE.graph().with_weights(w + 1),
        lambda w: CASE.graph().with_weights(w.sigmoid()),
    ],
)
def test_a_snapshot_of_weights_that_have_moved_on_is_refused(build, fused):
    weights, x = torch.nn.Parameter(CASE.weights), randn(4, 3)
    graph, optimizer = build(weights), torch.optim.Adam([weights], fused=fused)
    aggregate(graph, x).sum().backward()
    optimizer.step()
    with pytest.raises(RuntimeError, match=r"with_weights.*on every forward pass"):
        aggregate(graph, x).sum().backward()


def test_a_snapshot_serves_many_passes_while_the_weights_stand_still():
    weights, x = torch.nn.Parameter(CASE.weights), randn(4, 3)
    graph = CASE.graph().with_weights(weights)
    for node in range(4):
        aggregate(graph, x)[node].sum().backward()
    assert_close(weights.grad, x[graph.senders].sum(dim=1))


def test_a_deep_copy_of_attention_has_its_values_and_no_history():
    alpha = GATLayer(3, 2, heads=2).attention(randn(4, 3), CASE.graph())
    copied = deepcopy(alpha)
    assert_close(copied.to_dense(), alpha.to_dense())
    assert alpha.weights.requires_grad and not copied.weights.requires_grad
