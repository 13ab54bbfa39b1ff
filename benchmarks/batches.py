"""An epoch of shuffled batches of molecules, in gnnbook and in PyG.

Each contender gives a model and a function that yields each batch's output and labels.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from contenders import HEADS, adam
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader

import gnnbook

WIDTH, BATCH = 64, 64
Epoch = Callable[[], Iterator[tuple[Tensor, Tensor]]]
Contender = tuple[nn.Module, Epoch, torch.optim.Optimizer]


def with_gnnbook(kind: str, samples: Any) -> Contender:
    inputs = samples[0][1].shape[1]
    body: nn.Module = gnnbook.GCN(inputs, WIDTH, WIDTH, dropout=0)
    if kind == "GAT":
        body = gnnbook.GAT(inputs, WIDTH // HEADS, WIDTH, heads=HEADS, dropout=0)
    model = gnnbook.GraphClassifier(body, WIDTH, 1)
    loader = DataLoader(samples, BATCH, shuffle=True, collate_fn=gnnbook.collate)
    return model, lambda: ((model(b), b.y) for b in loader), adam(model, fused=True)


def with_pyg(kind: str, samples: Any, tuned: bool) -> Contender:
    """Tuned, each molecule gets its loops and normalization once, and Adam is fused."""
    from torch_geometric import loader, transforms
    from torch_geometric.data import Data

    molecules = [Data(x, graph.to_edge_index()[0], y=y) for graph, x, y in samples]
    if tuned:
        once = transforms.GCNNorm() if kind == "GCN" else transforms.AddSelfLoops()
        molecules = [once(molecule) for molecule in molecules]
    model = _PyGModel(kind, samples[0][1].shape[1], tuned)
    batches = loader.DataLoader(molecules, BATCH, shuffle=True)
    return model, lambda: ((model(b), b.y) for b in batches), adam(model, fused=tuned)


CONTENDERS: dict[str, Callable[[str, Any], Contender]] = {
    "gnnbook": with_gnnbook,
    "PyG example": partial(with_pyg, tuned=False),
    "PyG tuned": partial(with_pyg, tuned=True),
}


class _PyGModel(nn.Module):
    def __init__(self, kind: str, inputs: int, tuned: bool) -> None:
        from torch_geometric.nn import GATConv, GCNConv, global_add_pool

        super().__init__()
        self.activation = F.relu if kind == "GCN" else F.elu
        if kind == "GCN":
            first = GCNConv(inputs, WIDTH, normalize=not tuned)
            second = GCNConv(WIDTH, WIDTH, normalize=not tuned)
        else:
            first = GATConv(inputs, WIDTH // HEADS, HEADS, add_self_loops=not tuned)
            second = GATConv(WIDTH, WIDTH, add_self_loops=not tuned)
        self.layers, self.pool = nn.ModuleList([first, second]), global_add_pool
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, batch: Any) -> Tensor:
        (first, second), edges = self.layers, (batch.edge_index, batch.edge_weight)
        h = second(self.activation(first(batch.x, *edges)), *edges).relu()
        out: Tensor = self.head(self.pool(h, batch.batch, batch.num_graphs))
        return out
