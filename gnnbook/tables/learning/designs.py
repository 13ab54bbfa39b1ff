"""What a model for a user's graph may look like, as plain data and in words."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.extensions import baselines
from gnnbook.extensions.appnp import spread
from gnnbook.extensions.deep import DeepNetwork, MakeLayer
from gnnbook.extensions.spectral import ChebLayer
from gnnbook.graph import Graph
from gnnbook.layers import GATLayer, GCNLayer
from gnnbook.models import GAT, GCN, MLP, LinearLayer, Stack
from gnnbook.tables.phrases import counted

_HEADS = 4
_LAYERS: dict[str, MakeLayer] = {
    "gcn": GCNLayer,
    "gat": lambda before, after: GATLayer(before, after // _HEADS, _HEADS),
    "mlp": LinearLayer,
}


@dataclass(frozen=True)
class Design:
    """Saved models are rebuilt from this, so what its fields mean is fixed.

    Format 1 has only the first five, and the defaults of the others give its models.
    """

    kind: str
    inputs: int  # columns, with the degree's
    width: int
    outputs: int
    dropout: float
    blocks: int = 0  # those of chapter 22. With none, it has two plain layers.
    normalize: bool = False
    rounds: int = 0  # of spreading the output over the graph
    restart: float = 0.2
    degree: bool = False

    @property
    def own_matrix(self) -> bool:
        return self.blocks > 0 and self.kind != "mlp"

    def reads_identity(self, has_features: bool) -> bool:
        """Blocks do not: with a matrix for itself, a node would memorize its label."""
        plain = not (has_features or self.blocks or self.kind == "linear")
        return plain or self.kind == "propagation"

    def build(self, task: str) -> Any:
        """A module that also has ``embed``."""
        if self.kind == "propagation":
            shape = self.inputs, self.outputs
            return baselines.LabelPropagation(*shape, task, self.rounds, self.restart)
        with torch.random.fork_rng([]):
            network = self._network()
        return _Spreading(network, self) if self.rounds else network

    def in_words(self, has_features: bool) -> str:
        if self.kind == "propagation":
            return f"{self.rounds} rounds of spreading, at a restart of {self.restart}"
        shape = f"two layers of width {self.width}"
        if self.blocks:
            shape = f"{counted(self.blocks, 'block')} of width {self.width}"
        if self.kind == "linear":
            shape = "one matrix for the node and one for its neighbours' mean"
        extras = {
            "a matrix for the node itself": self.own_matrix,
            "batch normalization": self.normalize,
            f"{self.rounds} more rounds of spreading": self.rounds,
        }
        inputs = {
            "the features": has_features,
            "the nodes' identities": self.reads_identity(has_features),
            "the degree": self.degree,
        }
        with_, reads = (
            " and ".join(words for words, used in options.items() if used)
            for options in (extras, inputs)
        )
        return f"{shape}{f', with {with_}' * bool(with_)}, reading {reads}"

    def _network(self) -> Any:
        inputs, width, outputs = sizes = self.inputs, self.width, self.outputs
        rest: dict[str, Any] = {"dropout": self.dropout}
        if self.kind == "linear":
            return baselines.NeighbourMeans(inputs, 2 * outputs)
        if self.blocks:
            rest |= {"own": self.own_matrix, "normalize": self.normalize}
            rest |= {"depth": self.blocks, "layer": _LAYERS[self.kind]}
            return DeepNetwork(*sizes, **rest)
        if self.kind == "gat":
            return GAT(inputs, width // _HEADS, outputs, heads=_HEADS, **rest)
        if self.kind == "cheb":
            layers = [ChebLayer(inputs, width, 2), ChebLayer(width, outputs, 2)]
            return Stack(layers, F.relu, self.dropout)
        return {"gcn": GCN, "mlp": MLP}[self.kind](*sizes, **rest)


class _Spreading(nn.Module):
    """Any network, followed by the rounds of chapter 12's APPNP."""

    def __init__(self, network: Any, design: Design) -> None:
        super().__init__()
        self.network, self.design = network, design

    def embed(self, x: Tensor, graph: Graph) -> Any:
        return self.network.embed(x, graph)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        over = baselines.unweighted(graph) if self.design.kind == "gat" else graph
        own = self.network(x, graph)
        return spread(over, own, self.design.rounds, self.design.restart)
