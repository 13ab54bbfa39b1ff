"""The two layers: multiply by W, choose the weights, aggregate.

Shapes count N nodes, E edges with the self-loops, K heads, and F and F′ features before
and after W. A layer checks its input once, and then calls the steps unchecked.
``t.index_select(0, i)`` is ``t[i]``, but its gradient is the same in every run.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.attention import drop_weights, edge_softmax
from gnnbook.backend.checks import require_positive, require_rates
from gnnbook.backend.dropout import dropout
from gnnbook.backend.sparse_features import matmul
from gnnbook.graph import Graph, read_features, require_one_head
from gnnbook.propagation import add_self_loops, aggregate, symmetric_normalize


class GCNLayer(nn.Module):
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
        super().__init__()
        require_positive(in_features=in_features, out_features=out_features)
        self.in_features, self.out_features = in_features, out_features
        self.weight = nn.Parameter(torch.empty(in_features, out_features))
        self.bias = nn.Parameter(torch.empty(out_features)) if bias else None
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        x = read_features(graph, x, self.in_features)  # checks x: (N, F)
        require_one_head(graph, "GCNLayer")
        s = symmetric_normalize(add_self_loops(graph))  # S, sparse: (N, N)
        z = matmul(x, self.weight)  # XW: (N, F′)
        out = aggregate.unchecked(s, z)  # SXW: (N, F′)
        return out if self.bias is None else out + self.bias.to(out.dtype)

    def reset_parameters(self) -> None:
        glorot(self.weight, self.in_features, self.out_features)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def extra_repr(self) -> str:
        return describe(self)


class GATLayer(nn.Module):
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
        super().__init__()
        require_positive(
            in_features=in_features, out_features=out_features, heads=heads
        )
        require_rates(dropout=dropout, value_dropout=value_dropout)
        self.in_features, self.out_features = in_features, out_features
        self.heads, self.concat = heads, concat
        self.dropout, self.value_dropout = dropout, value_dropout

        self.weight = nn.Parameter(torch.empty(in_features, heads * out_features))
        width = heads * out_features if concat else out_features
        self.bias = nn.Parameter(torch.empty(width)) if bias else None
        self.att_receiver = nn.Parameter(torch.empty(heads, out_features))
        self.att_sender = nn.Parameter(torch.empty(heads, out_features))
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        x = read_features(graph, x, self.in_features)  # checks x: (N, F)
        looped = add_self_loops(graph)
        z = matmul(x, self.weight).unflatten(1, (self.heads, -1))  # (N, K, F′)
        as_receiver = (z * self.att_receiver).sum(dim=2)  # a_r · z_i: (N, K)
        as_sender = (z * self.att_sender).sum(dim=2)  # a_s · z_j: (N, K)
        scores = F.leaky_relu(
            as_receiver.index_select(0, looped.receivers)
            + as_sender.index_select(0, looped.senders),
            0.2,
        )  # e_ij: (E, K)
        alpha = edge_softmax.unchecked(looped, scores)  # α_ij: (E, K)
        alpha = drop_weights(alpha, self.dropout, self.training)
        z = dropout(z, self.value_dropout, self.training)
        out = aggregate.unchecked(alpha, z)  # Σ_j α_ij z_j: (N, K, F′)
        out = out.flatten(1) if self.concat else out.mean(dim=1)
        return out if self.bias is None else out + self.bias.to(out.dtype)

    def attention(self, x: Tensor, graph: Graph) -> Graph:
        """The graph with self-loops, weighted by α (E, heads), without dropout.

        Its ``to_dense()`` has shape (heads, N, N), and every row sums to 1.
        """
        x, looped = read_features(graph, x, self.in_features), add_self_loops(graph)
        z = matmul(x, self.weight).unflatten(1, (self.heads, -1))
        at_i = (z * self.att_receiver).sum(dim=2).index_select(0, looped.receivers)
        at_j = (z * self.att_sender).sum(dim=2).index_select(0, looped.senders)
        return edge_softmax(looped, F.leaky_relu(at_i + at_j, 0.2))

    def reset_parameters(self) -> None:
        glorot(self.weight, self.in_features, self.out_features)
        glorot(self.att_receiver, self.out_features, 1)
        glorot(self.att_sender, self.out_features, 1)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def extra_repr(self) -> str:
        return describe(self, "heads", "concat", "dropout", "value_dropout")


def glorot(parameter: Tensor, fan_in: int, fan_out: int) -> None:
    """Glorot's uniform draw. The fans are one head's, not those of the whole tensor."""
    bound = math.sqrt(6 / (fan_in + fan_out))
    nn.init.uniform_(parameter, -bound, bound)


def describe(layer: nn.Module, *options: str) -> str:
    sizes = f"{layer.in_features}, {layer.out_features}, bias={layer.bias is not None}"
    return sizes + "".join(f", {name}={getattr(layer, name)}" for name in options)
