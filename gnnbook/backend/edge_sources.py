"""Get the ends of the edges out of pairs, arrays, matrices and networkx graphs."""

from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from gnnbook.backend.arrays import as_floats, as_tensor, require_unmasked
from gnnbook.backend.edge_lists import Nodes
from gnnbook.backend.node_lists import plain, read_ids, read_positions


def read_pairs(pairs: Any, nodes: Iterable[Hashable] | None) -> tuple[Nodes, Tensor]:
    """The ids in order, and the pairs as positions in that order, of shape (2, E)."""
    require_unmasked(pairs, "pairs")
    require_unmasked(nodes, "nodes")
    ends = []
    for pair in plain(pairs):
        is_sequence = hasattr(pair, "__len__") and not isinstance(pair, str | bytes)
        if not is_sequence or len(pair) != 2:
            raise ValueError(
                f"Each edge must be a pair (u, v), not {pair!r:.60}. Pass weights as "
                "weights=..., and a 2 × E array to Graph.from_edge_index."
            )
        ends.extend(pair)
    ends = read_ids(ends)
    if nodes is None:
        ids = list(dict.fromkeys(ends))
        with suppress(TypeError):  # ids that do not sort stay in order of appearance
            ordered = sorted(ids)
            if all(a < b for a, b in pairwise(ordered)):  # sets only seem to sort
                ids = ordered
    elif isinstance(nodes, Iterable):
        ids = read_ids(nodes)
    else:
        raise TypeError(f"nodes must list the ids, as range(n) does, not be {nodes!r}.")
    position = {node: index for index, node in enumerate(ids)}
    if len(position) < len(ids):
        [(repeated, _)] = Counter(ids).most_common(1)
        raise ValueError(f"nodes lists {repeated!r} more than once. List each id once.")
    if any(node != node for node in ids):
        raise ValueError("A node id is NaN. Remove the rows with a missing id.")
    try:
        positions = torch.tensor([position[end] for end in ends], dtype=torch.long)
    except KeyError as error:
        raise ValueError(
            f"An edge uses the id {error.args[0]!r}, which is not in nodes. Add it to "
            "nodes, or remove the edge. Note that 1 and '1' are different ids."
        ) from None
    return tuple(ids), positions.view(-1, 2).T


def read_edge_index(edge_index: Any, num_nodes: int) -> tuple[Nodes, Tensor]:
    ends = as_tensor(edge_index, "edge_index")
    if ends.ndim != 2 or len(ends) != 2:
        raise ValueError(
            f"edge_index must have shape (2, E), not {tuple(ends.shape)}. If each row "
            "is one edge, transpose it with edge_index.T, or use Graph.from_edges."
        )
    if not hasattr(num_nodes, "__index__") or num_nodes < 0:
        raise ValueError(
            f"num_nodes must be an integer of 0 or more, not {num_nodes!r}. Use the "
            "number of feature rows, len(x)."
        )
    ids = tuple(range(num_nodes))
    mend = "Give integers below num_nodes, or any ids to Graph.from_edges."
    return ids, read_positions(ends, "edge_index", ids, False, mend)


def read_matrix(a: Any, with_features: bool) -> tuple[Nodes, Tensor, Tensor]:
    """The ids, and the entries' senders and receivers (2, E) and values, row by row."""
    matrix = as_floats(a, "The adjacency matrix")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"An adjacency matrix must be square, not {tuple(matrix.shape)}. For a "
            "list of edges, use Graph.from_edges or Graph.from_edge_index."
        )
    entries = matrix.to_sparse_coo().coalesce()
    if with_features and matrix.is_sparse:
        stored = a.to_sparse_coo()._indices() if isinstance(a, Tensor) else a.tocoo()
        ends = stored if isinstance(a, Tensor) else [stored.row, stored.col]
        if not torch.equal(as_tensor(ends, "a").long(), entries.indices()):
            raise ValueError(
                "This sparse matrix does not store its entries row by row, so the "
                "order of edge_features is in doubt. Use Graph.from_edge_index, with "
                "each entry's column as the sender and its row as the receiver."
            )
    return tuple(range(len(matrix))), entries.indices().flip(0), entries.values()


def read_attributes(g: Any, weight: Any, features: Any, combine: Any) -> list[Any]:
    """The weights and the features of a networkx graph, in the order of its edges."""

    def attribute(name: str) -> list[Any]:
        for u, v, value in g.edges(data=name):
            if value is None:
                raise ValueError(
                    f"Edge {(u, v)!r} has no attribute {name!r}. Give every edge one, "
                    "or leave out the argument that names it."
                )
            if combine is None and g.number_of_edges(u, v) > 1:
                raise ValueError(
                    f"There are parallel edges {(u, v)!r}, which become one. Say how "
                    f"to merge their {name!r}: combine='sum', 'mean' or 'max'."
                )
        return [value for *_, value in g.edges(data=name)]

    weights = None if weight is None else attribute(weight)
    return [weights, attribute(features) if isinstance(features, str) else features]
