"""Many small graphs as one large one, and one row for each of them (chapter 16)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, cast

import torch
from torch import Tensor, nn

from gnnbook.backend.arrays import as_tensor
from gnnbook.backend.checks import first_non_finite, require_columns, require_rows
from gnnbook.backend.edge_lists import Edges
from gnnbook.backend.pattern import SquarePattern
from gnnbook.backend.reductions import Reduction, reduce_rows, require_reduction
from gnnbook.backend.units import KeepsUnit
from gnnbook.graph import Graph, beside, edges_of, read_features
from gnnbook.models import LinearLayer

Sample = tuple[Graph, Any, Any]


@dataclass(frozen=True, repr=False, eq=False)
class Batch:
    """What :func:`collate` returns. ``len`` gives the number of graphs.

    Attributes:
        graph: The graphs side by side, with no edge between them.
        x: Their features, one below the other.
        y: One label per graph.
        owner: For each node, the position of its graph in the batch.
    """

    graph: Graph
    x: Tensor
    y: Tensor
    owner: Tensor

    def to(self, device: torch.device | str) -> "Batch":
        """The same batch on another device."""
        tensors = (tensor.to(device) for tensor in (self.x, self.y, self.owner))
        return Batch(self.graph.to(device), *tensors)

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"Batch({len(self)} graphs, {self.graph!r})"


def collate(samples: Iterable[Sample]) -> Batch:
    """Join triples of ``(graph, x, label)`` into one block-diagonal :class:`Batch`.

    This is the ``collate_fn`` for PyTorch's ``DataLoader``.
    """
    read: list[tuple[Edges, Tensor, Tensor]] = []
    for n, sample in enumerate(samples):
        if not isinstance(sample, tuple | list) or len(sample) != 3:
            raise TypeError(f"Sample {n} must be a triple (graph, x, label).")
        try:
            x = beside(sample[0], sample[1])
            require_rows(x, sample[0].num_nodes)
            require_columns(x, None)
            read.append((edges_of(sample[0]), x, as_tensor(sample[2], "The label")))
        except (TypeError, ValueError) as error:
            raise type(error)(f"Sample {n}: {error}") from None
    if not read:
        raise ValueError("There are no samples to collate. Give at least one.")
    edges, features, labels = zip(*read, strict=True)
    if any(x.is_sparse for x in features):
        features = tuple(x.to_sparse() for x in features)
    x = _stacked("features", features)
    owner = torch.tensor([each.pattern.size for each in edges], device=x.device)
    owner = torch.repeat_interleave(owner)
    if place := first_non_finite(as_tensor(x, "x")):
        raise ValueError(f"Sample {int(owner[place[0]])} has NaN or infinity in its x.")
    y = _stacked("labels", [label[None] for label in labels]).to(x.device)
    return Batch(_side_by_side(edges), x, y, owner)


def _side_by_side(edges: Sequence[Edges]) -> Graph:
    """Each graph is checked and sorted already, and shifting its nodes keeps it so."""
    patterns, weights, dtypes, features = zip(*edges, strict=True)
    joined, described = SquarePattern.block_diagonal(patterns), None
    if any(each is not None for each in features):
        described = _stacked("edge features", features)
    dtype = reduce(torch.promote_types, set(dtypes))
    ids = tuple(range(joined.size))
    return Graph(ids, joined, _stacked("weights", weights), dtype, described)


def _stacked(name: str, tensors: Sequence[Tensor | None]) -> Tensor:
    try:
        return torch.cat(cast(list[Tensor], tensors))
    except (TypeError, RuntimeError):
        kinds = [
            "none" if t is None else f"rows of shape {(*t.shape[1:],)} on {t.device}"
            for t in tensors
        ]
        n = next(n for n, kind in enumerate(kinds) if kind != kinds[0])
        raise ValueError(
            f"The samples' {name} must be alike, but sample 0 has {kinds[0]}, and "
            f"sample {n} has {kinds[n]}."
        ) from None


def readout(batch: Batch, h: Tensor, how: Reduction = "sum") -> Tensor:
    """Pool the nodes' rows (N, F) into one row per graph, by their ``"sum"``,
    ``"mean"`` or ``"max"``. A graph without nodes gets zeros."""
    require_reduction(how=how)
    if not isinstance(batch, Batch):
        raise TypeError(f"readout needs a Batch first, not a {type(batch).__name__}.")
    h = read_features(batch.graph, h).to_dense()
    return reduce_rows(h, batch.owner, len(batch), how)


class GraphClassifier(KeepsUnit):
    """A model for nodes, a ReLU, a :func:`readout` and a linear layer.

    ``model(batch)`` gives one row per graph: logits, or amounts after regression.

    Args:
        body: Any module for which ``body(x, graph)`` gives one row per node.
        width: The number of columns that it gives.
        out_features: The number of classes, or of amounts.
        how: The readout.
    """

    def __init__(
        self, body: nn.Module, width: int, out_features: int, how: Reduction = "sum"
    ) -> None:
        super().__init__()
        self.body, self.head, self.how = body, LinearLayer(width, out_features), how

    def forward(self, batch: Batch) -> Tensor:
        h = self.body(batch.x, batch.graph).relu()
        logits: Tensor = self.head(readout(batch, h, self.how))
        return logits
