"""A graph together with its nodes' features, labels and split."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnbook.backend.arrays import as_tensor
from gnnbook.backend.node_lists import read_positions
from gnnbook.backend.tracing import storable
from gnnbook.graph import Graph
from gnnbook.tasks.inputs import features_or_identity
from gnnbook.training.runs import PARTS
from gnnbook.training.targets import IF_AMOUNTS, NUMBER_THEM

_MANY_CLASSES = 200


class NodeData:
    """Everything that :func:`train` needs to learn the labels of one graph's nodes.

    The arguments are checked, converted to tensors and kept as attributes of the same
    names. Each part of the split is a boolean mask or a list of positions in
    ``graph.nodes``, and is kept as sorted positions.

    Args:
        graph: The graph.
        x: The features (N, F): torch, NumPy or SciPy; dense or sparse; floats or
            integers. With ``None``, each node gets a column of its own (X = I, sparse).
        y: Each node's class as an integer from 0, or -1 if it has no label. Or its
            amount as a float, or a row (N, T) of amounts or of 0s and 1s. In those,
            NaN means no label.
        train: The nodes whose labels the model learns from. By default, all labelled
            nodes that are in neither ``val`` nor ``test``.
        val: The nodes that choose the best epoch. None by default.
        test: The nodes that are only scored. None by default.
        ids: If true, the parts list ids, and not positions. Positions that could be
            the ids of other nodes get a warning, unless this is false.
    """

    def __init__(
        self,
        graph: Graph,
        x: Any,
        y: Any,
        *,
        train: Any = None,
        val: Any = None,
        test: Any = None,
        ids: bool | None = None,
    ) -> None:
        self.graph = graph
        self.x = storable(features_or_identity(graph, x))
        self.y = storable(_read_labels(y, graph.num_nodes))
        self.val = self._read_part(val, "val", ids)
        self.test = self._read_part(test, "test", ids)
        if train is None:
            train = _is_labelled(self.y)
            train[self.val] = train[self.test] = False
        self.train = self._read_part(train, "train", ids)

        for first, second in combinations(PARTS, 2):
            nodes, others = getattr(self, first), getattr(self, second)
            if len(shared := nodes[torch.isin(nodes, others)]):
                raise ValueError(
                    f"{first} and {second} overlap in {len(shared)} node(s), such as "
                    f"{graph.nodes[shared[0]]!r}, so the {second} score would flatter "
                    "the model. Put each node in one part only."
                )

    @property
    def num_features(self) -> int:
        """The number of columns of ``x``."""
        return self.x.shape[1]

    @property
    def num_classes(self) -> int:
        """The outputs that a model needs: one more than the highest class, or else the
        labels' number of columns."""
        if self.y.is_floating_point():
            return self.y.shape[1:].numel()
        return int(self.y.max()) + 1

    def split(
        self, train: int | float, val: int | float = 0, *, seed: int = 0
    ) -> NodeData:
        """The same data, with its labelled nodes split at random within each class.

        Amounts and rows of labels are split as if they were one class.

        Args:
            train: Training nodes per class: a number (``int``) or a share (``float``).
                Every class gets at least one.
            val: Validation nodes per class, likewise. The rest are test nodes.
            seed: Fixes the draw.
        """
        shares = sum(filter(_is_share, (train, val)))
        if not (train > 0 and val >= 0 and shares <= 1):
            raise ValueError(
                f"Cannot split with train={train!r} and val={val!r}. Give counts per "
                "class, or shares that add up to 1 or less, with train above 0."
            )
        known = _is_labelled(self.y)
        groups = known.long() - 1 if self.y.is_floating_point() else self.y
        masks = draw_split(groups.numpy(), train, val, seed)
        for name, wanted in ("val", val > 0), ("test", shares < 1):
            if wanted and not masks[name].any():
                raise ValueError(
                    f"split({train!r}, {val!r}) leaves no {name} node. These sizes are "
                    f"per class, and the largest has {groups[known].bincount().max()} "
                    "nodes. Give sizes that fit. Amounts must be floats."
                )
        return NodeData(self.graph, self.x, self.y, **masks)

    def __repr__(self) -> str:
        kind = "targets" if self.y.is_floating_point() else "classes"
        return (
            f"NodeData({self.graph!r}, features={self.num_features}, "
            f"{kind}={self.num_classes}, train={len(self.train)}, "
            f"val={len(self.val)}, test={len(self.test)})"
        )

    def _read_part(self, nodes: Any, name: str, ids: bool | None) -> Tensor:
        given = [] if nodes is None else nodes
        part = read_positions(given, name, self.graph.nodes, ids, masks=True).cpu()
        if part.ndim != 1:
            raise ValueError(f"{name} must be a list of nodes, not {nodes!r:.60}.")
        positions: Tensor = part.unique()
        if len(positions) < len(part):
            raise ValueError(
                f"{name} lists a node more than once. If it is a mask of zeros and "
                "ones, convert it to booleans."
            )
        if len(unlabelled := positions[~_is_labelled(self.y)[positions]]):
            raise ValueError(
                f"Node {self.graph.nodes[unlabelled[0]]!r} is in {name}, but has no "
                f"label. Give it one, or leave it out of {name}."
            )
        return storable(positions)


def draw_split(groups: Any, train: float, val: float, seed: int) -> dict[str, Any]:
    """A mask for each part. Group -1 is in none of them."""
    part, rng = np.full(len(groups), "", dtype="U5"), np.random.default_rng(seed)
    for group in np.unique(groups[groups >= 0]):
        members = rng.permutation(np.flatnonzero(groups == group))
        train_end = max(_count(train, len(members)), 1)
        val_end = train_end + _count(val, len(members))
        if sum(filter(_is_share, (train, val))) == 1:  # round off no stray test node
            val_end = len(members)
        part[members[:train_end]] = "train"
        part[members[train_end:val_end]] = "val"
        part[members[val_end:]] = "test"
    return {name: part == name for name in PARTS}


def _is_share(size: int | float) -> bool:
    return as_tensor(size, "The size of a split").is_floating_point()


def _count(size: int | float, members: int) -> int:
    return round(float(size) * members) if _is_share(size) else int(size)


def _is_labelled(y: Tensor) -> Tensor:
    known = ~y.isnan() if y.is_floating_point() else y >= 0
    return known.reshape(len(y), -1).any(dim=1)


def _read_labels(y: Any, size: int) -> Tensor:
    try:
        labels = as_tensor(y, "y").detach().to_dense().cpu().clone()
    except TypeError:
        raise TypeError(
            f"y must hold numbers, with NaN for a missing amount. {NUMBER_THEM}"
        ) from None
    if labels.shape[:1] != (size,) or labels.ndim > 2:
        raise ValueError(
            f"y has shape {tuple(labels.shape)}, but needs one label for each of the "
            f"{size} nodes: (N,), or (N, T) for rows of labels."
        )
    if labels.shape[1:].numel() > 1 and not labels.is_floating_point():
        labels = labels.to(torch.get_default_dtype())
    if not labels.is_floating_point():
        labels = labels.long().flatten()
        _require_classes(labels)
    if not (labels.numel() and _is_labelled(labels).any()):
        raise ValueError("There is no labelled node. Label at least one.")
    return labels


def _require_classes(y: Tensor) -> None:
    classes = y[y >= 0].unique().tolist()
    if (y < -1).any():
        cause = f"y holds the label {int(y.min())}, but classes count from 0."
    elif len(classes) == 1 and (y == -1).any():
        cause = f"In y, -1 means no label, which leaves the single class {classes[0]}."
    elif classes and classes[-1] >= max(_MANY_CLASSES, 2 * len(classes)):
        cause = (
            f"The integers in y stand for {classes[-1] + 1:,} classes, of which only "
            f"{len(classes):,} occur."
        )
    else:
        return
    raise ValueError(f"{cause} {IF_AMOUNTS} {NUMBER_THEM}")
