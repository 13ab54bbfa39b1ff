"""Say what is wrong with an argument."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar, cast

import numpy as np
import torch
from torch import Tensor

from gnnbook.backend.tracing import is_traced, uncompiled

P = ParamSpec("P")
R = TypeVar("R", covariant=True)

DENSIFY = "Make x dense with x.to_dense(), or with x.toarray() if it is SciPy's."
_BATCHES = (
    "If x is a batch (B, N, F) on one graph, take its members one by one, as in "
    "torch.stack([model(one, graph) for one in x])."
)


class NotFiniteError(ValueError):
    """NaN or infinity turned up. In mid-training, that means the run has diverged."""


class Checked(Protocol[P, R]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def unchecked(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def checked_by(
    check: Callable[..., tuple[Any, ...]],
) -> Callable[[Callable[P, R]], Checked[P, R]]:
    """Pass a step's arguments through ``check``, which returns them ready for use.

    A layer has checked its input at the door, and calls ``step.unchecked``.
    """

    def decorate(step: Callable[..., R]) -> Any:
        @wraps(step)
        def checking(*args: Any, **kwargs: Any) -> R:
            return step(*check(*args, **kwargs))

        cast(Any, checking).unchecked = step
        return checking

    return decorate


def require_positive(**counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} must be an integer of 1 or more, not {count!r}.")


def require_rates(**rates: float) -> None:
    for name, rate in rates.items():
        if not 0 <= rate <= 1:
            raise ValueError(f"{name} must be between 0 and 1, not {rate!r}.")


def require_rows(x: Tensor, count: int) -> None:
    if x.shape[:1] != (count,):
        raise ValueError(
            f"x has shape {tuple(x.shape)}, but the graph has {count} nodes. "
            + (
                _BATCHES
                if x.ndim > 2 and x.shape[1] == count
                else "Give one row per node, in the order of graph.nodes. If some "
                "nodes have no edges, list all nodes with "
                "Graph.from_edges(pairs, nodes=...)."
            )
        )


def require_columns(x: Tensor, count: int | None) -> None:
    """One row per node, and that many columns if there is a count."""
    if x.ndim == 2 and count in (None, x.shape[1]):
        return
    mend = "Build the layer or model with in_features=x.shape[1]."
    if x.ndim < 2:
        mend = "Make a single feature a column, with x.reshape(-1, 1) for a tensor and "
        mend += "otherwise numpy.reshape(x, (-1, 1)). It needs in_features=1."
    elif x.ndim > 2:
        mend = f"Give each node one row with x.reshape(len(x), -1). {_BATCHES}"
    need = f"the layer expects {count} feature columns" if count else "must be (N, F)"
    raise ValueError(f"x has shape {tuple(x.shape)}, but {need}. {mend}")


def require_finite(x: Tensor, nodes: Sequence[Hashable] | None) -> None:
    if place := first_non_finite(x):
        node = "" if nodes is None else f" (node {nodes[place[0]]!r})"
        first = "" if x.layout == torch.strided else f" {DENSIFY}"
        raise NotFiniteError(
            f"The features hold NaN or infinity, first at x{place}{node}.{first} Fill "
            "in missing values, for example with zeros: x.nan_to_num(0, 0, 0) for a "
            "tensor, and otherwise numpy.nan_to_num(x, posinf=0, neginf=0)."
        )


def first_non_finite(values: Tensor) -> list[int] | None:
    """The index of the first NaN or infinity, if any, and if values can be read."""
    if is_traced():
        return None
    if values.layout != torch.strided:
        return _first_stored_non_finite(values)
    if math.isfinite(values.detach().sum().item()):  # one pass settles the usual case
        return None
    places = (~values.isfinite()).nonzero()
    return places[0].tolist() if len(places) else None


@uncompiled
def _first_stored_non_finite(sparse: Tensor) -> list[int] | None:
    if not first_non_finite(sparse.values()):
        return None
    entries = sparse.to_sparse_coo().coalesce()
    places = entries.indices()[:, ~entries.values().isfinite()]
    return [int(index) for index in places[:, 0]]
