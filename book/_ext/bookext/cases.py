"""The references whose results `check` has stored, since each answers its exercise.

They take other routes than the chapters' solutions, which are checked against them.
"""

import json
import re

import torch
from torch import Tensor
from torch.nn import functional as F

from gnnbook import (
    Graph,
    add_self_loops,
    aggregate,
    aggregate_messages,
    edge_softmax,
    symmetric_normalize,
)
from gnnbook.backend.drafts import replacing
from gnnbook.teaching import trials


def double_loops(graph: Graph, x: Tensor) -> Tensor:
    looped = add_self_loops(graph)
    is_loop = looped.senders == looped.receivers
    return aggregate(looped.with_weights(looped.weights.masked_fill(is_loop, 2)), x)


def losses(graph: Graph, x: Tensor) -> Tensor:
    first_class = torch.zeros(graph.num_nodes, dtype=torch.long)
    S = symmetric_normalize(add_self_loops(graph)).to_dense()
    return F.cross_entropy(S @ x, first_class, reduction="none")


def agreement(graph: Graph, x: Tensor) -> Tensor:
    A, classes = graph.to_dense(), x.argmax(dim=1)
    return ((A * (classes[:, None] == classes)).sum(1) / A.sum(1)).nan_to_num()


def restart(graph: Graph, x: Tensor) -> Tensor:
    S = symmetric_normalize(add_self_loops(graph)).to_dense()
    h = x
    for _ in range(5):
        h = 0.8 * S @ h + 0.2 * x
    return h


def surplus(graph: Graph, x: Tensor) -> Tensor:
    A = graph.to_dense()
    by_chance = (A.sum(1)[:, None] * A.sum(1) / A.sum()).nan_to_num()
    return (A - by_chance) @ F.one_hot(x.argmax(dim=1), 2).float()


def edge_scores(graph: Graph, x: Tensor) -> Tensor:
    return (graph.to_dense() * (x @ x.T)).sum(dim=1)


def triangles(graph: Graph, x: Tensor) -> Tensor:
    return torch.cat([x, graph.to_dense().matrix_power(3).diag()[:, None]], dim=1)


def springs(graph: Graph, x: Tensor) -> Tensor:
    gaps = x[graph.senders] - x[graph.receivers]
    return aggregate_messages(graph, graph.weights[:, None] * gaps)


def fill(graph: Graph, x: Tensor) -> Tensor:
    A, filled = graph.to_dense(), x.clone()
    for i, f in (x < 0).nonzero():
        weights = A[i] * (x[:, f] >= 0)
        filled[i, f] = weights @ x[:, f] / weights.sum() if weights.any() else 0
    return filled


def distances(graph: Graph, x: Tensor) -> Tensor:
    hears = graph.to_dense()[:, :, None] != 0
    return x + (hears * (x[None, :] - x[:, None]).abs()).amax(dim=1)


def masked(graph: Graph, x: Tensor) -> Tensor:
    looped = add_self_loops(graph)
    dots = (x[looped.receivers] * x[looped.senders]).sum(dim=1)
    return aggregate(edge_softmax(looped, dots / x.shape[1] ** 0.5), x)


def layer_norm(graph: Graph, x: Tensor) -> Tensor:
    S = symmetric_normalize(add_self_loops(graph)).to_dense()
    return F.layer_norm(S @ x + x, x.shape[1:])


def directed(graph: Graph, x: Tensor) -> Tensor:
    A = graph.to_dense().T
    S = (A / (A.sum(dim=1, keepdim=True) * A.sum(dim=0)).sqrt()).nan_to_num()
    return 0.75 * S @ x + 0.25 * S.T @ x


_WITH_TWO_FEATURES = (
    double_loops,
    losses,
    agreement,
    restart,
    surplus,
    edge_scores,
    triangles,
    springs,
    fill,
    distances,
    masked,
    directed,
)
REFERENCES = dict.fromkeys(_WITH_TWO_FEATURES, 2) | {layer_norm: 8}


def main() -> None:
    stored = {}
    for reference, features in REFERENCES.items():
        x = trials.digits(features)
        results = [
            trial.expected.tolist() for trial in trials.computed_trials(reference, x)
        ]
        stored[reference.__name__] = {"x": x.tolist(), "results": results}
    lines = ",\n".join(
        f' "{name}": {json.dumps(case)}' for name, case in stored.items()
    )
    lines = re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.7g}", lines)
    with replacing(trials.STORED) as draft:
        draft.write_text(f"{{\n{lines}\n}}\n", "utf-8")
