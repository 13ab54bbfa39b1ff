"""The scale on which amounts are learned, and the way back from it.

A target has the ``shift`` and ``scale`` that standardize its training labels. On the
log scale it also has the ``offset`` that is added first, and training's ``highest``
amount. Format 2 has that as ``largest``, and never predicts more.
"""

from typing import Any

import numpy as np
from scipy.stats import skew
from torch import Tensor

from gnnbook.tables.reading.table import Array

_SKEWED = 1.5  # an exponential distribution has 2


def is_skewed(values: Array) -> bool:
    """Whether amounts have a long tail, which their logarithms mostly lack."""
    if values.min() < 0 or len(np.unique(values)) < 10:
        return False
    logs = np.log(values + offset_for(values))
    return bool(skew(values / values.max()) > max(_SKEWED, 2 * abs(skew(logs))))


def offset_for(values: Array) -> float:
    """What keeps a zero's logarithm finite, in any unit: 1, if these are counts."""
    positive = values[values > 0]
    return 0.0 if values.all() else float(positive.min()) if len(positive) else 1.0


def fit_scale(y: Array, parts: Array, scale: Any, notes: Any) -> tuple[Any, Array]:
    """The target's entries, and the standardized labels. Test labels have no say."""
    train, found = parts == "train", {}
    seen = y[train | (parts == "val"), 0]
    if scale == "log" and seen.min() < 0:
        cause = f"--scale log needs labels of 0 or more, but one is {seen.min():g}"
        raise ValueError(f"{cause}. If that means unknown, pass it to --missing.")
    if scale == "log" or (not scale and seen.min() >= 0 and is_skewed(y[train, 0])):
        found = {"offset": offset_for(seen), "highest": float(y[train].max())}
        # A test label without a logarithm is scored as the smallest of the others.
        y = np.log(np.where(y + found["offset"] <= 0, seen.min(), y) + found["offset"])
        text = "Skewed amounts, learned on a log scale. --scale linear turns that off."
        notes += [text] * (not scale)
    found |= {"shift": y[train].mean(), "scale": y[train].std() or 1.0}
    return found, (y - found["shift"]) / found["scale"]


def is_log(target: dict[str, Any]) -> bool:
    return "offset" in target


def decode(target: dict[str, Any], output: Tensor) -> Array:
    values: Array = output[:, 0].double().numpy() * target["scale"] + target["shift"]
    if is_log(target):
        values = np.exp(values.clip(max=300)) - target["offset"]  # its square is finite
        values = values.clip(0, target.get("largest"))
    return values
