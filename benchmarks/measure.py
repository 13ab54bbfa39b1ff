"""Time one contender on one task, in a process of its own. Prints JSON."""

import json
import sys
import time
import warnings
from collections.abc import Callable

import batches
import numpy as np
import torch
from contenders import CONTENDERS, Task
from memory import peak_bytes
from torch.nn import functional as F

import gnnbook

LARGE_NODES, LARGE_EDGES = 169_000, 1_170_000


def cora(kind: str, csr: bool) -> Task:
    data = gnnbook.cora()
    x = F.normalize(data.x.to_dense(), p=1).to_sparse()
    if csr:
        warnings.filterwarnings("ignore", message="Sparse CSR")
        x = x.to_sparse_csr()
    edge_index, _ = data.graph.to_edge_index()
    return Task(kind, edge_index, x, data.y, data.train, 16 if kind == "GCN" else 64)


def large(kind: str, scale: float) -> Task:
    """One end of each edge is uniform and the other Zipf-like, which makes hubs."""
    nodes, edges = round(scale * LARGE_NODES), round(scale * LARGE_EDGES)
    rng = np.random.default_rng(0)
    popularity = rng.permutation(np.arange(1, nodes + 1) ** -0.75)
    draws = edges + edges // 10  # some will be loops or repeats
    hubs = rng.choice(nodes, draws, p=popularity / popularity.sum())
    low, high = np.sort([hubs, rng.integers(nodes, size=draws)], axis=0)
    pairs = np.unique((low * nodes + high)[low != high])
    low, high = np.divmod(rng.choice(pairs, edges, replace=False), nodes)
    edge_index = torch.from_numpy(np.hstack([[low, high], [high, low]]))
    x, y = torch.randn(nodes, 128), torch.randint(40, (nodes,))
    return Task(kind, edge_index, x, y, torch.arange(0, nodes, 2), 128)


def on_one_graph(contender: str, kind: str, size: str) -> Callable[[], None]:
    on_cora = size in ("Cora", "CSR")
    task = cora(kind, size == "CSR") if on_cora else large(kind, float(size))
    model, predict, optimizer = CONTENDERS[contender](task)
    train, labels = task.train, task.y[task.train]

    def epoch() -> None:
        model.train()
        optimizer.zero_grad()
        F.cross_entropy(predict()[train], labels).backward()
        optimizer.step()
        if on_cora:
            model.eval()
            with torch.no_grad():
                predict().argmax(dim=1)

    return epoch


def on_molecules(contender: str, kind: str) -> Callable[[], None]:
    samples = [  # without the bonds' features, which neither layer reads
        (gnnbook.Graph.from_edge_index(graph.to_edge_index()[0], len(x)), x, y)
        for graph, x, y in gnnbook.lipophilicity()
    ]
    _, outputs, optimizer = batches.CONTENDERS[contender](kind, samples)

    def epoch() -> None:
        for output, y in outputs():
            optimizer.zero_grad()
            F.mse_loss(output[:, 0], y).backward()
            optimizer.step()

    return epoch


def main(contender: str, kind: str, size: str) -> None:
    torch.manual_seed(0)
    torch.optim.Adam([torch.zeros(1)])  # the first optimizer imports much of PyTorch
    before = peak_bytes()
    if size == "molecules":
        epoch, warm_up, timed = on_molecules(contender, kind), 1, 5
    else:
        epoch = on_one_graph(contender, kind, size)
        warm_up, timed = (20, 100) if size in ("Cora", "CSR") else (1, 2)
    seconds = []
    for _ in range(warm_up + timed):
        start = time.perf_counter()
        epoch()
        seconds.append(time.perf_counter() - start)
    peak = peak_bytes()
    print(json.dumps({"seconds": seconds[warm_up:], "peak": peak, "idle": before}))


if __name__ == "__main__":
    main(*sys.argv[1:])
