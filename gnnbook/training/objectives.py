"""A loss and some scores for each kind of label. NaN marks a label that is unknown."""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

Score = Callable[[Tensor, Tensor], float]


class Objective(NamedTuple):
    metric: str
    loss: Callable[[Tensor, Tensor], Tensor]
    score: Score  # higher is better, and 1 is perfect
    at_the_end: Mapping[str, Score] = {}


def weighted_cross_entropy(logits: Tensor, y: Tensor, weights: Tensor) -> Tensor:
    """Not divided by the weights at hand, which would cancel in a small batch."""
    return (weights[y] * F.cross_entropy(logits, y, reduction="none")).mean()


def squared_error(output: Tensor, y: Tensor, spread: Tensor | float = 1) -> Tensor:
    return _known_mean(((output - y.nan_to_num()) / spread).square(), y)


def binary_loss(logits: Tensor, y: Tensor, weights: Tensor | None = None) -> Tensor:
    each = F.binary_cross_entropy_with_logits(
        logits.to(y.dtype), y.nan_to_num(), reduction="none", pos_weight=weights
    )
    return _known_mean(each, y)


def _known_mean(losses: Tensor, y: Tensor) -> Tensor:
    return losses.masked_fill(y.isnan(), 0).sum() / (~y.isnan()).sum().clamp(min=1)


def _accuracy(logits: Tensor, y: Tensor) -> float:
    return int((logits.argmax(dim=1) == y).sum()) / len(y)


def _r2(output: Tensor, y: Tensor) -> float:
    """Each column counts alone, or the one with the largest unit would decide."""
    error = (output - y).square().nanmean(dim=0)
    spread = (y - y.nanmean(dim=0)).square().nanmean(dim=0)
    varies = y.nan_to_num(-torch.inf).amax(dim=0) > y.nan_to_num(torch.inf).amin(dim=0)
    each = (1 - error / spread).where(varies, error == 0)
    return each[~y.isnan().all(dim=0)].mean().item()


def _rmse(output: Tensor, y: Tensor) -> float:
    return (output - y).square().nanmean(dim=0).sqrt().nanmean().item()


def _mae(output: Tensor, y: Tensor) -> float:
    return (output - y).abs().nanmean(dim=0).nanmean().item()


def _micro_f1(logits: Tensor, y: Tensor) -> float:
    chosen, true = (logits > 0) & ~y.isnan(), y > 0
    return 2 * int((chosen & true).sum()) / max(int(chosen.sum() + true.sum()), 1)


def _macro_f1(logits: Tensor, y: Tensor) -> float:
    """The mean over the classes that occur or are predicted, however rare they are."""
    if y.ndim == 2:
        known = ~y.isnan().all(dim=0)
        return fmean(map(_micro_f1, logits.T[known], y.T[known]))
    chosen = logits.argmax(dim=1)
    occurring = torch.cat([chosen, y]).unique()
    return fmean(_micro_f1(chosen == c, y == c) for c in occurring)


def _auc(logits: Tensor, y: Tensor) -> float:
    """The chance that a node of class 1 is ranked above one of class 0. Scikit-learn
    gives the same, but its checks would take longer than a small network's epoch."""
    scores = logits[:, 1] - logits[:, 0]
    ones, zeros = scores[y == 1], scores[y == 0].sort().values
    twice = torch.searchsorted(zeros, ones) + torch.searchsorted(
        zeros, ones, right=True
    )
    return int(twice.sum()) / (2 * len(ones) * len(zeros)) if twice.any() else 0.0


RANKING = Objective("auc", F.cross_entropy, _auc)  # for two classes
LIKELIHOOD = Objective(
    "likelihood",
    F.cross_entropy,
    lambda *pair: F.cross_entropy(*pair).neg().exp().item(),
)

_F1 = {"macro_f1": _macro_f1}
OBJECTIVES = {
    "classification": Objective("accuracy", F.cross_entropy, _accuracy, _F1),
    "regression": Objective("r2", squared_error, _r2, {"rmse": _rmse, "mae": _mae}),
    "multilabel": Objective("micro_f1", binary_loss, _micro_f1, _F1),
}
