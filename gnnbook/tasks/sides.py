"""Two kinds of node, such as listeners and artists, whose edges all run across."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnbook.backend.positions import plain
from gnnbook.graph import Graph, name_edge

_FEWEST_CYCLES = 30  # a tree or a small graph has two sides by accident


def read_kinds(graph: Graph, kinds: Any) -> Tensor | None:
    """A mask of the nodes of the second kind, or ``None`` if there is one kind."""
    senders, receivers = graph.to_edge_index()[0].cpu()
    joins = senders != receivers
    if kinds is None and _has_two_sides(
        senders[joins], receivers[joins], graph.num_nodes
    ):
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
    mask = torch.from_numpy(second == 1)
    if len(within := (joins & (mask[senders] == mask[receivers])).nonzero()):
        raise ValueError(
            f"Edge {name_edge(graph, int(within[0]))} joins two nodes of one kind. "
            "Give kinds in the order of graph.nodes, or leave them out."
        )
    return mask


def _has_two_sides(senders: Tensor, receivers: Tensor, size: int) -> bool:
    """Give each node a twin, and let edges change between nodes and twins. Without a
    cycle of odd length, each piece of the graph falls into two."""
    from scipy.sparse import bmat, coo_array, csgraph  # slow to import

    a = coo_array(
        (np.ones(len(senders)), (senders.numpy(), receivers.numpy())), (size, size)
    )
    pieces, doubled = (
        csgraph.connected_components(each, directed=False, return_labels=False)
        for each in (a.tocsr(), bmat([[None, a], [a, None]], "csr"))
    )
    cycles = (a + a.T).nnz // 2 - size + pieces
    return bool(doubled == 2 * pieces and cycles >= _FEWEST_CYCLES)
