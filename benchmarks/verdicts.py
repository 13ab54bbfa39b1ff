"""How often ``learn`` says that the graph helps, on edges that are random.

In "noise" the labels are random too. In "features" they follow the nodes' own features.
In "graph", the control, they follow the neighbours', so the verdict should be given.
Takes the number of trials for "noise", of which the others get a quarter.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import networkx as nx
import numpy as np
import pandas as pd
import torch

import gnnbook

# The classes' shares. Without any, the label is an amount.
LABELS = [[0.5, 0.5], [0.8, 0.2], [0.9, 0.1], [0.97, 0.03], [0.6, 0.3, 0.1], []]
SIZES = [120, 300, 600, 1000, 600]


def trial(source: str, seed: int) -> tuple[bool, bool]:
    """Whether there were enough test nodes, and whether the verdict was "helps"."""
    torch.set_num_threads(1)
    draw, size = np.random.default_rng(seed), SIZES[seed % len(SIZES)]
    graph = nx.gnm_random_graph(size, 3 * size, seed=seed)
    x, value = draw.normal(size=(size, 2)), draw.normal(size=size)
    heard = nx.to_numpy_array(graph) @ x[:, 0] / 6**0.5
    value += {"noise": 0, "features": 2 * x[:, 0], "graph": 2 * heard}[source]
    if shares := LABELS[seed % len(LABELS)]:
        value[:] = np.digitize(value, np.quantile(value, np.cumsum(shares)[:-1]))
    nodes = pd.DataFrame(
        {"id": range(size), "a": x[:, 0], "b": x[:, 1], "label": value}
    )
    network = gnnbook.read(nx.to_pandas_edgelist(graph), nodes)
    report = gnnbook.learn(network, seed=seed, progress=False).metrics
    return report["enough_tested"], report["graph_helps"] is True


def main(trials: int) -> None:
    print("| Labels | Trials | With enough test nodes | The graph helps |")
    counts = {"noise": trials, "features": trials // 4, "graph": trials // 4}
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for source, count in counts.items():
            enough, helps = np.sum(
                [*pool.map(trial, [source] * count, range(count))], 0
            )
            print(f"| {source} | {count} | {enough} | {helps} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 240)
