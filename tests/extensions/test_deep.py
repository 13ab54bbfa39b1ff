"""The block of chapter 22, against its dense formula."""

import pytest
import reference
import torch
from reference import CASES, randn
from torch.testing import assert_close

from gnnbook import Block, DeepNetwork, GATLayer, community_graph, train

CASE = CASES["six nodes"]


def dense(block, x):
    """In training, without dropout."""
    h = reference.gcn(block.layer, x, CASE.matrix(), CASE.mask)
    if block.own is not None:
        h = h + x @ block.own.weight
    if hasattr(block.norm, "weight"):
        h = (h - h.mean(0)) / (h.var(0, correction=0) + 1e-5).sqrt()
        h = h * block.norm.weight + block.norm.bias
    return h.clamp(min=0)


@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize("normalize", [True, False])
def test_a_network_is_its_blocks_and_a_linear_layer(own, normalize):
    model = DeepNetwork(3, 4, 2, depth=3, own=own, normalize=normalize, dropout=0)
    model, x = reference.randomized(model).train(), randn(6, 3)
    assert len(list(model.parameters())) == 3 * (2 + own + 2 * normalize) + 2
    h = x
    for block in model.blocks:
        h = dense(block, h)
    assert_close(model.embed(x.to_sparse(), CASE.graph()), h)
    assert_close(model(x, CASE.graph()), h @ model.head.weight + model.head.bias)


def test_dropout_comes_last_and_only_in_training():
    block, x = reference.randomized(Block(3, 50, dropout=0.5)).train(), randn(6, 3)
    ours, whole = block(x, CASE.graph()), dense(block, x)
    kept = ours != 0
    assert_close(ours[kept], 2 * whole[kept])
    assert 0.3 < kept.sum() / (whole != 0).sum() < 0.7
    assert_close(block.eval()(x, CASE.graph()), block(x, CASE.graph()))


def test_a_seed_also_resets_the_running_statistics():
    data = community_graph(60)
    model = DeepNetwork(
        data.num_features, 8, data.num_classes, layer=lambda m, n: GATLayer(m, 2, 4)
    )
    first, second = (train(model, data, seed=0, epochs=5).logits for _ in range(2))
    assert_close(first, second)


def test_errors_name_the_cause():
    with pytest.raises(TypeError, match="layer=GATLayer"):
        Block(3, 4, layer=GATLayer(3, 4))
    with pytest.raises(ValueError, match="depth"):
        DeepNetwork(3, 4, 2, depth=0)
    with pytest.raises(ValueError, match="divide the width"):
        Block(3, 4, layer=lambda m, n: GATLayer(m, n, 2))(
            torch.ones(6, 3), CASE.graph()
        )


@pytest.mark.parametrize("training", [False, True])
def test_float64_features(training):
    model, graph = (
        DeepNetwork(3, 4, 2, dropout=0).train(training),
        CASES["six nodes"].graph(),
    )
    x = torch.randn(6, 3)
    assert_close(
        model(x.double(), graph), model(x, graph).double(), rtol=1e-3, atol=1e-4
    )
