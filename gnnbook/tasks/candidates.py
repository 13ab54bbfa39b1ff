"""Search for the best pairs of embeddings, without ever holding all of them."""

from typing import Any

import torch
from torch import Tensor

from gnnbook.backend.checks import require_positive
from gnnbook.graph import Graph, read_features, require_graph
from gnnbook.tasks.edge_split import code_pairs, pair_codes
from gnnbook.tasks.sides import read_kinds

_TILE = 1024


def likely_links(
    graph: Graph, z: Tensor, top: int, *, kinds: Any = None
) -> tuple[Tensor, Tensor]:
    """The pairs without an edge whose embeddings have the largest dot products.

    The search is exact, and holds about a million scores at a time. With
    ``kinds``, as for :func:`split_edges`, a pair has one of each, in sorted order.

    Returns:
        At most ``top`` pairs of positions (2, M), best first, and their scores.
    """
    require_graph(graph)
    return best_pairs(graph, z, top, read_kinds(graph, kinds))


def best_pairs(
    graph: Graph, z: Tensor, top: int, second: Tensor | None
) -> tuple[Tensor, Tensor]:
    """With a mask of the nodes of a ``second`` kind, only pairs across the kinds."""
    require_positive(top=top)
    z, size = read_features(graph, z).detach().cpu(), graph.num_nodes
    senders, receivers = graph.to_edge_index()[0].cpu()
    # The last code stands for no pair, and gives every search somewhere to end.
    edges = torch.cat([pair_codes(senders, receivers, size), torch.tensor([size**2])])
    edges = edges.unique()
    # A dot product is at most the product of the lengths, so long rows go first.
    lengths, order = z.norm(dim=1).sort(descending=True, stable=True)
    codes, scores, floor = edges[:0], z.new_empty(0), -torch.inf
    for i in range(0, size, _TILE):
        for j in range(i, size, _TILE):
            if lengths[i] * lengths[j] <= floor:
                break
            rows, columns = order[i : i + _TILE], order[j : j + _TILE]
            tile = z[rows] @ z[columns].T
            better = (tile > floor).triu_(1) if i == j else tile > floor
            if second is not None:
                better &= second[rows, None] != second[columns]
            a, b = better.nonzero(as_tuple=True)
            found = pair_codes(rows[a], columns[b], size)
            new = edges[torch.searchsorted(edges, found)] != found
            scores = torch.cat([scores, tile[a, b][new]])
            scores, best = scores.topk(min(top, len(scores)))
            codes = torch.cat([codes, found[new]])[best]
            floor = scores[-1].item() if len(scores) == top else floor
    return first_kind_first(code_pairs(codes, size), second), scores


def first_kind_first(pairs: Tensor, second: Tensor | None) -> Tensor:
    return pairs if second is None else pairs.where(~second[pairs[0]], pairs.flip(0))
