"""Labels of nodes: a loss on the training nodes, and scores on the others."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from gnnbook.backend.checks import require_positive
from gnnbook.tasks.inputs import placed, warn_of_scale
from gnnbook.tasks.node_data import NodeData
from gnnbook.training import stopping
from gnnbook.training.loop import adam, first_parameter
from gnnbook.training.runs import PARTS, Run
from gnnbook.training.targets import Target, Task


def train(
    model: nn.Module,
    data: NodeData,
    *,
    task: Task = "classification",
    class_weights: Any = None,
    seed: int | None = None,
    epochs: int = 200,
    lr: float = 0.01,
    weight_decay: float = 5e-4,
    patience: int | None = None,
    progress: bool = True,
    on_epoch: Callable[[int], object] | None = None,
) -> Run:
    """Train a model, in place, on the labels of nodes (chapter 7).

    An epoch is one step of Adam on the whole graph, with a loss that counts only the
    training nodes. If there are validation nodes, the model ends with the weights that
    had the lowest validation loss. Test labels are used once, for the final score. The
    model is left in evaluation mode; after an error, it is left as it was.

    Args:
        model: Any module for which ``model(x, graph)`` gives one row per node. The
            data follows it to its device and dtype.
        data: The graph, features, labels and split.
        task: ``"classification"`` for one class per node, ``"multilabel"`` for rows
            of 0s and 1s, or ``"regression"`` for amounts. These are standardized by
            the training labels, so the model's last layer must be linear. The model
            then answers in their own unit.
        class_weights: How much each class counts in the loss or, with several labels,
            each column's 1s against its 0s. ``"balanced"`` makes a rare one count as
            much in all as a common one.
        seed: With a seed, training starts afresh: the seed draws new weights (through
            each layer's ``reset_parameters``) and the dropout, so on one CPU the same
            seed gives the same result. A parameter that none of them draws gets a
            warning. Without a seed, training goes on from the present weights. Frozen
            parameters stay either way, and so do a frozen block's statistics.
        epochs: The most epochs to run.
        lr: The learning rate.
        weight_decay: The strength of the L2 penalty, on all parameters.
        patience: Stop after this many epochs without a lower validation loss.
        progress: Whether a run shows a progress bar once it has taken three seconds.
        on_epoch: Called with the epoch's number after each epoch, with dropout and
            gradients off.
    """
    _check_arguments(model, data, patience)
    warn_of_scale(data.x)
    return train_until(
        stopping.lowest_loss(patience) if len(data.val) else stopping.last_epoch,
        model,
        data,
        adam(model, lr, weight_decay),
        task,
        class_weights,
        epochs=epochs,
        seed=seed,
        progress=progress,
        on_epoch=on_epoch,
    )


def train_until(
    rule: stopping.Rule,
    model: nn.Module,
    data: NodeData,
    optimizer: torch.optim.Optimizer,
    task: Task = "classification",
    class_weights: Any = None,
    **settings: Any,
) -> Run:
    """``train`` with any stopping rule and optimizer."""
    if not len(data.train):
        raise ValueError(
            "There is no labelled node to train on. Put at least one in train."
        )
    y = data.y
    if task != "classification" and not y.is_floating_point() and (y < 0).any():
        raise ValueError(
            "Among integer labels, -1 means no label, but here it could be a value. "
            "Give NodeData floats, with NaN for no label."
        )
    parts = {name: getattr(data, name) for name in PARTS}
    target = Target(model, y, parts, task, class_weights)
    graph, x = placed(data.graph, data.x, first_parameter(model))
    return target.fit(
        lambda: target.checked(model(x, graph), len(y), "node"),
        optimizer,
        rule,
        **settings,
    )


def _check_arguments(model: nn.Module, data: NodeData, patience: int | None) -> None:
    if not isinstance(model, nn.Module) or not isinstance(data, NodeData):
        raise TypeError(
            f"train needs a model and a NodeData, not {type(model).__name__} and "
            f"{type(data).__name__}. Call train(model, NodeData(graph, x, y))."
        )
    first_parameter(model)
    require_positive(patience=1 if patience is None else patience)
    if patience is not None and not len(data.val):
        raise ValueError(
            "patience needs validation nodes. Give NodeData some with val=..., or use "
            "data.split(train, val)."
        )
