"""Where a sparse matrix has entries. Nothing here knows about graphs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from gnnbook.backend.tracing import remember, storable


class Pattern:
    """The entries of a matrix of ``size`` rows and ``width`` columns, row by row."""

    def __init__(self, rows: Tensor, columns: Tensor, size: int, width: int) -> None:
        self.rows, self.columns = storable(rows), storable(columns)
        self.size, self.width = size, width
        counts = rows.new_zeros(size).scatter_add(0, rows, torch.ones_like(rows))
        self.counts, self.row_starts = counts, storable(counts.cumsum(0) - counts)
        self._cache: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return self.columns.shape[0]

    def stacked(self, copies: int) -> tuple[Tensor, Tensor]:
        """The row starts and columns of K copies, one below the other, in which copy k
        has column jK + k for column j."""

        def stack() -> tuple[Tensor, Tensor]:
            k = torch.arange(copies, device=self.columns.device)[:, None]
            starts, columns = self.row_starts + k * len(self), self.columns * copies + k
            return storable(starts.flatten()), storable(columns.flatten())

        return remember(self._cache, copies, stack)

    def transposed(self) -> tuple[Pattern, Tensor]:
        """The transpose's pattern, and which of our entries each of its entries is."""
        return remember(self._cache, "transposed", self._transpose)

    def _transpose(self) -> tuple[Pattern, Tensor]:
        rows, order = self.columns.sort(stable=True)
        columns = self.rows.index_select(0, order)
        if torch.equal(rows, self.rows) and torch.equal(columns, self.columns):
            rows, columns = self.rows, self.columns  # symmetric: hold one copy
        return Pattern(rows, columns, self.width, self.size), storable(order)


class SquarePattern(Pattern):
    """A square matrix's entries, sorted by row and then by column."""

    def __init__(
        self, rows: Tensor, columns: Tensor, size: int, gaps: Tensor | None = None
    ) -> None:
        super().__init__(rows, columns, size, size)
        if gaps is None:  # found now, because a tracer could not count them
            loops = rows.new_zeros(size).scatter_add(0, rows, (rows == columns).long())
            gaps = (loops == 0).nonzero()[:, 0]
        self.gaps = storable(gaps)  # the rows without a diagonal entry

    @classmethod
    def block_diagonal(
        cls, blocks: Sequence[SquarePattern]
    ) -> tuple[SquarePattern, Tensor]:
        """The blocks in one pattern, and the block of each of its rows."""
        rows = torch.cat([block.rows for block in blocks])
        columns = torch.cat([block.columns for block in blocks])
        sizes = rows.new_tensor([block.size for block in blocks])
        counts = rows.new_tensor([block.rows.shape[0] for block in blocks])
        shift = (sizes.cumsum(0) - sizes).repeat_interleave(counts)
        owner = torch.repeat_interleave(sizes)
        return cls(rows + shift, columns + shift, len(owner)), owner

    def codes(self) -> Tensor:
        """One number for each entry, in rising order."""
        return self.rows * self.size + self.columns

    def with_diagonal(self) -> tuple[SquarePattern, Tensor]:
        """The pattern with a full diagonal, and where our entries are in it."""
        return remember(self._cache, "with diagonal", self._fill_gaps)

    def _fill_gaps(self) -> tuple[SquarePattern, Tensor]:
        is_gap = torch.zeros_like(self.counts).index_fill(0, self.gaps, 1)
        # An entry moves on by the new ones in earlier rows, and in its own to its left.
        earlier = F.pad(is_gap.cumsum(0), (1, 0))
        places = earlier.index_select(0, self.rows + (self.columns > self.rows))
        places = places + torch.arange(len(self), device=places.device)
        total = len(self) + len(self.gaps)
        rows = torch.repeat_interleave(self.counts + is_gap, output_size=total)
        columns = rows.index_copy(0, places, self.columns)
        return SquarePattern(rows, columns, self.size, self.gaps[:0]), storable(places)
