"""Learn from a graph's own edges how to weigh the counts and the degrees."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gnnbook.graph import Graph
from gnnbook.tasks import counts
from gnnbook.tasks.candidates import best_pairs, first_kind_first
from gnnbook.tasks.edge_split import hide_edges, is_among

_SHORTLIST = 30_000
_HIDDEN, _FEWEST_EXAMPLES = 0.1, 20


def shortlist(graph: Graph, top: int, second: Tensor | None) -> tuple[Tensor, Tensor]:
    """Pairs worth scoring (2, M), and their three counts and two degrees (M, 5).

    They are those with high counts, and those of two hubs, which make up ``top`` pairs
    even where few have a count. ``second`` marks one kind of node, if there are two.
    """
    degrees, most = counts.neighbour_counts(graph).double(), max(top, _SHORTLIST)
    hubs, _ = best_pairs(graph, degrees[:, None], max(top, _SHORTLIST // 10), second)

    def with_hubs(close: Tensor) -> Tensor:
        return torch.cat([close, hubs[:, ~is_among(hubs, close, len(degrees))]], dim=1)

    if second is None:
        pairs = with_hubs(counts.close_pairs(graph, most))
        found = counts.shared_neighbours(graph, pairs)
        return pairs, torch.cat([found, degrees[pairs].sort(dim=0).values.T], dim=1)
    paths = counts.three_steps(graph, second)
    pairs = first_kind_first(with_hubs(counts.best_across(graph, paths, most)), second)
    found = torch.from_numpy(np.stack([each[*pairs.numpy()] for each in paths], axis=1))
    return pairs, torch.cat([found, degrees[pairs].T], dim=1)


def fit_ranker(
    graph: Graph, second: Tensor | None, seed: int
) -> Callable[[Tensor], Tensor] | None:
    """Hide some edges, and learn to pick them out of the rest's shortlist.

    Returns a function from described pairs to scores, or ``None`` if the shortlist has
    too few hidden edges to learn from.
    """
    from sklearn.linear_model import LogisticRegression  # slow to import
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    rest, hidden = hide_edges(graph, _HIDDEN, seed)
    pairs, described = shortlist(rest, 1, second)
    y = is_among(pairs, hidden, graph.num_nodes)
    if min(int(y.sum()), int((~y).sum())) < _FEWEST_EXAMPLES:
        return None
    model = make_pipeline(
        StandardScaler(),
        PolynomialFeatures(2, include_bias=False),
        LogisticRegression(solver="newton-cholesky"),
    )
    model.fit(_logs(described), y.numpy())
    return lambda described: torch.from_numpy(model.decision_function(_logs(described)))


def _logs(described: Tensor) -> NDArray[Any]:
    return (described + 0.1).log().numpy()
