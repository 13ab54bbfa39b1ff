"""A Minesweeper board, and where models of growing depth expect its mines."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon, Rectangle
from matplotlib.path import Path

from gnnbook.plot import style
from gnnbook.plot.embedded import Explorable
from gnnbook.plot.matrices import matrix

_LONGEST_SIDE = 20
_FLAG = np.array([(0.2, 1), (1, 1), (1, 0.2)])  # a corner of a cell from −1 to 1


def explore_board(chances: Mapping[int, Any], mines: Any, clues: Any) -> Explorable:
    """Slide the depth, and see where a model expects the mines of a Minesweeper board.

    Picking a cell outlines what it can see, given that each layer reaches the 8 cells
    around a cell. A chance above one half flags the cell's corner, and counts as a mine
    found, or as a false alarm.

    Args:
        chances: For each depth (0 or more), the predicted probability of a mine in
            each cell, in the shape of ``mines``.
        mines: Whether each cell holds a mine. A window of at most 20 × 20 cells.
        clues: The number that each cell shows, from 0 to 8, or -1 if it is hidden. A
            cell with a clue may hold a mine too.
    """
    is_mine = style.to_array(mines, "mines")
    if is_mine.ndim != 2 or not all(0 < n <= _LONGEST_SIDE for n in is_mine.shape):
        raise ValueError(
            f"mines must have 1 to {_LONGEST_SIDE} rows and columns, but has shape "
            f"{is_mine.shape}. Cut a window, as in mines.reshape(100, 100)[:16, :16]."
        )
    if not np.isin(is_mine, (0, 1)).all():
        raise ValueError("mines must hold only True and False, or 1 and 0.")
    numbers = _read_cells(clues, "clues", is_mine.shape)
    if not np.isin(numbers, range(-1, 9)).all():
        raise ValueError("clues must hold integers from 0 to 8, and -1 where hidden.")
    is_mine, numbers = is_mine.astype(bool), numbers.astype(int)
    by_depth = _read_chances(chances, is_mine.shape)

    frames = [
        {
            "depth": depth,
            "chances": chance.round(3).tolist(),
            # Decided before the rounding, which could move a chance onto one half.
            "flagged": (chance > 0.5).astype(int).tolist(),
            "found": int((chance[is_mine] > 0.5).sum()),
            "alarms": int((chance[~is_mine] > 0.5).sum()),
        }
        for depth, chance in by_depth.items()
    ]
    state = {"frames": frames, "mines": is_mine.tolist(), "clues": numbers.tolist()}
    last = frames[-1]
    ax = _draw(by_depth[max(by_depth)], is_mine, numbers, max(by_depth))
    alt = (
        f"A Minesweeper board, shaded by the predicted chance of a mine at depth "
        f"{last['depth']}. Of the {is_mine.sum()} ringed mines, {last['found']} are "
        f"found, with {last['alarms']} false alarm(s)."
    )
    return Explorable("board", state, ax, alt)


def _read_cells(values: Any, name: str, shape: tuple[int, ...]) -> style.Array:
    cells = style.to_array(values, name)
    if cells.shape != shape:
        raise ValueError(
            f"{name} has shape {cells.shape}, but mines has shape {shape}. Cut the "
            "same window from both."
        )
    return cells


def _read_chances(
    chances: Mapping[int, Any], shape: tuple[int, ...]
) -> dict[int, style.Array]:
    if not isinstance(chances, Mapping) or not chances:
        raise ValueError(
            "chances must map at least one depth to an array, as in {2: predicted}."
        )
    by_depth = {}
    for depth, values in chances.items():
        if not isinstance(depth, int | np.integer) or depth < 0:
            raise ValueError(f"A depth must be an integer of 0 or more, not {depth!r}.")
        chance = _read_cells(values, f"chances[{depth}]", shape)
        if chance.min() < 0 or chance.max() > 1:
            raise ValueError(
                f"chances[{depth}] must lie between 0 and 1. If these are logits, "
                "apply a softmax or a sigmoid first."
            )
        by_depth[int(depth)] = chance
    return dict(sorted(by_depth.items()))


def _draw(
    chance: style.Array, mines: style.Array, clues: style.Array, depth: int
) -> Axes:
    ax = matrix(chance.round(2), limit=1, title=f"P(mine), depth {depth}")
    assert isinstance(ax.figure, Figure)
    width, height = ax.figure.get_size_inches()
    ax.figure.set_size_inches(max(width, 3.4), height + 0.5)  # room for the key
    ax.set_aspect("equal")
    fills = style.shades(chance, 1).to_rgba(chance)
    # In a small matrix, the chance is written in the middle of its cell.
    shift, size = (-0.37, 6.5) if ax.texts else (0, 11)
    for (i, j), clue in np.ndenumerate(clues):
        ink, place = style.ink_on(fills[i, j]), (j + shift, i + shift)
        ax.add_patch(Rectangle((j - 0.5, i - 0.5), 1, 1, fill=False, lw=0.05))
        if mines[i, j]:
            ax.add_patch(Circle((j, i), 0.38, fill=False, ec=ink))
        if chance[i, j] > 0.5:
            ax.add_patch(Polygon(_FLAG * [0.5, -0.5] + [j, i], fc="black", lw=0))
        if clue >= 0:
            ax.text(*place, clue, color=ink, size=size, ha="center", va="center")
    ring, likely = style.disc(size=10), chance > 0.5
    flag = Line2D([], [], ls="", marker=Path(_FLAG), ms=13, color="black", mew=0)
    digit = Line2D([], [], ls="", marker="$2$", ms=7, color=style.INK, mew=0)
    entries = [
        (ring, "mine"),
        (digit, "clue"),
        ((ring, flag), f"P > 0.5: {np.sum(likely & mines)} / {mines.sum()}"),
        (flag, f"P > 0.5: {np.sum(likely & ~mines)}"),
    ]
    style.add_key(ax, entries, 2)
    return ax
