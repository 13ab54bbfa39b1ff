"""GATv2: attention whose ranking of the senders can depend on the receiver."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.attention import drop_weights, edge_softmax
from gnnbook.backend.checks import require_positive, require_rates
from gnnbook.backend.dropout import dropout
from gnnbook.backend.sparse_features import matmul
from gnnbook.graph import Graph, read_features
from gnnbook.layers import describe, glorot
from gnnbook.propagation import add_self_loops, aggregate


class GATv2Layer(nn.Module):
    r"""A :class:`GATLayer` with another score (chapter 13), and one more argument.

    .. math:: e_{ij} = a \cdot \operatorname{LeakyReLU}(x_i W_r + x_j W + b_{ij} W_b)

    The messages are :math:`x_j W`. The sum inside is a whole row for every edge, so
    this layer needs memory of edges × heads × out_features, where GAT needs edges ×
    heads. It equals PyTorch Geometric's ``GATv2Conv`` without the biases of its two
    linear maps, and with ``fill_value=0``: the loops that it adds have no features.

    Args:
        edge_dim: The number of columns of ``graph.edge_features``, whose rows are the
            :math:`b_{ij}`. Without it, the score ignores them.

    Attributes:
        weight: The heads' matrices *W*: (in_features, heads × out_features).
        weight_receiver: The heads' matrices :math:`W_r`, of the same shape.
        weight_edge: The heads' matrices :math:`W_b`, with edge_dim rows, or ``None``.
        att: Each head's *a*: (heads, out_features).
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
        *,
        edge_dim: int | None = None,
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
        self.weight_receiver = nn.Parameter(torch.empty_like(self.weight))
        self.att = nn.Parameter(torch.empty(heads, out_features))
        self.edge_dim, self.weight_edge = edge_dim, None
        if edge_dim is not None:
            require_positive(edge_dim=edge_dim)
            self.weight_edge = nn.Parameter(torch.empty(edge_dim, heads * out_features))
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        x = read_features(graph, x, self.in_features)  # checks x: (N, F)
        looped = add_self_loops(graph)
        z = matmul(x, self.weight)  # x_j W: (N, K F′)
        as_receiver = matmul(x, self.weight_receiver)  # x_i W_r: (N, K F′)
        inside = as_receiver.index_select(0, looped.receivers)
        inside = inside + z.index_select(0, looped.senders)  # (E, K F′)
        if self.weight_edge is not None:
            inside = inside + matmul(self._edge_features(looped), self.weight_edge)
        hidden = F.leaky_relu(inside, 0.2).unflatten(1, (self.heads, -1))  # (E, K, F′)
        scores = (hidden * self.att).sum(dim=2)  # e_ij: (E, K)
        alpha = edge_softmax.unchecked(looped, scores)  # α_ij: (E, K)
        alpha = drop_weights(alpha, self.dropout, self.training)
        z = dropout(z, self.value_dropout, self.training).unflatten(1, (self.heads, -1))
        out = aggregate.unchecked(alpha, z)  # Σ_j α_ij z_j: (N, K, F′)
        out = out.flatten(1) if self.concat else out.mean(dim=1)
        return out if self.bias is None else out + self.bias.to(out.dtype)

    def attention(self, x: Tensor, graph: Graph) -> Graph:
        """As :meth:`GATLayer.attention`."""
        x, looped = read_features(graph, x, self.in_features), add_self_loops(graph)
        inside = matmul(x, self.weight_receiver).index_select(0, looped.receivers)
        inside = inside + matmul(x, self.weight).index_select(0, looped.senders)
        if self.weight_edge is not None:
            inside = inside + matmul(self._edge_features(looped), self.weight_edge)
        hidden = F.leaky_relu(inside, 0.2).unflatten(1, (self.heads, -1))
        return edge_softmax(looped, (hidden * self.att).sum(dim=2))

    def reset_parameters(self) -> None:
        glorot(self.weight, self.in_features, self.out_features)
        glorot(self.weight_receiver, self.in_features, self.out_features)
        glorot(self.att, self.out_features, 1)
        if self.weight_edge is not None:
            glorot(self.weight_edge, len(self.weight_edge), self.out_features)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def extra_repr(self) -> str:
        edges = ["edge_dim"] if self.edge_dim else []
        return describe(self, "heads", "concat", "dropout", "value_dropout", *edges)

    def _edge_features(self, looped: Graph) -> Tensor:
        if (b := looped.edge_features) is None or b.shape[1] != self.edge_dim:
            raise ValueError(
                f"The layer has edge_dim={self.edge_dim}, but the graph has "
                f"{'no' if b is None else b.shape[1]} edge features. Give the graph's "
                "constructor edge_features= with that many columns."
            )
        return b
