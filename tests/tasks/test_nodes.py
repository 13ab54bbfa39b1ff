"""Node classification with ``train``."""

from copy import deepcopy

import numpy as np
import pytest
import reference
import torch
from scipy import sparse
from torch.nn import functional as F
from torch.testing import assert_close

from gnnbook import GAT, GCN, MLP, Graph, NodeData, community_graph, karate_club, train

DATA = community_graph(60)
each_model = pytest.mark.parametrize("build", [GCN, GAT, MLP])


def changed(**changes):
    return NodeData(**{**vars(DATA), **changes})


def logits_after_training(build, data):
    return train(build(16, 4, 3, dropout=0), data, seed=0, epochs=3).logits


def test_the_karate_club_in_five_lines():
    data = karate_club()
    model = GCN(data.num_features, 16, data.num_classes)
    runs = [train(model, data, seed=seed) for seed in range(10)]
    assert all(run.train_accuracy == 1 for run in runs)
    # Single seeds vary widely. Always guessing the largest class gives 0.37.
    assert sum(run.test_accuracy for run in runs) / 10 > 0.8


def test_the_graph_helps_where_features_are_noisy():
    data = community_graph(homophily=0.9)
    gcn, gat, mlp = (
        train(build(16, 8, 3), data, seed=0, epochs=60).test_accuracy
        for build in (GCN, GAT, MLP)
    )
    assert min(gcn, gat) > mlp + 0.15


def test_training_is_adam_on_the_masked_loss():
    data = changed(val=None, x=DATA.x.double())
    model = GCN(16, [], 3, dropout=0).double()
    layer, a = deepcopy(model.layers[0]), data.graph.to_dense().double()
    optimizer, losses = torch.optim.Adam(layer.parameters(), 0.05, weight_decay=0.1), []

    def loss():
        logits = reference.gcn(layer, data.x, a, a != 0)
        return F.cross_entropy(logits[data.train], data.y[data.train])

    for _ in range(5):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        losses.append(loss().item())

    run = train(model, data, epochs=5, lr=0.05, weight_decay=0.1)
    assert_close(model.layers[0].state_dict(), layer.state_dict())
    assert run.history.keys() == {"train_loss", "train_accuracy"}
    assert run.history["train_loss"] == pytest.approx(losses)
    assert (run.best_epoch, run.val_accuracy) == (4, None)


def test_the_run_describes_the_model_that_is_kept():
    model = MLP(16, 8, 3)
    run = train(model, DATA, seed=0, lr=0.1, patience=5)
    history, best = run.history, run.best_epoch
    assert best == np.argmin(history["val_loss"])
    assert {len(values) for values in history.values()} == {best + 6}

    logits = model(DATA.x, DATA.graph)
    assert_close(run.logits, logits)
    assert not run.logits.requires_grad
    assert_close(run.predictions, logits.argmax(1))
    right = (logits.argmax(1) == DATA.y).numpy()
    assert run.test_accuracy == right[DATA.test].mean()
    for name in ("train", "val"):
        nodes = getattr(DATA, name)
        loss = F.cross_entropy(logits[nodes], DATA.y[nodes]).item()
        assert history[f"{name}_loss"][best] == pytest.approx(loss)
        assert history[f"{name}_accuracy"][best] == right[nodes].mean()
        assert getattr(run, f"{name}_accuracy") == right[nodes].mean()


@each_model
@pytest.mark.parametrize("shift", [1, 7], ids=["other classes", "unseen classes"])
def test_test_labels_do_not_reach_the_weights(build, shift):
    y = DATA.y.clone()
    y[DATA.test] = (y[DATA.test] + 1) % 3 + shift - 1
    models = build(16, 4, 3), build(16, 4, 3)
    first, second = (
        train(model, data, seed=0, epochs=15, patience=3)
        for model, data in zip(models, (DATA, changed(y=y)), strict=True)
    )
    assert_close(models[0].state_dict(), models[1].state_dict(), rtol=0, atol=0)
    assert first.history == second.history
    assert first.test_accuracy != second.test_accuracy


@each_model
@pytest.mark.parametrize(
    "convert", [np.array, np.float64, np.ndarray.tolist, torch.tensor, sparse.csr_array]
)
def test_numpy_integer_and_sparse_features(build, convert):
    counts = np.random.default_rng(0).integers(3, size=(60, 16))
    plain = changed(x=torch.tensor(counts, dtype=torch.float32))
    data = changed(x=convert(counts), y=DATA.y.numpy().astype("int8"))
    assert_close(
        logits_after_training(build, data), logits_after_training(build, plain)
    )


@each_model
@pytest.mark.parametrize(
    "changes",
    [
        {"x": 1e4 * DATA.x},
        {"x": None},
        {"graph": Graph.from_edges([], nodes=range(60))},
    ],
    ids=["large features", "no features", "no edges"],
)
@pytest.mark.filterwarnings("ignore:The columns of x are not on a scale")
def test_the_loss_falls_on_awkward_data(build, changes):
    data = changed(**changes)
    run = train(build(data.num_features, 8, 3), data, seed=0, epochs=100)
    assert run.history["train_loss"][-1] < run.history["train_loss"][0]


def test_the_data_follows_the_model_to_float64():
    assert train(GAT(16, 4, 3).double(), DATA, epochs=1).logits.dtype == torch.float64
    assert DATA.x.dtype == torch.float32


def test_data_computed_by_another_model_is_held_constant():
    one = torch.zeros((), requires_grad=True)
    weights = DATA.graph.weights * one.exp()
    data = changed(x=DATA.x * one.exp(), graph=DATA.graph.with_weights(weights))
    assert_close(logits_after_training(GCN, data), logits_after_training(GCN, DATA))
    assert one.grad is None


@pytest.mark.parametrize("layout", [torch.clone, torch.Tensor.to_sparse])
def test_data_made_under_inference_mode(layout):
    with torch.inference_mode():
        data = changed(x=layout(DATA.x))
    assert_close(logits_after_training(GCN, data), logits_after_training(GCN, DATA))


def test_repr():
    run = train(GCN(16, 4, 3), changed(val=None), epochs=2)
    assert repr(run) == (
        f"Run(epochs=2, best_epoch=1, train_accuracy={run.train_accuracy:.3f}, "
        f"test_accuracy={run.test_accuracy:.3f})"
    )


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"data": DATA.graph}, TypeError, r"not GCN and Graph.*NodeData\(graph"),
        ({"model": GCN}, TypeError, "needs a model and a NodeData"),
        ({"model": torch.nn.ReLU()}, ValueError, "no parameters"),
        ({"model": GCN(16, 4, 3).requires_grad_(False)}, ValueError, "unfreeze"),
        ({"model": GCN(15, 4, 3)}, ValueError, "15 feature columns.*in_features="),
        ({"model": GCN(16, 4, 2)}, ValueError, "gives 2 column.*out_features=3"),
        ({"data": changed(train=[])}, ValueError, "no labelled node.*Put at least"),
        ({"data": changed(val=None), "patience": 3}, ValueError, "validation.*val="),
        ({"epochs": 0}, ValueError, "epochs must be an integer of 1 or more"),
        ({"patience": 0}, ValueError, "patience must be an integer of 1 or more"),
    ],
)
def test_errors(changes, error, message):
    with pytest.raises(error, match=message):
        train(**{"model": GCN(16, 4, 3), "data": DATA, **changes})


@pytest.mark.parametrize(
    "shaped",
    [
        lambda out, graph: out[graph.senders],
        lambda out, graph: out[None],
        lambda out, graph: (out, out),
    ],
    ids=["per edge", "batched", "tuple"],
)
def test_an_output_that_is_not_one_row_per_node(shaped):
    class Odd(GCN):
        def forward(self, x, graph):
            return shaped(super().forward(x, graph), graph)

    with pytest.raises(ValueError, match=r"one row per node, of shape \(60, "):
        train(Odd(16, 4, 3), DATA)
