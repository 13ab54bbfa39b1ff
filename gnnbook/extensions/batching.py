"""Many small graphs as one large one, and one row for each of them (chapter 16)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn

from gnnbook.backend.arrays import as_tensor
from gnnbook.backend.checks import require_columns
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
    if not (samples := list(samples)):
        raise ValueError("There are no samples to collate. Give at least one.")
    try:
        return _joined(samples)
    except (TypeError, ValueError):
        for n, sample in enumerate(samples):  # only now is each worth a look of its own
            if not isinstance(sample, tuple | list) or len(sample) != 3:
                raise TypeError(f"Sample {n} is no triple (graph, x, label).") from None
            try:
                require_columns(read_features(sample[0], sample[1]), None)
                _joined([samples[0], sample])
            except (TypeError, ValueError) as error:
                raise type(error)(f"Sample {n}: {error}") from None
        raise


def _joined(samples: list[Sample]) -> Batch:
    """Each graph is checked and sorted already, and shifting its nodes keeps it so."""
    graphs, _, labels = zip(*samples, strict=True)
    patterns, weights, dtypes, features = zip(*map(edges_of, graphs), strict=True)
    xs = [x if isinstance(x, Tensor) else beside(g, x) for g, x, _ in samples]
    if [x.shape[:-1] for x in xs] != [(pattern.size,) for pattern in patterns]:
        raise ValueError("x needs one row per node.")
    if any(x.layout != torch.strided for x in xs):
        xs = [x.to_sparse() for x in xs]
    if linked := [n for n, pattern in enumerate(patterns) if len(pattern)]:
        # A graph without edges may not know how many columns they would have.
        weights, features = (tuple(t[n] for n in linked) for t in (weights, features))
    described = any(each is not None for each in features)
    pattern, owner = SquarePattern.block_diagonal(patterns)
    graph = Graph(
        tuple(range(pattern.size)),
        pattern,
        _stacked("weights", weights),
        reduce(torch.promote_types, set(dtypes)),
        _stacked("edge features", features) if described else None,
    )
    x, y = read_features(graph, _stacked("features", xs)), as_tensor(labels, "A label")
    return Batch(graph, x, y.to(x.device), owner)


def _stacked(name: str, tensors: Sequence[Any]) -> Tensor:
    try:
        return torch.cat(list(tensors))
    except (TypeError, RuntimeError):
        shapes = [None if each is None else (*each.shape,) for each in tensors]
        raise ValueError(
            f"Its {name} have shape {shapes[-1]}, and those of sample 0 {shapes[0]}. "
            "All need the same columns, and the same device."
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
