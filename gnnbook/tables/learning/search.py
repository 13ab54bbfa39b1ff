"""Choose a model's design on the validation nodes, and repeat it over seeds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor

from gnnbook.graph import Graph
from gnnbook.tables.learning.designs import Design
from gnnbook.tables.learning.problem import Problem
from gnnbook.tables.learning.scores import is_ahead, lifts
from gnnbook.training import stopping
from gnnbook.training.loop import adam
from gnnbook.training.runs import fit_rows

MOST_NODES, MOST_GAT_EDGES = 1_000_000, 2_500_000

GRID = list(product([16, 64], [0, 5e-4, 5e-3]))  # width, weight decay
# Blocks, normalization, weight decay.
SHALLOW = list(product([1, 2], [True, False], [0, 5e-3]))
DEEPER = [4, 8]
_BLOCK_WIDTH, _ROUNDS = 32, 10
_RESTARTS, _ROUNDS_OF_LABELS = [0.5, 0.2, 0.1], 50
_PENALTIES = [1e-1, 1e-2, 1e-3, 1e-5]  # of the linear model
_LR, _BLOCK_LR, _MOST_EPOCHS, _PATIENCE = 0.01, 0.03, 400, 30
_MANY_FEATURES = 64  # dropping half of a handful of columns would only add noise


class Trial(NamedTuple):
    model: Any
    design: Design
    weight_decay: float
    seed: int
    history: stopping.History
    epoch: int
    rank: tuple[float, float]  # the validation score, and then minus the loss
    outputs: dict[str, Tensor]  # for "val" and "test"
    lifts: Tensor

    def answers(self, part: str) -> Tensor:
        return self.outputs[part] + self.lifts


def best_of(trials: list[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.rank)


def search(
    kind: str, problem: Problem, seeds: range, device: torch.device, on_trial: Any
) -> tuple[list[Trial], list[Trial]]:
    """All trials with the first seed, and the winner's with every seed."""
    if settings := {"propagation": _RESTARTS, "linear": _PENALTIES}.get(kind):
        tried = [_solve(kind, problem, setting, seeds[0]) for setting in settings]
        return tried, [best_of(tried)]
    trainer = _Trainer(problem, problem.graph.to(device), device, seeds[0], on_trial)
    tried = _plain(kind, trainer)
    best = best_of(tried)
    if kind in ("gcn", "gat") or (kind == "mlp" and problem.encodings):
        blocks = _blocks(kind, trainer)
        tried += blocks
        # Among so many designs, one is ahead on a few validation nodes by luck alone.
        ours, rival = ([trial.outputs["val"]] for trial in (best_of(blocks), best))
        y = problem.y[problem.rows["val"]]
        if is_ahead(problem.objective.score, y, ours, rival, by=1):
            best = best_of(blocks)
    repeats = [trainer.train(best.design, best.weight_decay, s) for s in seeds[1:]]
    return tried, [best, *repeats]


@dataclass
class _Trainer:
    problem: Problem
    graph: Graph
    device: torch.device
    first_seed: int
    on_trial: Callable[[], object]

    def design(self, kind: str, width: int, dropout: float, **rest: Any) -> Design:
        """Its ``inputs`` are counted in training. Many of them get more dropout."""
        design = Design(kind, 0, width, self.problem.outputs, dropout, **rest)
        many = self.problem.inputs(design).shape[1] - design.degree >= _MANY_FEATURES
        return replace(design, dropout=0.5) if many else design

    def race(self, rivals: list[Trial], design: Design, weight_decay: float) -> None:
        """Add a trial to its rivals. It is dropped if it falls behind the best."""
        leader = best_of(rivals).history if rivals else None
        rivals.append(self.train(design, weight_decay, self.first_seed, leader))

    def train(
        self, design: Design, weight_decay: float, seed: int, leader: Any = None
    ) -> Trial:
        problem, objective = self.problem, self.problem.objective
        x = problem.inputs(design).to(self.device)
        design = replace(design, inputs=x.shape[1])
        model = design.build(problem.target["task"]).to(self.device, x.dtype)
        # A deep network's score swings more from epoch to epoch.
        rule = stopping.best_score(objective.metric, max(_PATIENCE, 15 * design.blocks))
        run = fit_rows(
            model,
            lambda: model(x, self.graph),
            problem.y.to(self.device),
            {part: problem.rows[part] for part in ("train", "val")},
            objective,
            adam(model, _BLOCK_LR if design.blocks else _LR, weight_decay),
            rule if leader is None else stopping.racing(rule, objective.metric, leader),
            epochs=_MOST_EPOCHS,
            seed=seed,
            progress=False,
        )
        self.on_trial()
        found = model, design, weight_decay, seed, run.history, run.best_epoch
        return _scored(problem, objective, run.logits.cpu(), *found)


def _scored(problem: Problem, by: Any, output: Tensor, model: Any, *rest: Any) -> Trial:
    model.zero_grad()
    outputs = {part: output[problem.rows[part]] for part in ("val", "test")}
    judged = outputs["val"], problem.y[problem.rows["val"]]
    rank = by.score(*judged), -by.loss(*judged).item()
    return Trial._make([model, *rest, rank, outputs, lifts(problem, output)])


def _plain(kind: str, trainer: _Trainer) -> list[Trial]:
    tried: list[Trial] = []
    for width, weight_decay in GRID:
        trainer.race(tried, trainer.design(kind, width, 0.0), weight_decay)
    if kind in ("gcn", "gat"):
        changes: list[dict[str, Any]] = [{"degree": True}, {"rounds": _ROUNDS}]
        for change in changes:
            best = best_of(tried)
            trainer.race(tried, replace(best.design, **change), best.weight_decay)
    return tried


def _blocks(kind: str, trainer: _Trainer) -> list[Trial]:
    """These race only each other, since they learn at another pace."""
    tried: list[Trial] = []
    for blocks, normalize, weight_decay in SHALLOW:
        options = {"blocks": blocks, "normalize": normalize, "degree": kind != "mlp"}
        design = trainer.design(kind, _BLOCK_WIDTH, 0.1, **options)
        trainer.race(tried, design, weight_decay)
    best = best_of(tried)
    if best.design.degree and trainer.problem.encodings:
        trainer.race(tried, replace(best.design, degree=False), best.weight_decay)

    # No deeper than fits into the memory that two layers take at the limits.
    edges = len(trainer.graph.weights) / 2 if kind == "gat" else 0
    size = max(trainer.graph.num_nodes / MOST_NODES, edges / MOST_GAT_EDGES)
    for blocks in (depth for depth in DEEPER if depth * size <= 2):
        best = best_of(tried)
        deeper = replace(best.design, blocks=blocks, normalize=True)
        trainer.race(tried, deeper, best.weight_decay)
        if best_of(tried) is best:
            break
    return tried


def _solve(kind: str, problem: Problem, setting: float, seed: int) -> Trial:
    """The baselines that need no training loop."""
    linear, train, outputs = kind == "linear", problem.rows["train"], problem.outputs
    design = Design(kind, 0, outputs, outputs, 0.0, degree=linear)
    x, y, graph = problem.inputs(design), problem.y[train], problem.graph
    rest: Any = {} if linear else {"rounds": _ROUNDS_OF_LABELS, "restart": setting}
    design = replace(design, inputs=x.shape[1], **rest)
    model = design.build(problem.target["task"]).eval()
    if linear:
        model.fit(lambda: problem.objective.loss(model(x, graph)[train], y), setting)
    else:
        model.remember(train, y)
    found = model, design, setting * linear, seed, dict[str, Any](), 0
    return _scored(problem, problem.judge("val"), model(x, graph).detach(), *found)
