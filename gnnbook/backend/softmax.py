"""The softmax within each row of a sparse matrix, and its gradient."""

import math
from typing import Any, cast

import torch
from torch import Tensor

from gnnbook.backend.pattern import Pattern
from gnnbook.backend.products import row_sums
from gnnbook.backend.reductions import at_least_single
from gnnbook.backend.tracing import is_traced


def row_softmax(pattern: Pattern, scores: Tensor) -> Tensor:
    """For scores (E,) or (E, K), in float32 at least. A row of −inf gives zeros."""
    if scores.ndim == 1:
        return row_softmax(pattern, scores[:, None])[:, 0]
    return cast(
        Tensor, _Softmax.apply(pattern, scores.to(at_least_single(scores.dtype)))
    )


def _cannot_overflow(scores: Tensor) -> bool:
    """On a CPU, looking is far cheaper than finding each row's maximum. Another device
    would have to stop and report."""
    if not (scores.is_cpu and scores.numel()):
        return False
    safe = math.log(torch.finfo(scores.dtype).max) / 4
    return bool(torch.stack(scores.aminmax()).abs().max() < safe)


class _Softmax(torch.autograd.Function):
    """Written by hand so that only the result is kept for the backward pass."""

    @staticmethod
    def forward(ctx: Any, pattern: Pattern, scores: Tensor) -> Tensor:
        rows, limits = pattern.rows, torch.finfo(scores.dtype)
        if _cannot_overflow(scores):
            shares = scores.exp()
        else:
            top = scores.new_full((pattern.size, scores.shape[1]), limits.min)
            top.scatter_reduce_(0, rows[:, None].expand_as(scores), scores, "amax")
            shares = top.index_select(0, rows).neg_().add_(scores).exp_()
        shares /= row_sums(pattern, shares).clamp(min=limits.tiny).index_select(0, rows)
        ctx.pattern = pattern
        ctx.save_for_backward(shares)
        return shares

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (shares,) = ctx.saved_tensors
        gain = shares * grad
        expected = row_sums(ctx.pattern, gain).index_select(0, ctx.pattern.rows)
        if is_traced():
            return None, gain - shares * expected
        return None, gain.addcmul_(shares, expected, value=-1)
