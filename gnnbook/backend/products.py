"""Sparse products and their gradients.

None builds a tensor of size edges × width, unless it is traced or on Apple's MPS. Three
findings on CPUs shape the code. ``embedding_bag`` is the fastest way to sum gathered
rows, and ``sampled_addmm`` to take their dot products. And a backward pass should sum
over the transposed pattern, not scatter.
"""

from __future__ import annotations

import warnings
from collections.abc import Hashable
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import functional as F

from gnnbook.backend.pattern import Pattern
from gnnbook.backend.reductions import at_least_single, reduce_rows
from gnnbook.backend.tracing import is_traced, remember, storable

_FEW = 2**19  # edges × heads, up to which one call for all heads pays for its index

# torch says once that CSR is in beta, and 2.11 that sparse tensors go unchecked.
with warnings.catch_warnings(action="ignore"):
    _entry = torch.zeros(2, 1, dtype=torch.long, device="cpu")
    torch.sparse_coo_tensor(_entry, torch.ones(1, device="cpu")).to_sparse_csr()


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
    """left[i] · right[j] for each entry (i, j): two of (N, [K,] F) to (E, [K])."""
    if is_traced() or lacks_kernels(left) or not (len(pattern) and left.numel()):
        return (left[pattern.rows] * right[pattern.columns]).sum(dim=-1)
    if left.ndim == 2:
        return entry_dots(pattern, left[:, None], right[:, None])[:, 0]
    return cast(Tensor, _EntryDots.apply(pattern, left, right))


def row_sums(pattern: Pattern, values: Tensor) -> Tensor:
    """The sum over each row's entries: (E, K) to (N, K)."""
    if is_traced() or (torch.is_grad_enabled() and values.requires_grad):
        return reduce_rows(values, pattern.rows, pattern.size, "sum")
    every = torch.arange(len(pattern), device=values.device)
    return _bags(pattern.row_starts, every, values)


def _as_table(values: Tensor) -> Tensor:
    return values.reshape(len(values), values.shape[1:].numel())


def lacks_kernels(tensor: Tensor) -> bool:
    """MPS has no ``sampled_addmm``, and no ``embedding_bag`` before torch 2.10."""
    return tensor.is_mps


def _bags(
    starts: Tensor, index: Tensor, table: Tensor, weights: Tensor | None = None
) -> Tensor:
    """The sum of table[index] from each of the starts to the next."""
    if not table.numel() or not index.numel():
        return table.new_zeros(len(starts), table.shape[1])
    table, weights = _bare(table), None if weights is None else _bare(weights)
    if lacks_kernels(table):
        bag = torch.searchsorted(starts, torch.arange(len(index)).to(index), right=True)
        sent = table[index] if weights is None else weights[:, None] * table[index]
        return reduce_rows(sent, bag - 1, len(starts), "sum")
    return torch.embedding_bag(table, index, starts, per_sample_weights=weights)[0]


def _bare(tensor: Tensor) -> Tensor:
    """Detached, or ``embedding_bag`` would prepare a gradient of its own."""
    return (tensor.detach() if tensor.requires_grad else tensor).contiguous()


def _head_groups(pattern: Pattern, heads: int) -> list[tuple[slice, Tensor, Tensor]]:
    """Heads that go through one call, with their row starts and columns."""
    if heads > 1 and len(pattern) * heads <= _FEW:
        return [(slice(None), *pattern.stacked(heads))]
    return [
        (slice(k, k + 1), pattern.row_starts, pattern.columns) for k in range(heads)
    ]


def _multiply(pattern: Pattern, weights: Tensor, x: Tensor) -> Tensor:
    if x.ndim == 2:
        return _bags(pattern.row_starts, pattern.columns, x, weights)
    out = x.new_empty(pattern.size, *x.shape[1:])
    for heads, starts, columns in _head_groups(pattern, x.shape[1]):
        table, by_head = x[:, heads].flatten(0, 1), out[:, heads].transpose(0, 1)
        sums = _bags(starts, columns, table, weights[:, heads].T.flatten())
        by_head.copy_(sums.view_as(by_head))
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
        dots = left.new_empty(len(pattern), left.shape[1])
        dtype = at_least_single(left.dtype)
        for heads, starts, columns in _head_groups(pattern, left.shape[1]):
            one = left[:, heads].transpose(0, 1).flatten(0, 1).to(dtype).contiguous()
            other = right[:, heads].flatten(0, 1).to(dtype).contiguous()
            entries = torch.sparse_csr_tensor(
                F.pad(starts, (0, 1), value=len(columns)),
                columns.contiguous(),
                one.new_zeros(len(columns)),
                (len(one), len(other)),
                check_invariants=False,
            )
            found = torch.sparse.sampled_addmm(entries, one, other.T, beta=0).values()
            dots[:, heads] = found.view(-1, len(pattern)).T
        return dots

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        left, right = ctx.saved_tensors
        matrix = Matrix(ctx.pattern, grad)
        return None, matrix.times(right), matrix.transposed().times(left)
