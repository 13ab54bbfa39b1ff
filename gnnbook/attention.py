"""Steps 5 and 6: weights that come from the features, for one head or for several."""

from typing import Any

import torch
from torch import Tensor

from gnnbook.backend.checks import NotFiniteError, checked_by
from gnnbook.backend.dropout import dropout
from gnnbook.backend.reductions import at_least_single, reduce_rows
from gnnbook.backend.softmax import row_softmax
from gnnbook.backend.tracing import is_traced
from gnnbook.graph import Graph, beside, name_edge, reweighted


@checked_by(lambda graph, scores: (graph, _usable_scores(graph, scores)))
def edge_softmax(graph: Graph, scores: Tensor) -> Graph:
    r"""Steps 5 and 6 (chapters 8 and 9): turn scores into weights that sum to 1.

    .. math:: \alpha_{ij} = \frac{\exp e_{ij}}{\sum_{m \in \mathcal N(i)} \exp e_{im}}

    Args:
        graph: The edges. Its own weights play no part, and no self-loops are added.
        scores: One per edge, in the order of ``graph.senders``: (E,), or (E, K) for K
            heads. A score of ``-inf`` gives its edge the weight 0.

    Returns:
        The same edges, weighted by α.
    """
    if not is_traced():  # the same α as below, with less to keep for the gradient
        alpha = row_softmax(graph._pattern, scores)
    else:
        i, size = graph.receivers, graph.num_nodes
        e = scores.to(at_least_single(scores.dtype))
        shares = (e - reduce_rows(e.detach(), i, size, "max")[i]).exp()  # no overflow
        totals = reduce_rows(shares, i, size, "sum")  # over the edges into each node
        alpha = shares / totals.where(totals > 0, 1)[i]
    return Graph(graph.nodes, graph._pattern, alpha, scores.dtype, graph._features)


def drop_weights(graph: Graph, rate: float, training: bool) -> Graph:
    """Dropout on the edges' weights. What is left is not normalized again."""
    return reweighted(graph, dropout(graph._weights, rate, training))


def _usable_scores(graph: Graph, given: Any) -> Tensor:
    scores, edges = beside(graph, given, "scores"), len(graph._pattern)
    if scores.ndim not in (1, 2) or len(scores) != edges:
        raise ValueError(
            f"scores has shape {tuple(scores.shape)}, but needs one entry for each of "
            f"graph.senders: ({edges},) or ({edges}, heads). If you add self-loops, do "
            "so before computing the scores."
        )
    if not is_traced() and scores.numel() and not scores.detach().max() < torch.inf:
        edge = int((~(scores < torch.inf)).nonzero()[0, 0])
        raise NotFiniteError(
            f"The score of edge {name_edge(graph, edge)} is NaN or +inf. Look for NaN "
            "or huge values in what it was computed from, and scale them."
        )
    return scores
