"""Figures that respond. Each hands its data to a script in the folder ``web``."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from matplotlib.patches import Patch
from torch import Tensor
from torch.nn import functional as F

from gnnbook.attention import edge_softmax
from gnnbook.backend.checks import require_positive
from gnnbook.extensions.spectral import fourier_basis
from gnnbook.graph import Graph, is_symmetric, require_graph
from gnnbook.plot import node_link, style
from gnnbook.plot.charts import embedding
from gnnbook.plot.drawing import TAG
from gnnbook.plot.embedded import Explorable, swatch
from gnnbook.plot.matrices import matrix
from gnnbook.plot.routes import FEW, edges_of, lay_out, still_positions
from gnnbook.propagation import (
    add_self_loops,
    mean_normalize,
    symmetric_normalize,
)

STEPS = ("sum", "self-loops", "mean", "symmetric", "attention", "multi-head")

_MATRICES = ("$A$", r"$\tilde{A}$", "$M$", "$S$", r"$\alpha$", r"$\alpha^{[0]}$")
_MOST_NODES = 60


def explore(
    graph: Graph, x: Any, step: str = "sum", *, focus: Hashable | None = None
) -> Explorable:
    """The aggregation explorer: pick a node, toggle edges, edit features, change step.

    A feature may be typed as −2.5, 1/2 or 1e-3. Text that is no number is refused,
    and so is 1,234, which could mean two. The arrow keys step a feature by 1, and move
    among the steps, the nodes and the matrix's entries.

    Args:
        graph: At most 10 nodes, with weights of 0 or more.
        x: One number per node.
        step: The step to start at: ``"sum"``, ``"self-loops"``, ``"mean"``,
            ``"symmetric"``, ``"attention"`` or ``"multi-head"``. *W* is always (1).
        focus: The id of the node to start at. By default, the first.
    """
    if step not in STEPS:
        raise ValueError(f"step must be one of {', '.join(STEPS)}, not {step!r}.")
    state, values = _state(graph, x, focus, FEW)
    state["step"] = STEPS.index(step)
    node = graph.nodes[state["focus"]]

    weighted = _after(step, graph, values)
    left, right = style.panels([1.3, 1], size=(7.6, 3.3))
    places = still_positions(state)
    node_link.graph(
        weighted, values, focus=node, weights=True, positions=places, ax=left
    )
    receiver, sender = (style.disc(style.COLOURS[r]) for r in ("receiver", "sender"))
    tag = Patch(facecolor=TAG, edgecolor=style.INK, linewidth=0.6)
    style.add_key(left, [(receiver, "i"), (sender, "j → i"), (tag, " x")], 3)
    rounded = weighted.with_weights(weighted.weights.round(decimals=2))
    matrix(rounded, focus=node, title=_MATRICES[state["step"]], ax=right)
    alt = (
        f"What node {node} receives in the step '{step}', in the graph and the matrix."
    )
    return Explorable("aggregation", state, left, alt)


def explore_layers(
    graph: Graph, x: Any, *, focus: Hashable | None = None, layers: int = 1
) -> Explorable:
    """Slide the number of layers, and see a receptive field grow and values blur.

    A layer is the mean with self-loops. The slider goes up to 20, or to ``layers``.

    Args:
        graph: At most 60 nodes, with weights of 0 or more.
        x: One number per node.
        focus: The id of the node to start at. By default, the first.
        layers: The number to start at.
    """
    require_positive(layers=layers)
    state, values = _state(graph, x, focus, _MOST_NODES)
    state |= {"layers": layers, "most": max(layers, 20)}
    node, mean = graph.nodes[state["focus"]], _after("mean", graph, values)

    hears = (mean.with_weights(torch.ones(len(mean.weights))).to_dense()).double()
    seen = hears.matrix_power(layers)[state["focus"]] > 0
    smoothed = mean.to_dense().double().matrix_power(layers) @ values
    left, right = style.panels(2, size=(9.0, 3.4))
    sky_blue, grey = 5, -1
    classes = seen * (sky_blue - grey) + grey
    places, limit = still_positions(state), values.abs().max().item() or None
    node_link.graph(graph, classes=classes, marked=[node], positions=places, ax=left)
    distances = [
        (style.disc(outline=2), "distance 0"),
        (style.disc(style.series_colour(sky_blue)), f"distance ≤ {layers}"),
        (style.disc(style.COLOURS["other"]), f"distance > {layers}"),
    ]
    style.add_key(left, distances, 3)
    title = f"$h^{{({layers})}}$"
    node_link.graph(
        graph, smoothed, limit=limit, positions=places, title=title, ax=right
    )
    alt = (
        f"What node {node} sees through {layers} layer(s), and all nodes' values then."
    )
    return Explorable("layers", state, left, alt)


def explore_training(
    snapshots: Sequence[Any],
    classes: Any,
    graph: Graph,
    *,
    marked: Any = (),
    history: Mapping[str, Sequence[float]] | None = None,
) -> Explorable:
    """Scrub through an embedding, epoch by epoch. The first snapshot is epoch 1.

    Args:
        snapshots: One embedding of shape (N, 2) per epoch.
        classes: One label per node, shown as a colour.
        graph: At most 60 nodes. Its edges are drawn between the points.
        marked: The rows that were trained on, which get a ring: positions such as
            ``data.train``, or a mask.
        history: Numbers to show for each epoch, by name, such as ``Run.history``.
            ``val_accuracy`` reads "validation accuracy", and is shown in percent.
    """
    _require_small(graph, _MOST_NODES)
    frames = style.to_array(snapshots, "snapshots")
    if frames.ndim != 3 or frames.shape[1:] != (graph.num_nodes, 2):
        raise ValueError(
            f"snapshots must have shape (epochs, {graph.num_nodes}, 2), not "
            f"{frames.shape}. Use a hidden layer of width 2."
        )
    curves = {name: style.to_array(v, name) for name, v in (history or {}).items()}
    for name, curve in curves.items():
        style.require_one_each(curve, name, len(frames))
    colour_of = style.class_colours(classes, graph.num_nodes)
    rings = style.marked_rows(marked, graph.num_nodes)
    fills = [colour_of[label] for label in style.to_list(classes)]
    named = _names_by_colour(colour_of)
    state = {
        # The points pile up, so only the ringed ones are named.
        "names": [str(node) * (n in rings) for n, node in enumerate(graph.nodes)],
        "edges": edges_of(graph),
        "size": [420, 420],
        "radius": 10,
        "frames": (frames / (np.abs(frames).max() or 1)).round(3).tolist(),
        "colours": [swatch(fill) for fill in fills],
        "classes": list(named.items()),
        "marked": rings,
        "history": {name: curve.round(4).tolist() for name, curve in curves.items()},
    }
    [ax] = style.panels(size=(3.6, 3.9))
    embedding(frames[-1], classes, graph=graph, marked=marked, legend=False, ax=ax)
    ax.set_title(f"epoch {len(frames)}")
    entries = [(style.disc(c), f"y = {name or '?'}") for c, name in named.items()]
    style.add_key(ax, entries + [(style.disc(outline=1.5), "train")] * bool(rings), 3)
    return Explorable("training", state, ax, "The embedding after the last epoch.")


def explore_filter(graph: Graph, x: Any) -> Explorable:
    """Shape a spectral filter's response, and see what it does to a signal.

    Args:
        graph: An undirected graph of at most 60 nodes, with weights of 0 or more.
        x: One number per node.
    """
    state, values = _state(graph, x, None, _MOST_NODES)
    frequencies, basis = fourier_basis(graph.with_weights(graph.weights.double()))
    state["frequencies"] = frequencies.round(decimals=6).tolist()
    state["patterns"] = basis.T.round(decimals=6).tolist()

    low_passed = basis @ ((1 - 2 * frequencies).clamp(min=0) * (basis.T @ values))
    places, limit = still_positions(state), values.abs().max().item() or None
    signals = {"$x$": values, r"$g(\lambda) = \max(1 - 2\lambda,\ 0)$": low_passed}
    for ax, (title, signal) in zip(
        style.panels(2, size=(9.0, 3.2)), signals.items(), strict=True
    ):
        node_link.graph(
            graph, signal, limit=limit, positions=places, title=title, ax=ax
        )
    return Explorable(
        "filter", state, ax, "A signal before and after a low-pass filter."
    )


def _names_by_colour(colour_of: Mapping[Any, str]) -> dict[str, str | None]:
    """Colours repeat after nine classes, and grey stands for no label."""
    labels: dict[str, list[str]] = {}
    for label, colour in colour_of.items():
        labels.setdefault(colour, []).append(str(label))
    grey = style.COLOURS["other"]
    return {c: None if c == grey else ", ".join(names) for c, names in labels.items()}


def _after(step: str, graph: Graph, x: Tensor) -> Graph:
    looped = add_self_loops(graph)
    if step in ("attention", "multi-head"):  # where the first head's sliders start
        totals = x[looped.senders] - 0.5 * x[looped.receivers]
        return edge_softmax(looped, F.leaky_relu(totals, 0.2))
    normalize = {"mean": mean_normalize, "symmetric": symmetric_normalize}.get(step)
    return graph if step == "sum" else normalize(looped) if normalize else looped


def _state(
    graph: Graph, x: Any, focus: Hashable | None, most: int
) -> tuple[dict[str, Any], Tensor]:
    _require_small(graph, most)
    values = style.to_array(x, "x").reshape(-1)
    style.require_one_each(values, "x", graph.num_nodes)
    a: list[list[float | None]] = [[None] * graph.num_nodes for _ in graph.nodes]
    ends, weights = graph.to_edge_index()
    for (j, i), weight in zip(ends.T.tolist(), weights.tolist(), strict=True):
        a[i][j] = _short(weight)

    state = lay_out(graph) | {
        "names": [str(node) for node in graph.nodes],
        "undirected": is_symmetric(graph),
        "a": a,
        "x": [_short(value) for value in values],
        "focus": 0 if focus is None else node_link.position(graph, focus),
    }
    return state, torch.from_numpy(values)


def _short(value: float) -> float:
    """0.1, and not the 0.10000000149 that single precision makes of it."""
    single = (math.frexp(value)[0] * 2**24).is_integer()
    return float(f"{value:.7g}" if single and value % 1 else value)


def _require_small(graph: Graph, most: int) -> None:
    require_graph(graph)
    weights = graph.weights
    if not 0 < graph.num_nodes <= most or weights.ndim != 1 or (weights < 0).any():
        raise ValueError(
            f"This figure needs 1 to {most} nodes, and one weight of 0 or more per "
            f"edge, but got {graph!r}. Use a part of the graph."
        )
