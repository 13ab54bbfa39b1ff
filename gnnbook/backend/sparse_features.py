"""Features that are dense, coalesced COO or CSR, each used in the layout it has.

``torch.compile`` cannot trace sparse tensors, so their functions run uncompiled.
"""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn import functional as F

from gnnbook.backend.pattern import Pattern
from gnnbook.backend.products import Matrix
from gnnbook.backend.reductions import at_least_single
from gnnbook.backend.tracing import is_traced, uncompiled

# Features keep their indices from epoch to epoch, and through dropout. Each pattern
# lives as long as the storage of the indices that it was copied from.
_patterns: WeakKeyDictionary[Any, dict[Any, tuple[Pattern, Tensor]]] = (
    WeakKeyDictionary()
)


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
    return Matrix(_pattern_of(x), x.values().to(at_least_single(x.dtype))).times(weight)


def _pattern_of(x: Tensor) -> Pattern:
    """Comparing the indices with those of the last call is faster than reading them."""
    rows, columns = x.indices() if x.is_sparse else (x.crow_indices(), x.col_indices())
    cache = {} if is_traced() else _patterns.setdefault(columns.untyped_storage(), {})
    if known := cache.get((x.layout, x.shape)):
        pattern, old_rows = known
        if pattern.columns.equal(columns.long()) and old_rows.equal(rows.long()):
            return pattern
    each = given = rows.to(torch.long, copy=True)
    if not x.is_sparse:
        each = torch.repeat_interleave(given.diff(), output_size=len(columns))
    pattern = Pattern(each, columns.to(torch.long, copy=True), *x.shape)
    cache[x.layout, x.shape] = pattern, given
    return pattern
