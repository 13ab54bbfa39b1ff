"""From the book's example files to predictions, and back from a saved model."""

import json
import re
import shutil
from contextlib import nullcontext
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import torch
from commands import fails, said, succeeds
from pandas.testing import assert_frame_equal
from sklearn import metrics

import gnnbook
from gnnbook import learn, predict, read
from gnnbook.tables.learning.predictor import Predictor
from gnnbook.tables.reading.network import contents_of

EXAMPLES = Path(__file__).parents[3] / "book" / "examples"
LOANS, BOOKS = EXAMPLES / "loans.csv", EXAMPLES / "books.csv"
FILES = ["--edges", LOANS, "--nodes", BOOKS]
GENRE = ["--label", "genre", "--features", "pages,pictures", "--model", "gcn"]


def table(path):
    return pd.read_csv(path, dtype={"id": str, "source": str, "target": str})


def grown(name):
    return pd.concat([table(EXAMPLES / name), table(EXAMPLES / f"new-{name}")])


@pytest.fixture(scope="module")
def trained(tmp_path_factory, small_search):
    folder = tmp_path_factory.mktemp("trained") / "out"
    with small_search(epochs=30):
        report = succeeds("train", *FILES, *GENRE, "--out", folder, "--json")
    return folder, json.loads(report)


def test_the_report_agrees_with_the_predictions(trained):
    folder, report = trained
    assert report == json.loads((folder / "metrics.json").read_text())
    assert set(json.loads(succeeds("train", "--model", "mlp", "--json"))) <= set(report)
    rows = table(folder / "predictions.csv").set_index("id")
    books = table(BOOKS).set_index("id")
    assert rows["label"].dropna().to_dict() == books["genre"].dropna().to_dict()
    assert rows["split"].isna().equals(rows["label"].isna())

    tested, kept = rows[rows["split"] == "test"], report["settings"]["seed"]
    accuracy = metrics.accuracy_score(tested["label"], tested["prediction"])
    assert report["test_accuracy"]["runs"][kept] == pytest.approx(accuracy)
    commonest = rows[rows["split"] == "train"]["label"].mode()[0]
    trivial, mlp = (report["baselines"][n]["test_accuracy"] for n in ("trivial", "mlp"))
    assert trivial["mean"] == pytest.approx((tested["label"] == commonest).mean())
    assert report["test_accuracy"]["mean"] > mlp["mean"] > trivial["mean"]
    assert len(table(folder / "embeddings.csv")) == len(books)
    assert (folder / "report.png").read_bytes().startswith(b"\x89PNG")


def test_predict_repeats_the_numbers_and_takes_new_nodes(trained, tmp_path):
    folder, _ = trained
    succeeds("predict", folder, *FILES, "--out", tmp_path / "again.csv")
    first = table(folder / "predictions.csv").drop(columns=["label", "split"])
    assert_frame_equal(table(tmp_path / "again.csv"), first, check_exact=True)

    books = grown("books.csv").drop(columns="genre").assign(pictures="pop-up")
    with pytest.warns(UserWarning) as caught:
        later = predict(folder, grown("loans.csv"), books)
    assert "did not occur in training" in str(caught[-1].message)
    assert set(later["id"]) == set(books["id"]) and len(later) == len(first) + 3


@pytest.mark.parametrize(
    ("label", "model", "metric"),
    [
        ("genre", "gat", "accuracy"),
        ("price", "cheb", "r2"),
        ("readers", "mlp", "micro_f1"),
        ("genre", "propagation", "accuracy"),
        ("price", "linear", "r2"),
        ("readers", "linear", "micro_f1"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*empty cell")
def test_each_task_and_model_survives_saving(quick, tmp_path, label, model, metric):
    network = read(LOANS, BOOKS, directed=True)
    result = learn(network, label, model=model, features="pages,pictures", seeds=2)
    result.save(tmp_path / "out")
    again = predict(tmp_path / "out", LOANS, BOOKS)
    assert_frame_equal(again, result.predictions.drop(columns=["label", "split"]))
    ours, trivial = result.metrics, result.metrics["baselines"]["trivial"]
    assert ours[f"test_{metric}"]["mean"] > trivial[f"test_{metric}"]["mean"] - 0.02
    assert ("ignores the edges' weights" in repr(result)) == (model in ("gat", "mlp"))


def test_the_order_of_the_rows_does_not_change_the_model(quick):
    first, second = (
        learn(read(table(LOANS)[::step], table(BOOKS)[::step]), "genre", seeds=1).model
        for step in (1, -1)
    )
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("label", "task", "metric"),
    [
        ("genre", "classification", "accuracy"),
        ("price", "regression", "r2"),
        ("readers", "multilabel", "micro_f1"),
    ],
)
def test_a_reader_can_go_on_in_python(quick, label, task, metric):
    result = learn(read(LOANS, BOOKS), label, features="pages,pictures", seeds=1)
    model, data, before = result.model, result.data, result.predictions.copy()
    assert data.graph.nodes == tuple(before["id"])
    assert data.test.tolist() == list(before.index[before["split"] == "test"])
    reported = result.metrics["network"][f"test_{metric}"]["mean"]
    still = gnnbook.train(model, data, task=task, epochs=1, lr=1e-12)
    assert still.scores[f"test_{metric}"] == pytest.approx(reported, abs=0.06)

    own = gnnbook.GAT(data.num_features, 4, data.num_classes)
    assert gnnbook.train(own, data, task=task, epochs=2).logits.isfinite().all()
    gnnbook.train(model, data, task=task, epochs=2, seed=1)
    with pytest.warns(UserWarning) if result._predictor.features else nullcontext():
        again = predict(result, LOANS, BOOKS)
    assert_frame_equal(again, before.drop(columns=["label", "split"]))


def test_the_kept_gat_shows_its_attention(hasty):
    result = learn(read(LOANS, BOOKS), "genre", model="gat", seeds=1)
    first = next(m for m in result.model.modules() if isinstance(m, gnnbook.GATLayer))
    alpha = first.attention(result.data.x, result.data.graph)
    sums = torch.zeros(alpha.num_nodes, 4).index_add(0, alpha.receivers, alpha.weights)
    torch.testing.assert_close(sums, torch.ones_like(sums))


def test_running_out_of_memory_is_said_plainly(monkeypatch):
    monkeypatch.setattr(
        "gnnbook.tables.learning.labelled.pose", lambda *_: torch.empty(10**8, 10**8)
    )
    assert fails("train", *FILES).endswith("Error: Out of memory.")


def test_without_features_new_nodes_are_explained(hasty):
    result = learn(read(LOANS, BOOKS), "genre", features="none", model="gcn", seeds=1)
    expected = result.predictions.drop(columns=["label", "split"])
    assert_frame_equal(predict(result, LOANS, BOOKS), expected)
    with pytest.raises(ValueError, match=r"3 new nodes.*trained without features"):
        predict(result, grown("loans.csv"))


@pytest.mark.parametrize(
    ("homophily", "noise", "helps", "words"),
    [(0.95, 1.5, True, "The graph helps"), (1 / 3, 0.05, False, "does not help")],
)
def test_the_verdict(quick, homophily, noise, helps, words):
    data = gnnbook.community_graph(homophily=homophily, noise=noise)
    g = data.graph.to_networkx()
    for node in g:
        g.nodes[node].update(x=data.x[node].numpy(), label=int(data.y[node]))
    result = learn(read(g), seeds=2)
    assert result.metrics["graph_helps"] is helps and words in repr(result)
    assert result.predictions["label"].tolist() == data.y.tolist()


def test_names_in_any_script_are_drawn_without_a_warning(hasty, tmp_path):
    names = {"crime": "=犯罪", "history": "$a$_{", "science": "\U00013000"}
    books = table(BOOKS).replace({"genre": names})
    learn(read(LOANS, books), "genre", seeds=1).save(tmp_path / "out")
    written = table(tmp_path / "out" / "predictions.csv")["label"].dropna()
    assert set(written) == {"'=犯罪", "$a$_{", "\U00013000"}


def test_earlier_results_and_other_files_stay_whole(
    trained, hasty, tmp_path, monkeypatch
):
    folder = shutil.copytree(trained[0], tmp_path / "out")

    def contents():
        return {p.name: p.read_bytes() for p in tmp_path.rglob("*") if p.is_file()}

    before, command = (
        contents(),
        ["train", *FILES, *GENRE, "--seeds", 1, "--out", folder],
    )
    with monkeypatch.context() as patch:
        patch.setattr("gnnbook.tables.learning.picture.draw", lambda *_: open(tmp_path))  # noqa: SIM115
        assert "Cannot write" in fails(*command)
    assert contents() == before

    (folder / "notes.txt").write_text("mine")
    assert "other files ('notes.txt')" in fails(*command)
    assert contents() == before | {"notes.txt": b"mine"}
    (folder / "notes.txt").unlink()
    succeeds(*command)
    assert contents().keys() == before.keys() and contents() != before


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", lambda text: text[:50], "is damaged"),
        (
            "model.json",
            lambda text: text.replace(b't": 3', b't": 9', 1),
            "has format 9",
        ),
        ("model.safetensors", lambda weights: weights[:-4] + b"\0" * 4, "checksum"),
    ],
)
def test_a_damaged_model_is_refused(trained, tmp_path, name, change, message):
    folder = shutil.copytree(trained[0], tmp_path / "out")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    assert message in fails("predict", folder, *FILES)


def without_each_key(stored):
    """Copies with one key removed, or its value nulled."""
    items = enumerate(stored[:1]) if isinstance(stored, list) else stored.items()
    for key, value in items:
        inner = without_each_key(value) if isinstance(value, dict | list) else []
        for changed in [*inner, *[None] * (value is not None)]:
            copy = stored.copy()
            copy[key] = changed
            yield copy
        if isinstance(stored, dict):
            yield {other: kept for other, kept in stored.items() if other != key}


@pytest.mark.parametrize(
    "name", ["format-1/mlp", "format-1/gcn", "format-2/gcn-blocks"]
)
@pytest.mark.filterwarnings("ignore:.*empty cell")
def test_a_gap_in_the_description_is_refused_or_harmless(name, tmp_path):
    folder = shutil.copytree(
        Path(__file__).parents[2] / "released" / name, tmp_path / "m"
    )
    network, stored = (
        contents_of(read(LOANS, BOOKS)),
        json.loads((folder / "model.json").read_text()),
    )
    expected, refusals = Predictor.load(folder).predict(network, []), 0
    for damaged in without_each_key(stored):
        (folder / "model.json").write_text(json.dumps(damaged))
        try:
            found = Predictor.load(folder)
        except ValueError as error:
            refusals += 1
            assert "is damaged" in str(error)
        else:
            assert_frame_equal(found.predict(network, []), expected)
    assert refusals > 30


@pytest.mark.parametrize("first", ["800", "800,5"])
def test_predict_reads_numbers_as_training_did(hasty, file, tmp_path, first):
    """Told by a flag, or by a fraction that the later file lacks."""

    def nodes(first):
        incomes = [first, "950", *(f"1.{n}00" for n in range(1, 9))]
        rows = (f"{n};{v};{'ab'[n % 2]}\n" for n, v in enumerate(incomes))
        return file("id;income;label\n" + "".join(rows), "nodes.csv")

    edges = file("".join(f"{n},{n + 1}\n" for n in range(9)))
    flags = {"nodes_decimal": "comma"} if first == "800" else {}
    result = learn(read(edges, nodes(first), **flags), model="mlp", seeds=1)
    result.save(tmp_path / "out")
    later = predict(tmp_path / "out", edges, nodes("800"))
    assert later["p(a)"][1:].tolist() == result.predictions["p(a)"][1:].tolist()


@pytest.mark.parametrize("names", [["warm", "cold"], ["0", "1"], ["1", "2", "3"]])
def test_one_label_per_class_gives_predictions_and_no_score(quick, tmp_path, names):
    triangles = nx.disjoint_union_all(nx.cycle_graph(3) for _ in names)
    nodes = pd.DataFrame({"label": [v for name in names for v in (name, "", "")]})
    result = learn(read(nx.to_pandas_edgelist(triangles), nodes), seeds=1)
    assert result.predictions["prediction"].tolist() == [
        n for n in names for _ in "abc"
    ]
    report = result.metrics
    assert report["test_accuracy"] is report["settings"]["val_accuracy"] is None
    assert report["graph_helps"] is None and "no score to report" in repr(result)
    result.save(tmp_path / "out")


def test_learning_leaves_the_random_state_alone(hasty):
    before = torch.get_rng_state()
    learn(read(LOANS, BOOKS), "genre", seeds=1)
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.needs_data("wisconsin")
def test_on_wisconsin_the_node_gets_a_matrix_of_its_own(quick, file):
    files = gnnbook.datasets.download.read_files("wisconsin")
    report = learn(read(*(file(files[n], n) for n in sorted(files))), seeds=2).metrics
    report = report["network"]
    plain = max(s["val_accuracy"] for s in report["grid"] if not s["own_matrix"])
    assert report["settings"]["val_accuracy"] > plain + 0.2
    assert "a matrix for the node itself" in report["settings"]["design"]


def test_info():
    found = json.loads(succeeds("info", *FILES, "--json"))
    assert (found["nodes"], found["edges"]) == (len(table(BOOKS)), len(table(LOANS)))
    assert "weights in 'weight'" in succeeds("info", *FILES)


def test_mistakes_on_the_command_line(trained, file):
    negative = file("source,target,weight\n1,2,-1\n2,3,1\n")
    for arguments, cause in [
        (["train", "--edges", LOANS], "Pass --nodes"),
        (["train", "cora", *FILES], "not on both"),
        (["train", "--model", "propagation"], "propagation is for your own data"),
        (["train", "--model", "linear"], "linear is for your own data"),
        (["train", *FILES, *GENRE, "--scale", "log"], "--scale is for amounts"),
        (["train", *FILES, "--scale", "big"], "--scale must be"),
        (["train", "--label", "genre"], "--label is for your own data"),
        (["train", *FILES, "--label", "gnre"], "no column 'gnre'"),
        (["train", "--edges", negative], "negative weight"),
        (["info", "--edges", "absent.csv"], "Cannot read absent.csv"),
        (["predict", EXAMPLES, *FILES], "There is no"),
        (["predict", trained[0], "--edges", LOANS], "needs the features 'pages'"),
        (["predict", trained[0], *FILES, "--out", negative], "left as it is"),
    ]:
        assert cause in fails(*arguments)


def test_the_commands_say_their_notes_as_plain_lines(trained, hasty):
    notes = said("train", *FILES, *GENRE, "--seeds", 1).splitlines()
    assert all(notes.count(note) == 1 for note in trained[1]["notes"])
    lines = said("predict", trained[0], *FILES).splitlines()
    assert lines[:-1] == repr(read(LOANS, BOOKS)).splitlines()
    assert re.match(r"\d+ empty cells in 'pages'", lines[-1])
