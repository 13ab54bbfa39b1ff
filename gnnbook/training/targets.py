"""Make labels fit their task, and a model's output fit the labels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor, nn

from gnnbook.backend.arrays import as_floats
from gnnbook.backend.reductions import at_least_single
from gnnbook.training import objectives
from gnnbook.training.loop import first_parameter
from gnnbook.training.runs import Run, fit_rows

Task = Literal["classification", "regression", "multilabel"]

NUMBER_THEM = (
    "If they are classes, list them, as in classes = [-1, 1], and number them from 0: "
    "pandas.Index(classes).get_indexer(pandas.Series(y))."
)
IF_AMOUNTS = "If they are amounts, give them as floats, and pass task='regression'."


class Target:
    """The labels ``y`` as classes (N,) or as floats (N, T), and how to learn them."""

    def __init__(
        self,
        model: nn.Module,
        labels: Tensor,
        parts: Mapping[str, Tensor],
        task: Task = "classification",
        class_weights: Any = None,
        gain: float = 1,  # how much larger than 1 a new model's output is
    ) -> None:
        self.model, self.parts, self.task, self.shape = model, parts, task, labels.shape
        parameter, y = first_parameter(model), _read(labels.detach().cpu(), task)
        like = torch.empty(0).to(parameter.device, at_least_single(parameter.dtype))
        self.y = y.to(like.device) if task == "classification" else y.to(like)
        self.objective, self.unit = objectives.OBJECTIVES[task], None
        taught = y[parts["train"]]
        if task == "classification":  # a test label must decide nothing
            watched = torch.cat([taught, y[parts["val"]]])
            self.outputs = int(watched.max()) + 1
        else:
            self.outputs = y.shape[1]
            if len(empty := taught.isnan().all(dim=0).nonzero()):
                raise ValueError(f"Column {int(empty[0])} has no label to train on.")
        loss: Callable[..., Tensor] = self.objective.loss
        if task == "regression":
            mean, spread = _mean_and_spread(taught).to(like)
            self.unit = torch.stack([mean, spread / gain])
            loss = partial(loss, spread=spread)
        if class_weights is not None:
            weighted = objectives.weighted_cross_entropy if y.ndim == 1 else loss
            weights = self._weights(class_weights, taught).to(like)
            loss, self.outputs = partial(weighted, weights=weights), len(weights)
        self.objective = self.objective._replace(loss=loss)

    def checked(self, output: Any, rows: int, each: str) -> Tensor:
        """The output as (rows, columns). Any other shape could broadcast unnoticed."""
        require_rows(output, rows, each)
        table: Tensor = output.reshape(rows, -1)
        width, classes = table.shape[1], self.task == "classification"
        if width < self.outputs or (width > self.outputs and not classes):
            raise ValueError(
                f"The model gives {width} column(s), but the labels, or their weights, "
                f"need out_features={self.outputs}." + f" {IF_AMOUNTS}" * classes
            )
        return table

    def fit(self, predict: Callable[[], Tensor], *rest: Any, **settings: Any) -> Run:
        learned = self.y, self.parts, self.objective
        run = fit_rows(self.model, predict, *learned, *rest, unit=self.unit, **settings)
        if self.task == "classification":
            return run
        answers = run.logits if self.task == "regression" else (run.logits > 0).long()
        return replace(run, _answers=answers.reshape(self.shape))

    def _weights(self, given: Any, y: Tensor) -> Tensor:
        if self.task == "regression":
            raise ValueError("Amounts have no classes. Leave out class_weights.")
        if hasattr(given, "keys") and {*given.keys()} == {*range(len(given))}:
            given = [given[c] for c in range(len(given))]  # whatever their order
        if not isinstance(given, str):
            weights = as_floats(given, "class_weights").detach().cpu()
        elif given != "balanced":
            raise ValueError(f"class_weights is 'balanced' or numbers, not {given!r}.")
        elif y.ndim == 2:
            zeros, ones = ((y == mark).sum(dim=0).clamp(min=1) for mark in (0, 1))
            weights = zeros / ones
        else:
            counts = y.bincount(minlength=self.outputs)
            weights = (counts.max() / counts).where(counts > 0, 1)
        extra = weights.numel() - self.outputs  # for classes that only the test has
        valid = weights.ndim == 1 and (weights > 0).all() and weights.isfinite().all()
        if not valid or extra < 0 or (extra and y.ndim == 2):
            raise ValueError(
                f"class_weights needs a number above 0 for each of the {self.outputs} "
                f"classes, not {given!r}."
            )
        return weights if y.ndim == 2 else weights / weights[y].mean()


def require_rows(output: Any, rows: int, each: str) -> None:
    shape = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
    if isinstance(shape, str) or len(shape) > 2 or shape[:1] != (rows,):
        raise ValueError(
            f"The model must give one row per {each}, of shape ({rows}, columns), not "
            f"{shape}."
        )


def _read(labels: Tensor, task: str) -> Tensor:
    if task not in objectives.OBJECTIVES:
        raise ValueError(
            f"task must be in {list(objectives.OBJECTIVES)}, not {task!r}."
        )
    if labels.ndim > 2 or not labels.numel() or labels.isinf().any():
        raise ValueError(
            "A label is a number or a row of them, finite or NaN for none. These have "
            f"shape {tuple(labels.shape)}, with {int(labels.isinf().sum())} infinite."
        )
    y = labels.reshape(len(labels), -1)
    if task != "classification":
        y = y.double()
        if task == "multilabel" and len(odd := y[(y != 0) & (y != 1) & ~y.isnan()]):
            raise ValueError(
                f"With task='multilabel', labels are 0, 1 or NaN, not {odd[0]:g}."
            )
        return y
    if y.shape[1] > 1:
        raise ValueError(
            f"The labels have {y.shape[1]} columns. Pass task='multilabel' for 0s and "
            "1s, or task='regression' for amounts. One-hot classes need argmax(1)."
        )
    if y.is_floating_point():
        raise TypeError(f"Floats as labels need task='regression'. {NUMBER_THEM}")
    return y[:, 0].long()


def _mean_and_spread(y: Tensor) -> Tensor:
    mean = y.nanmean(dim=0)
    spread = (y - mean).square().nanmean(dim=0).sqrt()
    return torch.stack([mean, spread.where(spread > 1e-12 * mean.abs(), 1)])
