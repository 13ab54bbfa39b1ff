"""Choose a model's settings on the validation nodes, and repeat it over seeds."""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from gnnbook import stopping
from gnnbook.graph import Graph
from gnnbook.models import GAT, GCN, MLP, Stack
from gnnbook.spectral import ChebLayer
from gnnbook.tasks.objectives import OBJECTIVES, fit_rows
from gnnbook.training import adam
from gnnbook.workflow.problem import Problem

GRID = list(product([16, 64], [0, 5e-4, 5e-3]))  # width, weight decay
_LR, _MOST_EPOCHS, _PATIENCE = 0.01, 400, 30
_HEADS = 4
_MANY_FEATURES = 64  # dropping half of a handful of columns would only add noise


class Trial(NamedTuple):
    model: Stack
    design: dict[str, Any]  # the arguments of `build`
    weight_decay: float
    seed: int
    history: stopping.History
    epoch: int
    val_score: float
    test_output: Tensor

    def rank(self) -> tuple[float, float]:
        return self.val_score, -self.history["val_loss"][self.epoch]


def build(kind: str, inputs: int, width: int, outputs: int, dropout: float) -> Stack:
    """Saved models are rebuilt by this, so what it makes of its arguments is fixed."""
    with torch.random.fork_rng([]):
        if kind == "gat":
            return GAT(inputs, width // _HEADS, outputs, heads=_HEADS, dropout=dropout)
        if kind == "cheb":
            layers = [ChebLayer(inputs, width, 2), ChebLayer(width, outputs, 2)]
            return Stack(layers, F.relu, dropout)
        return {"gcn": GCN, "mlp": MLP}[kind](inputs, width, outputs, dropout=dropout)


def search(
    kind: str,
    problem: Problem,
    graph: Graph,
    seeds: range,
    device: torch.device,
    on_trial: Callable[[], object],
) -> tuple[list[Trial], list[Trial]]:
    """The grid's trials with the first seed, and the winner's with every seed."""
    graph, x, y = graph.to(device), problem.x.to(device), problem.y.to(device)
    objective = OBJECTIVES[problem.target["task"]]
    watched = {part: problem.rows[part] for part in ("train", "val")}

    def attempt(width: int, weight_decay: float, seed: int) -> Trial:
        design: dict[str, Any] = {
            "kind": kind,
            "inputs": x.shape[1],
            "width": width,
            "outputs": len(problem.target.get("classes", [0])),
            "dropout": 0.5 if x.shape[1] >= _MANY_FEATURES else 0.0,
        }
        model = build(**design).to(device, x.dtype)
        history, epoch, output = fit_rows(
            model,
            lambda: model(x, graph),
            y,
            watched,
            objective,
            adam(model, _LR, weight_decay),
            stopping.best_score(objective.metric, _PATIENCE),
            epochs=_MOST_EPOCHS,
            seed=seed,
            progress=False,
        )
        on_trial()
        model.zero_grad()
        score = history[f"val_{objective.metric}"][epoch]
        tested = output[problem.rows["test"]].cpu()
        return Trial(model, design, weight_decay, seed, history, epoch, score, tested)

    grid = [attempt(width, weight_decay, seeds[0]) for width, weight_decay in GRID]
    best = max(grid, key=Trial.rank)
    repeats = [attempt(best.design["width"], best.weight_decay, s) for s in seeds[1:]]
    return grid, [best, *repeats]
