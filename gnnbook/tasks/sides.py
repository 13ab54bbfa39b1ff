"""Two kinds of node, such as listeners and artists, whose edges all run across."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnbook.backend.node_lists import plain
from gnnbook.graph import Graph, name_edge
from gnnbook.tasks.counts import hearing

_FEWEST_CYCLES = 30  # a tree or a small graph has two sides by accident


def read_kinds(graph: Graph, kinds: Any) -> Tensor | None:
    """A mask of the nodes of the second kind, or ``None`` if there is one kind."""
    if kinds is None and _has_two_sides(graph):
        raise ValueError(
            f"All edges of {graph!r} run between two sets of nodes, as between "
            "listeners and artists, so a pair within one set is unlikely to be a link. "
            "Pass kinds= with each node's kind, or kinds=False to allow all pairs."
        )
    if kinds is None or kinds is False:
        return None
    names, second = np.unique(plain(kinds), return_inverse=True)
    if len(names) != 2 or second.shape != (graph.num_nodes,):
        raise ValueError(
            f"kinds needs one of two values for each of the {graph.num_nodes} nodes, "
            f"in the order of graph.nodes, but has {second.size} of {len(names)} kinds."
        )
    mask, (i, j) = torch.from_numpy(second == 1), graph.to_edge_index()[0].cpu()
    if len(within := ((i != j) & (mask[i] == mask[j])).nonzero()):
        raise ValueError(
            f"Edge {name_edge(graph, int(within[0]))} joins two nodes of one kind. "
            "Give kinds in the order of graph.nodes, or leave them out."
        )
    return mask


def _has_two_sides(graph: Graph) -> bool:
    """Give each node a twin, and let edges change between nodes and twins. Without a
    cycle of odd length, each piece of the graph falls into two."""
    from scipy.sparse import bmat, csgraph  # slow to import

    a = hearing(graph)
    twinned = bmat([[None, a], [a, None]])
    pieces = csgraph.connected_components(a, directed=False)[0]
    doubled = csgraph.connected_components(twinned, directed=False)[0]
    cycles = (a + a.T).nnz // 2 - graph.num_nodes + pieces
    return bool(doubled == 2 * pieces and cycles >= _FEWEST_CYCLES)
