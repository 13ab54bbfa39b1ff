"""Sheets that hold all of a node's neighbours in one row: lists and matrices."""

from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

import numpy as np
import pandas as pd

from gnnbook.tables.reading import cells, layout, names, numbers
from gnnbook.tables.reading.table import SAMPLE, Array, Rows, Table


def from_lists(sheet: Table, first: int) -> Table:
    """Each row has a node, and from its cell ``first`` on, the node's neighbours."""
    top, header = sheet.rows[line := sheet.rows.lines[0]], sheet.form.header
    named = names.is_header(top, "nodes") or names.is_header(top, "edges")
    sheet.skip([line] * bool(named if header is None else header), "header")
    rows = {n: cells.filled(sheet.rows[n]) for n in sheet.rows.lines.tolist()}
    if short := [n for n, row in rows.items() if 1 < len(row) <= first]:
        raise ValueError(f"{sheet.name}, line {short[0]}: this relation has no target.")
    nodes = {n: row[0].removesuffix(":") for n, row in rows.items()}
    edges = [(n, nodes[n], end) for n, row in rows.items() for end in row[first:]]
    frame = pd.DataFrame(edges, columns=["line", "source", "target"]).set_index("line")
    return replace(sheet, frame=frame, rows=Rows(), declared=(list(nodes.values()), ()))


def from_matrix(sheet: Table, bipartite: bool) -> Table:
    """An edge leads from its row to its column. Without names, they count from 0."""
    titles = takewhile(lambda n: not any(sheet.top[n][1:]), list(sheet.top)[:-1])
    sheet.skip(list(titles), "title")
    grid, header = layout.as_grid(sheet, object), sheet.form.header
    if grid.shape[1] > len(grid) and not any(grid.iloc[:, -1]):  # a last separator
        grid = grid.iloc[:, :-1]
    top, side, grid = list(grid.iloc[0]), list(grid[0]), grid.replace(["x", "X"], "1")
    corner = not cells.is_number(top[0]) and all(top[1:]) and len(set(top)) == len(top)
    both = corner and (bipartite or sorted(top[1:]) == sorted(side[1:]))
    spare = 0 if bipartite else len(side) - len(top)  # a row, or a column, of names
    above = both or spare > 0 or any(map(cells.is_word, grid.iloc[0, 1:]))
    above = above if header is None else header > 0
    beside = both or spare < 0 or any(map(cells.is_word, grid.iloc[1:, 0]))
    body = grid.iloc[int(above) :, int(beside) :]
    rows = side[above:] if beside else []
    columns = cells.filled(top)[-body.shape[1] :] if above else []  # R has no corner
    if not bipartite:
        rows, columns = rows or columns, columns or rows
    rows = rows or list(map(str, range(len(body))))
    columns = columns or list(map(str, range(body.shape[1])))
    distinct = len(set(rows)), len(set(columns))
    if distinct != body.shape or (set(rows) != set(columns) and not bipartite):
        cause = "the matrix's rows and columns do not list the same nodes, once each"
        mend = "If they are two kinds of thing, pass --bipartite."
        raise ValueError(f"{sheet.name}: {cause}. {mend}")
    table = replace(sheet, frame=body.set_axis(columns, axis=1))
    values = np.stack([numbers.required(table, c, "empty it") for c in columns], axis=1)
    i, j = np.nan_to_num(values).nonzero()
    ends = {"source": np.take(rows, i), "target": np.take(columns, j)}
    frame = pd.DataFrame(ends | {"weight": values[i, j]}, body.index[i])
    sheet.notes.append(f"a matrix whose first row is node {rows[0]!r}")
    return replace(sheet, frame=frame, rows=Rows(), declared=(rows, columns))


def other_formats(edges: Table) -> dict[str, str]:
    """The flags for the formats that a table fits as well as it fits one of edges."""
    height, width = edges.frame.shape
    grid = edges.frame.iloc[:SAMPLE, :100].astype(object).map(cells.key_of).to_numpy()
    body, rows = set(grid[:, 1:].ravel()) - {"", "x"}, list(map(cells.filled, grid))
    square = abs(height - width) < 2 and width > 3 and (width > 6 or "0" in body)
    square |= height > 1 and list(grid[:, 0]) == edges.columns[1:101]
    marks = width > 2 < height and body <= {"0", "1"}
    if marks or (square and False not in _numeric(body)):
        two = " --bipartite" * (width - height not in (0, 1))
        return {f"--edges-format matrix{two}": "it is an adjacency matrix"}
    if edges.named or width < 3:
        return {}
    if height == 2 < width - 2 and not edges.ragged:
        raise edges.stop("it seems to have one edge per column. Transpose it", {})
    if edges.ragged and are_few_words(grid[:, 1]):
        return {"--edges-format sif": "each row has a node, a relation and neighbours"}
    ids = edges.ragged or (width > 3 and np.isin(grid[:, 2:], grid[:, :2]).mean() > 0.9)
    distinct = np.mean([len(set(row)) == len(row) for row in rows]) > 0.9
    if ids and distinct and len(_numeric(chain(*rows))) == 1:
        return {"--edges-format adjlist": "each row has a node and its neighbours"}
    return {}


def _numeric(texts: Any) -> set[bool]:
    return set(map(cells.is_number, texts))


def are_few_words(keys: Array) -> bool:
    return len(set(keys)) <= min(3, len(keys) / 2) and _numeric(keys) == {False}
