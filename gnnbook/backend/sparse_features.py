"""Features that are dense, coalesced COO or CSR, each used in the layout it has.

``torch.compile`` cannot trace sparse tensors, so their functions run uncompiled.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn import functional as F

from gnnbook.backend.pattern import Pattern
from gnnbook.backend.products import Matrix
from gnnbook.backend.reductions import at_least_single
from gnnbook.backend.tracing import uncompiled

# Features keep their indices from epoch to epoch, and through dropout. Each pattern
# lives as long as the storage of the indices that it was copied from.
_patterns: WeakKeyDictionary[Any, Pattern] = WeakKeyDictionary()


def identity(columns: Tensor, width: int) -> Tensor:
    """X = I, sparse: each row has a 1 in its own column, or none for -1."""
    rows = (columns >= 0).nonzero().flatten()
    ends = torch.stack([rows, columns[rows]])
    ones = torch.ones(len(rows), device=rows.device)
    return torch.sparse_coo_tensor(
        ends, ones, (len(columns), width), is_coalesced=True, check_invariants=False
    )


def matmul(x: Tensor, weight: Tensor) -> Tensor:
    """``x @ weight`` for dense or sparse x, in the wider of their dtypes."""
    if x.dtype != weight.dtype:
        dtype = torch.promote_types(x.dtype, weight.dtype)
        x, weight = x.to(dtype), weight.to(dtype)
    if x.layout != torch.strided:
        return _sparse_matmul(x, weight)
    # With W laid out as nn.Linear has it, a narrow product takes half the time.
    return F.linear(x, weight.T.contiguous())


@uncompiled
def map_values(function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Sparse x with a function of its stored values."""
    values = function(x.values())
    if x.is_sparse:
        return torch.sparse_coo_tensor(
            x.indices(), values, x.shape, is_coalesced=True, check_invariants=False
        )
    return torch.sparse_csr_tensor(
        x.crow_indices(), x.col_indices(), values, x.shape, check_invariants=False
    )


@uncompiled
def _sparse_matmul(x: Tensor, weight: Tensor) -> Tensor:
    return Matrix(_Entries(x), x.values().to(at_least_single(x.dtype))).times(weight)


class _Entries(Pattern):
    """A tensor's own indices. Only a backward pass needs more, and looks it up."""

    def __init__(self, x: Tensor) -> None:
        self.size, self.width = x.shape
        if x.is_sparse:
            self.rows, self.columns = x.indices()
            every_row = torch.arange(self.size, device=x.device)
            self.row_starts = torch.searchsorted(self.rows.contiguous(), every_row)
        else:
            self.columns, self.row_starts = x.col_indices(), x.crow_indices()[:-1]

    @cached_property
    def rows(self) -> Tensor:  # type: ignore[override]
        entries = torch.arange(len(self), device=self.columns.device)
        return torch.searchsorted(self.row_starts, entries, right=True) - 1

    def transposed(self) -> tuple[Pattern, Tensor]:
        storage = self.columns.untyped_storage()
        known = _patterns.get(storage)
        if (
            known is None
            or known.width != self.width
            or not torch.equal(known.row_starts, self.row_starts.long())
            or not torch.equal(known.columns, self.columns.long())
        ):
            rows = self.rows.to(torch.long, copy=True)
            columns = self.columns.to(torch.long, copy=True)
            known = _patterns[storage] = Pattern(rows, columns, self.size, self.width)
        return known.transposed()
