"""The book's layers in a block that can be stacked deep (chapter 22)."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.backend.checks import require_positive, require_rates
from gnnbook.backend.dropout import dropout
from gnnbook.backend.units import KeepsUnit
from gnnbook.graph import Graph
from gnnbook.layers import GCNLayer
from gnnbook.models import LinearLayer

MakeLayer = Callable[[int, int], nn.Module]  # from the widths before and after


class _BatchNorm(nn.BatchNorm1d):
    def forward(self, h: Tensor) -> Tensor:
        if torch.promote_types(h.dtype, self.weight.dtype) != self.weight.dtype:
            return self.forward(h.to(self.weight.dtype)).to(h.dtype)
        if len(h) > 1:
            return super().forward(h)
        statistics = self.running_mean, self.running_var  # one node has none of its own
        return F.batch_norm(h, *statistics, self.weight, self.bias, eps=self.eps)


class Block(nn.Module):
    r"""A graph layer, a matrix for the node itself, normalization, ReLU and dropout.

    .. math::

        H' = \operatorname{dropout}\bigl(\operatorname{ReLU}(
        \operatorname{BatchNorm}(\operatorname{layer}(H) + H W_\text{own}))\bigr)

    ``block(x, graph)`` maps (N, in_features) to (N, out_features). The options are
    those of :class:`DeepNetwork`.
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        *,
        layer: MakeLayer = GCNLayer,
        own: bool = True,
        normalize: bool = True,
        dropout: float = 0.2,
    ) -> None:
        super().__init__()
        require_rates(dropout=dropout)
        if isinstance(layer, nn.Module) or not callable(layer):
            raise TypeError(
                "layer must build a layer from two widths, as in layer=GATLayer, and "
                f"not be a {type(layer).__name__} itself."
            )
        self.layer = layer(in_features, out_features)
        self.own = LinearLayer(in_features, out_features, bias=False) if own else None
        self.norm = _BatchNorm(out_features) if normalize else nn.Identity()
        self.out_features, self.dropout = out_features, dropout

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        h = self.layer(x, graph)
        if h.shape[1] != self.out_features:
            raise ValueError(
                f"The layer gives {h.shape[1]} columns, but was asked for "
                f"{self.out_features}. With several heads, divide the width by their "
                "number."
            )
        if self.own is not None:
            h = h + self.own(x, graph)
        return dropout(self.norm(h).relu(), self.dropout, self.training)


class DeepNetwork(KeepsUnit):
    """Some :class:`Block` objects in a row, and then a linear layer (chapter 22).

    ``model(x, graph)`` gives logits. The design is that of Luo, Shi and Wu (2024).

    Args:
        in_features: The number of columns of ``x``.
        hidden: The width of every block.
        out_features: The number of classes.
        depth: The number of blocks, and so of hops that a node can see.
        layer: Builds a graph layer from the widths before and after it. For four heads
            of attention, pass ``lambda m, n: GATLayer(m, n // 4, heads=4)``.
        own: Whether each block has a second matrix, for the node's own row.
        normalize: Whether each block standardizes its columns over the nodes.
        dropout: The share of each block's output that is dropped in training.

    Attributes:
        blocks: The blocks, from input to output.
        head: The linear layer.
    """

    def __init__(
        self,
        in_features: int,
        hidden: int,
        out_features: int,
        *,
        depth: int = 4,
        layer: MakeLayer = GCNLayer,
        own: bool = True,
        normalize: bool = True,
        dropout: float = 0.2,
    ) -> None:
        super().__init__()
        require_positive(hidden=hidden, depth=depth)
        block = partial(
            Block, layer=layer, own=own, normalize=normalize, dropout=dropout
        )
        widths = [in_features] + [hidden] * (depth - 1)
        self.blocks = nn.ModuleList(block(width, hidden) for width in widths)
        self.head = LinearLayer(hidden, out_features)

    def embed(self, x: Tensor, graph: Graph) -> Tensor:
        """Each node's last hidden representation: what the linear layer receives."""
        for block in self.blocks:
            x = block(x, graph)
        return x

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        logits: Tensor = self.head(self.embed(x, graph), graph)
        return logits
