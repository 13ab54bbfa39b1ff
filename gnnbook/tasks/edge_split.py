"""Hold edges out of a graph, with as many pairs that are no edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnbook.backend.edge_lists import read_edges
from gnnbook.graph import Graph, require_undirected
from gnnbook.tasks.sides import read_kinds


@dataclass(frozen=True, repr=False, eq=False)
class EdgeSplit:
    """What :func:`split_edges` returns. Pairs are positions, of shape (2, M).

    Attributes:
        graph: The graph to train on: all nodes, without the held-out edges.
        val_edges: The edges held out for validation, each in one direction.
        val_non_edges: As many pairs that are no edges of the whole graph.
        test_edges: The edges held out for testing.
        test_non_edges: As many further pairs that are no edges.
        kinds: With two kinds of node, a mask of the second kind. Otherwise ``None``.
    """

    graph: Graph
    val_edges: Tensor
    val_non_edges: Tensor
    test_edges: Tensor
    test_non_edges: Tensor
    kinds: Tensor | None = None

    def __repr__(self) -> str:
        val, test = self.val_edges.shape[1], self.test_edges.shape[1]
        return f"EdgeSplit({self.graph!r}, val={val}, test={test})"


def split_edges(
    graph: Graph,
    val: float = 0.05,
    test: float = 0.1,
    *,
    seed: int = 0,
    kinds: Any = None,
) -> EdgeSplit:
    """Hold out shares of an undirected graph's edges at random (chapter 15).

    Both directions of an edge go together. Self-loops are never held out.

    Args:
        kinds: If edges join two kinds of node, such as listeners and artists, each
            node's kind. Only pairs across the kinds are then trained on and scored. A
            graph that evidently has two kinds needs this, or else ``False``.
    """
    require_undirected(graph, "split_edges")
    if not (val > 0 and test > 0 and val + test < 1):
        raise ValueError(
            "val and test must be shares above 0 that add up to less than 1, not "
            f"{val!r} and {test!r}."
        )
    second, rng = read_kinds(graph, kinds), np.random.default_rng(seed)
    edges = _edge_codes(graph)
    counts = [round(share * len(edges)) for share in (val, test)]
    if not (min(counts) > 0 and sum(counts) < len(edges)):
        raise ValueError(
            f"{graph!r} is too small to hold out {val:.0%} of its edges for validation "
            f"and {test:.0%} for testing. It needs about "
            f"{0.5 / min(val, test) + 1:.0f} edges or more."
        )
    rest, held = hide_edges(graph, sum(counts) / len(edges), rng)
    (val_yes, test_yes), (val_no, test_no) = (
        pairs.split(counts, dim=1)
        for pairs in (held, _non_edges(graph, sum(counts), second, rng))
    )
    return EdgeSplit(rest, val_yes, val_no, test_yes, test_no, second)


def hide_edges(graph: Graph, share: float, seed: Any) -> tuple[Graph, Tensor]:
    """The graph without a random share of its edges, and those edges (2, M)."""
    graph, edges, size = graph.to("cpu"), _edge_codes(graph), graph.num_nodes
    order = np.random.default_rng(seed).permutation(len(edges))
    held = code_pairs(edges[order[: round(share * len(edges))]], size)
    (ends, weights), features = graph.to_edge_index(), graph.edge_features
    kept = ~is_among(ends, held, size)
    features = None if features is None else features[kept]
    rest = read_edges(graph.nodes, ends[:, kept], weights[kept], features)
    return Graph(graph.nodes, *rest), held


def pair_codes(first: Tensor, second: Tensor, size: int) -> Tensor:
    """One number for each pair of nodes, whichever of them comes first."""
    return first.minimum(second) * size + first.maximum(second)


def code_pairs(codes: Tensor, size: int) -> Tensor:
    return torch.stack([codes // size, codes % size])


def is_among(pairs: Tensor, others: Tensor, size: int) -> Tensor:
    return torch.isin(*(pair_codes(ends[0], ends[1], size) for ends in (pairs, others)))


def _edge_codes(graph: Graph) -> Tensor:
    senders, receivers = graph.to_edge_index()[0].cpu()
    return pair_codes(senders, receivers, graph.num_nodes)[senders < receivers]


def _non_edges(graph: Graph, count: int, second: Tensor | None, rng: Any) -> Tensor:
    size, edges = graph.num_nodes, _edge_codes(graph)
    # With one kind, each node is a group of its own.
    group = torch.arange(size) if second is None else second.long()
    free = (size**2 - int(group.bincount().square().sum())) // 2 - len(edges)
    if free < count:
        raise ValueError(
            f"{graph!r} is too dense: scoring needs {count:,} pairs without an edge, "
            f"and it has {free:,}. Hold out less, or keep only its stronger edges."
        )
    found = edges.new_empty(0)
    while len(found) < count:
        draws = round(count * size**2 / free) + 16  # about twice what is needed
        i, j = torch.from_numpy(rng.integers(size, size=(2, draws)))
        drawn = pair_codes(i, j, size)[group[i] != group[j]]
        found = torch.cat([found, drawn[~torch.isin(drawn, edges)]]).unique()
    return code_pairs(found[rng.permutation(len(found))[:count]], size)
