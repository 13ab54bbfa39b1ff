"""The small, awkward graphs on which an answer is tried, and what it should return."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from gnnbook.backend.arrays import as_floats
from gnnbook.datasets.builtin import six_nodes
from gnnbook.graph import Graph

Answer = Callable[[Graph, Tensor], Any]

# Results for the exercises whose reference, if a notebook showed it, would answer them.
STORED = Path(__file__).with_name("cases.json")


class Trial(NamedTuple):
    name: str
    graph: Graph
    x: Tensor
    expected: Tensor


def computed_trials(reference: Answer, x: Tensor) -> list[Trial]:
    what = "The reference's result"
    return [
        Trial(name, graph, rows, as_floats(reference(graph, rows.clone()), what))
        for name, graph, rows in _inputs(x)
    ]


def stored_trials(exercise: str) -> list[Trial]:
    stored = json.loads(STORED.read_text("utf-8"))
    if exercise not in stored:
        raise ValueError(
            f"No exercise is called {exercise!r}. Give a function as the reference, or "
            f"one of these names: {', '.join(stored)}."
        )
    x, results = as_floats(stored[exercise]["x"], "x"), stored[exercise]["results"]
    return [
        Trial(*given, as_floats(result, "The stored result"))
        for given, result in zip(_inputs(x), results, strict=True)
    ]


def digits(features: int) -> Tensor:
    """Features for six nodes, with alternating signs."""
    x = as_floats(np.random.default_rng(0).integers(1, 10, size=(6, features)), "x")
    x[1::2] *= -1
    return x


def _inputs(x: Tensor) -> Iterator[tuple[str, Graph, Tensor]]:
    def build(size: int, *edges: tuple[int, int], **options: Any) -> Graph:
        return Graph.from_edges(edges, nodes=range(size), **options)

    graphs = {
        "a node without edges": build(1),
        "a node that has a self-loop": build(1, (0, 0)),
        "a node with a self-loop of weight 3": build(1, (0, 0), weights=[3]),
        "two nodes without edges": build(2),
        "a single edge": build(2, (0, 1)),
        "a directed edge from 0 to 1": build(2, (0, 1), directed=True),
        "an edge of weight 0.25": build(2, (0, 1), weights=[0.25]),
        "an edge and an isolated node": build(3, (0, 2)),
        "a path of three nodes": build(3, (0, 1), (1, 2)),
        "a directed, weighted cycle with a shortcut": build(
            3, (0, 1), (1, 2), (2, 0), (0, 2), weights=[2, 0.5, 4, 1], directed=True
        ),
        "a star with one self-loop": build(4, (0, 1), (0, 2), (0, 3), (1, 1)),
        "the six-node example": six_nodes()[0],
    }
    for name, graph in graphs.items():
        yield name, graph, x[: graph.num_nodes]
    name, graph = "the six-node example with large", six_nodes()[0]
    yield f"{name} features", graph, 100 * x
    yield f"{name} negative features", graph, -200 * x.abs()
