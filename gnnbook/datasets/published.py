"""Public graphs with labelled nodes, which are downloaded on first use."""

import io
import pickle
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnbook.datasets.download import read_files
from gnnbook.graph import Graph
from gnnbook.tasks.node_data import NodeData

MINESWEEPER_SPLITS = 10
_VALIDATION_NODES = 500


def cora() -> NodeData:
    """Cora: 2,708 papers in 7 subjects, joined by 5,278 citations (chapter 10).

    ``x`` is sparse, and says which of 1,433 words each paper uses. The split is the
    public one: 140 training, 500 validation and 1,000 test nodes.
    """
    return _planetoid("cora")


def citeseer() -> NodeData:
    """Citeseer: 3,327 nodes in 6 subjects, with 4,552 edges and 3,703 words.

    The public split has 120 training, 500 validation and 1,000 test nodes. Fifteen
    nodes have neither words nor a label. As in PyTorch Geometric, the files' 124
    self-loops are dropped.
    """
    return _planetoid("citeseer")


def wisconsin(*, directed: bool = False) -> NodeData:
    """Wisconsin: 251 web pages of 5 kinds, whose links mostly join different kinds.

    ``x`` is sparse, with 1,703 words. There are 450 undirected edges and 16 self-loops.
    The files hold no split, so this is ``split(0.6, 0.2, seed=0)``.

    Args:
        directed: Whether to keep the links' directions, as PyTorch Geometric does.
    """
    files = read_files("wisconsin")
    links = _integers(files["out1_graph_edges.txt"], skiprows=1)
    # Each line holds an id, the words packed between commas, and a label.
    pages = _integers(files["out1_node_feature_label.txt"], skiprows=1)
    graph = Graph.from_edges(links, nodes=pages[:, 0], directed=directed)
    return NodeData(graph, pages[:, 1:-1].to_sparse(), pages[:, -1]).split(0.6, 0.2)


def minesweeper(split: int = 0) -> NodeData:
    """Minesweeper: a board of 100 × 100 cells, a fifth of them mines (chapter 22).

    Node 100 *r* + *c* is the cell in row *r* and column *c*, and is joined to the eight
    around it. ``x`` has a single 1 in each row: in column 0 for the half of the cells
    that are hidden, and otherwise in column 1 + the number of mines around, counted up
    to five. The label is 1 for a mine, and a cell that shows a count may be one too.
    There are 5,000 training, 2,500 validation and 2,500 test nodes.

    Args:
        split: Which of the ten public splits to use, from 0 to 9.
    """
    if not isinstance(split, Integral) or not 0 <= int(split) < MINESWEEPER_SPLITS:
        raise ValueError(f"split must be a whole number from 0 to 9, not {split!r}.")
    arrays = np.load(io.BytesIO(read_files("minesweeper")["minesweeper.npz"]))
    x, y = arrays["node_features"], arrays["node_labels"]
    graph = Graph.from_edges(arrays["edges"], nodes=range(len(y)))
    parts = {p: arrays[f"{p}_masks"][int(split)] for p in ("train", "val", "test")}
    return NodeData(graph, x, y, **parts)


def _planetoid(name: str) -> NodeData:
    files = read_files(name)

    def load(part: str) -> Any:
        stream = io.BytesIO(files[f"ind.{name}.{part}"])
        return _OldUnpickler(stream, encoding="latin1").load()

    neighbours = load("graph")
    pairs = [(u, v) for u, others in neighbours.items() for v in others if u != v]
    graph = Graph.from_edges(pairs, nodes=range(len(neighbours)))

    # "all" holds the first nodes in order, and "t" the test nodes in a listed order.
    test = _integers(files[f"ind.{name}.test.index"])
    labels = np.vstack([load("ally"), load("ty")]).argmax(axis=1)
    node_of_row = torch.cat([torch.arange(len(labels) - len(test)), test])
    y = torch.full((graph.num_nodes,), -1)
    y[node_of_row] = torch.from_numpy(labels)
    words = np.vstack([load("allx").toarray(), load("tx").toarray()])
    x = torch.zeros(graph.num_nodes, words.shape[1])
    x[node_of_row] = torch.from_numpy(words).to(x.dtype)

    train = torch.arange(len(load("y")))
    val = len(train) + torch.arange(_VALIDATION_NODES)
    return NodeData(graph, x.to_sparse(), y, train=train, val=val, test=test)


class _OldUnpickler(pickle.Unpickler):
    """Reads pickles that name modules which NumPy and SciPy have since moved."""

    def find_class(self, module: str, name: str) -> Any:
        if module == "scipy.sparse.csr":
            module = "scipy.sparse"
        elif module == "numpy.core.multiarray" and hasattr(np, "_core"):
            module = "numpy._core.multiarray"
        return super().find_class(module, name)


def _integers(text: bytes, skiprows: int = 0) -> Tensor:
    stream = io.BytesIO(text.replace(b",", b" "))
    return torch.from_numpy(np.loadtxt(stream, dtype=np.int64, skiprows=skiprows))
