"""The models: layers in a row, with an activation and dropout between them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.backend import checks
from gnnbook.backend.arrays import as_floats
from gnnbook.backend.checks import require_positive, require_rates
from gnnbook.backend.dropout import dropout
from gnnbook.backend.sparse_features import matmul
from gnnbook.backend.units import KeepsUnit
from gnnbook.graph import Graph, beside, read_features
from gnnbook.layers import GATLayer, GCNLayer, describe, glorot

Activation = Callable[[Tensor], Tensor]


class Stack(KeepsUnit):
    """Any layers in a row, with dropout before each and an activation between."""

    def __init__(
        self, layers: Iterable[nn.Module], activation: Activation, dropout: float
    ) -> None:
        super().__init__()
        require_rates(dropout=dropout)
        if not callable(activation):
            raise TypeError(
                f"activation must be a function such as torch.relu, not {activation!r}."
            )
        self.layers = nn.ModuleList(layers)
        self.activation, self.dropout = activation, dropout

    def embed(self, x: Tensor, graph: Graph | None = None) -> Tensor:
        """Each node's last hidden representation: what the output layer receives."""
        # Only a conversion: each layer checks its own input.
        h = as_floats(x, "x") if graph is None else beside(graph, x, keep_csr=True)
        for layer in list(self.layers)[:-1]:
            h = self.activation(layer(self._drop(h), graph))
        return h

    def forward(self, x: Tensor, graph: Graph | None = None) -> Tensor:
        logits: Tensor = self.layers[-1](self._drop(self.embed(x, graph)), graph)
        return logits

    def extra_repr(self) -> str:
        activation = getattr(self.activation, "__name__", self.activation)
        return f"activation={activation}, dropout={self.dropout}"

    def _drop(self, h: Tensor) -> Tensor:
        return dropout(h, self.dropout, self.training)


class GCN(Stack):
    """A graph convolutional network (chapter 6). ``model(x, graph)`` gives logits.

    Args:
        in_features: The number of columns of ``x``.
        hidden: The width of the hidden layer, or a list with one width per hidden
            layer. With ``[]``, the model is a single layer.
        out_features: The number of classes.
        activation: Follows every layer but the last.
        dropout: The share of each layer's input that is dropped in training.
        bias: Whether the layers have a bias.

    Attributes:
        layers: The :class:`GCNLayer` objects, from input to output.
    """

    def __init__(
        self,
        in_features: int,
        hidden: int | Sequence[int],
        out_features: int,
        *,
        activation: Activation = F.relu,
        dropout: float = 0.5,
        bias: bool = True,
    ) -> None:
        shapes = pairwise([in_features, *_as_list(hidden), out_features])
        layers = (GCNLayer(*shape, bias=bias) for shape in shapes)
        super().__init__(layers, activation, dropout)


class GAT(Stack):
    """A graph attention network (chapter 9). ``model(x, graph)`` gives logits.

    Args:
        in_features: The number of columns of ``x``.
        hidden: The width of one head of the hidden layer, or a list with one width per
            hidden layer. With ``[]``, the model is a single layer.
        out_features: The number of classes.
        heads: The heads of each hidden layer, which are concatenated.
        output_heads: The heads of the last layer, which are averaged.
        activation: Follows every layer but the last.
        dropout: The share of each layer's input that is dropped in training.
        attention_dropout: The same for the coefficients α.
        value_dropout: The same for the transformed features. The GAT paper sets all
            three to 0.6, which suits thousands of sparse features and few labels.
        bias: Whether the layers have a bias.

    Attributes:
        layers: The :class:`GATLayer` objects, from input to output.
    """

    def __init__(
        self,
        in_features: int,
        hidden: int | Sequence[int],
        out_features: int,
        *,
        heads: int = 8,
        output_heads: int = 1,
        activation: Activation = F.elu,
        dropout: float = 0.5,
        attention_dropout: float = 0.0,
        value_dropout: float = 0.0,
        bias: bool = True,
    ) -> None:
        require_positive(heads=heads, output_heads=output_heads)
        require_rates(attention_dropout=attention_dropout)

        def layer(inputs: int, width: int, count: int, concat: bool) -> GATLayer:
            return GATLayer(
                inputs, width, count, concat, attention_dropout, value_dropout, bias
            )

        layers = []
        for width in _as_list(hidden):
            layers.append(layer(in_features, width, heads, concat=True))
            in_features = heads * width
        layers.append(layer(in_features, out_features, output_heads, concat=False))
        super().__init__(layers, activation, dropout)


class MLP(Stack):
    """The baseline: a :class:`GCN` that ignores the edges, with the same arguments.

    ``model(x, graph)`` and ``model(x)`` give the same logits.
    """

    def __init__(
        self,
        in_features: int,
        hidden: int | Sequence[int],
        out_features: int,
        *,
        activation: Activation = F.relu,
        dropout: float = 0.5,
        bias: bool = True,
    ) -> None:
        shapes = pairwise([in_features, *_as_list(hidden), out_features])
        layers = (LinearLayer(*shape, bias=bias) for shape in shapes)
        super().__init__(layers, activation, dropout)


class LinearLayer(nn.Module):
    """XW + b: the layer of the baseline, in which no node hears from another."""

    def __init__(self, in_features: int, out_features: int, bias: bool = True) -> None:
        super().__init__()
        require_positive(in_features=in_features, out_features=out_features)
        self.in_features, self.out_features = in_features, out_features
        self.weight = nn.Parameter(torch.empty(in_features, out_features))
        self.bias = nn.Parameter(torch.empty(out_features)) if bias else None
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph | None = None) -> Tensor:
        if graph is None:
            x = as_floats(x, "x")
            checks.require_columns(x, self.in_features)
            checks.require_finite(x, None)
        else:
            x = read_features(graph, x, self.in_features)
        out = matmul(x, self.weight)
        return out if self.bias is None else out + self.bias.to(out.dtype)

    def reset_parameters(self) -> None:
        glorot(self.weight, self.in_features, self.out_features)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def extra_repr(self) -> str:
        return describe(self)


def _as_list(hidden: int | Sequence[int]) -> list[int]:
    widths = list(hidden) if isinstance(hidden, Iterable) else [hidden]
    for width in widths:
        require_positive(hidden=width)
    return widths
