"""Random graphs whose communities are known."""

import numpy as np
import torch

from gnnbook.backend.checks import require_positive, require_rates
from gnnbook.graph import Graph
from gnnbook.tasks.node_data import NodeData, draw_split


def community_graph(
    num_nodes: int = 300,
    num_classes: int = 3,
    *,
    mean_degree: float = 8,
    homophily: float = 0.8,
    num_features: int = 16,
    noise: float = 1.0,
    seed: int = 0,
) -> NodeData:
    """Generate an undirected graph of equal communities, with noisy features.

    In each class, 10% of the nodes are for training, 10% for validation and the rest
    for testing. Time and memory grow with the number of edges.

    Args:
        num_nodes: The number of nodes.
        num_classes: The number of communities, at least 2.
        mean_degree: The mean number of neighbours. Loops and repeated edges are dropped
            after the draw, so a small, dense graph gets somewhat fewer.
        homophily: The chance that an edge joins two nodes of the same class.
        num_features: The number of features. Each class has a random centre of length
            1, and a node's features are its class's centre plus noise.
        noise: The standard deviation of the noise in each feature.
        seed: Fixes the graph, the features and the split.
    """
    require_positive(
        num_nodes=num_nodes, num_classes=num_classes, num_features=num_features
    )
    require_rates(homophily=homophily)
    if not 2 <= num_classes <= num_nodes:
        raise ValueError(
            f"num_classes must be between 2 and num_nodes, not {num_classes}."
        )
    if not (0 <= mean_degree < num_nodes and noise >= 0):
        raise ValueError(
            f"mean_degree must be from 0 to below num_nodes, and noise 0 or more, not "
            f"{mean_degree!r} and {noise!r}."
        )
    rng = np.random.default_rng(seed)
    y = np.arange(num_nodes) * num_classes // num_nodes
    class_starts = np.searchsorted(y, np.arange(num_classes + 1))

    num_edges = round(num_nodes * mean_degree / 2)
    u = rng.integers(num_nodes, size=num_edges)
    crosses = rng.random(num_edges) >= homophily
    shift = crosses * rng.integers(1, num_classes, size=num_edges)
    v_class = (y[u] + shift) % num_classes
    v = rng.integers(class_starts[v_class], class_starts[v_class + 1])
    one_way = np.stack([u, v])[:, u != v]
    graph = Graph.from_edge_index(np.hstack([one_way, one_way[::-1]]), num_nodes)

    centres = rng.normal(size=(num_classes, num_features))
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    x = centres[y] + noise * rng.normal(size=(num_nodes, num_features))
    features = torch.from_numpy(x).to(torch.get_default_dtype())
    return NodeData(graph, features, y, **draw_split(y, 0.1, 0.1, seed))
