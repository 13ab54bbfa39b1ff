"""The strokes of a graph drawing. Sizes are in points, so they suit any panel."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from matplotlib.transforms import ScaledTranslation

from gnnbook.graph import Graph, is_symmetric
from gnnbook.plot import style
from gnnbook.plot.positions import free_direction
from gnnbook.plot.style import FAINT, INK, Array

SMALL = 16  # nodes: few enough to write a number beside each
TAG = "#FFF9E0"  # behind that number
_NAMED = 60  # nodes: few enough to write their ids
_MOST_ARROWS = 1_000
_BEND = 0.17  # keeps the two directions of an edge apart
_ARROW = "#2B8CC9"


class Drawing:
    def __init__(self, ax: Axes, graph: Graph, points: Array) -> None:
        self.ax, self.graph, self.points = ax, graph, points
        size = graph.num_nodes
        self.radius = 11 if size <= SMALL else 8 if size <= _NAMED else 45 / size**0.5
        self.names = [str(node) for node in graph.nodes]
        self.names_fit = max(map(len, self.names)) <= 2
        if not self.names_fit:  # make room for the names beside the nodes
            self.radius = min(self.radius, 7)
        ends = zip(graph.senders.tolist(), graph.receivers.tolist(), strict=True)
        self.weight = dict(zip(ends, graph.weights.tolist(), strict=True))
        self.heaviest = max(map(abs, self.weight.values()), default=0) or 1
        self.uniform = all(weight == 1 for weight in self.weight.values())

        self.spokes: list[list[Array]] = [[] for _ in points]
        for j, i in self.weight:
            if i != j:
                self.spokes[i].append(points[j] - points[i])
                self.spokes[j].append(points[i] - points[j])

        margin = (np.ptp(points, axis=0).max() or 1) * (0.12 if size <= SMALL else 0.04)
        ax.update_datalim([points.min(axis=0) - margin, points.max(axis=0) + margin])
        ax.margins(0)
        ax.set_aspect("equal")
        ax.set_axis_off()

    def edges(self, receiver: int | None, labelled: bool) -> None:
        directed = not is_symmetric(self.graph) and len(self.weight) <= _MOST_ARROWS
        lines = []
        for j, i in self.weight:
            plain = receiver is None
            lit, two_way = i == receiver, (i, j) in self.weight
            colour = _ARROW if lit else "#8A919A" if plain else FAINT
            width = self._width(j, i, lit and labelled) if lit or plain else 0.9
            label = (
                style.number(self.weight[j, i]) if labelled and (lit or plain) else ""
            )
            if i == j:
                self._loop(i, colour, width, label)
            elif lit or (directed and (plain or not two_way)):
                self._arrow(j, i, colour, width, label, _BEND * (plain and two_way))
            elif not two_way or (j < i and j != receiver):
                lines.append((self.points[[j, i]], colour, width, self._dashes(j, i)))
                self._edge_label(label, self.points[[j, i]].mean(axis=0))
        if lines:
            segments, colours, widths, dashes = map(list, zip(*lines, strict=True))
            self.ax.add_collection(
                LineCollection(
                    segments, colors=colours, linewidths=widths, linestyles=dashes
                )
            )

    def nodes(
        self, colours: list[Any], ringed: list[int], tags: list[str] | None
    ) -> None:
        size = self.graph.num_nodes
        outline = np.full(size, 0.9 if size <= _NAMED else 0.3)
        self._discs(self.points, self.radius, colours, outline, zorder=4)
        self._discs(self.points[ringed], self.radius + 3, "none", 2.0, zorder=4)
        if size > _NAMED:
            return
        for node, name in enumerate(self.names):
            if self.names_fit:
                self._text(
                    name,
                    self.points[node],
                    fontsize=self.radius,
                    color=style.ink_on(colours[node]),
                )
            beside = [name] * (not self.names_fit) + ([tags[node]] if tags else [])
            if beside:
                gap = 5 if node in ringed else 2
                self._tag(": ".join(beside), node, gap, boxed=tags is not None)

    def _width(self, j: int, i: int, comparable: bool) -> float:
        """Comparable widths measure against 1, so they carry over between panels."""
        thin = min(1.4, self.radius / 8)
        if self.uniform and not comparable:
            return thin
        full = max(self.heaviest, 1) if comparable else self.heaviest
        return float(thin * (0.4 + 1.9 * abs(self.weight[j, i]) / full))

    def _dashes(self, j: int, i: int) -> str:
        return "dashed" if self.weight[j, i] < 0 else "solid"

    def _arrow(
        self, j: int, i: int, colour: str, width: float, label: str, bend: float
    ) -> None:
        start, end = self.points[j], self.points[i]
        arrow = FancyArrowPatch(
            tuple(start),
            tuple(end),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=self.radius + 1,
            shrinkA=self.radius,
            shrinkB=self.radius + 1,
            color=colour,
            linewidth=width,
            linestyle=self._dashes(j, i),
            zorder=3,
        )
        self.ax.add_patch(arrow)
        dx, dy = end - start
        right = np.array([dy, -dx])
        if bend or not label:
            self._edge_label(label, 0.6 * start + 0.4 * end + bend / 2 * right)
        else:  # beside the shaft, so that a short arrow stays visible
            side = right / (np.linalg.norm(right) or 1) * (-1 if dx > 0 else 1)
            self._beside(label, 0.58 * start + 0.42 * end, side, 3, fontsize=9)

    def _loop(self, node: int, colour: str, width: float, label: str) -> None:
        spokes = self.spokes[node]
        # The first free direction is kept for the node's tag.
        direction = free_direction([*spokes, free_direction(spokes)])
        inches = self.radius * 1.15 * direction / 72
        shift = ScaledTranslation(inches[0], inches[1], self.ax.figure.dpi_scale_trans)
        self._discs(
            self.points[[node]],
            0.7 * self.radius,
            "none",
            width,
            edgecolors=colour,
            transform=self.ax.transData + shift,
            zorder=3,
        )
        if label:
            self._beside(
                label, self.points[node], direction, 2 * self.radius + 1, fontsize=9
            )

    def _edge_label(self, label: str, point: Array) -> None:
        if label:
            box = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none"}
            self._text(label, point, fontsize=9, bbox=box)

    def _tag(self, text: str, node: int, gap: float, boxed: bool) -> None:
        box = {"boxstyle": "round,pad=0.25", "fc": TAG, "ec": INK, "lw": 0.6}
        halo = {"boxstyle": "round,pad=0.05", "fc": "white", "ec": "none", "alpha": 0.8}
        self._beside(
            text,
            self.points[node],
            free_direction(self.spokes[node]),
            self.radius + gap,
            fontsize=10 if self.names_fit else 8.5,
            fontweight="bold" if boxed else "normal",
            bbox=box if boxed else halo,
        )

    def _beside(
        self, text: str, point: Array, direction: Array, distance: float, **options: Any
    ) -> None:
        dx, dy = direction
        self._text(
            text,
            point,
            xytext=tuple(distance * direction),
            textcoords="offset points",
            ha="left" if dx > 0.4 else "right" if dx < -0.4 else "center",
            va="bottom" if dy > 0.4 else "top" if dy < -0.4 else "center",
            **options,
        )

    def _text(self, text: str, point: Array, **options: Any) -> None:
        centred = {"ha": "center", "va": "center_baseline"}
        options = {**centred, "color": INK, "zorder": 5, **style.literal(), **options}
        self.ax.annotate(text, tuple(point), **options)

    def _discs(
        self, points: Array, radius: float, fill: Any, outline: Any, **options: Any
    ) -> None:
        if not len(points):  # matplotlib 3.10.0 would draw one disc in the corner
            return
        options.setdefault("edgecolors", INK)
        self.ax.scatter(
            points[:, 0],
            points[:, 1],
            s=(2 * radius) ** 2,
            facecolors=fill,
            linewidths=outline,
            clip_on=False,
            **options,
        )
