"""The layers: multiply by W, choose the weights, aggregate."""

import math
from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from gnnbook import sparse
from gnnbook.attention import edge_scores, edge_softmax
from gnnbook.graph import Graph, read_features
from gnnbook.inputs import as_features, require_positive, require_rates
from gnnbook.propagation import add_self_loops, aggregate, symmetric_normalize


class Layer(nn.Module):
    """What every layer has: a matrix W and, unless turned off, a bias."""

    def __init__(
        self, in_features: int, out_features: int, columns: int, bias_size: int | None
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.weight = nn.Parameter(torch.empty(in_features, columns))
        self.bias = None if bias_size is None else nn.Parameter(torch.empty(bias_size))

    def reset_parameters(self) -> None:
        glorot(self.weight, self.in_features, self.out_features)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def extra_repr(self) -> str:
        return f"{self.in_features}, {self.out_features}, bias={self.bias is not None}"

    def _project(self, x: Tensor) -> Tensor:
        if x.ndim != 2 or x.shape[1] != self.in_features:
            raise ValueError(
                f"x has shape {tuple(x.shape)}, but the layer expects one row per node "
                f"and {self.in_features} feature columns. Build the layer or model "
                "with in_features=x.shape[1]; for a single feature, pass x[:, None]."
            )
        return sparse.matmul(x, self.weight)

    def _add_bias(self, out: Tensor) -> Tensor:
        return out if self.bias is None else out.add_(self.bias)


class GCNLayer(Layer):
    r"""A graph convolution (chapter 6).

    .. math::

        \text{out} = \tilde D^{-1/2} \tilde A \tilde D^{-1/2} X W + b, \qquad
        \text{out}_i = \sum_j \frac{\tilde A_{ij}}{\sqrt{\tilde d_i \tilde d_j}}\,
        x_j W + b

    ``layer(x, graph)`` maps dense or sparse features (N, in_features) to
    (N, out_features). It adds the self-loops itself and applies no activation.

    Attributes:
        weight: *W*, of shape (in_features, out_features).
        bias: *b*, of shape (out_features,), or ``None``.
    """

    def __init__(self, in_features: int, out_features: int, bias: bool = True) -> None:
        require_positive(in_features=in_features, out_features=out_features)
        bias_size = out_features if bias else None
        super().__init__(in_features, out_features, out_features, bias_size)
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        z = self._project(read_features(graph, x))
        return self._add_bias(aggregate(symmetric_normalize(add_self_loops(graph)), z))


class AttentionLayer(Layer, ABC):
    """Score the edges, take their softmax, aggregate. A subclass gives the score."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        heads: int = 1,
        concat: bool = True,
        dropout: float = 0.0,
        value_dropout: float = 0.0,
        bias: bool = True,
    ) -> None:
        require_positive(
            in_features=in_features, out_features=out_features, heads=heads
        )
        require_rates(dropout=dropout, value_dropout=value_dropout)
        columns = heads * out_features
        bias_size = (columns if concat else out_features) if bias else None
        super().__init__(in_features, out_features, columns, bias_size)
        self.heads, self.concat = heads, concat
        self.dropout, self.value_dropout = dropout, value_dropout
        self._add_scoring_parameters()
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        z, alpha = self._attend(x, graph)
        alpha = alpha._derive(
            sparse.dropout(alpha._weights, self.dropout, self.training)
        )
        z = sparse.dropout(z, self.value_dropout, self.training)
        out = aggregate(alpha, z)  # (N, heads, out_features)
        return self._add_bias(out.flatten(1) if self.concat else out.mean(dim=1))

    def attention(self, x: Tensor, graph: Graph) -> Graph:
        """The graph with self-loops, weighted by α (E, heads), without dropout.

        Its ``to_dense()`` has shape (heads, N, N), and every row sums to 1.
        """
        return self._attend(x, graph)[1]

    def extra_repr(self) -> str:
        options = ("heads", "concat", "dropout", "value_dropout")
        settings = "".join(f", {name}={getattr(self, name)}" for name in options)
        return super().extra_repr() + settings

    def _attend(self, x: Tensor, graph: Graph) -> tuple[Tensor, Graph]:
        x, looped = read_features(graph, x), add_self_loops(graph)
        z = self._project(x).view(len(x), self.heads, self.out_features)
        return z, edge_softmax(looped, self._scores(x, z, looped))

    @abstractmethod
    def _add_scoring_parameters(self) -> None: ...

    @abstractmethod
    def _scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor: ...


class GATLayer(AttentionLayer):
    r"""Graph attention (chapters 8 and 9). Each head computes

    .. math::

        z_i = x_i W, \qquad
        e_{ij} = \operatorname{LeakyReLU}(a_r \cdot z_i + a_s \cdot z_j),

    .. math::

        \alpha_{ij} = \operatorname{softmax}_j(e_{ij}), \qquad
        \text{out}_i = \sum_j \alpha_{ij}\, z_j.

    ``layer(x, graph)`` maps dense or sparse features (N, in_features) to
    (N, heads × out_features), or to (N, out_features) without ``concat``. It adds the
    self-loops itself, ignores edge weights and applies no activation.

    Args:
        in_features: The number of columns of ``x``.
        out_features: The width of one head.
        heads: The number of heads.
        concat: Whether to concatenate the heads. If false, they are averaged.
        dropout: The share of the coefficients α that is dropped in training.
        value_dropout: The share of *z* that is dropped in training, after scoring.
        bias: Whether to add a bias to the output.

    Attributes:
        weight: The heads' matrices *W* side by side: (in_features, heads ×
            out_features).
        att_receiver: Each head's :math:`a_r`: (heads, out_features).
        att_sender: Each head's :math:`a_s`: (heads, out_features).
        bias: One number per output column, or ``None``.
    """

    def reset_parameters(self) -> None:
        super().reset_parameters()
        glorot(self.att_receiver, self.out_features, 1)
        glorot(self.att_sender, self.out_features, 1)

    def _add_scoring_parameters(self) -> None:
        self.att_receiver = nn.Parameter(torch.empty(self.heads, self.out_features))
        self.att_sender = nn.Parameter(torch.empty(self.heads, self.out_features))

    def _scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor:
        return edge_scores(graph, z, self.att_receiver, self.att_sender)


class LinearLayer(Layer):
    """XW + b: the layer of the baseline, in which no node hears from another."""

    def __init__(self, in_features: int, out_features: int, bias: bool = True) -> None:
        require_positive(in_features=in_features, out_features=out_features)
        bias_size = out_features if bias else None
        super().__init__(in_features, out_features, out_features, bias_size)
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph | None = None) -> Tensor:
        x = as_features(x, None) if graph is None else read_features(graph, x)
        return self._add_bias(self._project(x))


def glorot(parameter: Tensor, fan_in: int, fan_out: int) -> None:
    """Glorot's uniform draw. The fans are one head's, not those of the whole tensor."""
    bound = math.sqrt(6 / (fan_in + fan_out))
    nn.init.uniform_(parameter, -bound, bound)
