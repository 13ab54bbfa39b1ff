"""Where a sparse matrix has entries. Nothing here knows about graphs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import torch
from torch import Tensor

from gnnbook.backend.tracing import remember, storable


class Pattern:
    """The entries of a matrix of ``size`` rows and ``width`` columns, row by row."""

    def __init__(self, rows: Tensor, columns: Tensor, size: int, width: int) -> None:
        self.rows, self.columns = storable(rows), storable(columns)
        self.size, self.width = size, width
        every_row = torch.arange(size, device=rows.device)
        self.row_starts = storable(torch.searchsorted(rows, every_row))
        self._cache: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.columns)

    def interleaved(self, copies: int) -> tuple[Pattern, Tensor]:
        """K copies in one matrix, with the entries (iK + k, jK + k), and the place of
        each in a table (E, K)."""

        def interleave() -> tuple[Pattern, Tensor]:
            k = torch.arange(copies, device=self.columns.device)
            rows, order = (self.rows[:, None] * copies + k).flatten().sort(stable=True)
            columns = (self.columns[:, None] * copies + k).flatten()[order]
            sizes = self.size * copies, self.width * copies
            return Pattern(rows, columns, *sizes), storable(order)

        return remember(self._cache, copies, interleave)

    def transposed(self) -> tuple[Pattern, Tensor]:
        """The transpose's pattern, and which of our entries each of its entries is."""
        return remember(self._cache, "transposed", self._transpose)

    def _transpose(self) -> tuple[Pattern, Tensor]:
        rows, order = self.columns.sort(stable=True)
        columns = self.rows[order]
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
            gaps = rows[rows == columns].bincount(minlength=size).eq(0).nonzero()[:, 0]
        self.gaps = storable(gaps)  # the rows without a diagonal entry

    @classmethod
    def block_diagonal(cls, blocks: Sequence[SquarePattern]) -> SquarePattern:
        rows = torch.cat([block.rows for block in blocks])
        columns = torch.cat([block.columns for block in blocks])
        sizes, counts = rows.new_tensor([(b.size, b.rows.shape[0]) for b in blocks]).T
        shift = (sizes.cumsum(0) - sizes).repeat_interleave(counts)
        return cls(rows + shift, columns + shift, int(sizes.sum()))

    def codes(self) -> Tensor:
        """One number for each entry, in rising order."""
        return self.rows * self.size + self.columns

    def with_diagonal(self) -> tuple[SquarePattern, Tensor]:
        """The pattern with a full diagonal, and where our entries are in it."""
        return remember(self._cache, "with diagonal", self._fill_gaps)

    def _fill_gaps(self) -> tuple[SquarePattern, Tensor]:
        ours, new = self.codes(), self.gaps * (self.size + 1)
        places = _merged_places(ours, new)
        codes = ours.new_empty(len(ours) + len(new)).index_copy(0, places, ours)
        codes = codes.index_copy(0, _merged_places(new, ours), new)
        filled = codes // self.size, codes % self.size
        return SquarePattern(*filled, self.size, self.gaps[:0]), storable(places)


def _merged_places(ours: Tensor, others: Tensor) -> Tensor:
    """Where each of our sorted numbers stands once the others are sorted in."""
    return torch.searchsorted(others, ours) + torch.arange(
        len(ours), device=ours.device
    )
