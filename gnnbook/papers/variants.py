"""The networks that the tables compare with GCN and GAT."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.extensions.spectral import ChebLayer
from gnnbook.graph import Graph
from gnnbook.layers import GCNLayer
from gnnbook.models import GAT, LinearLayer, Stack
from gnnbook.propagation import aggregate

Weighting = Callable[[Graph], Graph]


class FixedLayer(LinearLayer):
    """A GCN layer without a bias, and with another rule for its edge weights."""

    def __init__(self, inputs: int, outputs: int, weighting: Weighting) -> None:
        super().__init__(inputs, outputs, bias=False)
        self.weighting = weighting

    def forward(self, x: Tensor, graph: Graph) -> Tensor:  # type: ignore[override]
        return aggregate(self.weighting(graph), super().forward(x, graph))


def fixed(inputs: int, hidden: int, classes: int, weighting: Weighting) -> nn.Module:
    shapes = [(inputs, hidden), (hidden, classes)]
    return Stack((FixedLayer(*shape, weighting) for shape in shapes), F.relu, 0.5)


def chebyshev(inputs: int, hidden: int, classes: int, order: int) -> nn.Module:
    shapes = [(inputs, hidden), (hidden, classes)]
    return Stack(
        (ChebLayer(*shape, order, bias=False) for shape in shapes), F.relu, 0.5
    )


def paper_gat(inputs: int, classes: int) -> GAT:
    return GAT(
        inputs, 8, classes, dropout=0.6, attention_dropout=0.6, value_dropout=0.6
    )


def uniform_gat(inputs: int, classes: int) -> nn.Module:
    """With its attention vectors frozen at 0, each head takes the mean. A seed still
    draws the same *W* and the same dropout as it does for a GAT."""
    model = paper_gat(inputs, classes)
    for name, parameter in model.named_parameters():
        if ".att_" in name:
            parameter.requires_grad_(False).zero_()
    return model


def karate_gcn(inputs: int, classes: int) -> nn.Module:
    """The GCN paper's appendix: an embedding of width 2, and a classifier on it."""
    shapes = [(inputs, 4), (4, 4), (4, 2)]
    layers = [GCNLayer(*shape, bias=False) for shape in shapes]
    return Stack([*layers, LinearLayer(2, classes)], torch.tanh, 0)
