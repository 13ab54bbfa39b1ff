"""The downloaded data sets, against PyTorch Geometric's readers of the same files."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.datasets import (
    HeterophilousGraphDataset,
    Planetoid,
    TUDataset,
    WebKB,
)

import gnnbook
from gnnbook.datasets.download import read_files


def lay_out(name, folder):
    folder.mkdir(parents=True)
    for file, content in read_files(name).items():
        (folder / file).write_bytes(content)
    return folder


def assert_same_edges(graph, edge_index):
    ours, weights = graph.to_edge_index()
    assert sorted(ours.T.tolist()) == sorted(edge_index.T.tolist())
    assert (weights == 1).all()


@pytest.mark.needs_data("cora", "citeseer")
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*align.*")
@pytest.mark.parametrize(("name", "gaps"), [("cora", 0), ("citeseer", 15)])
def test_planetoid(name, gaps, tmp_path):
    lay_out(name, tmp_path / name / "raw")
    ours, theirs = getattr(gnnbook, name)(), Planetoid(tmp_path, name)[0]
    assert_same_edges(ours.graph, theirs.edge_index)
    assert_close(ours.x.to_dense(), theirs.x)
    for part in ("train", "val", "test"):
        assert_close(getattr(ours, part), theirs[f"{part}_mask"].nonzero().flatten())
    # PyG gives class 0 to the nodes that the files leave without a label.
    assert_close(ours.y.clamp(min=0), theirs.y)
    assert (ours.y == -1).sum() == gaps


@pytest.mark.needs_data("wisconsin")
def test_wisconsin(tmp_path):
    raw = lay_out("wisconsin", tmp_path / "wisconsin" / "raw")
    blank = {f"{part}_mask": np.zeros(251) for part in ("train", "val", "test")}
    for split in range(10):  # PyG would download these, and we do not use them
        np.savez(raw / f"wisconsin_split_0.6_0.2_{split}.npz", **blank)
    theirs, ours = WebKB(tmp_path, "wisconsin")[0], gnnbook.wisconsin(directed=True)
    assert_same_edges(ours.graph, theirs.edge_index)
    assert_close((ours.x.to_dense(), ours.y), (theirs.x, theirs.y))
    assert repr(gnnbook.wisconsin().graph) == (
        "Graph(251 nodes, 450 undirected edges, 16 self-loops)"
    )


@pytest.mark.needs_data("mutag")
def test_mutag(tmp_path):
    lay_out("mutag", tmp_path / "MUTAG" / "raw")
    molecules = gnnbook.mutag()
    assert len(molecules) == 188
    for ours, theirs in zip(molecules, TUDataset(tmp_path, "MUTAG"), strict=True):
        graph, x, label = ours
        assert_same_edges(graph, theirs.edge_index)
        assert torch.equal(x, theirs.x) and label == theirs.y.item()


@pytest.mark.needs_data("mutag")
def test_mutags_bonds(tmp_path):
    lay_out("mutag", tmp_path / "MUTAG" / "raw")
    molecules = gnnbook.mutag(edge_features=True), TUDataset(tmp_path, "MUTAG")
    for (graph, _, _), theirs in zip(*molecules, strict=True):
        bonds = graph.edge_features[graph.find_edges(*theirs.edge_index)]
        assert torch.equal(bonds, theirs.edge_attr)


@pytest.mark.needs_data("mutag")
def test_a_folder_without_the_bonds_is_enough_for_the_rest(tmp_path, monkeypatch):
    bonds = lay_out("mutag", tmp_path / "mutag") / "MUTAG_edge_labels.txt"
    bonds.unlink()
    monkeypatch.setenv("GNNBOOK_DATA", str(tmp_path))
    monkeypatch.setenv("GNNBOOK_MIRROR", tmp_path.as_uri())  # which is never reached
    monkeypatch.setattr("gnnbook.datasets.download._RETRIES", 0)
    assert len(gnnbook.mutag()) == 188
    with pytest.raises(OSError, match=bonds.name):
        gnnbook.mutag(edge_features=True)


@pytest.mark.needs_data("minesweeper")
@pytest.mark.parametrize("split", [0, 9])
def test_minesweeper(split, tmp_path):
    lay_out("minesweeper", tmp_path / "minesweeper" / "raw")
    theirs = HeterophilousGraphDataset(tmp_path, "minesweeper")[0]
    ours = gnnbook.minesweeper(split)
    assert_same_edges(ours.graph, theirs.edge_index)
    assert_close((ours.x, ours.y), (theirs.x, theirs.y))
    for part in ("train", "val", "test"):
        mask = theirs[f"{part}_mask"][:, split]
        assert_close(getattr(ours, part), mask.nonzero().flatten())
    # The docstring's account of the board, by counting on the grid itself.
    mines = ours.y.view(1, 1, 100, 100).float()
    around = torch.conv2d(mines, torch.ones(1, 1, 3, 3), padding=1) - mines
    shown = ours.x[:, 0] == 0
    assert_close(
        ours.x.argmax(1)[shown], 1 + around.flatten()[shown].clamp(0, 5).long()
    )


@pytest.mark.parametrize("split", [-1, 10, 0.5, "0"])
def test_minesweeper_has_ten_splits(split):
    with pytest.raises(ValueError, match="from 0 to 9"):
        gnnbook.minesweeper(split)
