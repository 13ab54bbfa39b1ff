"""Amounts, several labels and class weights, through ``train``."""

import io
from copy import deepcopy
from math import inf, nan

import pandas as pd
import pytest
import torch
from sklearn import metrics
from torch import nn
from torch.nn import functional as F
from torch.testing import assert_close

import gnnbook
from gnnbook import GAT, GCN, MLP, NodeData, community_graph, train

BASE = community_graph(120)
X, GRAPH = BASE.x, BASE.graph
SPLIT = {"train": range(80), "val": range(80, 100), "test": range(100, 120)}
AMOUNTS = X[:, :2] * torch.tensor([2e5, 1e-3]) + torch.tensor([5e5, -1])
MARKS = (X[:, :3] > 0).long()


def data_with(y):
    return NodeData(GRAPH, X, y, **SPLIT)


def linear(outputs):
    return MLP(16, [], outputs, dropout=0)


def regress(model, y, **settings):
    return train(model, data_with(y), task="regression", **{"seed": 0, **settings})


def test_regression_is_adam_on_the_standardized_training_labels():
    model = linear(2)
    twin, taught = deepcopy(model), AMOUNTS[:80].double()
    mean, spread = taught.mean(dim=0), taught.std(dim=0, correction=0)
    optimizer = torch.optim.Adam(twin.parameters(), 0.01, weight_decay=5e-4)
    for _ in range(5):
        optimizer.zero_grad()
        F.mse_loss(twin(X)[:80], ((taught - mean) / spread).float()).backward()
        optimizer.step()
    run = regress(model, AMOUNTS, seed=None, epochs=5)
    assert_close((run.logits - mean) / spread, twin(X).double(), atol=1e-3, rtol=0)


def test_the_model_and_the_run_answer_in_the_labels_unit():
    model, seen = linear(2), []
    run = regress(model, AMOUNTS, lr=0.05, on_epoch=lambda _: seen.append(model(X)))
    assert_close([model(X), run.predictions, seen[run.best_epoch]], [run.logits] * 3)
    true, found = AMOUNTS[100:].double(), run.logits[100:].double()
    assert metrics.r2_score(true, found, multioutput="raw_values").min() > 0.99
    assert run.test_r2 == pytest.approx(metrics.r2_score(true, found))
    assert run.scores["test_mae"] == pytest.approx(
        metrics.mean_absolute_error(true, found)
    )
    assert run.test_accuracy is None and "test_rmse=" in repr(run)
    assert run.history.keys() == {"train_loss", "train_r2", "val_loss", "val_r2"}
    with pytest.raises(AttributeError, match=r"no test_auc.*'test_rmse'"):
        _ = run.test_auc


class Flat(MLP):
    def forward(self, x, graph):
        return super().forward(x, graph)[:, 0]


@pytest.mark.parametrize("kind", [MLP, Flat])
@pytest.mark.parametrize("y", [AMOUNTS[:, 0], AMOUNTS[:, :1]], ids=["(N,)", "(N, 1)"])
def test_one_amount_in_any_shape(kind, y):
    run = regress(kind(16, [], 1, dropout=0), y, epochs=5)
    assert_close(run.logits, regress(linear(1), AMOUNTS[:, :1], epochs=5).logits)
    assert run.predictions.shape == y.shape


@pytest.mark.parametrize("task", ["regression", "multilabel"])
@pytest.mark.parametrize(("outputs", "columns"), [(1, 3), (3, 1), (2, 3)])
def test_nothing_broadcasts(task, outputs, columns):
    model = linear(outputs)
    before = deepcopy(model.state_dict())
    with pytest.raises(ValueError, match=f"out_features={columns}"):
        train(model, data_with(MARKS[:, :columns]), task=task)
    assert_close(model.state_dict(), before)


@pytest.mark.parametrize(
    ("task", "y", "weights"),
    [
        ("regression", AMOUNTS, None),
        ("multilabel", MARKS, "balanced"),
        ("classification", MARKS[:, 0], "balanced"),
    ],
)
def test_nothing_is_learned_from_a_test_label(task, y, weights):
    other = y.clone()
    other[100:] = 1 - y[100:]
    outputs = data_with(y).num_classes
    first, second = (
        train(
            linear(outputs),
            data_with(each),
            task=task,
            class_weights=weights,
            seed=0,
            epochs=3,
        )
        for each in (y, other)
    )
    assert torch.equal(first.logits, second.logits) and first.scores != second.scores


def test_validation_labels_do_not_set_the_unit():
    other = AMOUNTS.clone()
    other[80:100] *= 100
    runs = [regress(linear(2), y, epochs=1) for y in (AMOUNTS, other)]
    assert torch.equal(runs[0].logits, runs[1].logits)


def test_gaps_and_a_constant_column():
    y = torch.stack([AMOUNTS[:, 0], torch.full([120], 0.1)], dim=1)
    y[::3, 0] = nan
    run = regress(linear(2), y, lr=0.05)
    assert_close(run.logits[:, 0], AMOUNTS[:, 0], atol=1e4, rtol=0)
    assert_close(run.logits[:, 1], y[:, 1], atol=0.02, rtol=0)


@pytest.mark.parametrize("build", [GCN, GAT, gnnbook.APPNP, gnnbook.DeepNetwork])
def test_the_unit_is_saved_and_copied_with_the_model(build):
    model, fresh, file = build(16, 4, 2), build(16, 4, 2).eval(), io.BytesIO()
    run = regress(model, AMOUNTS, epochs=2)
    fresh.load_state_dict(model.state_dict())
    torch.save(model, file)
    file.seek(0)
    for each in fresh, deepcopy(model), torch.load(file, weights_only=False):
        assert_close(each(X, GRAPH), run.logits)


class Own(nn.Linear):
    def forward(self, x, graph):
        return super().forward(x)


def test_a_module_of_ones_own_cannot_lose_its_unit_unnoticed():
    model, fresh = Own(16, 2), Own(16, 2)
    run = regress(model, AMOUNTS, epochs=2)
    with pytest.raises(RuntimeError, match="label_unit"):
        fresh.load_state_dict(model.state_dict())
    regress(fresh, 2 * AMOUNTS, epochs=1)
    fresh.load_state_dict(model.state_dict())
    assert_close(fresh(X, GRAPH), run.logits)


def test_training_again():
    model = linear(2)
    first = regress(model, AMOUNTS, epochs=5)
    part = NodeData(GRAPH, X, AMOUNTS, train=AMOUNTS[:, 0] > 5e5)
    resumed = train(model, part, task="regression", epochs=1, lr=0)
    assert_close(resumed.logits, first.logits)
    assert regress(model, AMOUNTS / 1e4 + 1, seed=None, lr=0.05).logits.max() < 200
    again = train(model, data_with(MARKS[:, 0]), seed=0, epochs=2)
    assert_close(
        again.logits, train(linear(2), data_with(MARKS[:, 0]), seed=0, epochs=2).logits
    )


def test_a_unit_goes_when_its_model_starts_afresh():
    body = linear(2)
    untrained = deepcopy(body.state_dict())
    regress(body, AMOUNTS, epochs=1)
    restored, encoder = deepcopy(body), deepcopy(body)
    restored.load_state_dict(untrained)
    gnnbook.train_links(encoder, gnnbook.split_edges(GRAPH), X, seed=0, epochs=1)
    whole = gnnbook.GraphClassifier(body, 2, 2)
    gnnbook.train_graphs(whole, [(GRAPH, X, 1)], seed=0, epochs=1)
    assert all(each(X).abs().max() < 100 for each in (restored, encoder, body))


def test_several_labels_are_learned():
    run = train(linear(3), data_with(MARKS), task="multilabel", seed=0, lr=0.05)
    expected = metrics.f1_score(MARKS[100:], run.predictions[100:], average="micro")
    assert run.test_micro_f1 == pytest.approx(expected) and expected > 0.8


@pytest.mark.parametrize(
    "given", ["balanced", [1, 7], {1: 7, 0: 1}, pd.Series({1: 7, 0: 1})]
)
def test_class_weights_are_pytorchs(given):
    y = (torch.arange(120) % 8 == 0).long()
    run = train(linear(2), data_with(y), class_weights=given, epochs=1)
    expected = F.cross_entropy(run.logits[:80], y[:80], torch.tensor([1.0, 7.0]))
    assert run.history["train_loss"] == [pytest.approx(expected.item())]

    marks = torch.stack([y, 1 - y], dim=1).float()
    given = given if isinstance(given, str) else [7, 1 / 7]
    run = train(
        linear(2), data_with(marks), task="multilabel", class_weights=given, epochs=1
    )
    loss = nn.BCEWithLogitsLoss(pos_weight=torch.tensor([7, 1 / 7]))
    assert run.history["train_loss"] == [
        pytest.approx(loss(run.logits[:80], marks[:80]).item())
    ]


def test_with_weights_a_rare_class_is_found():
    y = (torch.rand(2000) < 0.05).long()
    data = NodeData(
        gnnbook.Graph.from_edges([], nodes=range(2000)),
        torch.randn(2000, 1) + y[:, None],
        y,
    )
    plain, balanced = (
        train(MLP(1, [], 2, dropout=0), data, class_weights=weights, seed=0, lr=0.1)
        .predictions[y == 1]
        .float()
        .mean()
        for weights in (None, "balanced")
    )
    assert plain < 0.15 and balanced > 0.5


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (AMOUNTS[:, 0], {}, "Floats as labels need task='regression'"),
        (MARKS, {}, "3 columns. Pass task='multilabel'"),
        (MARKS, {"task": "regress"}, "task must be in"),
        (2 * MARKS - 1, {"task": "multilabel"}, "0, 1 or NaN, not -1"),
        (torch.full([120], inf), {"task": "regression"}, "120 infinite"),
        (AMOUNTS * torch.tensor([1, nan]), {"task": "regression"}, "Column 1 has no"),
        (AMOUNTS, {"task": "regression", "class_weights": [1, 1]}, "no classes"),
        (BASE.y, {"class_weights": "equal"}, "'balanced' or numbers"),
        (BASE.y, {"class_weights": [1, 2]}, "each of the 3 classes"),
        (BASE.y, {"class_weights": [1] * 5}, "their weights, need out_features=5"),
        (BASE.y, {"class_weights": [1, 2, -1]}, "above 0"),
    ],
)
def test_errors(y, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        train(linear(3), data_with(y), **options)


def test_minus_one_is_not_dropped_from_integer_amounts():
    with pytest.raises(ValueError, match="-1 means no label, but here it could be"):
        train(linear(1), NodeData(GRAPH, X, BASE.y - 1), task="regression")
