"""The command line, on the built-in and downloaded data."""

import io
import json
import signal
import subprocess
import sys
from contextlib import redirect_stdout
from statistics import fmean, stdev

import pytest
from commands import fails, succeeds
from processes import python

from gnnbook import karate_club, train_recipe
from gnnbook.cli import main


def test_bare_train_uses_the_karate_club():
    result = python("-m", "gnnbook", "train")
    assert result.stdout.startswith("gcn on karate, seed 0: test accuracy")
    assert result.stderr == ""


@pytest.mark.parametrize("model", ["gat", "cheb", "mlp"])
def test_json_holds_each_seeds_fraction(model, monkeypatch):
    monkeypatch.setattr("gnnbook.papers.recipes._EPOCHS_WITHOUT_VALIDATION", 20)
    output = succeeds("train", "--model", model, "--seeds", 2, "--seed", 5, "--json")
    accuracy = json.loads(output)["test_accuracy"]
    runs = accuracy["runs"]
    assert accuracy == {"mean": fmean(runs), "std": stdev(runs), "runs": runs}
    assert runs[1:] == [train_recipe(model, karate_club(), seed=6).test_accuracy]


@pytest.mark.needs_data("cora")
def test_the_published_figure_stands_beside_ours():
    assert "published 81.5%" in succeeds("train", "cora")


@pytest.mark.needs_data("cora", "citeseer")
def test_reproduce_in_two_processes(tmp_path):
    out = tmp_path / "new" / "results.json"
    command = ["reproduce", "mlp", "--seeds", 2, "--jobs", 2, "--out", out]
    assert "published 46.5%" in succeeds(*command)
    stored = json.loads(out.read_text())["results"]["mlp"]
    assert [len(row["test_accuracy"]) for row in stored.values()] == [2, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "pubmed"], "cora"),
        (["train", "--model", "gin"], "gcn"),
        (["train", "--seeds", 0], "--seeds"),
        (["train", "--device", "abacus"], "--device abacus cannot be used"),
        (["reproduce", "step-7"], "no row 'step-7'"),
    ],
)
def test_mistakes_get_a_message(arguments, cause):
    assert cause in fails(*arguments)


def test_a_redirected_table_is_utf_8(file, monkeypatch):
    edges, piped = file("from,to\n张三,b\nb,c\n"), io.BytesIO()
    monkeypatch.setattr(sys, "argv", ["gnnbook", "communities", "--edges", str(edges)])
    with (
        io.TextIOWrapper(piped, "cp1252", write_through=True) as stdout,
        redirect_stdout(stdout),
    ):
        with pytest.raises(SystemExit) as ended:
            main()
        assert not ended.value.code and "张三".encode() in piped.getvalue()


def test_workers_end_when_the_main_process_is_killed():
    code = """if True:
        import os, signal
        from gnnbook.papers import reproduce as r
        pool = r.ProcessPoolExecutor(1, r.get_context("spawn"), r._start_worker)
        print(pool.submit(os.getpid).result(), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)"""
    # The worker inherits the pipe, which therefore closes only when it has ended.
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, timeout=120
    )
    assert done.returncode == -signal.SIGKILL and int(done.stdout) > 0
