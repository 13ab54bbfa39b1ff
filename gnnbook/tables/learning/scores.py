"""Score a model beside its baselines, and judge which differences are real."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev, variance
from typing import Any

import torch
from numpy.random import default_rng
from sklearn import metrics
from torch import Tensor

from gnnbook.papers.reports import summarize
from gnnbook.tables.learning import amounts
from gnnbook.tables.learning.problem import Problem
from gnnbook.training.objectives import OBJECTIVES, RANKING, Score

Outputs = Sequence[Tensor]  # for one part of the split, one per seed

_RESAMPLES, FEWEST, _SOME_SIGN = 200, 10, 0.6


def lifts(problem: Problem, output: Tensor) -> Tensor:
    """What to add to the output before choosing classes. A rare one that would be
    given less than half as often as it occurs is then given as often as it occurs."""
    found, val = torch.zeros(problem.outputs), problem.rows["val"]
    if not problem.rare or not problem.has("val"):
        return found
    y, untaught = problem.y[val], torch.from_numpy(problem.parts != "train")
    first, second = output.topk(2).values.T  # a class must beat the best other one
    for c in problem.rare:
        lead = output[:, c] - (y.ndim == 1) * first.where(output[:, c] < first, second)
        share, marks = problem.shares[c], y == c if y.ndim == 1 else y[:, c]
        # Where accuracy counts, a class that the model cannot find would only cost.
        auc = RANKING.score(torch.stack([0 * lead, lead], dim=1)[val], marks.long())
        found_at_all = problem.objective.metric == "likelihood" or auc > _SOME_SIGN
        if found_at_all and (lead[untaught] > 0).float().mean() < share / 2:
            found[c] = -lead[untaught].quantile(1 - share) - 1e-4
    return found.clamp(min=0)


def constant_outputs(problem: Problem) -> dict[str, Outputs]:
    """The same answer for every test node, from the training labels alone."""
    answers, task = {"trivial": problem.shares}, problem.target["task"]
    if task == "regression":
        answers["median"] = problem.y[problem.rows["train"]].quantile(0.5, dim=0)
    elif task == "multilabel":  # labels commoner than half the best F1 are worth it
        shares = problem.shares.sort(descending=True).values
        f1 = 2 * shares.cumsum(0) / (torch.arange(len(shares)) + 1 + shares.sum())
        answers["trivial"] = problem.shares - f1.max() / 2
    tested = len(problem.rows["test"])
    return {name: [answer.expand(tested, -1)] for name, answer in answers.items()}


def measure(problem: Problem, part: str, output: Tensor) -> dict[str, float | None]:
    rows, target = problem.rows[part], problem.target
    y, objective = problem.y[rows], OBJECTIVES[target["task"]]
    found: dict[str, float | None] = {objective.metric: objective.score(output, y)}
    if not problem.has(part):
        return dict.fromkeys(found)
    if target["task"] == "regression":
        true = torch.from_numpy(problem.shown_labels)[rows]
        predicted = torch.from_numpy(amounts.decode(target, output))
        if amounts.is_log(target):
            found = {"r2": objective.score(predicted, true), "log_r2": found["r2"]}
        return found | {"mae": (predicted - true).abs().mean().item()}
    chosen = output.argmax(dim=1) if y.ndim == 1 else output > 0
    found["macro_f1"] = metrics.f1_score(y, chosen, average="macro", zero_division=0)
    if y.ndim == 1 and problem.outputs == 2:
        rarer, both = int(problem.shares[1] <= 0.5), {0, 1} <= set(y.tolist())
        pair = y == rarer, output[:, rarer] - output[:, 1 - rarer]
        found["auc"] = RANKING.score(output, y) if both else None
        found["ap"] = float(metrics.average_precision_score(*pair)) if both else None
    for c in problem.rare[: y.ndim == 1]:
        hits = int(((y == c) & (chosen == c)).sum())
        found["precision"] = hits / max(int((chosen == c).sum()), 1)
        found["recall"] = hits / int((y == c).sum()) if (y == c).any() else None
    return found


def test_scores(problem: Problem, outputs: Outputs) -> dict[str, Any]:
    runs = [measure(problem, "test", output) for output in outputs]
    return {
        f"test_{name}": None if first is None else summarize([r[name] for r in runs])
        for name, first in runs[0].items()
    }


def verdicts(
    problem: Problem, kind: str, outputs: Mapping[str, Outputs], with_edges: str
) -> dict[str, Any]:
    """``with_edges`` was chosen on the validation nodes. The best of several on the
    test nodes would lead by luck too often, so only a rival is chosen there."""
    y, score = problem.y[problem.rows["test"]], problem.judge("test").score
    usual = y.unique(dim=0, return_counts=True)[1].max()
    enough = problem.has("test") and bool(len(y) - usual >= FEWEST)

    def best(names: Sequence[str]) -> str:  # the first, and so simplest, among equals
        return max(names, key=lambda n: fmean(score(o, y) for o in outputs[n]))

    def ahead(ours: str, rivals: Sequence[str]) -> bool | None:
        pair = outputs[ours], outputs[best(rivals)]
        return is_ahead(score, y, *pair, by=2) if enough else None

    blind = ["trivial", "linear_alone", "mlp"]
    baselines = [*blind, "propagation", "linear"]
    return {
        "enough_tested": enough,
        "graph_helps": None if kind == "mlp" else ahead(with_edges, blind),
        "network_helps": None if kind in baselines else ahead(kind, baselines),
        "best": best([*baselines, kind]) if problem.has("test") else None,
    }


def is_ahead(score: Score, y: Tensor, ours: Outputs, rival: Outputs, by: int) -> Any:
    """False unless ours is ahead. True if it is so ``by`` that many standard errors,
    which count the luck of the nodes and that of the seeds. Otherwise None."""

    def scores(outputs: Outputs, rows: Any = slice(None)) -> list[float]:
        return [score(output[rows], y[rows]) for output in outputs]

    if (lead := fmean(scores(ours)) - fmean(scores(rival))) <= 0:
        return False
    draws = (default_rng(n).integers(len(y), size=len(y)) for n in range(_RESAMPLES))
    by_nodes = stdev(fmean(scores(ours, d)) - fmean(scores(rival, d)) for d in draws)
    by_seeds = sum(variance(scores(o)) / len(o) for o in (ours, rival) if len(o) > 1)
    return True if lead > by * (by_nodes**2 + by_seeds) ** 0.5 else None
