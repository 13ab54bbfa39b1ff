"""Chapter 19's baselines that read the edges, but are no networks."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import LBFGS

from gnnbook.extensions.appnp import spread
from gnnbook.graph import Graph, exact_weights
from gnnbook.models import LinearLayer
from gnnbook.propagation import aggregate, mean_normalize

_SMALLEST_CHANCE = 1e-7


class NeighbourMeans(LinearLayer):
    """A linear model of a node's own row and of the mean of its neighbours'."""

    def embed(self, x: Tensor, graph: Graph) -> Tensor:
        own, sent = super().forward(x, graph).chunk(2, dim=1)
        return own + aggregate(mean_normalize(_usable(graph)), sent)

    forward = embed  # type: ignore[assignment]

    def fit(self, loss: Callable[[], Tensor], weight_decay: float) -> None:
        """The problem is convex, so it is solved, and has no seed or best epoch."""
        nn.init.zeros_(self.weight)
        solver = LBFGS(self.parameters(), max_iter=150, line_search_fn="strong_wolfe")

        def penalized() -> Tensor:
            solver.zero_grad()
            (value := loss() + weight_decay / 2 * self.weight.square().sum()).backward()
            return value.detach()

        solver.step(penalized)


class LabelPropagation(nn.Module):
    """Each node gets a weighted average of the labels that reach it, or else of all.

    ``x`` says which node is which, as X = I does. A new node's row is empty.
    """

    labels: Tensor  # with a last column of 1 where there is a label

    def __init__(
        self, nodes: int, outputs: int, task: str, rounds: int, restart: float
    ) -> None:
        super().__init__()
        self.task, self.rounds, self.restart = task, rounds, restart
        self.register_buffer("labels", torch.zeros(nodes, outputs + 1))

    def remember(self, rows: Tensor, y: Tensor) -> None:
        values = F.one_hot(y, self.labels.shape[1] - 1) if y.ndim == 1 else y
        self.labels[rows] = F.pad(values.to(self.labels), (0, 1), value=1)

    def embed(self, x: Tensor, graph: Graph) -> Tensor:
        h = spread(_usable(graph), x @ self.labels, self.rounds, self.restart)
        h = h.where(h[:, -1:] > 0, self.labels.sum(dim=0))
        return h[:, :-1] / h[:, -1:]

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        average = self.embed(x, graph)
        if self.task == "regression":
            return average
        if self.task == "multilabel":
            return average.logit(_SMALLEST_CHANCE)
        return average.clamp(min=_SMALLEST_CHANCE).log()


def unweighted(graph: Graph) -> Graph:
    weights = exact_weights(graph)
    plain = (weights == 1).all()
    return graph if plain else graph.with_weights(torch.ones_like(weights))


def _usable(graph: Graph) -> Graph:
    """A GAT's graph may have negative weights."""
    return unweighted(graph) if (exact_weights(graph) < 0).any() else graph
