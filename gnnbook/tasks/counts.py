"""Score pairs of nodes by the neighbours that they share (chapter 15)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gnnbook.backend.node_lists import read_ends
from gnnbook.graph import Graph, require_graph

COUNTS = ("common_neighbours", "adamic_adar", "resource_allocation")

_MOST_PATHS = 40_000_000  # of two steps, for one search
_LOOKUPS_AT_A_TIME = 4_000_000


def common_neighbours(
    graph: Graph, pairs: Tensor, *, ids: bool | None = None
) -> Tensor:
    """For each pair of positions (2, M), the number of other nodes that both hear.

    ``ids`` is as for :meth:`Graph.find_edges`.
    """
    require_graph(graph)
    if len(pairs) != 2:
        raise ValueError(f"pairs needs 2 rows, not {len(pairs)}. Transpose it.")
    ends = torch.stack(read_ends(pairs[0], pairs[1], graph.nodes, ids))
    return shared_neighbours(graph, ends)[:, 0].float()


def shared_neighbours(graph: Graph, pairs: Tensor) -> Tensor:
    """The three ``COUNTS`` of each pair: (M, 3)."""
    hears, ends = hearing(graph), torch.as_tensor(pairs).cpu().numpy()
    degrees = np.diff(hears.indptr)
    # The smaller row is looked up in the larger, so that a hub's row is never copied.
    small, large = np.where(degrees[ends[0]] <= degrees[ends[1]], ends, ends[::-1])
    pieces = degrees[small].cumsum() // _LOOKUPS_AT_A_TIME
    worth, found = _worth(degrees), np.zeros((len(small), len(COUNTS)))
    for piece in np.unique(pieces):
        rows = hears[small[pieces == piece]]
        if rows.nnz:
            others = large[pieces == piece].repeat(np.diff(rows.indptr))
            rows.data = np.asarray(hears[others, rows.indices]).ravel()
            found[pieces == piece] = rows @ worth
    return torch.from_numpy(found)


def neighbour_counts(graph: Graph) -> Tensor:
    """Each node's number of neighbours, whatever the weights, and without itself."""
    receivers = graph.receivers
    return receivers[receivers != graph.senders].bincount(minlength=graph.num_nodes)


def close_pairs(graph: Graph, most: int) -> Tensor:
    """The pairs without an edge that are among the ``most`` best by any of the counts.

    A node of degree d lies between d² pairs. If there are too many in all, the largest
    hubs introduce only their best-connected neighbours to each other.
    """
    from scipy import sparse  # slow to import

    hears = hearing(graph)
    introduced, worths = _introductions(hears, _MOST_PATHS)
    paths = (sparse.triu(_two_steps(introduced, worth), 1) for worth in worths.T)
    return _best_entries(paths, hears, most)


def three_steps(graph: Graph, second: Tensor) -> list[Any]:
    """The counts for two kinds of node, where a user and a film share no neighbour.

    Each is a sparse matrix of the paths user, film, user, film. To bound their number,
    a film leads only to the films that share most users with it.
    """
    hears = hearing(graph)
    from_first = hears.multiply(~second.numpy()[:, None]).tocsr()
    from_first.eliminate_zeros()
    introduced, _ = _introductions(from_first, _MOST_PATHS // 4)
    most, found = max(_MOST_PATHS // 2 // max(from_first.nnz, 1), 2), []
    for worth in _worth(np.diff(hears.indptr)).T.astype(np.float32):
        alike = _strongest(_two_steps(introduced, worth), most)
        found.append((from_first.multiply(worth).tocsr() @ alike).sorted_indices())
    return found


def best_across(graph: Graph, paths: list[Any], most: int) -> Tensor:
    return _best_entries(paths, hearing(graph), most)


def most_introduced(degrees: NDArray[Any], paths: int | None = None) -> int:
    """The largest limit on a node's neighbours that keeps the search bounded."""
    limit, paths = int(degrees.max(initial=0)), paths or _MOST_PATHS
    while limit > 2 and (degrees.clip(max=limit) ** 2.0).sum() > paths:
        limit = int(0.9 * limit)
    return limit


def _introductions(hears: Any, paths: int) -> tuple[Any, NDArray[Any]]:
    """Each node's best-connected neighbours, and its worth for each count."""
    degrees, introduced = np.diff(hears.indptr), hears.copy()
    introduced.data = np.bincount(hears.indices)[hears.indices].astype(np.float32)
    introduced = _strongest(introduced, most_introduced(degrees, paths))
    introduced.data[:] = 1
    return introduced, _worth(degrees).astype(np.float32)


def _two_steps(introduced: Any, worth: NDArray[Any]) -> Any:
    return introduced.T.tocsr() @ introduced.multiply(worth[:, None]).tocsr()


def _strongest(matrix: Any, most: int) -> Any:
    """Keep the ``most`` largest entries of each row, in place."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argpartition(-values, most)[most:]] = 0
    matrix.eliminate_zeros()
    return matrix


def _best_entries(matrices: Iterable[Any], hears: Any, most: int) -> Tensor:
    codes, size = [], hears.shape[0]
    for matrix in matrices:
        new = (matrix.tocsr() - hears.multiply(matrix)).tocoo()
        best = torch.from_numpy(new.data).topk(min(most, new.nnz)).indices.numpy()
        codes.append(new.row[best].astype(np.int64) * size + new.col[best])
    return torch.from_numpy(np.stack(np.divmod(np.unique(np.hstack(codes)), size)))


def _worth(degrees: NDArray[Any]) -> NDArray[Any]:
    """What each node adds, as a shared neighbour, to each count."""
    degrees = degrees.clip(min=2)  # it has the two neighbours that share it
    return np.stack([np.ones(len(degrees)), 1 / np.log(degrees), 1 / degrees], axis=1)


def hearing(graph: Graph) -> Any:
    """Who hears whom, as SciPy's matrix of ones, without the self-loops."""
    from scipy.sparse import csr_array

    (senders, receivers), size = graph.to_edge_index()[0].cpu().numpy(), graph.num_nodes
    real = senders != receivers
    entries = np.ones(real.sum(), np.float32), (receivers[real], senders[real])
    return csr_array(entries, shape=(size, size))
