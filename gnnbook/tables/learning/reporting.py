"""Run a network and its baselines, choose among them, and gather their scores."""

from dataclasses import replace
from functools import partial
from typing import Any

import torch
from tqdm import tqdm

from gnnbook.graph import Graph
from gnnbook.tables.learning import scores
from gnnbook.tables.learning.amounts import is_log
from gnnbook.tables.learning.learn_options import BASELINES
from gnnbook.tables.learning.problem import Problem
from gnnbook.tables.learning.search import Trial, best_of, search
from gnnbook.training.objectives import OBJECTIVES


def compare(
    problem: Problem, wanted: str | None, seeds: range, device: Any, progress: bool
) -> tuple[Trial, Trial, dict[str, Any]]:
    """The run to keep, the best network's, and the report."""
    kind, off = wanted or "gcn", {} if progress else {"disable": True}
    with tqdm(desc="Training", unit=" runs", delay=3, leave=False, **off) as bar:
        run = partial(search, seeds=seeds, device=device, on_trial=bar.update)
        found = {name: run(name, problem) for name in dict.fromkeys([*BASELINES, kind])}
        # Or the linear model could lead the MLP just by being simpler.
        no_edges = Graph.from_edge_index(torch.empty(2, 0).long(), len(problem.y))
        found["linear_alone"] = run("linear", replace(problem, graph=no_edges))
    best = {name: best_of(runs) for name, (_, runs) in found.items()}
    y, judge = problem.y[problem.rows["val"]], problem.judge("val")
    ranks = {n: (judge.score(t.answers("val"), y), t.rank[1]) for n, t in best.items()}
    # Without features, the MLP can only have been lucky.
    eligible = [n for n in [*BASELINES, kind] if n != "mlp" or problem.encodings]
    with_edges = max((n for n in eligible if n != "mlp"), key=ranks.__getitem__)
    winner = max(eligible, key=ranks.__getitem__)
    kept = wanted or (winner if problem.has("val") else kind)
    outputs = scores.constant_outputs(problem)
    outputs |= {n: [run.answers("test") for run in found[n][1]] for n in found}

    def described(name: str) -> dict[str, Any]:
        return {
            "model": name,
            "seeds": [run.seed for run in found[name][1]],
            **scores.test_scores(problem, outputs[name]),
            "settings": _settings(problem, best[name]),
            "grid": [_settings(problem, trial) for trial in found[name][0]],
        }

    network = "mlp" if kind in BASELINES else kind
    target, rivals = problem.target, (n for n in outputs if n != kind or n in BASELINES)
    report = described(kept) | {
        "task": target["task"],
        "metric": OBJECTIVES[target["task"]].metric,
        "judged_by": "log_r2" if is_log(target) else problem.judge("test").metric,
        "rarest": next((target["classes"][c] for c in problem.rare), None),
        "published": None,
        "network": described(network),
        "baselines": {n: scores.test_scores(problem, outputs[n]) for n in rivals},
        "validation": {n: ranks[n][0] for n in eligible if problem.has("val")},
        **scores.verdicts(problem, kind, outputs, with_edges),
        "split": {part: int((problem.parts == part).sum()) for part in problem.rows},
    }
    return best[kept], best[network], report


def _settings(problem: Problem, trial: Trial) -> dict[str, Any]:
    validated = scores.measure(problem, "val", trial.answers("val"))
    shown = "width blocks own_matrix normalize degree rounds dropout"
    return {
        "design": trial.design.in_words(bool(problem.encodings)),
        **{name: getattr(trial.design, name) for name in shown.split()},
        **{name: getattr(trial, name) for name in ("weight_decay", "epoch", "seed")},
        "val_loss": -trial.rank[1] if problem.has("val") else None,
        **{f"val_{name}": value for name, value in validated.items()},
    }
