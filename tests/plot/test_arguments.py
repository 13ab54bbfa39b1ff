"""Arguments that several plots share mean the same in each, and fail clearly."""

import networkx as nx
import numpy as np
import pytest
import torch
from drawn import fills, points, scatters

from gnnbook import Graph, edge_softmax, plot, six_nodes

SIX, X = six_nodes()
NAMED = Graph.from_edges([("a", "b"), ("b", "c")])
SPOTS = np.array([(0.0, 0.0), (1.0, 1.0), (2.0, 0.0)])


def rings(ax):
    return [tuple(p) for s in scatters(ax) if not fills(s) for p in points(s)]


@pytest.mark.parametrize(
    "marked",
    [torch.tensor([2]), torch.tensor([False, False, True]), [False, False, True]],
)
def test_positions_and_masks_mark_the_same_node_in_every_plot(marked):
    assert rings(plot.graph(NAMED, marked=marked, positions=SPOTS)) == [(2, 0)]
    assert rings(plot.embedding(SPOTS, marked=marked)) == [(2, 0)]


def test_a_cut_down_attention_plot_keeps_the_classes_colours():
    ring = Graph.from_networkx(nx.cycle_graph(20))
    classes = ["a"] * 10 + ["b"] * 10
    whole = fills(scatters(plot.graph(ring, classes=classes))[0])
    cut = plot.attention(edge_softmax(ring, torch.zeros(40)), 15, classes=classes)
    assert fills(scatters(cut)[0]) == [whole[15]] * 3


def test_there_is_no_legend_when_classes_share_a_colour():
    assert plot.embedding(torch.randn(9, 2), range(9)).get_legend() is not None
    assert plot.embedding(torch.randn(10, 2), range(10)).get_legend() is None


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.graph(SIX, positions=np.zeros((6, 3))), r"shape \(N, 2\)"),
        (lambda: plot.graph(SIX, X, limit=-1), "limit must be above 0"),
        (lambda: plot.graph(SIX, classes=X.long()), "one label per node"),
        (lambda: plot.graph(SIX, marked=[True, False]), "each of the 6 nodes"),
        (lambda: plot.embedding(SPOTS, marked=[3]), "from 0 to 2"),
        (lambda: plot.spread({}), "scores is empty"),
        (lambda: plot.matrix(Graph.from_edges([], nodes=range(5000))), "limit is"),
    ],
)
def test_bad_arguments_are_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
