"""Sparse products and their gradients.

None builds a tensor of size edges × width, unless it is traced. Three findings on CPUs
shape the code. ``embedding_bag`` is the fastest way to sum gathered rows. A fresh large
tensor costs more than a pass over an old one, so work is done in place. And a backward
pass should sum over the transposed pattern, not scatter.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, cast

import torch
from torch import Tensor

from gnnbook.backend.pattern import Pattern
from gnnbook.backend.reductions import reduce_rows
from gnnbook.backend.tracing import is_traced, remember, storable

_CHUNK = 2**19  # numbers gathered at a time: few enough to stay in the CPU's cache


class Matrix:
    """A sparse matrix with weights (E,), or K of them with weights (E, K)."""

    def __init__(self, pattern: Pattern, weights: Tensor) -> None:
        self.pattern, self.weights = pattern, storable(weights)
        self._cache: dict[Hashable, Any] = {}

    def times(self, x: Tensor) -> Tensor:
        """The product with x (N, ...), or head by head with x (N, K, F)."""
        pattern, weights = self.pattern, self.weights
        if x.dtype != weights.dtype:
            return self.times(x.to(weights.dtype)).to(x.dtype)
        if is_traced():
            weights = weights.reshape(*weights.shape, *[1] * (x.ndim - weights.ndim))
            sent = weights * x.index_select(0, pattern.columns)
            return reduce_rows(sent, pattern.rows, pattern.size, "sum")
        if x.ndim != weights.ndim + 1:
            return self.times(_as_table(x)).view(pattern.size, *x.shape[1:])
        if not (weights.requires_grad or x.requires_grad):
            return _multiply(pattern, weights, x)
        return cast(Tensor, _Product.apply(self, weights, x))

    def transposed(self) -> Matrix:
        """Kept for the next backward pass, unless the weights are being learned."""

        def transpose() -> Matrix:
            pattern, order = self.pattern.transposed()
            return Matrix(pattern, self.weights.index_select(0, order))

        cache = {} if self.weights.requires_grad else self._cache
        return remember(cache, "transposed", transpose)


def entry_dots(pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
    """left[i] · right[j] for each entry (i, j): two of (N, ..., F) to (E, ...)."""
    if is_traced():
        return (left[pattern.rows] * right[pattern.columns]).sum(dim=-1)
    return cast(Tensor, _EntryDots.apply(pattern, left, right))


def row_sums(pattern: Pattern, values: Tensor) -> Tensor:
    """The sum over each row's entries: (E, ...) to (N, ...)."""
    if is_traced():
        return reduce_rows(values, pattern.rows, pattern.size, "sum")
    sums = cast(Tensor, _RowSums.apply(pattern, _as_table(values)))
    return sums.view(pattern.size, *values.shape[1:])


def gather(table: Tensor, index: Tensor) -> Tensor:
    """table[index] for a table (N, K). A single column is much faster as a vector."""
    if table.shape[1] != 1 or table.requires_grad or is_traced():
        return table.contiguous().index_select(0, index)
    out = table.new_empty(len(index), 1)  # not a view, so callers may write to it
    torch.index_select(table[:, 0].contiguous(), 0, index, out=out[:, 0])
    return out


def _block_diagonal(rows: Tensor) -> Tensor:
    """(K, F) to (K, KF), in which each head's row meets only that head's columns."""
    eye = torch.eye(len(rows), dtype=rows.dtype, device=rows.device)
    return (eye[:, :, None] * rows).flatten(1)


def _as_table(values: Tensor) -> Tensor:
    return values.reshape(len(values), values.shape[1:].numel())


def lacks_bags(tensor: Tensor) -> bool:
    return tensor.is_mps and torch.__version__ < "2.10"


def _bags(
    starts: Tensor, index: Tensor, table: Tensor, weights: Tensor | None = None
) -> Tensor:
    """The sum of table[index] from each of the starts to the next."""
    if not table.numel() or not index.numel():
        return table.new_zeros(len(starts), table.shape[1])
    table, weights = _bare(table), None if weights is None else _bare(weights)
    if lacks_bags(table):
        bag = torch.searchsorted(starts, torch.arange(len(index)).to(index), right=True)
        sent = table[index] if weights is None else weights[:, None] * table[index]
        return reduce_rows(sent, bag - 1, len(starts), "sum")
    return torch.embedding_bag(table, index, starts, per_sample_weights=weights)[0]


def _bare(tensor: Tensor) -> Tensor:
    """Detached, or ``embedding_bag`` would prepare a gradient of its own."""
    return (tensor.detach() if tensor.requires_grad else tensor).contiguous()


def _multiply(pattern: Pattern, weights: Tensor, x: Tensor) -> Tensor:
    starts, columns = pattern.row_starts, pattern.columns
    if x.ndim == 2:
        return _bags(starts, columns, x, weights)
    if weights.numel() <= _CHUNK:  # all heads at once, as one larger matrix
        spread, order = pattern.interleaved(x.shape[1])
        weights = weights.flatten().index_select(0, order)
        sums = _multiply(spread, weights, x.flatten(0, 1))
        return sums.resize_(pattern.size, *x.shape[1:])  # unlike a view, writable
    out = x.new_empty(pattern.size, *x.shape[1:])
    for k in range(x.shape[1]):
        out[:, k] = _bags(starts, columns, x[:, k], weights[:, k])
    return out


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Matrix, weights: Tensor, x: Tensor) -> Tensor:
        pattern, learned = matrix.pattern, ctx.needs_input_grad[1]
        # Saved tensors are freed as soon as they have served, and attributes are not.
        ctx.pattern, ctx.matrix = pattern, None if learned else matrix
        ctx.save_for_backward(*((weights, x) if learned else ()))
        return _multiply(pattern, weights, x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        if ctx.matrix is not None:
            return None, None, ctx.matrix.transposed().times(grad)
        (weights, x), for_x = ctx.saved_tensors, ctx.needs_input_grad[2]
        # x first: its reordered copy of the weights is freed before the dots are made.
        grad_x = (
            Matrix(ctx.pattern, weights).transposed().times(grad) if for_x else None
        )
        return None, entry_dots(ctx.pattern, grad, x), grad_x


class _EntryDots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(left, right)
        heads, width = left.shape[1:-1], left.shape[-1]
        # A product adds up short rows faster than sum does.
        adder = _block_diagonal(left.new_ones(heads.numel(), width)).T
        left, right = left.flatten(1).contiguous(), right.flatten(1).contiguous()
        dots = left.new_empty(len(pattern), *heads)
        step = 1 + _CHUNK // max(left.shape[1], 1)
        for start in range(0, len(pattern), step):
            part = slice(start, start + step)
            products = left.index_select(0, pattern.rows[part])
            products *= right.index_select(0, pattern.columns[part])
            torch.mm(products, adder, out=_as_table(dots)[part])
        return dots

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        left, right = ctx.saved_tensors
        matrix = Matrix(ctx.pattern, grad)
        return None, matrix.times(right), matrix.transposed().times(left)


class _RowSums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, values: Tensor) -> Tensor:
        ctx.rows, every = pattern.rows, torch.arange(len(pattern), device=values.device)
        return _bags(pattern.row_starts, every, values)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return None, grad.index_select(0, ctx.rows)
