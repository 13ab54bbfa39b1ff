"""The graph: who receives from whom, and with what weight."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import torch
from torch import Tensor

from gnnbook.backend import checks, edge_lists, edge_sources
from gnnbook.backend.arrays import as_floats
from gnnbook.backend.edge_lists import Edges, Nodes, read_edges
from gnnbook.backend.node_lists import read_ends
from gnnbook.backend.pattern import SquarePattern
from gnnbook.backend.products import Matrix
from gnnbook.backend.reductions import Reduction, at_least_single
from gnnbook.backend.tracing import remember, storable

if TYPE_CHECKING:
    import networkx as nx

T = TypeVar("T")

_DENSE_LIMIT = 4 * 2**30  # bytes
_BUILD_ONE = (
    "Build one with Graph.from_edge_index, Graph.from_adjacency, Graph.from_edges or "
    "Graph.from_networkx."
)


class Graph:
    """A sparse graph that knows its node ids and never changes.

    Build one with a ``from_`` method. Row *i* of its matrix lists what node *i*
    receives. ``senders``, ``receivers``, ``weights`` and ``edge_features`` have one
    entry per edge (two for an undirected edge), sorted by receiver and then by sender.
    They are copies: writing to them leaves the graph as it is. See chapter 1.
    """

    __slots__ = ("_cache", "_dtype", "_features", "_nodes", "_pattern", "_weights")

    def __init__(
        self,
        nodes: Any = (),
        pattern: Any = None,
        weights: Any = None,
        dtype: Any = None,
        features: Tensor | None = None,
        **_: Any,
    ) -> None:
        if not isinstance(pattern, SquarePattern):
            raise TypeError(f"Graph(...) is not called directly. {_BUILD_ONE}")
        # Weights may be held with more digits than the dtype they are shown in, so
        # that the same graph gives exact results with float64 features.
        self._weights, self._pattern = storable(weights), pattern
        self._features = None if features is None else storable(features)
        self._nodes: Nodes = nodes
        self._dtype: torch.dtype = dtype
        self._cache: dict[Hashable, Any] = {}

    @classmethod
    def from_edges(
        cls,
        pairs: Iterable[Any],
        *,
        weights: Any = None,
        edge_features: Any = None,
        nodes: Iterable[Hashable] | None = None,
        directed: bool = False,
        combine: Reduction | None = None,
    ) -> Graph:
        """Build a graph from pairs of ids, which may be any hashable values.

        An edge that is listed twice, or an undirected one listed both ways, is one
        edge.

        Args:
            pairs: The edges. In ``(u, v)``, *v* receives from *u*.
            weights: One finite number per pair, 1 by default. Zero is still an edge.
            edge_features: One row of numbers per pair, which describes that edge.
            nodes: All ids, in the order of your feature rows. Needed if some nodes have
                no edges. By default the ids are sorted, or, if they do not sort, kept
                in order of first appearance.
            directed: If false, *u* also receives from *v*.
            combine: ``"sum"``, ``"mean"`` or ``"max"`` merges the weights and the
                features of a repeated edge. Without it, they must be equal.
        """
        ids, ends = edge_sources.read_pairs(pairs, nodes)
        edges = read_edges(ids, ends, weights, edge_features, directed, combine)
        return cls(ids, *edges)

    @classmethod
    def from_adjacency(
        cls,
        a: Any,
        *,
        edge_features: Any = None,
        directed: bool = True,
        combine: Reduction | None = None,
    ) -> Graph:
        """Build a graph from a square torch, NumPy or SciPy matrix, dense or sparse.

        ``aggregate(Graph.from_adjacency(a), x)`` equals ``a @ x``. The options are as
        for :meth:`from_edges`, and the edges are the matrix's entries, row by row.
        """
        ids, ends, w = edge_sources.read_matrix(a, edge_features is not None)
        return cls(ids, *read_edges(ids, ends, w, edge_features, directed, combine))

    @classmethod
    def from_edge_index(
        cls,
        edge_index: Any,
        num_nodes: int,
        weights: Any = None,
        *,
        edge_features: Any = None,
        directed: bool = True,
        combine: Reduction | None = None,
    ) -> Graph:
        """Build a graph from PyTorch Geometric's (2, E) array, in which row 0 sends.

        Each column is one direction. Unlike there, a repeated column counts once. The
        options are as for :meth:`from_edges`.
        """
        ids, ends = edge_sources.read_edge_index(edge_index, num_nodes)
        edges = read_edges(ids, ends, weights, edge_features, directed, combine)
        return cls(ids, *edges)

    @classmethod
    def from_networkx(
        cls,
        g: nx.Graph,
        *,
        weight: str | None = None,
        edge_features: Any = None,
        directed: bool = True,
        combine: Reduction | None = None,
    ) -> Graph:
        """Build a graph from a networkx graph, keeping its node order and direction.

        Every edge has weight 1 unless ``weight`` names the attribute to use.
        ``edge_features`` names one too, or has a row for each of ``g.edges``. Parallel
        edges become one, and ``combine`` must say how their attributes are merged.
        """
        ids, ends = edge_sources.read_pairs(g.edges(), g.nodes)
        w, b = edge_sources.read_attributes(g, weight, edge_features, combine)
        one_way = directed and g.is_directed()
        return cls(ids, *read_edges(ids, ends, w, b, one_way, combine))

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """The ids. Row *i* of the features belongs to ``nodes[i]``."""
        return self._nodes

    @property
    def num_nodes(self) -> int:
        """The number of nodes, N."""
        return self._pattern.size

    @property
    def senders(self) -> Tensor:
        """For each edge, the position in ``nodes`` of the node that sends."""
        return self._pattern.columns.clone()

    @property
    def receivers(self) -> Tensor:
        """For each edge, the position in ``nodes`` of the node that receives."""
        return self._pattern.rows.clone()

    @property
    def weights(self) -> Tensor:
        """The edges' weights, of shape (E,), or (E, K) with K heads."""
        return self._weights.to(self._dtype, copy=True)

    @property
    def edge_features(self) -> Tensor | None:
        """What describes the edges, of shape (E, D), or ``None``. It scales nothing."""
        return None if self._features is None else self._features.clone()

    def find_edges(
        self, senders: Any, receivers: Any, *, ids: bool | None = None
    ) -> Tensor:
        """Where some edges stand in the graph's order. An absent one is an error.

        The ends are positions in ``nodes``, or ids with ``ids=True``. Positions that
        could be the ids of other nodes get a warning, unless ``ids=False``. To bring
        your own values into the graph's order, write
        ``ordered[graph.find_edges(senders, receivers)] = values``. An undirected edge
        has two places: swap the arguments for the second.
        """
        ends = read_ends(senders, receivers, self._nodes, ids)
        return edge_lists.find(self._pattern, self._nodes, *ends)

    def with_weights(self, w: Any) -> Graph:
        """The same edges with new weights, of shape (E,) or (E, K).

        ``w`` is in the graph's order, which need not be the one that it was built from:
        see :meth:`find_edges`. Gradients flow back to ``w``. The graph is a snapshot,
        so to learn the weights, call this on every forward pass.
        """
        senders, receivers = self._pattern.columns, self._pattern.rows
        weights, dtype = edge_lists.read_weights(w, self._nodes, senders, receivers)
        return Graph(self._nodes, self._pattern, weights, dtype, self._features)

    def to(self, device: torch.device | str) -> Graph:
        """The same graph on another device."""
        if (device := torch.device(device)) == self._weights.device:
            return self
        return Graph(self._nodes, *edges_of(self).to(device))

    def to_dense(self) -> Tensor:
        """The (N, N) matrix, or (K, N, N) with K heads. Refuses to go beyond 4 GiB."""
        weights = self.weights.movedim(0, -1)
        shape = torch.Size([*weights.shape[:-1], self.num_nodes, self.num_nodes])
        size = shape.numel() * weights.element_size()
        if size > _DENSE_LIMIT:
            raise MemoryError(
                f"A dense matrix of shape {tuple(shape)} would take "
                f"{size / 2**30:,.1f} GiB. Use aggregate(graph, x) to multiply by it, "
                "or graph.to_edge_index() to read its entries."
            )
        dense = weights.new_zeros(shape)
        dense[..., self._pattern.rows, self._pattern.columns] = weights
        return dense

    def to_edge_index(self) -> tuple[Tensor, Tensor]:
        """``(edge_index, weights)`` for PyG. Its ``edge_attr`` is ``edge_features``."""
        return torch.stack([self.senders, self.receivers]), self.weights

    def to_networkx(self) -> nx.Graph:
        """A networkx ``Graph`` if both directions agree, otherwise a ``DiGraph``.

        Each edge has a ``"weight"``, which is a list if there are heads, and its
        ``"features"`` if it has any.
        """
        import networkx as nx

        g = nx.Graph() if is_symmetric(self, self._features) else nx.DiGraph()
        g.add_nodes_from(self._nodes)
        pairs = self.to_edge_index()[0].T.tolist()
        for name, values in ("weight", self._weights), ("features", self._features):
            if values is not None:
                for (j, i), value in zip(pairs, values.tolist(), strict=True):
                    g.add_edge(self._nodes[j], self._nodes[i], **{name: value})
        return g

    def __deepcopy__(self, _: object) -> Graph:
        return detached(self)  # it never changes, and autograd's record has no copy

    def __repr__(self) -> str:
        loops = int((self._pattern.rows == self._pattern.columns).sum())
        edges, kind = len(self._pattern) - loops, "directed edge"
        if is_symmetric(self):
            edges, kind = edges // 2, "undirected edge"
        counts = {"node": self.num_nodes, kind: edges}
        if loops:
            counts["self-loop"] = loops
        if self._weights.ndim == 2:
            counts["head"] = self._weights.shape[1]
        if self._features is not None:
            counts["edge feature"] = self._features.shape[1]
        parts = [f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items()]
        if (self._weights != 1).any():
            parts.append("weighted")
        return f"Graph({', '.join(parts)})"

    def _remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once, unless the edges' values are being learned."""
        return remember({} if _is_learned(self) else self._cache, key, compute)

    def _matrix(self, dtype: torch.dtype) -> Matrix:
        """A, for features of that dtype. With it, the graph keeps the transpose."""

        def build() -> Matrix:
            w = self._weights.to(at_least_single(dtype))
            return Matrix(self._pattern, w.squeeze(1) if w.ndim > 1 else w)

        return self._remember(dtype, build)


# The rest of the package reaches inside a graph only through these functions.


def edges_of(graph: Graph) -> Edges:
    require_graph(graph)
    return Edges(graph._pattern, graph._weights, graph._dtype, graph._features)


def exact_weights(graph: Graph) -> Tensor:
    """The weights themselves, with all their digits. They must not be written to."""
    return graph._weights


def reweighted(graph: Graph, weights: Tensor) -> Graph:
    """``with_weights`` without its checks and its copy."""
    return Graph(graph._nodes, graph._pattern, weights, graph._dtype, graph._features)


def detached(graph: Graph) -> Graph:
    """Cut off from whatever computed its weights and features."""
    if not _is_learned(graph):
        return graph
    parts: Any = (p.detach() if isinstance(p, Tensor) else p for p in edges_of(graph))
    return Graph(graph._nodes, *parts)


def _is_learned(graph: Graph) -> bool:
    described = graph._features is not None and graph._features.requires_grad
    return described or graph._weights.requires_grad


def name_edge(graph: Graph, edge: int) -> str:
    sender, receiver = graph._pattern.columns[edge], graph._pattern.rows[edge]
    return edge_lists.name_edge(graph._nodes, sender, receiver)


def is_symmetric(graph: Graph, features: Tensor | None = None) -> bool:
    """But for rounding, by which correlations can differ from their transpose."""
    transposed, order = graph._pattern.transposed()
    eps = torch.finfo(at_least_single(graph._weights.dtype)).eps
    return (
        torch.equal(transposed.rows, graph._pattern.rows)
        and torch.equal(transposed.columns, graph._pattern.columns)
        and graph._weights[order].allclose(graph._weights, rtol=4 * eps, atol=0)
        and (features is None or torch.equal(features[order], features))
    )


def require_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        kind = f"{type(graph).__module__.partition('.')[0]}.{type(graph).__name__}"
        raise TypeError(
            f"Expected a gnnbook Graph, but got a {kind.removeprefix('builtins.')}. "
            f"{_BUILD_ONE} Mind the order of arguments too: aggregate(graph, x), but "
            "layer(x, graph)."
        )


def require_one_head(graph: Graph, caller: str) -> None:
    if graph._weights.shape[1:].numel() != 1:
        raise ValueError(
            f"{caller} needs one weight per edge, but the graph has "
            f"{graph._weights.shape[1]} heads. Choose one with "
            "graph.with_weights(graph.weights[:, 0]), or give them as edge_features=."
        )


def require_undirected(graph: Graph, caller: str) -> None:
    require_graph(graph)
    require_one_head(graph, caller)
    if not is_symmetric(graph):
        raise ValueError(
            f"{caller} needs an undirected graph, not {graph!r}. Build it with "
            "directed=False, and combine='mean' if the two directions' values differ."
        )


def beside(graph: Graph, x: Any, name: str = "x", keep_csr: bool = False) -> Tensor:
    """``x`` as a tensor of floats on the graph's device."""
    require_graph(graph)
    device = graph._weights.device
    if not isinstance(x, Tensor):
        return as_floats(x, name).to(device)
    if x.device != device:
        raise ValueError(
            f"{name} is on {x.device}, but the graph is on {device}. Use "
            f"graph.to({name}.device)."
        )
    return as_floats(x, name, keep_csr=keep_csr)


def read_features(graph: Graph, x: Any, columns: int | None = None) -> Tensor:
    """Check that ``x`` holds features for the nodes of ``graph``, and return them.

    With ``columns``, this is a layer's door, and CSR features stay as they are.
    """
    features = beside(graph, x, keep_csr=columns is not None)
    checks.require_rows(features, graph.num_nodes)
    if columns is not None:
        checks.require_columns(features, columns)
    checks.require_finite(features, graph.nodes)
    return features
