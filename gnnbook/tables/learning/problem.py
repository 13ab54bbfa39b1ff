"""Give each column of the nodes its role, and build what training needs."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, as_tensor

from gnnbook.graph import Graph
from gnnbook.tables.learning import amounts, copies, features, labels, splits
from gnnbook.tables.learning.designs import Design
from gnnbook.tables.learning.learn_options import FeatureOptions, LearnOptions
from gnnbook.tables.reading.network import Contents
from gnnbook.tables.reading.table import Array, Table
from gnnbook.tasks.inputs import features_or_identity
from gnnbook.training.objectives import LIKELIHOOD, OBJECTIVES, RANKING, Objective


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
        if design.kind == "propagation":
            return features_or_identity(self.graph, None)
        if not design.degree:
            return self.x
        x = self.x if self.encodings or design.reads_identity(False) else None
        return features.with_degree(x, self.graph, *features.degree_scale(self.graph))

    def has(self, part: str) -> bool:
        return bool((self.parts == part).any())

    @property
    def outputs(self) -> int:
        return len(self.target.get("classes", [0]))

    @cached_property
    def shares(self) -> Tensor:
        """Of the training nodes, for each class."""
        y = self.y[self.rows["train"]]
        return y.mean(dim=0) if y.ndim == 2 else y.bincount(None, self.outputs) / len(y)

    @cached_property
    def rare(self) -> list[int]:
        """The classes that are under half as common as the commonest, rarest first."""
        order = self.shares.argsort(stable=True).tolist()
        return [c for c in order if 0 < 2 * self.shares[c] < self.shares.max()]

    def judge(self, part: str) -> Objective:
        """The score that compares methods. Accuracy would ignore a rare class."""
        both = {0, 1} <= set(self.y[self.rows[part]].flatten().tolist())
        ranked = self.objective is LIKELIHOOD and both
        return RANKING if ranked else OBJECTIVES[self.target["task"]]

    @cached_property
    def objective(self) -> Objective:
        """What chooses a network. With a rare class of two, the loss is steadier than
        the AUC, and also asks that the probabilities be right."""
        two = self.y.ndim == 1 and self.outputs == 2
        return LIKELIHOOD if two and self.rare else OBJECTIVES[self.target["task"]]


def pose(read: Contents, options: LearnOptions, seed: int, notes: list[str]) -> Problem:
    if (nodes := read.nodes) is None:
        raise ValueError("Training needs labels. Pass --nodes with a table of them.")
    columns, ids = nodes.find_all(options.label, "--label"), read.decided["id"]
    if ids in columns:
        raise ValueError(f"--label cannot be {ids!r}, which holds the ids.")
    taken = {ids, *columns, *nodes.find_all(options.exclude, "--exclude")}
    free = [c for c in nodes.columns if c not in {*taken, *_chosen(nodes, options)}]
    split = splits.columns_of(nodes, options.split, free)
    free = [name for name in free if name not in split]
    columns = columns or [labels.guess_column(nodes, free)]

    given = splits.given_parts(nodes, split)
    found = labels.read_labels(nodes, columns, options.task, given != "test", notes)
    (target, y, shown), known = found, ~pd.isna(found.shown)
    strata = y if y.ndim == 1 else np.zeros(len(y))
    parts = splits.complete(np.where(known, given, ""), strata, options, seed, notes)
    if target["task"] == "regression":
        scale, y = amounts.fit_scale(y, parts, options.scale, notes)
        target, y = target | scale, y.astype(np.float32)
    elif options.scale:
        raise ValueError("--scale is for amounts. Pass --task regression, or drop it.")

    is_copy = partial(copies.is_copy, nodes, found, known & (parts != "test"))
    x, encodings = feature_matrix(read, options, [*columns, *split], notes, is_copy)
    rows = {p: torch.from_numpy(np.flatnonzero(parts == p)) for p in splits.PARTS}
    rows = {part: held if len(held) else rows["train"] for part, held in rows.items()}
    return Problem(x, as_tensor(y), rows, parts, shown, target, encodings, read.graph)


def feature_matrix(
    read: Contents,
    options: FeatureOptions,
    used: list[str],
    notes: list[str],
    is_copy: Any = lambda *_: False,
) -> tuple[Tensor, list[features.Encoding]]:
    """From the columns that are not ``used`` for something else, or else X = I."""
    if (nodes := read.nodes) is not None:
        chosen, taken = _chosen(nodes, options), [read.decided["id"], *used]
        if forbidden := [name for name in chosen if name in taken]:
            why = "holds the ids, the labels or the split. Scores would mean nothing"
            raise ValueError(f"--features cannot include {forbidden[0]!r}: it {why}.")
        taken += nodes.find_all(options.exclude, "--exclude")
        wanted = nodes.columns if options.features is None else chosen
        columns = [name for name in wanted if name not in taken]
        categorical = nodes.find_all(options.categorical, "--categorical")
        encodings = features.plan(nodes, columns, categorical, chosen, is_copy, notes)
        if isinstance(options, LearnOptions):
            encodings += features.logarithms(nodes, encodings, notes)
        if encodings:
            return features.encode(nodes, encodings, notes), encodings
    notes.append("No features, so each node can have a column of its own (X = I).")
    return features_or_identity(read.graph, None), []


def _chosen(nodes: Table, options: FeatureOptions) -> list[str]:
    none = options.features == "none" and "none" not in nodes.columns
    return [] if none else nodes.find_all(options.features, "--features")
