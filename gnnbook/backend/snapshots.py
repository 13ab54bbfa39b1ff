"""Copy the numbers that go into a graph, and notice if learning leaves them behind."""

import torch
from torch import Tensor

from gnnbook.backend.tracing import is_traced


def snapshot(values: Tensor) -> Tensor:
    """A copy, whose backward pass fails if the parameter behind it has changed."""
    copy = values.clone()
    if is_traced() or copy.grad_fn is None or (source := _nearest_leaf(copy)) is None:
        return copy
    then = source.detach().clone()  # fused Adam would not bump a version counter

    def require_unchanged(_: object) -> None:
        if not torch.allclose(source, then, rtol=0, atol=0, equal_nan=True):
            raise RuntimeError(
                "This graph holds a copy of learned values that have changed since, so "
                "training would go nowhere. Call graph.with_weights(w), or the "
                "constructor, on every forward pass, and not once before the loop."
            )

    copy.grad_fn.register_prehook(require_unchanged)
    return copy


def _nearest_leaf(tensor: Tensor) -> Tensor | None:
    steps = [tensor.grad_fn]
    for step in steps:
        leaf = getattr(step, "variable", None)
        if isinstance(leaf, Tensor) and leaf.layout == torch.strided:
            return leaf
        steps += [s for s, _ in getattr(step, "next_functions", ()) if s not in steps]
    return None
