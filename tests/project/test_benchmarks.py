"""A race is fair only if every contender computes the same model."""

import batches
import pytest
import torch
from contenders import CONTENDERS, Task
from measure import large
from torch.testing import assert_close

import gnnbook


def copy_layers(ours, theirs, kind):
    for layer, conv in zip(ours.layers, theirs.layers, strict=True):
        conv.lin.weight.data = layer.weight.data.T.clone()
        if kind == "GAT":
            conv.att_dst.data = layer.att_receiver.data[None]
            conv.att_src.data = layer.att_sender.data[None]


@pytest.mark.parametrize("rival", list(CONTENDERS)[1:])
@pytest.mark.parametrize("kind", ["GCN", "GAT"])
@pytest.mark.parametrize("layout", [torch.clone, torch.Tensor.to_sparse])
def test_contenders_agree_given_the_same_weights(rival, kind, layout):
    drawn = large(kind, 0.01)
    x = layout(drawn.x.relu())
    task = Task(kind, drawn.edge_index, x, drawn.y, drawn.train, hidden=16)
    ours, predict, _ = CONTENDERS["gnnbook"](task)
    theirs, predict_too, _ = CONTENDERS[rival](task)
    copy_layers(ours.eval(), theirs.eval(), kind)
    assert_close(predict(), predict_too())
    predict().square().mean().backward()
    predict_too().square().mean().backward()
    assert_close(ours.layers[0].weight.grad, theirs.layers[0].lin.weight.grad.T)


@pytest.mark.parametrize("rival", list(batches.CONTENDERS)[1:])
@pytest.mark.parametrize("kind", ["GCN", "GAT"])
def test_contenders_agree_on_a_batch_of_molecules(rival, kind):
    texts = ["CCO", "c1ccccc1N", "CC(=O)[O-].[Na+]"]
    samples = [(*gnnbook.from_smiles(text), float(n)) for n, text in enumerate(texts)]
    ours, epoch, _ = batches.CONTENDERS["gnnbook"](kind, samples)
    theirs, epoch_too, _ = batches.CONTENDERS[rival](kind, samples)
    copy_layers(ours.body, theirs, kind)
    theirs.head.weight.data, theirs.head.bias.data = ours.head.weight.T, ours.head.bias
    outputs = [out[y.argsort()] for out, y in (*epoch(), *epoch_too())]
    assert_close(*outputs)
    torch.cat(outputs).square().sum().backward()
    first = ours.body.layers[0].weight.grad
    assert_close(first, theirs.layers[0].lin.weight.grad.T, rtol=1e-4, atol=1e-4)
