"""The same GCN and GAT in gnnbook, and in PyG with three degrees of effort."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

import gnnbook


@dataclass(frozen=True)
class Task:
    kind: str  # "GCN" or "GAT"
    edge_index: Tensor  # both directions, no loops
    x: Tensor  # dense, or sparse for bags of words
    y: Tensor
    train: Tensor
    hidden: int  # all heads together

    @property
    def classes(self) -> int:
        return int(self.y.max()) + 1

    @property
    def dropout(self) -> float:
        return 0.5 if self.kind == "GCN" else 0.6


HEADS = 8
Contender = tuple[nn.Module, Callable[[], Tensor], torch.optim.Optimizer]


def with_gnnbook(task: Task) -> Contender:
    graph = gnnbook.Graph.from_edge_index(task.edge_index, len(task.x))
    x, rate = task.x, task.dropout
    model: nn.Module
    if task.kind == "GCN":
        model = gnnbook.GCN(x.shape[1], task.hidden, task.classes, dropout=rate)
    else:
        sizes = x.shape[1], task.hidden // HEADS, task.classes
        model = gnnbook.GAT(*sizes, heads=HEADS, dropout=rate, attention_dropout=rate)
    return model, lambda: model(x, graph), adam(model, fused=True)


def with_pyg_example(task: Task) -> Contender:
    """Dense features, an edge list, and loops and normalization redone in each call."""
    model, x, edges = _PyGModel(task), task.x.to_dense(), task.edge_index
    return model, lambda: model(x, edges), adam(model, fused=False)


def with_pyg_tuned(task: Task) -> Contender:
    """Sparse features, loops and normalization done once, CSR and fused Adam."""
    from torch_geometric import utils
    from torch_geometric.nn.conv.gcn_conv import gcn_norm

    warnings.filterwarnings("ignore", message="Sparse")
    x, size = task.x, len(task.x)
    if x.is_sparse:
        x = x.to_sparse_csr()
    if task.kind == "GCN":
        edges, weights = gcn_norm(task.edge_index, num_nodes=size)
        edges = utils.to_torch_csr_tensor(edges.flip(0), weights, size)
        model = _PyGModel(task, normalize=False)
    else:  # GATConv scores an edge list, and would only convert CSR back into one
        edges, _ = utils.add_self_loops(task.edge_index, num_nodes=size)
        edges = utils.sort_edge_index(edges, sort_by_row=False)
        model = _PyGModel(task, add_self_loops=False)
    return model, lambda: model(x, edges), adam(model, fused=True)


def with_pyg_rebuilt(task: Task) -> Contender:
    """Tuned PyG with a cheaper dropout and, for GCN, without PyG's layer: the product
    is written by hand on an ``EdgeIndex``, which keeps its transpose."""
    from torch_geometric import EdgeIndex, utils
    from torch_geometric.nn.conv.gcn_conv import gcn_norm

    model, predict, optimizer = with_pyg_tuned(task)
    assert isinstance(model, _PyGModel)
    model.dropout = lambda x, rate: x * torch.rand_like(x).gt_(rate).div_(1 - rate)
    if task.kind == "GAT":
        return model, predict, optimizer

    x, size = task.x.to_sparse_csr() if task.x.is_sparse else task.x, len(task.x)
    edges, weights = gcn_norm(task.edge_index, num_nodes=size)
    edges, weights = utils.sort_edge_index(edges, weights, sort_by_row=False)
    index = EdgeIndex(
        edges, sparse_size=(size, size), sort_order="col", is_undirected=True
    ).fill_cache_()

    def convolve(layer: Any, h: Tensor) -> Tensor:
        summed: Tensor = index.matmul(layer.lin(h), weights, transpose=True)
        return summed.add(layer.bias)

    def by_hand() -> Tensor:
        first, second = model.layers
        return convolve(second, model.drop(convolve(first, model.drop(x)).relu()))

    return model, by_hand, optimizer


CONTENDERS = {
    "gnnbook": with_gnnbook,
    "PyG example": with_pyg_example,
    "PyG tuned": with_pyg_tuned,
    "PyG rebuilt": with_pyg_rebuilt,
}


class _PyGModel(nn.Module):
    def __init__(self, task: Task, **options: bool) -> None:
        from torch_geometric.nn import GATConv, GCNConv

        super().__init__()
        inputs, hidden, self.rate = task.x.shape[1], task.hidden, task.dropout
        self.activation = F.relu if task.kind == "GCN" else F.elu
        self.dropout: Callable[[Tensor, float], Tensor] = F.dropout
        if task.kind == "GCN":
            first = GCNConv(inputs, hidden, **options)
            second = GCNConv(hidden, task.classes, **options)
        else:
            first = GATConv(
                inputs, hidden // HEADS, HEADS, dropout=self.rate, **options
            )
            second = GATConv(hidden, task.classes, dropout=self.rate, **options)
        self.layers = nn.ModuleList([first, second])

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        first, second = self.layers
        hidden = self.activation(first(self.drop(x), edges))
        logits: Tensor = second(self.drop(hidden), edges)
        return logits

    def drop(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        if x.layout == torch.strided:
            return self.dropout(x, self.rate)
        values = self.dropout(x.values(), self.rate)
        pattern = x.crow_indices(), x.col_indices()
        return torch.sparse_csr_tensor(
            *pattern, values, x.shape, check_invariants=False
        )


def adam(model: nn.Module, fused: bool) -> torch.optim.Optimizer:
    parameters = model.parameters()
    return torch.optim.Adam(parameters, lr=0.01, weight_decay=5e-4, fused=fused or None)
