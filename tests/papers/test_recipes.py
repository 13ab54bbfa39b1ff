"""The recipes compute their rows' formulas, and the stored results are theirs."""

from pathlib import Path
from statistics import fmean, stdev

import pytest
import reference
import torch
from reference import CASES, randn
from torch.nn import functional as F
from torch.testing import assert_close

import gnnbook
from gnnbook import NodeData, community_graph, train_recipe
from gnnbook.papers import results
from gnnbook.papers.recipes import RECIPES, deep_recipe
from gnnbook.papers.rows import ROWS

STORED = Path(__file__).parents[2] / "results.json"
MARGINS = {"gcn": 0.007, "gat": 0.007, "appnp": 0.01, "gae": 0.015, "vgae": 0.015}
MARGINS |= {"deep-gcn": 0.01}
CASE = CASES["six nodes"]
A, EYE = CASE.matrix(), torch.eye(6, dtype=torch.float64)
S0 = reference.symmetric(A)
SUPPORTS = {
    "cheb-3": [EYE, -S0, 2 * S0 @ S0 - EYE, 3 * S0 - 4 * S0 @ S0 @ S0],
    "cheb": [EYE, -S0, 2 * S0 @ S0 - EYE],
    "first-order": [EYE, -S0],
    "single-parameter": [EYE + S0],
    "gcn": [reference.symmetric(A + EYE)],
    "neighbours-only": [S0],
    "mlp": [EYE],
    "step-1": [A],
    "step-2": [A + EYE],
    "step-3": [reference.mean(A + EYE)],
    "step-4": [reference.symmetric(A + EYE)],
}


@pytest.mark.parametrize("name", SUPPORTS)
def test_a_row_computes_its_formula(name):
    model, x = RECIPES[name].build(3, 2).double().eval(), randn(6, 3)

    def layer(h, weight):
        parts = weight.chunk(len(SUPPORTS[name]), dim=1)
        return sum(s @ h @ w for s, w in zip(SUPPORTS[name], parts, strict=True))

    first, second = model.parameters()
    assert_close(model(x, CASE.graph()), layer(layer(x, first).relu(), second))


@pytest.mark.parametrize(
    ("name", "heads", "activation"),
    [("step-5", 1, torch.relu), ("step-6", 8, torch.relu), ("gat", 8, F.elu)],
)
def test_a_row_with_attention_computes_its_formula(name, heads, activation):
    model, x = reference.randomized(RECIPES[name].build(3, 2)).eval(), randn(6, 3)
    first, second = model.layers
    assert (first.att_sender.shape, second.att_sender.shape) == (
        (heads, 64 // heads),
        (1, 2),
    )
    assert (first.bias is None) == (second.bias is None) == name.startswith("step")
    hidden = activation(reference.gat(first, x, CASE.mask))
    assert_close(model(x, CASE.graph()), reference.gat(second, hidden, CASE.mask))


@pytest.mark.parametrize(
    ("name", "normalize"),
    [("gcn-64", reference.symmetric), ("gat-uniform", reference.mean)],
)
def test_a_control_computes_its_formula(name, normalize):
    model, x = reference.randomized(RECIPES[name].build(3, 2)).eval(), randn(6, 3)
    (first, second), weights = model.layers, normalize(A + EYE)
    assert first.weight.shape == (3, 64)
    hidden = F.elu(weights @ x @ first.weight + first.bias)
    assert_close(model(x, CASE.graph()), weights @ hidden @ second.weight + second.bias)


@pytest.mark.parametrize("name", ["gcn-64", "gat-uniform"])
def test_a_control_is_trained_like_the_gat(name):
    control, gat = RECIPES[name], RECIPES["gat"]
    assert (control.lr, control.epochs) == (gat.lr, gat.epochs)
    assert control.penalized is gat.penalized
    assert control.build(3, 2).dropout == gat.build(3, 2).dropout
    for length in (101, 102):  # the loss is lowest at epoch 0, the accuracy best at 1
        history = {
            "val_loss": [1.0] + [2.0] * (length - 1),
            "val_accuracy": [0.5, 0.6] + [0.4] * (length - 2),
        }
        verdicts = {recipe.rule(lambda: 0)(history) for recipe in (control, gat)}
        assert verdicts == {(0, length == 102)}


def test_uniform_attention_is_the_gat_without_its_attention_vectors():
    """A seed gives both the same W, and the same dropout in all three places."""

    def in_training(name):
        torch.manual_seed(0)
        model = RECIPES[name].build(3, 2).double().train()
        if name == "gat":
            for layer in model.layers:
                torch.nn.init.zeros_(layer.att_receiver)
                torch.nn.init.zeros_(layer.att_sender)
        return torch.stack([model(x, CASE.graph()) for _ in range(5)])

    x = randn(6, 3)
    uniform = in_training("gat-uniform")
    assert uniform.std(dim=0).min() > 0
    assert_close(uniform, in_training("gat"))


def test_the_gcn_recipe_ignores_each_nodes_scale_and_the_test_labels():
    data = community_graph(60)
    y = data.y.clone()
    y[data.test] = 0
    scales = 2.0 ** torch.randint(-5, 5, (60, 1))
    split = {"train": data.train, "val": data.val, "test": data.test}
    other = NodeData(data.graph, data.x * scales, y, **split)
    assert_close(train_recipe("gcn", other).logits, train_recipe("gcn", data).logits)


def test_the_karate_recipe_fits_its_four_labels():
    run = train_recipe("gcn-karate", gnnbook.karate_club())
    assert run.train_accuracy == 1


def test_the_deep_recipe_is_scored_by_the_test_nodes_alone():
    data = community_graph(90)
    split = {"train": data.train, "val": data.val, "test": data.test}
    y = (data.y == 0).long()
    flipped = y.clone()
    flipped[data.test] = 1 - y[data.test]
    right, wrong = (
        deep_recipe(NodeData(data.graph, data.x, labels, **split), 0, "cpu", 20)[0]
        for labels in (y, flipped)
    )
    assert right > 0.6 and wrong == pytest.approx(1 - right)


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match=r"no recipe 'GCN'.*'gcn'"):
        train_recipe("GCN", community_graph())
    with pytest.raises(TypeError, match="must be a NodeData"):
        train_recipe("gcn", "cora")


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.recipe} {row.dataset}")
def test_the_stored_results_are_complete_and_near_the_papers(row):
    stored = results.read(STORED)[row.recipe][row.dataset]
    assert {len(stored[name]) for name in [*row.targets(), "epochs"]} == {row.seeds}
    assert stored["published"] == row.published
    if (row.recipe, row.dataset) == ("mlp", "citeseer"):
        # Chapter 10 shows that the runs fall into two groups, so that 100 of them fix
        # the mean only loosely.
        error = stdev(stored["test_accuracy"]) / row.seeds**0.5
        assert abs(row.published - fmean(stored["test_accuracy"])) < 3 * error
    elif row.published is not None:
        margin = MARGINS.get(row.recipe, 0.02)
        for name, published in row.targets().items():
            assert abs(fmean(stored[name]) - published) <= margin


@pytest.mark.needs_data("cora")
@pytest.mark.parametrize("name", ["gcn", "cheb", "step-3"])
def test_a_fresh_run_matches_the_stored_one(name):
    stored = results.read(STORED)[name]["cora"]["test_accuracy"][0]
    fresh = train_recipe(name, gnnbook.cora(), seed=0).test_accuracy
    assert fresh == pytest.approx(stored, abs=0.01)  # processors round differently
