"""Graph convolutional and graph attention networks, derived in six steps.

A graph layer is a weighted sum over neighbours, and GCN and GAT differ only in where
the weights come from. The names listed here and in ``gnnbook.plot`` are the public
interface; the other modules may be rearranged.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gnnbook.attention import edge_softmax
from gnnbook.backend.dropout import dropout
from gnnbook.datasets.builtin import karate_club, six_nodes
from gnnbook.datasets.generated import community_graph
from gnnbook.datasets.molecules import from_smiles, lipophilicity, mutag
from gnnbook.datasets.published import citeseer, cora, minesweeper, wisconsin
from gnnbook.datasets.records import king_county, lastfm, twitch
from gnnbook.datasets.tu import read_tu
from gnnbook.extensions.appnp import APPNP
from gnnbook.extensions.batching import Batch, GraphClassifier, collate, readout
from gnnbook.extensions.deep import Block, DeepNetwork
from gnnbook.extensions.gatv2 import GATv2Layer
from gnnbook.extensions.messages import aggregate_messages
from gnnbook.extensions.spectral import (
    ChebLayer,
    chebyshev_filter,
    fourier_basis,
    laplacian,
)
from gnnbook.graph import Graph
from gnnbook.layers import GATLayer, GCNLayer
from gnnbook.models import GAT, GCN, MLP
from gnnbook.papers.recipes import train_recipe
from gnnbook.propagation import (
    add_self_loops,
    aggregate,
    mean_normalize,
    symmetric_normalize,
)
from gnnbook.tasks.candidates import likely_links
from gnnbook.tasks.communities import Communities, find_communities, modularity
from gnnbook.tasks.counts import common_neighbours
from gnnbook.tasks.edge_split import EdgeSplit, split_edges
from gnnbook.tasks.graphs import train_graphs
from gnnbook.tasks.links import GAE, LinkRun, train_links
from gnnbook.tasks.node_data import NodeData
from gnnbook.tasks.nodes import train
from gnnbook.teaching.exercises import check
from gnnbook.training.runs import Run

__version__ = "0.1.0"

__all__ = [
    "APPNP",
    "GAE",
    "GAT",
    "GCN",
    "MLP",
    "Batch",
    "Block",
    "ChebLayer",
    "Communities",
    "DeepNetwork",
    "EdgeSplit",
    "GATLayer",
    "GATv2Layer",
    "GCNLayer",
    "Graph",
    "GraphClassifier",
    "LinkRun",
    "Network",
    "NodeData",
    "Result",
    "Run",
    "add_self_loops",
    "aggregate",
    "aggregate_messages",
    "chebyshev_filter",
    "check",
    "citeseer",
    "collate",
    "common_neighbours",
    "community_graph",
    "cora",
    "dropout",
    "edge_softmax",
    "find_communities",
    "fourier_basis",
    "from_smiles",
    "karate_club",
    "king_county",
    "laplacian",
    "lastfm",
    "learn",
    "likely_links",
    "lipophilicity",
    "mean_normalize",
    "minesweeper",
    "modularity",
    "mutag",
    "predict",
    "read",
    "read_tu",
    "readout",
    "six_nodes",
    "split_edges",
    "symmetric_normalize",
    "train",
    "train_graphs",
    "train_links",
    "train_recipe",
    "twitch",
    "wisconsin",
]

# Loaded on first use, because matplotlib, pandas and scikit-learn are slow to import.
_LATER = {
    "Network": "tables.reading.network",
    "read": "tables.reading.network",
    "Result": "tables.learning.labelled",
    "learn": "tables.learning.labelled",
    "predict": "tables.learning.labelled",
}

if TYPE_CHECKING:
    from gnnbook import plot as plot
    from gnnbook.tables.learning.labelled import Result, learn, predict
    from gnnbook.tables.reading.network import Network, read
else:

    def __getattr__(name: str) -> object:
        if name == "plot":
            return import_module("gnnbook.plot")
        if name in _LATER:
            return getattr(import_module(f"gnnbook.{_LATER[name]}"), name)
        raise AttributeError(f"module 'gnnbook' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LATER, "plot"})
