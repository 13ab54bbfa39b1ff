"""Give each column of the nodes its role, and build what training needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from gnnbook.graph import Graph
from gnnbook.tables.learning import features, labels, splits
from gnnbook.tables.learning.designs import Design
from gnnbook.tables.learning.learn_options import FeatureOptions, LearnOptions
from gnnbook.tables.reading.network import Network
from gnnbook.tables.reading.table import Array, Table
from gnnbook.tasks.inputs import features_or_identity
from gnnbook.training.objectives import LIKELIHOOD, OBJECTIVES, RANKING, Objective

_RARE = 1 / 3


@dataclass(frozen=True)
class Problem:
    x: Tensor
    y: Tensor
    rows: dict[str, Tensor]  # of "train", "val" and "test", or else train's again
    parts: Array  # each node's, or ""
    shown_labels: Array
    target: labels.Target
    encodings: list[features.Encoding]  # none, if x is the identity
    graph: Graph

    def inputs(self, design: Design) -> Tensor:
        x = self.x
        if design.kind == "propagation":
            return features_or_identity(self.graph, None)
        if not design.degree:
            return x
        read = self.encodings or design.reads_identity(has_features=False)
        scale = features.degree_scale(self.graph)
        return features.with_degree(x if read else None, self.graph, *scale)

    def has(self, part: str) -> bool:
        return bool((self.parts == part).any())

    @property
    def outputs(self) -> int:
        return len(self.target.get("classes", [0]))

    @property
    def rarer_class(self) -> int | None:
        """Of two classes, the one with fewer training nodes, or else the second."""
        if self.y.ndim != 1 or len(self.target["classes"]) != 2:
            return None
        return int(self.y[self.rows["train"]].float().mean() <= 0.5)

    @cached_property
    def judge(self) -> Objective:
        """The score that compares models. Accuracy would ignore a rare class."""
        testable = len(self.y[self.rows["test"]].unique()) == 2
        ranked = self.objective is LIKELIHOOD and testable
        return RANKING if ranked else OBJECTIVES[self.target["task"]]

    @cached_property
    def objective(self) -> Objective:
        """What chooses a network. With a rare class, the loss is steadier than the AUC,
        and also asks that the probabilities be right."""
        y, rarer = self.y[self.rows["train"]], self.rarer_class
        rare = rarer is not None and (y == rarer).float().mean() < _RARE
        return LIKELIHOOD if rare else OBJECTIVES[self.target["task"]]


def pose(
    network: Network, options: LearnOptions, seed: int, notes: list[str]
) -> Problem:
    nodes = network._nodes
    if nodes is None:
        raise ValueError(
            "Training needs labels. Pass --nodes with a table of ids and labels."
        )
    excluded = nodes.find_all(options.exclude, "--exclude")
    chosen = _chosen(nodes, options)
    label_columns = nodes.find_all(options.label, "--label")
    if network._id_column in label_columns:
        raise ValueError(
            f"--label cannot be {network._id_column!r}, which holds the ids."
        )

    def free(*taken: str) -> list[str]:
        used = {network._id_column, *excluded, *label_columns, *taken}
        return [name for name in nodes.columns if name not in used]

    split_columns = nodes.find_all(options.split, "--split")
    split_columns = split_columns or splits.guess_columns(nodes, free(*chosen))
    if not label_columns:
        label_columns = [labels.guess_column(nodes, free(*split_columns, *chosen))]
    found = labels.read_labels(nodes, label_columns, options.task, notes)

    by_class = found.target["task"] == "classification"
    parts = splits.complete(
        splits.given_parts(nodes, split_columns) if split_columns else None,
        found.known,
        found.y if by_class else np.zeros(len(found.y)),
        {"val": options.val, "test": options.test},
        seed,
        notes,
    )
    target, y = labels.standardized(found, parts == "train", options.scale, notes)

    used = [*label_columns, *split_columns]
    used += _copies(nodes, free(*used), label_columns[0], found.known, notes)
    x, encodings = feature_matrix(network, options, used, notes)
    rows = {p: torch.from_numpy(np.flatnonzero(parts == p)) for p in splits.PARTS}
    rows = {part: held if len(held) else rows["train"] for part, held in rows.items()}
    shown = labels.shown(found)
    return Problem(x, y, rows, parts, shown, target, encodings, network.graph)


def feature_matrix(
    network: Network, options: FeatureOptions, used: list[str], notes: list[str]
) -> tuple[Tensor, list[features.Encoding]]:
    """From the columns that are not ``used`` for something else, or else X = I."""
    if (nodes := network._nodes) is not None:
        chosen, taken = _chosen(nodes, options), [network._id_column, *used]
        if forbidden := [name for name in chosen if name in taken]:
            raise ValueError(
                f"--features cannot include {forbidden[0]!r}, which holds the ids, the "
                "labels or the split. The scores would mean nothing."
            )
        taken += nodes.find_all(options.exclude, "--exclude")
        wanted = nodes.columns if options.features is None else chosen
        columns = [name for name in wanted if name not in taken]
        categorical = nodes.find_all(options.categorical, "--categorical")
        encodings, described = features.plan(nodes, columns, categorical, bool(chosen))
        notes.extend(described)
        if isinstance(options, LearnOptions):
            encodings += features.logarithms(nodes, encodings, notes)
        if encodings:
            return features.encode(nodes, encodings, notes), encodings
    notes.append("No features, so each node can have a column of its own (X = I).")
    return features_or_identity(network.graph, None), []


def _chosen(nodes: Table, options: FeatureOptions) -> list[str]:
    none = options.features == "none" and "none" not in nodes.columns
    return [] if none else nodes.find_all(options.features, "--features")


def _copies(
    nodes: Table, columns: list[str], column: str, known: Array, notes: list[str]
) -> list[str]:
    """Copies of the label. What may be one in other words is only pointed out."""
    label = nodes.keys(column)[known]
    copies, classes = [], len(set(label))
    for name in columns:
        keys = nodes.keys(name)[known]
        pairs = set(zip(keys, label, strict=True))
        if (keys == label).all():
            notes.append(f"Left out as a copy of the label: {name!r}.")
            copies.append(name)
        elif len(set(keys)) == len(pairs) == classes < len(label) / 4:
            notes.append(
                f"{name!r} gives the label away. If it is the label under another "
                "name, pass --exclude for it."
            )
    return copies
