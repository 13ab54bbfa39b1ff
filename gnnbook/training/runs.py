"""Learn from some rows of a model's output, and score the others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from gnnbook.training.loop import fit
from gnnbook.training.objectives import Objective
from gnnbook.training.stopping import Rule

PARTS = ("train", "val", "test")


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """What :func:`train`, :func:`train_recipe` and :func:`train_graphs` return.

    Classes are scored by ``accuracy`` and ``macro_f1``, and several labels by
    ``micro_f1`` and ``macro_f1``, all between 0 and 1. Amounts are scored by ``r2``,
    ``rmse`` and ``mae``, each for one column at a time and then averaged. After
    :func:`train_graphs`, read "graphs" for "nodes".

    Attributes:
        history: The loss and the task's first score after each epoch, measured without
            dropout, such as ``"train_loss"`` and ``"train_accuracy"``; with validation
            nodes, ``"val_loss"`` and ``"val_accuracy"`` too.
        best_epoch: The epoch, counted from 0, whose weights the model now has.
        logits: The model's output for all nodes: (N, outputs). Amounts are in the
            labels' own unit.
        train_accuracy: Accuracy on the training nodes, or ``None`` for other tasks.
        val_accuracy: The same on the validation nodes, if there are any.
        test_accuracy: The same on the test nodes, if there are any.
        scores: Each score of each part, under names such as ``"test_rmse"``. They are
            attributes too, as in ``run.test_rmse``.
    """

    history: dict[str, list[float]]
    best_epoch: int
    logits: Tensor
    train_accuracy: float | None
    val_accuracy: float | None
    test_accuracy: float | None
    scores: dict[str, float] = field(default_factory=dict)
    _answers: Tensor | None = None  # unless they are classes

    @property
    def predictions(self) -> Tensor:
        """Every node's most likely class or, in the shape of the labels, its amounts
        or its 0s and 1s."""
        return self.logits.argmax(dim=1) if self._answers is None else self._answers

    def __getattr__(self, name: str) -> float:
        if name not in (scores := vars(self).get("scores", {})):
            raise AttributeError(f"This Run has no {name}. It has {list(scores)}.")
        return float(scores[name])

    def __repr__(self) -> str:
        fields = [f"epochs={len(self.history['train_loss'])}"]
        fields.append(f"best_epoch={self.best_epoch}")
        for name, score in self.scores.items():
            if not name.endswith(("macro_f1", "mae")):
                fields.append(f"{name}={score:.3f}")
        return f"Run({', '.join(fields)})"


def fit_rows(
    model: nn.Module,
    predict: Callable[[], Tensor],
    y: Tensor,
    parts: Mapping[str, Tensor],
    objective: Objective,
    optimizer: torch.optim.Optimizer,
    rule: Rule,
    *,
    next_batch: Callable[[], tuple[Tensor, Tensor]] | None = None,
    predict_watched: Callable[[], Tensor] | None = None,
    **settings: Any,
) -> Run:
    """Learn from the rows ``parts["train"]``. The test rows are scored only at the end.

    A step uses them all, unless ``next_batch`` gives some rows' output and those rows.
    ``predict_watched`` may save time by leaving off the test rows.
    """
    parts = {name: rows for name, rows in parts.items() if len(rows)}

    def loss() -> Tensor:
        train = parts["train"]
        output, rows = next_batch() if next_batch else (predict()[train], train)
        return objective.loss(output, y[rows])

    def measure() -> dict[str, float]:
        output, measured = (predict_watched or predict)(), {}
        for name in (name for name in parts if name != "test"):
            pair = output[parts[name]], y[parts[name]]
            measured[f"{name}_loss"] = objective.loss(*pair).item()
            measured[f"{name}_{objective.metric}"] = objective.score(*pair)
        return measured

    history, kept = fit(model, loss, measure, optimizer, rule, **settings)
    with torch.no_grad():
        output = predict()
    metrics = {objective.metric: objective.score, **objective.at_the_end}
    scores = {
        f"{name}_{metric}": score(output[rows], y[rows])
        for metric, score in metrics.items()
        for name, rows in parts.items()
    }
    train, val, test = (scores.get(f"{name}_accuracy") for name in PARTS)
    return Run(history, kept, output, train, val, test, scores)
