"""Steps 1 to 4: the weighted sum, and three ways to get its weights from a graph."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch
from torch import Tensor

from gnnbook.backend.checks import DENSIFY, checked_by
from gnnbook.backend.edge_lists import widest_float
from gnnbook.backend.reductions import reduce_rows
from gnnbook.backend.tracing import is_traced
from gnnbook.graph import (
    Graph,
    name_edge,
    read_features,
    require_graph,
    reweighted,
)


@checked_by(lambda graph, x: (graph, dense_features(graph, x)))
def aggregate(graph: Graph, x: Tensor) -> Tensor:
    r"""Step 1 (chapter 2): each node sums what it receives, weighted by its edges.

    .. math:: \text{out} = AX, \qquad \text{out}_i = \sum_j A_{ij}\, x_j

    Args:
        graph: The weights. A node that receives nothing gets 0.
        x: Dense features (N, ...). If the graph has K heads, (N, K, F): each head
            aggregates its own slice.

    Returns:
        A tensor with the shape and dtype of ``x``. Integers become floats.
    """
    a = graph._matrix(x.dtype)  # sparse, with A[receivers, senders] = weights
    if not is_traced():  # the sum below, without holding a message for every edge
        return a.times(x)
    weights = a.weights.reshape(*a.weights.shape, *[1] * (x.ndim - a.weights.ndim))
    messages = weights * x[graph.senders]  # A_ij x_j: (E, ...)
    out = messages.new_zeros(x.shape).index_add(0, graph.receivers, messages)  # Σ_j
    return out.to(x.dtype)


def _once_per_graph(step: Callable[[Graph], Graph]) -> Callable[[Graph], Graph]:
    """Layers repeat these steps on every call, and a graph never changes."""
    name = step.__name__

    @wraps(step)
    def remembered(graph: Graph) -> Graph:
        require_graph(graph)
        return graph._remember(name, lambda: step(graph))

    return remembered


@_once_per_graph
def add_self_loops(graph: Graph) -> Graph:
    r"""Step 2 (chapter 3): let every node receive from itself, with weight 1.

    .. math:: \tilde A = A + I

    A new loop's edge features are zeros. A loop that already exists stays as it is, so
    a second call changes nothing.
    """
    edges, old_places = graph._pattern.with_diagonal()  # every edge (i, i) is there now
    ones = graph._weights.new_ones(len(edges), *graph._weights.shape[1:])
    weights = ones.index_copy(0, old_places, graph._weights)  # 1 only on the new edges
    if (features := graph._features) is not None:
        zeros = features.new_zeros(len(edges), features.shape[1])
        features = zeros.index_copy(0, old_places, features)
    return Graph(graph.nodes, edges, weights, graph._dtype, features)


@_once_per_graph
def mean_normalize(graph: Graph) -> Graph:
    r"""Step 3 (chapter 4): divide each weight by the receiver's degree.

    .. math:: D^{-1}A, \qquad w_{ij} = \frac{A_{ij}}{d_i}, \qquad d_i = \sum_j A_{ij}

    Adds no self-loops. A node of degree 0 gets 0, and negative weights are refused.
    """
    weights = _non_negative_weights(graph)
    scale = _degree_power(graph, weights, -1)
    return reweighted(graph, weights * scale.index_select(0, graph.receivers))


@_once_per_graph
def symmetric_normalize(graph: Graph) -> Graph:
    r"""Step 4 (chapter 5): divide each weight by the roots of both ends' degrees.

    .. math:: D^{-1/2} A D^{-1/2}, \qquad w_{ij} = \frac{A_{ij}}{\sqrt{d_i d_j}}

    Adds no self-loops. A node of degree 0 neither sends nor receives, and negative
    weights are refused. On a directed graph, both degrees count what a node receives.
    """
    weights = _non_negative_weights(graph)
    scale = _degree_power(graph, weights, -1 / 2)
    at_receiver = scale.index_select(0, graph.receivers)
    at_sender = scale.index_select(0, graph.senders)
    return reweighted(graph, weights * (at_receiver * at_sender))


def _degree_power(graph: Graph, weights: Tensor, power: float) -> Tensor:
    degree = reduce_rows(weights, graph.receivers, graph.num_nodes, "sum")
    connected = degree > 0
    # The inner `where` keeps 0 ** power, and its infinite gradient, out of autograd.
    return torch.where(connected, degree.where(connected, 1) ** power, 0)


def _non_negative_weights(graph: Graph) -> Tensor:
    weights = graph._weights.to(widest_float(graph._weights.device))
    if is_traced():  # no error can depend on the values, so let the result show it
        return weights.masked_fill(weights < 0, torch.nan)
    if len(negative := (weights < 0).nonzero()):
        raise ValueError(
            f"Edge {name_edge(graph, int(negative[0, 0]))} has the negative weight "
            f"{weights[tuple(negative[0])].item():g}, but normalizing by degree needs "
            "weights of 0 or more. Use graph.with_weights(graph.weights.abs()), or "
            "aggregate without normalizing."
        )
    return weights


def dense_features(graph: Graph, features: Any) -> Tensor:
    x, heads = read_features(graph, features), graph._weights.shape[1:].numel()
    if x.is_sparse:
        raise TypeError(
            f"aggregate needs dense features. {DENSIFY} Or multiply by a weight matrix "
            "first, as the layers do."
        )
    if heads != 1 and (x.ndim != 3 or x.shape[1] != heads):
        raise ValueError(
            f"The graph has weights for {heads} heads, so x needs shape (N, {heads}, "
            f"F), not {tuple(x.shape)}. To use one head, take "
            "graph.with_weights(graph.weights[:, 0])."
        )
    return x
