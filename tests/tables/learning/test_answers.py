"""Made-up graphs on which one simple method is right, and the report must follow it."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from commands import succeeds
from pandas.testing import assert_frame_equal
from sklearn import metrics
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from gnnbook import learn, predict, read
from gnnbook.tables.learning import search

pytestmark = pytest.mark.usefixtures("quick")

SIZE = 300
HUBS = nx.barabasi_albert_graph(SIZE, 2, seed=0)
TEAMS = nx.planted_partition_graph(3, SIZE // 3, 0.08, 0.004, seed=0)
NOISE = np.random.default_rng(0).normal(size=(3, SIZE))


def tables(graph, **columns):
    return nx.to_pandas_edgelist(graph), pd.DataFrame({"id": range(SIZE), **columns})


def trained(graph, options=None, **columns):
    return learn(read(*tables(graph, **columns)), "label", seeds=1, **options or {})


def part(result, name):
    return result.predictions[result.predictions["split"] == name]


def test_the_degree_is_found_and_serves_new_nodes(tmp_path):
    label = [np.log(degree) - 2 for _, degree in HUBS.degree]
    result = trained(HUBS, {"model": "gcn"}, label=label)
    assert result.metrics["settings"]["design"].endswith("reading the degree")
    assert result.metrics["test_r2"]["mean"] > 0.8 and result.metrics["graph_helps"]
    assert "GCN blocks" in repr(result)
    result.save(tmp_path / "out")
    grown = nx.to_pandas_edgelist(nx.barabasi_albert_graph(2 * SIZE, 2, seed=1))
    later = predict(tmp_path / "out", grown)
    degrees = grown.stack().value_counts()[later["id"].astype(int)]
    assert metrics.r2_score(np.log(degrees) - 2, later["prediction"]) > 0.7


def test_the_search_goes_deeper_while_that_helps(monkeypatch):
    monkeypatch.setattr(search, "_MOST_EPOCHS", 80)
    three_hops_away = np.roll(NOISE[0], 3) + np.roll(NOISE[0], -3)
    report = trained(nx.cycle_graph(SIZE), x=NOISE[0], label=three_hops_away).metrics
    assert report["settings"]["blocks"] == 4 and report["test_r2"]["mean"] > 0.5


def test_label_propagation_is_the_solution_of_its_linear_system():
    label = np.arange(SIZE) // 100
    graph = TEAMS.copy()
    graph.remove_edges_from(list(graph.edges(range(0, SIZE, 20))))
    result = trained(graph, {"model": "propagation"}, label=label)
    table = result.predictions.set_index("id").sort_index()
    restart = float(result.metrics["settings"]["design"].split()[-1])
    a = nx.to_numpy_array(graph, range(SIZE)) + np.eye(SIZE)
    s = a / np.sqrt(np.outer(a.sum(0), a.sum(0)))
    known = np.eye(3)[label] * (table[["split"]] == "train").to_numpy()
    votes = np.linalg.solve(np.eye(SIZE) - (1 - restart) * s, known)
    unreached = votes.sum(1) == 0
    votes[unreached] = known.sum(0)
    expected = votes / votes.sum(1, keepdims=True)
    assert unreached.any()
    assert np.allclose(table[["p(0)", "p(1)", "p(2)"]], expected, atol=2e-3)


def test_the_linear_model_is_ridge_regression_on_three_things():
    a = nx.to_numpy_array(HUBS, range(SIZE))
    mean = a / a.sum(axis=1, keepdims=True)
    label = NOISE[0] - 2 * mean @ NOISE[0] + np.log(a.sum(axis=1)) + 0.3 * NOISE[1]
    result = trained(HUBS, {"model": "linear"}, x=NOISE[0], label=label)
    own = scale(np.stack([NOISE[0], np.log1p(a.sum(axis=1))], axis=1))
    x, train = np.hstack([own, mean @ own]), part(result, "train").index
    alpha = result.metrics["settings"]["weight_decay"] * len(train) / 2
    expected = Ridge(alpha).fit(x[train], label[train]).predict(x)
    assert np.allclose(result.predictions["prediction"], expected, atol=0.01)
    assert result.metrics["test_r2"]["mean"] > 0.9 and result.metrics["graph_helps"]


def test_the_method_with_the_best_validation_score_is_kept(tmp_path):
    team = np.arange(SIZE) // 100
    result = trained(TEAMS, noise=NOISE[0], label=team)
    report = result.metrics
    verdicts = [
        report[key] for key in ("graph_helps", "network_helps", "best", "model")
    ]
    assert verdicts == [True, False, "propagation", "propagation"]
    validated = part(result, "val")
    score = (validated["label"] == validated["prediction"]).mean()
    assert max(report["validation"].values()) == pytest.approx(score)
    assert "Kept: label propagation" in repr(result)

    asked = trained(TEAMS, {"model": "gcn"}, noise=NOISE[0], label=team).metrics
    assert asked["model"] == "gcn" and asked["validation"] == report["validation"]
    assert asked["test_accuracy"] == report["network"]["test_accuracy"]
    assert report["test_accuracy"] == asked["baselines"]["propagation"]["test_accuracy"]
    result.save(tmp_path / "out")
    with pytest.raises(ValueError, match="knows its nodes by their ids"):
        predict(tmp_path / "out", nx.path_graph("abc"))
    grown = nx.to_pandas_edgelist(nx.compose(TEAMS, nx.star_graph([999, 250, 260])))
    later = predict(tmp_path / "out", grown).set_index("id")
    assert later.loc[999, "prediction"] == 2


@pytest.mark.parametrize(("rare", "common"), [("yes", "no"), ("fraud", "honest")])
def test_a_rare_class_is_judged_by_its_ranking(rare, common):
    label = np.where(NOISE[0] + 0.5 * NOISE[1] > 1.3, rare, common)
    result = trained(HUBS, x=NOISE[0], label=label)
    report, tested = result.metrics, part(result, "test")
    pair = tested["label"] == rare, tested[f"p({rare})"]
    assert report["test_auc"]["mean"] == pytest.approx(metrics.roc_auc_score(*pair))
    precision = metrics.average_precision_score(*pair)
    assert report["test_ap"]["mean"] == pytest.approx(precision)
    assert np.allclose(tested[f"p({rare})"] + tested[f"p({common})"], 1)
    assert report["judged_by"] == "auc" and "Test AUC" in repr(result)
    chosen, grid = report["network"]["settings"], report["network"]["grid"]
    rivals = [s for s in grid if s["own_matrix"] == chosen["own_matrix"]]
    assert chosen["val_loss"] == min(s["val_loss"] for s in rivals)


@pytest.mark.parametrize("model", ["gcn", "linear"])
@pytest.mark.parametrize("common", [["ok"], ["ok", "fine"]])
def test_a_rare_class_is_predicted_and_scored(model, common, tmp_path):
    risk = NOISE[0] + 1.5 * NOISE[1]
    usual = np.array(common)[(NOISE[2] > 0) % len(common)]
    label = np.where(risk > np.quantile(risk, 0.93), "fraud", usual)
    columns = {"x": NOISE[0], "z": NOISE[2]}
    result = trained(nx.cycle_graph(SIZE), {"model": model}, label=label, **columns)
    untaught = result.predictions.query("split != 'train'")
    assert 0.03 < (untaught["prediction"] == "fraud").mean() < 0.14
    tested = part(result, "test")
    pair = tested["label"] == "fraud", tested["prediction"] == "fraud"
    for name in ("precision", "recall"):
        expected = getattr(metrics, f"{name}_score")(*pair, zero_division=0)
        assert result.metrics[f"test_{name}"]["mean"] == pytest.approx(expected)
    assert "Precision and recall are those of 'fraud'" in repr(result)
    assert all(
        r["confidence"] == r[f"p({r['prediction']})"] for _, r in tested.iterrows()
    )
    result.save(tmp_path / "out")
    again = predict(tmp_path / "out", *tables(nx.cycle_graph(SIZE), **columns))
    assert again["prediction"].equals(result.predictions["prediction"])


@pytest.mark.parametrize(("rare", "verdict"), [(9, None), (10, True)])
def test_too_few_test_nodes_of_a_class_give_no_verdict(rare, verdict):
    """The edges tell the class, so only the count can stand in the way."""
    split = np.array(["train", "val", "test"])[np.arange(SIZE) % 3]
    label = np.arange(SIZE) < 3 * rare
    result = trained(nx.cycle_graph(SIZE), x=NOISE[0], split=split, label=label)
    assert result.metrics["graph_helps"] is verdict
    assert ("No verdict" in repr(result)) == (verdict is None)


def test_amounts_beyond_trainings_are_predicted_and_pointed_out():
    size = np.exp(1.5 * NOISE[0])
    result = trained(HUBS, {"features": "size"}, size=size, label=100 * size)
    with pytest.warns(UserWarning) as caught:
        later = predict(result, *tables(HUBS, size=5 * size))["prediction"]
    assert later.max() == pytest.approx(500 * size.max(), rel=0.1)
    assert f" {size.argmax()}" in str(caught[-1].message)


def test_a_class_too_rare_to_be_tested_has_no_auc():
    split = np.array(["train", "val", "test"])[np.arange(SIZE) % 3]
    label = (np.arange(SIZE) < 30) & (split != "test")
    result = trained(HUBS, x=NOISE[0], split=split, label=label)
    assert result.metrics["test_auc"] is None and "Test accuracy" in repr(result)
    json.dumps(result.metrics, allow_nan=False)


@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.filterwarnings("ignore:The answers for")
def test_skewed_amounts_are_learned_on_a_log_scale(zeros, tmp_path):
    size = np.exp(2 * NOISE[0])
    label = np.floor(size * 10 * np.exp(0.3 * NOISE[1])) + (not zeros)
    result = trained(HUBS, size=size, label=label)
    report, tested = result.metrics, part(result, "test")
    true, predicted = tested["label"], tested["prediction"]
    assert "--scale linear" in repr(result) and "logarithms: 'size'" in repr(result)
    assert result.predictions["prediction"].min() >= 0
    logs = metrics.r2_score(np.log(true + zeros), np.log(predicted + zeros))
    assert report["test_log_r2"]["mean"] == pytest.approx(logs, abs=0.02) and logs > 0.8
    assert report["test_r2"]["mean"] == pytest.approx(metrics.r2_score(true, predicted))
    error = (true - predicted).abs().mean()
    of_median = (true - part(result, "train")["label"].median()).abs().mean()
    assert report["test_mae"]["mean"] == pytest.approx(error) and error < of_median
    median = report["baselines"]["median"]["test_mae"]["mean"]
    assert median == pytest.approx(of_median, rel=1e-3) and "median" in repr(result)

    result.save(tmp_path / "out")
    extremes = np.where(NOISE[2] > 0, 1e12, -5.0)
    with pytest.warns(UserWarning) as caught:
        later = predict(tmp_path / "out", *tables(HUBS, size=extremes))["prediction"]
    assert "'size' are far from training's" in str(caught[0].message)
    assert np.isfinite(later).all() and later.min() >= 0
    again = predict(tmp_path / "out", *tables(HUBS, size=size))
    assert_frame_equal(again, result.predictions[["id", "prediction"]])


def test_the_scale_can_be_chosen():
    def is_log(label, **options):
        options |= {"model": "propagation"}
        return "test_log_r2" in trained(HUBS, options, label=label).metrics

    skewed, even = np.exp(2 * NOISE[0]), 10 + NOISE[0]
    assert is_log(skewed) and not is_log(skewed, scale="linear")
    assert not is_log(even) and is_log(even, scale="log")
    assert not is_log(skewed - 1)
    with pytest.raises(ValueError, match="needs labels of 0 or more"):
        is_log(skewed - 1, scale="log")


def test_predictions_replace_a_table_that_has_no_probabilities(tmp_path, file):
    edges, nodes = tables(TEAMS, label=np.arange(SIZE) // 100)
    learn(read(edges, nodes), model="propagation").save(tmp_path / "out")
    old = file("\ufeffid,prediction,confidence\n0,0,1\n".encode(), "old.csv")
    edges = file(edges.to_csv(index=False))
    succeeds("predict", tmp_path / "out", "--edges", edges, "--out", old)
    assert pd.read_csv(old).shape == (SIZE, 6)
