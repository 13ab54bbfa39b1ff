"""Get a graph and its features ready for training."""

import warnings
from typing import Any

import torch
from torch import Tensor

from gnnbook.backend.checks import DENSIFY, require_columns
from gnnbook.backend.sparse_features import identity
from gnnbook.graph import Graph, detached, edges_of, read_features

_LARGEST, _SMALLEST = 100, 1e-3
_SCALE = "Standardize the columns, as sklearn.preprocessing.scale(x) does."


def features_or_identity(graph: Graph, x: Any) -> Tensor:
    if x is None:
        pattern = edges_of(graph).pattern
        return identity(torch.arange(pattern.size).to(pattern.rows), pattern.size)
    features = read_features(graph, x)
    require_columns(features, None)
    return features


def placed(graph: Graph, x: Tensor, parameter: Tensor) -> tuple[Graph, Tensor]:
    """On a model's device and in its dtype. Only that model learns, even if another
    one computed the features or the weights."""
    graph = detached(graph).to(parameter.device)
    edges = edges_of(graph)
    if edges.features is not None and edges.features.dtype != parameter.dtype:
        edges = edges._replace(features=edges.features.to(parameter.dtype))
        graph = Graph(graph.nodes, *edges)
    return graph, x.detach().to(parameter.dtype).to(parameter.device)


def warn_of_scale(x: Tensor, mend: str = _SCALE) -> None:
    """Initial weights and learning rates are made for features of a size near 1."""
    sizes = (x.detach().cpu().double().square().sum(dim=0).to_dense() / len(x)).sqrt()
    large = (sizes > _LARGEST).nonzero().flatten().tolist()
    if large or (sizes.any() and sizes.max() < _SMALLEST / len(x) ** 0.5):
        first = "" if x.layout == torch.strided else f"{DENSIFY} "
        warnings.warn(
            f"The columns of x are not on a scale near 1: column {int(sizes.argmax())} "
            f"is typically {sizes.max():.3g}, and {len(large)} of {len(sizes)} exceed "
            f"{_LARGEST}. A network may then learn nothing. {first}{mend}",
            stacklevel=3,
        )
