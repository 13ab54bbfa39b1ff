"""Labels of whole graphs, learned in shuffled batches."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import ConcatDataset

from gnnbook.backend.checks import require_positive
from gnnbook.extensions.batching import Batch, GraphClassifier, Sample, collate
from gnnbook.models import LinearLayer
from gnnbook.tasks.inputs import placed, warn_of_scale
from gnnbook.training import stopping
from gnnbook.training.loop import adam, first_parameter
from gnnbook.training.runs import Run
from gnnbook.training.targets import NUMBER_THEM, Target, Task

_SCALE_ALL = (
    "Standardize all graphs alike: fit sklearn's StandardScaler() to collate(train).x, "
    "and transform each x with it."
)


def train_graphs(
    model: nn.Module,
    train: Sequence[Sample],
    val: Sequence[Sample] = (),
    test: Sequence[Sample] = (),
    *,
    task: Task = "classification",
    class_weights: Any = None,
    seed: int | None = None,
    epochs: int = 200,
    batch_size: int = 256,
    lr: float = 0.01,
    weight_decay: float = 5e-4,
    one_cycle: bool = False,
    progress: bool = True,
) -> Run:
    """Train a model, in place, on the labels of whole graphs (chapter 16).

    An epoch goes through the training graphs once, in shuffled batches. If there are
    validation graphs, the model ends with the weights that had their lowest loss. The
    result's ``logits`` are those of ``train``, ``val`` and ``test``, in that order.

    Args:
        model: Any module for which ``model(batch)`` gives one row per graph, such as a
            :class:`GraphClassifier`.
        train: Triples of ``(graph, x, label)``. A label is a class counted from 0, an
            amount, or a row of amounts or of 0s and 1s, with NaN for an unknown one.
        val: Those that choose the epoch.
        test: Those that are only scored.
        task: As for :func:`train`, and so are ``class_weights``, ``seed``, ``lr``,
            ``weight_decay`` and ``progress``.
        epochs: The number of epochs.
        batch_size: The graphs in one step. A last graph that would be alone, which
            batch normalization cannot use, joins the batch before it.
        one_cycle: Whether the learning rate rises to ``lr`` and then falls to almost
            0, which lets the noise of small batches die down.
    """
    require_positive(batch_size=batch_size)
    given = {"train": train, "val": val, "test": test}
    parameter, labels = first_parameter(model), _labels(given)
    rows = torch.arange(len(labels)).split([len(train), len(val), len(test)])
    parts = dict(zip(given, rows, strict=True))
    optimizer, gain = adam(model, lr, weight_decay), 1.0
    summed = isinstance(model, GraphClassifier) and model.how == "sum"
    if task == "regression" and summed and isinstance(model.head, LinearLayer):
        optimizer, gain = _tamed(model, train, lr, weight_decay)
    target = Target(model, labels, parts, task, class_weights, gain)
    if task == "classification" and labels.min() < 0:
        raise ValueError(
            f"One of the labels is {int(labels.min())}. Classes count from 0, and -1 "
            f"means no label, which every graph needs. {NUMBER_THEM}"
        )
    samples = ConcatDataset[Sample](given.values())  # type: ignore[arg-type]

    def cut(rows: Tensor) -> list[tuple[Batch, Tensor]]:
        return [(batch_of(piece), piece) for piece in _pieces(rows, batch_size)]

    def batch_of(rows: Tensor) -> Batch:
        batch = collate(samples[n] for n in rows.tolist())
        graph, x = placed(batch.graph, batch.x, parameter)
        return Batch(graph, x, target.y[rows], batch.owner.to(x.device))

    def outputs(*batches: tuple[Batch, Tensor]) -> Tensor:
        each = [target.checked(model(b), len(b), "graph") for b, _ in batches]
        return torch.cat(each)

    ready = {name: cut(rows) for name, rows in parts.items()}

    def shuffled() -> Iterator[tuple[Batch, Tensor]]:
        while True:
            alone = len(ready["train"]) == 1
            yield from ready["train"] if alone else cut(torch.randperm(len(train)))

    stream = shuffled()
    return target.fit(
        lambda: outputs(*ready["train"], *ready["val"], *ready["test"]),
        optimizer,
        stopping.lowest_loss(None) if len(val) else stopping.last_epoch,
        next_batch=lambda: (outputs(drawn := next(stream)), drawn[1]),
        predict_watched=lambda: outputs(*ready["train"], *ready["val"]),
        epochs=epochs,
        steps=len(ready["train"]),
        one_cycle=one_cycle,
        seed=seed,
        progress=progress,
    )


def _tamed(
    model: Any, train: Sequence[Sample], lr: float, weight_decay: float
) -> tuple[torch.optim.Adam, float]:
    """A sum over n nodes makes the output, and each step's change of it, n times too
    large for amounts. Returns that gain, and an optimizer whose last bias keeps up."""
    gain = max(fmean(train[n][0].num_nodes for n in range(len(train))), 1)
    rest = [p for p in model.parameters() if p is not model.head.bias]
    optimizer = adam(model, lr, weight_decay, penalized=rest)
    optimizer.param_groups[1]["lr"] *= gain
    return optimizer, gain


def _pieces(rows: Tensor, size: int) -> Sequence[Tensor]:
    cuts = range(size, len(rows) - (size > 1), size)
    return rows.tensor_split([*cuts]) if len(rows) else []


def _labels(given: dict[str, Sequence[Sample]]) -> Tensor:
    """Check all samples now, so that an error can count as the user's list does."""
    if not len(given["train"]):
        raise ValueError("train is empty. Give at least one graph to learn from.")
    labels = []
    for name in (name for name in given if len(given[name])):
        try:
            batch = collate(given[name][n] for n in range(len(given[name])))
        except (TypeError, ValueError) as error:
            raise type(error)(f"In {name}: {error}") from None
        if name == "train":
            warn_of_scale(batch.x, _SCALE_ALL)
        if len(blank := batch.y.isnan().view(len(batch), -1).all(dim=1).nonzero()):
            raise ValueError(
                f"In {name}: Sample {int(blank[0])} has only NaN as label."
            )
        labels.append(batch.y.cpu())
        if batch.y.shape[1:] != labels[0].shape[1:]:
            raise ValueError(f"The labels of train and {name} differ in shape.")
    return torch.cat(labels)
