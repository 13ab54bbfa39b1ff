"""Features, labels and splits."""

from math import nan

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from gnnbook import Graph, NodeData, karate_club

GRAPH = Graph.from_edges([("a", "b"), ("b", "c")], nodes="abcde")
X, Y = torch.arange(10.0).view(5, 2), [0, 2, -1, 0, 2]

# Classes of 25, 10 and 1 nodes, and 4 nodes without a label.
LABELS = torch.tensor([0] * 25 + [-1] * 4 + [1] * 10 + [2])
UNEVEN = NodeData(Graph.from_edges([], nodes=range(40)), None, LABELS)


def parts(data):
    return [part.tolist() for part in (data.train, data.val, data.test)]


@pytest.mark.parametrize(
    "train",
    [
        [3, 0],
        range(0, 4, 3),
        np.array([0, 3], dtype="uint8"),
        [True, False, False, True, False],
        torch.tensor(Y) == 0,
    ],
)
def test_masks_and_positions_become_sorted_positions(train):
    assert parts(NodeData(GRAPH, X, Y, train=train)) == [[0, 3], [], []]


def test_by_default_the_remaining_labelled_nodes_train():
    assert parts(NodeData(GRAPH, X, Y)) == [[0, 1, 3, 4], [], []]
    assert parts(NodeData(GRAPH, X, Y, val=[1], test=[3])) == [[0, 4], [1], [3]]


def test_arrays_become_tensors():
    data = NodeData(GRAPH, np.arange(10).reshape(5, 2), np.array(Y) > 0)
    assert_close(data.x, X)
    assert_close(data.y, torch.tensor([0, 1, 0, 0, 1]))


def test_labels_are_copied():
    y = torch.tensor(Y)
    data = NodeData(GRAPH, X, y)
    y.zero_()
    assert data.y.tolist() == Y


def test_without_features_x_is_a_sparse_identity():
    x = NodeData(GRAPH, None, Y).x
    assert x.is_sparse
    assert_close(x.to_dense(), torch.eye(5))


def test_repr():
    assert repr(NodeData(GRAPH, X, Y, val=[1])) == (
        "NodeData(Graph(5 nodes, 2 undirected edges), features=2, classes=3, "
        "train=3, val=1, test=0)"
    )


@pytest.mark.parametrize(
    ("sizes", "per_class"),
    [
        ((3,), [[3, 3, 1], [0, 0, 0], [22, 7, 0]]),
        ((3, 8), [[3, 3, 1], [8, 7, 0], [14, 0, 0]]),
        ((0.2, 0.4), [[5, 2, 1], [10, 4, 0], [10, 4, 0]]),
        ((np.float32(0.2), np.int64(1)), [[5, 2, 1], [1, 1, 0], [19, 7, 0]]),
        ((0.5, 0.5), [[12, 5, 1], [13, 5, 0], [0, 0, 0]]),
        ((1.0,), [[25, 10, 1], [0, 0, 0], [0, 0, 0]]),
    ],
)
def test_split_sizes(sizes, per_class):
    split = parts(UNEVEN.split(*sizes))
    assert [LABELS[part].bincount(minlength=3).tolist() for part in split] == per_class


def test_a_split_depends_on_its_seed_and_leaves_the_original():
    first, again, other = (parts(UNEVEN.split(3, 3, seed=s)) for s in (1, 1, 2))
    assert first == again != other
    assert len(UNEVEN.train) == 36


@pytest.mark.parametrize("sizes", [(0,), (2, -1), (0.7, 0.4), (20.0,), (nan,)])
def test_impossible_splits(sizes):
    with pytest.raises(ValueError, match=r"Cannot split.*add up to 1 or less"):
        UNEVEN.split(*sizes)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"graph": torch.eye(5)}, TypeError, "Expected a gnnbook Graph"),
        ({"graph": torch.eye(5), "x": None}, TypeError, "Expected a gnnbook Graph"),
        ({"x": X[:4]}, ValueError, "5 nodes. Give one row per node"),
        ({"x": X[:, 0]}, ValueError, r"must be \(N, F\).*reshape"),
        ({"x": X.where(X != 7, nan)}, ValueError, r"NaN.*node 'd'\)\. Fill in"),
        ({"y": Y[:4]}, ValueError, "one label for each of the 5 nodes"),
        ({"y": np.ones((5, 1, 1))}, ValueError, "one label for each"),
        ({"y": list("abcde")}, TypeError, "y must hold numbers.*get_indexer"),
        ({"y": [nan] * 5}, ValueError, "no labelled node"),
        ({"y": [-1, 1, 1, -1, 1]}, ValueError, "-1 means no label.*single class 1"),
        ({"y": [9, 876_594, 7, 7, 7]}, ValueError, "876,595 classes.*regression"),
        ({"y": [0, 1, -2, 0, 1]}, ValueError, "label -2, but classes count from 0"),
        ({"y": [-1] * 5}, ValueError, "no labelled node. Label at least one"),
        ({"train": [0, 1], "test": [1]}, ValueError, "train and test.*'b'.*one part"),
        ({"train": [0], "val": [0]}, ValueError, "train and val overlap"),
        ({"val": [3], "test": [3]}, ValueError, "val and test overlap"),
        ({"train": [5]}, ValueError, "5, which is out of range.*0 to 4"),
        ({"test": [-1]}, ValueError, "test holds -1, which is out of range"),
        ({"train": ["a"]}, TypeError, "pass ids=True"),
        ({"train": ["z"], "ids": True}, ValueError, "'z', which is not in graph.nodes"),
        ({"train": [0.0]}, TypeError, "train must hold integers"),
        ({"val": [True, False]}, ValueError, r"val has shape \(2,\).*5 nodes"),
        ({"train": [1, 1, 0, 0, 0]}, ValueError, "more than once.*to booleans"),
        ({"test": [2]}, ValueError, "'c' is in test, but has no label. Give it one"),
    ],
)
def test_errors(changes, error, message):
    with pytest.raises(error, match=message):
        NodeData(**{"graph": GRAPH, "x": X, "y": Y, **changes})


@pytest.mark.parametrize(("sizes", "part"), [((20, 5), "val"), ((20,), "test")])
def test_a_split_that_leaves_a_part_empty(sizes, part):
    with pytest.raises(ValueError, match=f"no {part} node.*per class.*largest has 12"):
        karate_club().split(*sizes)
    assert all(parts(karate_club().split(0.6, 0.2)))


@pytest.mark.parametrize(
    ("y", "outputs"),
    [
        ([0.5, -1, nan, 0, 2], 1),
        ([[0.5], [-1], [nan], [0], [2]], 1),
        ([[0, 1], [1, nan], [nan, nan], [0, 0], [1, 1]], 2),
        ([[0], [2], [-1], [0], [2]], 3),
    ],
)
def test_amounts_and_rows_of_labels(y, outputs):
    data = NodeData(GRAPH, X, y)
    assert (data.train.tolist(), data.num_classes) == ([0, 1, 3, 4], outputs)
    split = parts(data.split(0.5))
    assert [len(part) for part in split] == [2, 0, 2] and 2 not in split[0] + split[2]


FROM_ONE = Graph.from_edges([(1, 2), (2, 3), (3, 4)])


@pytest.mark.parametrize("form", [list, np.array, torch.tensor])
def test_integer_ids_that_are_not_the_positions(form):
    def train(nodes, **options):
        return NodeData(
            FROM_ONE, None, [0, 1, 0, 1], train=form(nodes), **options
        ).train

    with pytest.warns(UserWarning, match="1 means the node whose id is 2") as caught:
        assert train([1, 3]).tolist() == [1, 3]
    assert caught[0].filename == __file__
    assert train([1, 3], ids=True).tolist() == [0, 2]
    assert train([1, 3], ids=False).tolist() == [1, 3]
    assert train([0, 3]).tolist() == [0, 3]  # 0 is no id, so there is no doubt
    assert train([False, True, True, False], ids=True).tolist() == [1, 2]


def test_parts_by_any_ids():
    data = NodeData(GRAPH, X, Y, val=["b"], test={"e", "d"}, ids=True)
    assert parts(data) == [[0], [1], [3, 4]]
