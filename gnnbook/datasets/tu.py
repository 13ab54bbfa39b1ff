"""The TU format, in which a collection of graphs is a handful of text files."""

import io
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gnnbook.graph import Graph

_PARTS = ("A", "graph_indicator", "graph_labels", "graph_attributes")
_FEATURES = ("node_attributes", "node_labels", "edge_attributes", "edge_labels")
_MOST_GRAPHS = 10**7

Triples = list[tuple[Graph, Tensor, Any]]


def read_tu(folder: str | os.PathLike[str], *, edge_features: bool = False) -> Triples:
    """Read a folder in the TU format, as triples of ``(graph, x, label)``.

    It needs ``NAME_A.txt`` and ``NAME_graph_indicator.txt``. ``x`` holds the node
    attributes, and then a column for each node label; with neither, a column of ones.
    Graph labels are numbered from 0 in sorted order. Without them, the label is the
    graph's attributes, or else -1. A graph without nodes is left out, with a warning.

    Args:
        folder: The unpacked folder of one data set.
        edge_features: If true, ``graph.edge_features`` is made like ``x``, from the
            edge attributes and labels.
    """
    found = sorted(Path(folder).glob("*_A.txt"))
    if len(found) != 1:
        raise FileNotFoundError(
            f"{folder} must hold exactly one file named like NAME_A.txt, but has "
            f"{len(found)}. Name the unpacked folder of one data set."
        )
    name = found[0].name.removesuffix("_A.txt")
    paths = (Path(folder, f"{name}_{part}.txt") for part in _PARTS + _FEATURES)
    files = {path.name: path.read_bytes() for path in paths if path.is_file()}
    return parse_tu(name, files, edge_features)


def parse_tu(name: str, files: Mapping[str, bytes], edge_features: bool) -> Triples:
    def table(part: str, kind: type, rows: int | None = None) -> NDArray[Any] | None:
        file = f"{name}_{part}.txt"
        return _numbers(file, files[file], kind, rows) if file in files else None

    def features(of: str, rows: int) -> Tensor | None:
        attributes = table(f"{of}_attributes", float, rows)
        columns = [] if attributes is None else [attributes]
        if (kinds := table(f"{of}_labels", int, rows)) is not None:
            columns += [kind[:, None] == np.unique(kind) for kind in kinds.T]
        dtype = torch.get_default_dtype()
        return torch.tensor(np.hstack(columns), dtype=dtype) if columns else None

    edges, indicator = table("A", int), table("graph_indicator", int)
    if edges is None or indicator is None or not indicator.size:
        raise FileNotFoundError(f"{name}_graph_indicator.txt is missing or empty.")
    owner = indicator[:, 0] - 1  # the files count from 1
    if owner.min() < 0 or owner.max() >= _MOST_GRAPHS:
        raise ValueError(f"{name}_graph_indicator.txt must number the graphs from 1.")
    ends, sizes = _checked_ends(f"{name}_A.txt", edges, owner), np.bincount(owner)
    if len(empty := np.flatnonzero(sizes == 0) + 1):
        numbers = ", ".join(map(str, empty[:10])) + ", ..." * (len(empty) > 10)
        warnings.warn(f"{name}: left out as empty: graph {numbers}.", stacklevel=3)

    on_nodes = features("node", len(owner))
    x = torch.ones(len(owner), 1) if on_nodes is None else on_nodes
    on_edges = features("edge", len(ends)) if edge_features else None
    if edge_features and on_edges is None:
        raise FileNotFoundError(
            f"There is neither {name}_edge_labels.txt nor {name}_edge_attributes.txt. "
            "Leave out edge_features."
        )

    labels: list[Any] = [-1] * len(sizes)
    if (classes := table("graph_labels", int, len(sizes))) is not None:
        labels = np.unique(classes[:, 0], return_inverse=True)[1].tolist()
    elif (values := table("graph_attributes", float, len(sizes))) is not None:
        labels = [row[0] if len(row) == 1 else row for row in values.tolist()]

    members = np.split(owner.argsort(kind="stable"), sizes.cumsum()[:-1])
    edge_counts = np.bincount(owner[ends[:, 0]], minlength=len(sizes))
    by_graph = owner[ends[:, 0]].argsort(kind="stable")
    return [
        (
            Graph.from_edge_index(
                nodes.searchsorted(ends[own]).T,
                len(nodes),
                edge_features=None if on_edges is None else on_edges[own],
            ),
            x[nodes],
            label,
        )
        for nodes, own, label in zip(
            members, np.split(by_graph, edge_counts.cumsum()[:-1]), labels, strict=True
        )
        if len(nodes)
    ]


def _numbers(file: str, content: bytes, kind: type, rows: int | None) -> NDArray[Any]:
    try:
        text = io.StringIO(content.decode("utf-8-sig").replace(",", " "), newline=None)
        with warnings.catch_warnings(action="ignore"):  # a file may list no edge
            values = np.loadtxt(text, ndmin=2, comments=None)
        if not np.isfinite(values).all() or (kind is int and (values % 1).any()):
            raise ValueError(f"not all are finite{' and whole' * (kind is int)}")
    except ValueError as error:
        raise ValueError(f"{file} must hold rows of numbers: {error}") from None
    if rows is not None and len(values) != rows:
        raise ValueError(
            f"{file} has {len(values):,} rows, but the other files call for "
            f"{rows:,}. Is one of them cut off?"
        )
    return values.astype(kind)


def _checked_ends(file: str, edges: NDArray[Any], owner: NDArray[Any]) -> NDArray[Any]:
    if edges.size and edges.shape[1] != 2:
        raise ValueError(f"{file} must hold two node numbers in each row.")
    ends: NDArray[Any] = edges.reshape(-1, 2) - 1
    if (outside := ((ends < 0) | (ends >= len(owner))).any(axis=1)).any():
        raise ValueError(
            f"{file}, row {outside.argmax() + 1}: nodes must be numbered from 1 to "
            f"{len(owner):,}."
        )
    if (across := owner[ends[:, 0]] != owner[ends[:, 1]]).any():
        raise ValueError(
            f"{file}, row {across.argmax() + 1}: this edge joins two graphs."
        )
    return ends
