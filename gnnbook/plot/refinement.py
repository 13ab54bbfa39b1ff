"""Colour refinement on two graphs, side by side."""

from collections import Counter
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes

from gnnbook.graph import Graph, require_undirected
from gnnbook.plot import style
from gnnbook.plot.drawing import Drawing
from gnnbook.plot.embedded import Explorable, swatch

_MOST_NODES = 8

# Paul Tol's muted and light colours: enough for every node to have its own.
_PALETTE = (
    "#88CCEE", "#DDCC77", "#CC6677", "#44AA99", "#332288", "#AA4499", "#999933",
    "#117733", "#882255", "#FFAABB", "#EE8866", "#BBCC33", "#0072B2", "#99DDCC",
    "#7A818A", "#663333",
)  # fmt: skip

# In pixels. On this ring, a chord that skips one of 8 nodes passes it at 24.6.
_RING, _RADIUS, _NAMES, _WIDTH = 84, 18, 114, 250
_LONGEST_NAME = 3


def explore_refinement(first: Graph, second: Graph) -> Explorable:
    """Refine the colours of two graphs round by round, and change their edges.

    This is the Weisfeiler–Leman test (1-WL). All nodes start with one colour. Two nodes
    keep the same colour only if their neighbours' colours agree, counting repeats. The
    graphs are told apart once they hold some colour in different numbers. Nodes stand
    on a circle, clockwise from the top, in the order of ``graph.nodes``.

    Args:
        first: An undirected graph of at most 8 nodes, without weights or self-loops.
        second: Another such graph.
    """
    graphs = [_neighbours(first, "first"), _neighbours(second, "second")]
    rounds = _refine(graphs)
    counts = [Counter(colours) for colours in rounds[-1]]
    apart = counts[0] != counts[1]
    drawings = []
    for ax, graph, neighbours, colours, other in zip(
        style.panels(2, size=(5.6, 3.8)),
        (first, second),
        graphs,
        rounds[-1],
        counts[::-1],
        strict=True,
    ):
        angles = np.arange(graph.num_nodes) * 2 * np.pi / graph.num_nodes
        ring = np.stack([np.sin(angles), -np.cos(angles)], axis=1)
        names = [str(node) for node in graph.nodes]
        captions = [_shortened(name) for name in names]
        letters = [ascii_uppercase[colour] for colour in colours]
        still = Drawing(ax, graph, ring * [1, -1])  # matplotlib's y points up
        still.names = captions
        still.edges(None, labelled=False)
        still.nodes([_PALETTE[colour] for colour in colours], [], letters)
        ax.set_title(f"round {len(rounds) - 1}", size=10.5)
        _add_counts(ax, Counter(colours), other)
        ax.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4))  # room for the tags
        drawings.append(
            {
                "names": names,
                "captions": captions,
                "neighbours": neighbours,
                "points": (_WIDTH / 2 + _RING * ring).round(1).tolist(),
                "outside": (_WIDTH / 2 + _NAMES * ring).round(1).tolist(),
                "size": [_WIDTH, _WIDTH],
                "radius": _RADIUS,
            }
        )
    palette = [swatch(colour) for colour in _PALETTE]
    alt = (
        f"Two graphs after {len(rounds) - 1} round(s) of colour refinement, which "
        + ("tells them apart." if apart else "never tells them apart.")
    )
    return Explorable("refinement", {"graphs": drawings, "palette": palette}, ax, alt)


def _add_counts(ax: Axes, own: Counter[int], other: Counter[int]) -> None:
    """Each colour's count, and the other graph's where that differs."""
    entries = []
    for colour, count in sorted(own.items()):
        unequal = f" ≠ {other[colour]}" * (count != other[colour])
        text = f"{ascii_uppercase[colour]}: {count}{unequal}"
        entries.append((style.disc(_PALETTE[colour]), text))
    style.add_key(ax, entries, 2)


def _neighbours(graph: Graph, name: str) -> list[list[int]]:
    require_undirected(graph, "explore_refinement")
    senders, receivers = graph.senders, graph.receivers
    if not 0 < graph.num_nodes <= _MOST_NODES:
        raise ValueError(
            f"This figure needs 1 to {_MOST_NODES} nodes, but {name} is {graph!r}. Use "
            "a part of the graph."
        )
    if (senders == receivers).any() or (graph.weights != 1).any():
        raise ValueError(
            f"This figure shows neither self-loops nor weights, but {name} is "
            f"{graph!r}. Build it without them."
        )
    return [senders[receivers == i].tolist() for i in range(graph.num_nodes)]


def _refine(graphs: list[list[list[int]]]) -> list[list[list[int]]]:
    """Colours by round, graph and node, up to the verdict. They match the script's."""
    rounds = [[[0] * len(neighbours) for neighbours in graphs]]
    while Counter(rounds[-1][0]) == Counter(rounds[-1][1]):
        fresh = max(rounds[-1][0]) + 1
        given: dict[tuple[int, ...], int] = {}
        rounds.append([[], []])
        for neighbours, old, new in zip(graphs, *rounds[-2:], strict=True):
            for own, others in zip(old, neighbours, strict=True):
                signature = (own, *sorted(old[j] for j in others))
                if signature not in given:
                    taken = own in given.values()
                    given[signature] = fresh if taken else own
                    fresh += taken
                new.append(given[signature])
        if rounds[-1] == rounds[-2]:
            break
    return rounds


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
