"""Communities: embeddings trained on a soft modularity, and then cut into parts."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from gnnbook.backend.arrays import as_tensor
from gnnbook.backend.checks import require_positive
from gnnbook.graph import Graph, detached, exact_weights, require_undirected
from gnnbook.models import GCN
from gnnbook.propagation import aggregate
from gnnbook.tasks.inputs import features_or_identity, warn_of_scale
from gnnbook.training import stopping
from gnnbook.training.loop import adam, fit

_WIDTH, _LR = 32, 0.01
_MOST_PARTS, _MOST_CLUSTERED = 1500, 20_000
_LEIDEN_EDGES = 1_000_000  # a smaller graph gets as many more tries
_GIVE_UP = 4  # numbers of parts in a row that are no better


@dataclass(frozen=True, repr=False, eq=False)
class Communities:
    """What :func:`find_communities` returns.

    Attributes:
        parts: Each node's part, numbered from 0 for the largest. A node without an
            edge gets -1.
        embeddings: One row of length 1 per node.
        modularity: The :func:`modularity` of ``parts``.
    """

    parts: Tensor
    embeddings: Tensor
    modularity: float

    def __repr__(self) -> str:
        count = int(self.parts.max()) + 1
        return f"Communities(parts={count}, modularity={self.modularity:.3f})"


def modularity(graph: Graph, parts: Any) -> float:
    r"""The share of the edges' weight within parts, less what chance would put there.

    .. math:: Q = \frac1E \sum_{i, j \text{ in one part}}
        \Big( A_{ij} - \frac{d_i d_j}{E} \Big), \qquad E = \sum_i d_i

    Args:
        graph: An undirected graph, with weights of 0 or more.
        parts: One integer per node.
    """
    _require_measurable(graph, "modularity")
    labels = as_tensor(parts, "parts").cpu()
    if labels.shape != (graph.num_nodes,):
        raise ValueError(
            f"parts has shape {tuple(labels.shape)}, but needs one entry for each of "
            f"the {graph.num_nodes} nodes."
        )
    return _modularity(graph.to("cpu"), labels.unique(return_inverse=True)[1])


def find_communities(
    graph: Graph,
    x: Any = None,
    *,
    parts: int | None = None,
    seed: int = 0,
    epochs: int = 100,
    progress: bool = True,
) -> Communities:
    """Embed and partition an undirected graph without labels (chapter 14).

    A GCN learns embeddings that maximize a soft modularity, and k-means cuts them up.

    Args:
        graph: The graph, with weights of 0 or more. It is trained on its device.
        x: The features. With ``None``, each node gets a column of its own.
        parts: The number of parts. By default, a rising series of numbers up to 1,500
            is tried, and the partition with the highest modularity wins.
        seed: Draws the weights, and the start of k-means.
        epochs: The number of training steps.
        progress: Whether to show a progress bar after three seconds.
    """
    _require_measurable(graph, "find_communities")
    graph, features = detached(graph), features_or_identity(graph, x).detach()
    warn_of_scale(features)
    degree = aggregate(graph, torch.ones(len(features), 1).to(features))
    linked = (degree[:, 0] > 0).cpu()
    require_positive(parts=1 if parts is None else parts)
    if parts is not None and parts > linked.sum():
        raise ValueError(
            f"Cannot make {parts:,} parts of the {int(linked.sum()):,} nodes that have "
            "edges. Ask for fewer."
        )
    with torch.random.fork_rng([]):
        sizes = features.shape[1], _WIDTH, _WIDTH
        model = GCN(*sizes, activation=torch.tanh, dropout=0, bias=False).to(degree)
    losses: list[float] = []

    def embed() -> Tensor:
        return F.normalize(model(features, graph))

    def loss() -> Tensor:
        z = embed()
        within = (z * aggregate(graph, z)).sum() / degree.sum()
        by_chance = (z.T @ (degree * z) / degree.sum()).square().sum()
        losses.append((by_chance - within).item())
        return by_chance - within

    fit(
        model,
        loss,
        lambda: {"train_loss": losses[-1]},
        adam(model, _LR, 0),
        stopping.last_epoch,
        epochs=epochs,
        seed=seed,
        progress=progress,
    )
    with torch.no_grad():
        z = embed().to("cpu", features.dtype)  # autocast may have narrowed it
    return _best_partition(graph.to("cpu"), z, linked, parts, seed)


def refined(graph: Graph, found: Communities, seed: int) -> Communities:
    """Connected parts of a higher modularity, by the Leiden algorithm. It starts both
    afresh and from ``found``, whose parts are often the truer ones in a large graph."""
    from graspologic_native import leiden

    weights, names = exact_weights(graph), [str(n) for n in range(graph.num_nodes)]
    once = (graph.senders <= graph.receivers) & (weights > 0)
    # To Leiden, a loop adds to the degree twice.
    weights = weights.where(graph.senders != graph.receivers, weights / 2)
    lists = (each[once].tolist() for each in (graph.senders, graph.receivers, weights))
    edges = [(names[u], names[v], w) for u, v, w in zip(*lists, strict=True)]
    start = {names[n]: part for n, part in enumerate(found.parts.tolist()) if part >= 0}

    def run(start: Any, trials: int) -> Communities:
        parts = leiden(edges, start, iterations=10, trials=trials, seed=seed)[1]
        labels = torch.tensor([parts.get(name, -1) for name in names])
        labels[labels >= 0] = _by_size(labels[labels >= 0])
        return Communities(labels, found.embeddings, _modularity(graph, labels + 1))

    trials = min(max(_LEIDEN_EDGES // len(edges), 1), 50)
    return max(run(start, 1), run(None, trials), key=lambda each: each.modularity)


def _best_partition(
    graph: Graph, z: Tensor, linked: Tensor, parts: int | None, seed: int
) -> Communities:
    @cache
    def cut(count: int) -> Communities:
        labels = torch.full((len(z),), -1)
        labels[linked] = _k_means(z[linked], count, seed)
        return Communities(labels, z, _modularity(graph, labels + 1))

    most = min(int(linked.sum()), _MOST_PARTS)
    return cut(parts or _best_count(lambda count: cut(count).modularity, most))


def _best_count(score: Callable[[int], float], most: int) -> int:
    """Go up in growing strides until it stops paying, and then close in."""
    best, count, misses = 1, 1, 0
    while count < most and misses < _GIVE_UP:
        count = min(count + 1 + count // 8, most)
        best, misses = (count, 0) if score(count) > score(best) else (best, misses + 1)
    stride = 1 + best // 8
    while stride > 1:
        stride = (stride + 1) // 2
        best = max(best, max(best - stride, 1), min(best + stride, most), key=score)
    return best


def _k_means(z: Tensor, count: int, seed: int) -> Tensor:
    from sklearn.cluster import KMeans

    rows = np.random.default_rng(seed).permutation(len(z))
    sample = z.numpy()[rows[: max(_MOST_CLUSTERED, count)]]
    with warnings.catch_warnings(action="ignore"):  # of fewer distinct rows than parts
        means = KMeans(count, n_init=5 if count < 50 else 1, random_state=seed).fit(
            sample
        )
    return _by_size(torch.from_numpy(means.predict(z.numpy())).long())


def _by_size(labels: Tensor) -> Tensor:
    return labels.bincount().argsort(descending=True, stable=True).argsort()[labels]


def _modularity(graph: Graph, parts: Tensor) -> float:
    weights = exact_weights(graph).detach().double().flatten()
    receiving, sending = parts[graph.receivers], parts[graph.senders]
    shares = receiving.bincount(weights) / weights.sum()
    within = weights[receiving == sending].sum() / weights.sum()
    return (within - shares.square().sum()).item()


def _require_measurable(graph: Graph, caller: str) -> None:
    require_undirected(graph, caller)
    weights = exact_weights(graph)
    if (weights < 0).any() or not weights.any():
        raise ValueError(
            f"{caller} needs some edges with a positive weight, and none with a "
            f"negative one, but got {graph!r}."
        )
