"""Check the edges' weights and features, merge repeated edges, and sort them."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gnnbook.backend.arrays import as_floats, holds_arrays
from gnnbook.backend.checks import NotFiniteError, first_non_finite
from gnnbook.backend.node_lists import BY_ID
from gnnbook.backend.pattern import SquarePattern
from gnnbook.backend.reductions import Reduction, reduce_rows, require_reduction
from gnnbook.backend.snapshots import snapshot
from gnnbook.backend.tracing import is_traced

Nodes = tuple[Hashable, ...]


class Edges(NamedTuple):
    """What a graph holds besides its ids."""

    pattern: SquarePattern
    weights: Tensor
    dtype: torch.dtype  # in which the weights are shown
    features: Tensor | None

    def to(self, device: torch.device) -> "Edges":
        old, widest, features = self.pattern, widest_float(device), self.features
        rows, columns, gaps = (t.to(device) for t in (old.rows, old.columns, old.gaps))
        if features is not None:
            dtype = widest if features.dtype == torch.float64 else features.dtype
            features = features.to(dtype).to(device)
        shown = widest if self.dtype == torch.float64 else self.dtype
        pattern = SquarePattern(rows, columns, old.size, gaps)
        return Edges(pattern, self.weights.to(widest).to(device), shown, features)


def widest_float(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "mps" else torch.float64


def name_edge(nodes: Sequence[Hashable], sender: Tensor, receiver: Tensor) -> str:
    return f"({nodes[int(sender)]!r}, {nodes[int(receiver)]!r})"


def read_weights(
    weights: Any, nodes: Nodes, senders: Tensor, receivers: Tensor
) -> tuple[Tensor, torch.dtype]:
    """One finite weight per edge (and head), and the dtype in which to show them."""
    if weights is None:
        weights = torch.ones_like(senders)
    values = as_floats(weights, "weights")
    dtype = values.dtype
    if isinstance(weights, list | tuple) and not holds_arrays(weights):
        # Python's floats have more digits than the default dtype.
        values = as_floats(np.array(weights, dtype=float), "weights")
        values = values.to(widest_float(senders.device))
    return _per_edge(values, "weights", nodes, senders, receivers), dtype


def read_edges(
    nodes: Nodes,
    ends: Tensor,
    weights: Any,
    features: Any = None,
    directed: bool = True,
    combine: Reduction | None = None,
) -> Edges:
    """From the positions of the senders and receivers (2, E), in any order."""
    if combine is not None:
        require_reduction(combine=combine)
    (senders, receivers), size = ends, len(nodes)
    weights, dtype = read_weights(weights, nodes, senders, receivers)
    if features is not None:
        features = as_floats(features, "edge_features").to_dense()
        features = features[:, None] if features.ndim == 1 else features
        features = _per_edge(features, "edge_features", nodes, senders, receivers)
    if not directed:  # merge first, so that both directions get the very same values
        senders, receivers = senders.minimum(receivers), senders.maximum(receivers)
    codes, slot = (receivers * size + senders).unique(return_inverse=True)
    count, order = len(codes), None
    if not directed:
        mirrored = codes % size * size + codes // size
        two_way = (mirrored != codes).nonzero().flatten()
        codes, order = torch.cat([codes, mirrored[two_way]]).sort()
        order = torch.cat([torch.arange(count).to(two_way), two_way])[order]

    def merged(values: Tensor, name: str) -> Tensor:
        once = reduce_rows(values, slot, count, combine or "max")
        if combine is None and len(differing := (once[slot] != values).nonzero()):
            first = int(differing[0, 0])
            raise ValueError(
                f"Edge {name_edge(nodes, senders[first], receivers[first])} is listed "
                f"more than once, with different {name} "
                f"{values[slot == slot[first]][:5].tolist()}. Say how to merge them: "
                "combine='sum', 'mean' or 'max'. If it is listed once each way, and "
                "those are different edges, pass directed=True."
            )
        return once if order is None else once[order]

    pattern = SquarePattern(codes // size, codes % size, size)
    features = None if features is None else merged(features, "edge_features")
    return Edges(pattern, merged(weights, "weights"), dtype, features)


def find(
    pattern: SquarePattern, nodes: Nodes, senders: Tensor, receivers: Tensor
) -> Tensor:
    """The places in the pattern of the edges between some positions."""
    wanted = (receivers * pattern.size + senders).to(pattern.rows).contiguous()
    # The last code stands for no edge, and gives every search somewhere to end.
    codes = torch.cat([pattern.codes(), wanted.new_full([1], pattern.size**2)])
    places = torch.searchsorted(codes, wanted)
    if not is_traced() and len(absent := wanted[codes[places] != wanted]):
        edge = name_edge(nodes, absent[0] % pattern.size, absent[0] // pattern.size)
        raise ValueError(f"The graph has no edge {edge}. {BY_ID}")
    return places


def _per_edge(
    values: Tensor, name: str, nodes: Nodes, senders: Tensor, receivers: Tensor
) -> Tensor:
    if values.ndim not in (1, 2) or len(values) != len(senders):
        raise ValueError(
            f"{name} has shape {tuple(values.shape)}, but needs one entry for each of "
            f"the {len(senders)} edges: shape (E,), or (E, columns). Inside a Graph, "
            "an undirected edge has two entries, in the order of graph.senders."
        )
    if place := first_non_finite(values):
        edge = name_edge(nodes, senders[place[0]], receivers[place[0]])
        raise NotFiniteError(
            f"One of the {name} of edge {edge} is {values[tuple(place)].item()}, but "
            "they must be finite. Correct it or remove the edge."
        )
    return snapshot(values.to(senders.device))
