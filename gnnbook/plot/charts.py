"""Draw what training produces: embeddings, curves, and scores over many seeds."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gnnbook.graph import Graph, require_graph
from gnnbook.plot import style
from gnnbook.plot.style import COLOURS, FAINT, INK
from gnnbook.tasks.links import LinkRun
from gnnbook.training.runs import Run


def embedding(
    z: Any,
    classes: Any = None,
    *,
    graph: Graph | None = None,
    marked: Any = (),
    legend: bool = True,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each node as a point. Wider embeddings show two principal components.

    Args:
        z: One row per node.
        classes: One label per node, shown as a colour. -1 is grey.
        graph: If given, its edges are drawn between the points.
        marked: Rows that get a ring: positions such as ``data.train``, or a mask.
        legend: Whether to name the classes, if each has a colour of its own. Colours
            repeat after nine classes.
        title: Shown above the plot.
        ax: Where to draw.
    """
    points = style.to_array(z, "z")
    if points.ndim != 2 or not points.size:
        raise ValueError(f"z must have shape (nodes, width), not {points.shape}.")
    if points.shape[1] > 2:
        points = points - points.mean(axis=0)
        points = points @ np.linalg.svd(points, full_matrices=False)[2][:2].T
    points = np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
    labels = [0] * len(points) if classes is None else style.to_list(classes)
    colour_of = style.class_colours(labels, len(points))

    ax = style.prepare(ax, title, (5.0, 4.0))
    if graph is not None:
        require_graph(graph)
        style.require_one_each(points, "z", graph.num_nodes)
        segments = list(points[graph.to_edge_index()[0].T.cpu().numpy()])
        ax.add_collection(LineCollection(segments, colors=FAINT, linewidths=0.4))
    area = np.clip(2500 / len(points), 3, 42)
    handles = []
    for label, colour in colour_of.items():
        x, y = points[[other == label for other in labels]].T
        handles.append(ax.scatter(x, y, area, colour, ec=INK, lw=area / 90, zorder=2))
    x, y = points[style.marked_rows(marked, len(points))].T
    ax.scatter(x, y, 4 * area, facecolors="none", edgecolors=INK, lw=1.5, zorder=3)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=FAINT)
    if (
        legend
        and classes is not None
        and len(set(colour_of.values())) == len(colour_of)
    ):
        _legend(ax, handles, list(map(str, colour_of)))
    return ax


def curves(
    runs: Run | LinkRun | Mapping[str, Run | LinkRun],
    metric: str = "loss",
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw training (solid) and validation (dashed) curves. A dot marks the kept epoch.

    Args:
        runs: What :func:`~gnnbook.train`, :func:`~gnnbook.train_graphs` or
            :func:`~gnnbook.train_links` returned, or several of those by name. Any
            other object with a ``history`` and a ``best_epoch`` like theirs will do.
        metric: One that the runs recorded: ``"loss"``, or a score such as ``"r2"``.
        title: Shown above the plot.
        ax: Where to draw.
    """
    named = runs if isinstance(runs, Mapping) else {"": runs}
    for run in named.values():
        if not (hasattr(run, "history") and hasattr(run, "best_epoch")):
            raise TypeError(
                "curves needs the Run that train returns, or a dict of them."
            )
        recorded = dict.fromkeys(key.partition("_")[2] for key in run.history)
        if metric not in recorded:
            choices = " or ".join(map(repr, recorded))
            raise ValueError(f"metric must be {choices}, not {metric!r}.")
    ax = style.prepare(ax, title, (6.4, 3.0))
    handles, names = [], []
    colours: list[str] = []
    for number, (name, run) in enumerate(named.items()):
        colour = _colour_of(name, number)
        if colour in colours:  # nothing else tells two lines apart
            colour = style.series_colour(number)
        colours.append(colour)
        for part, dashes in (("train", "-"), ("val", "--")):
            if values := run.history.get(f"{part}_{metric}"):
                handles += ax.plot(values, dashes, color=colour)
                names.append(f"{name} {part}".strip())
                if part == "val":
                    ax.plot(run.best_epoch, values[run.best_epoch], "o", color=colour)
    ax.set(xlabel="epoch", ylabel=metric)
    _legend(ax, handles, names, inside=len(names) <= 2)
    return ax


def spread(
    scores: Mapping[str, Any],
    *,
    label: str = "accuracy",
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one row of dots per model, one dot per seed, with a bar at the mean.

    Args:
        scores: For each name, one score per seed. A name such as ``"GCN, wide"`` takes
            the colour of the one model that it mentions.
        label: What the scores measure. An ``"accuracy"`` up to 1 is shown in percent.
        title: Shown above the plot.
        ax: Where to draw.
    """
    if not scores:
        raise ValueError("scores is empty. Give the scores of at least one model.")
    ax = style.prepare(ax, title, (6.4, 0.9 + 0.5 * len(scores)))
    highest = 0.0
    for row, (name, values) in enumerate(scores.items()):
        x = style.to_array(values, f"scores[{name!r}]").reshape(-1)
        if not x.size:
            raise ValueError(f"scores[{name!r}] is empty. Give at least one score.")
        highest = max(highest, x.max())
        # Staggered, so that equal scores stay visible.
        y = row + np.linspace(-0.22, 0.22, len(x) + 2)[1:-1]
        ax.scatter(x, y, 24, _colour_of(name), alpha=0.8, ec=INK, lw=0.3, zorder=3)
        ax.plot([x.mean()] * 2, [row - 0.32, row + 0.32], color=INK, linewidth=1.8)
    ax.set_yticks(range(len(scores)), map(str, scores), **style.literal())
    ax.set(xlabel=label, ylim=(len(scores) - 0.5, -0.5), axisbelow=True)
    ax.grid(axis="x", color=COLOURS["other"])
    if label == "accuracy" and highest <= 1:
        ax.locator_params(axis="x", steps=[1, 2, 5, 10])
        ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return ax


def _colour_of(name: object, number: int = 0) -> str:
    """GCN, GAT and MLP keep their colours from one figure to the next."""
    models = set(re.findall(r"\b(?:GCN|GAT|MLP)\b", str(name)))
    return COLOURS[models.pop()] if len(models) == 1 else style.series_colour(number)


def _legend(
    ax: Axes, handles: Sequence[Any], names: list[str], inside: bool = False
) -> None:
    beside = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    place: dict[str, Any] = {"loc": "best"} if inside else beside
    legend = ax.legend(handles, [" "] * len(names), frameon=False, **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **style.literal())
