"""Do what an error says, by running the very code that it quotes."""

from math import inf, nan

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sklearn.preprocessing
import torch
from scipy import sparse
from torch.testing import assert_close

import gnnbook
from gnnbook import GCN, MLP, Graph, NodeData, aggregate, fourier_basis, train

GRAPH, X = gnnbook.six_nodes()
LIBRARIES = {"numpy": np, "pandas": pd, "torch": torch, "sklearn": sklearn}


def follow(call, code, **names):
    with pytest.raises((TypeError, ValueError, UserWarning)) as caught:
        call()
    assert code in str(caught.value)
    return eval(code, LIBRARIES | names)


ONE_WAY = np.array([[0, 2.0, 0], [4, 0, 0], [0, 1, 0]])


@pytest.mark.parametrize(
    "build",
    [
        lambda **options: Graph.from_adjacency(ONE_WAY, **options),
        lambda **options: Graph.from_edge_index(
            [[1, 0, 1], [0, 1, 2]], 3, [2, 4, 1], **options
        ),
        lambda **options: Graph.from_networkx(
            nx.DiGraph(ONE_WAY.T), weight="weight", **options
        ),
        lambda **options: Graph.from_edges(
            [(1, 0), (0, 1), (1, 2)], weights=[2, 4, 1], **{"directed": True} | options
        ),
    ],
)
def test_making_a_graph_undirected(build):
    with pytest.raises(ValueError, match="directed=False, and combine='mean' if"):
        fourier_basis(build())
    graph = build(directed=False, combine="mean")
    assert graph.to_dense().tolist() == [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
    fourier_basis(graph)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_does_not_make_a_matrix_directed(dtype):
    a = abs(np.corrcoef(np.random.default_rng(0).normal(size=(40, 9)), dtype=dtype))
    assert (a != a.T).any()
    graph = Graph.from_adjacency(a)
    assert "undirected" in repr(graph)
    fourier_basis(graph), gnnbook.modularity(graph, [0] * 40)
    a[0, 1] *= 1.0001
    assert "undirected" not in repr(Graph.from_adjacency(a))


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["b", "a", None, "a", "b", nan], ["a", "b"]),
        (["b", "a", -1, "a", "b", -1], ["a", "b"]),
        (pd.Series(["b", "a", None, "a", "b", None]), ["a", "b"]),
        (pd.Series(["b", "a", None, "a", "b", None], dtype="string"), ["a", "b"]),
        (pd.Series([7, 3, None, 3, 7, None], dtype="Int64"), [3, 7]),
        (np.array([7.0, 3, nan, 3, 7, nan]), [3, 7]),
        (torch.tensor([900, 300, -1, 300, 900, -1]), [300, 900]),
        ([1, -1, 1, -1, 1, 1], [-1, 1]),
    ],
)
def test_numbering_the_classes(y, classes):
    numbered = follow(
        lambda: train(GCN(1, 2, 2), NodeData(GRAPH, X, y)),
        "pandas.Index(classes).get_indexer(pandas.Series(y))",
        classes=classes,
        y=y,
    )
    expected = [1, 0, 1, 0, 1, 1] if -1 in classes else [1, 0, -1, 0, 1, -1]
    assert NodeData(GRAPH, X, numbered).y.tolist() == expected


@pytest.mark.parametrize("build", [GCN, gnnbook.GAT, MLP, gnnbook.DeepNetwork])
@pytest.mark.parametrize("size", [2, 6])
@pytest.mark.parametrize("form", [torch.clone, torch.Tensor.numpy, torch.Tensor.tolist])
def test_a_batch_of_features(build, size, form):
    model, x = build(3, 4, 2), form(torch.randn(size, 6, 3))  # in training mode
    code = "torch.stack([model(one, graph) for one in x])"
    out = follow(lambda: model(x, GRAPH), code, model=model, graph=GRAPH, x=x)
    assert out.shape == (size, 6, 2)


GAPS = np.array([[nan, 1], [inf, 2], [-inf, 3], [4, 4], [5, 5], [6, 6]], np.float32)
FOR_TENSORS, FOR_OTHERS = (
    "x.nan_to_num(0, 0, 0)",
    "numpy.nan_to_num(x, posinf=0, neginf=0)",
)


@pytest.mark.parametrize(
    ("x", "steps"),
    [
        (torch.tensor(GAPS, requires_grad=True), [FOR_TENSORS]),
        (torch.tensor(GAPS).to_sparse(), ["x.to_dense()", FOR_TENSORS]),
        (torch.tensor(GAPS).to_sparse_csr(), ["x.to_dense()", FOR_TENSORS]),
        (sparse.csr_array(GAPS), ["x.toarray()", FOR_OTHERS]),
        *(
            (form(GAPS), [FOR_OTHERS])
            for form in (np.array, np.ndarray.tolist, pd.DataFrame)
        ),
    ],
)
def test_filling_gaps(x, steps):
    model, mended = GCN(2, 4, 2).eval(), x
    for code in steps:
        mended = follow(lambda: model(x, GRAPH), code, x=mended)
    clean = torch.tensor(np.where(np.isfinite(GAPS), GAPS, 0))
    assert_close(model(mended, GRAPH).float(), model(clean, GRAPH))


@pytest.mark.parametrize(
    ("x", "code"),
    [
        (X.to_sparse(), "x.to_dense()"),
        (X.to_sparse_csr(), "x.to_dense()"),
        (sparse.csr_matrix(X), "x.toarray()"),
    ],
)
def test_making_features_dense(x, code):
    dense = follow(lambda: aggregate(GRAPH, x), code, x=x)
    assert aggregate(GRAPH, dense).flatten().tolist() == [2, 3, 23, 3, 3, 18]


@pytest.mark.parametrize(
    "use",
    [
        lambda x: GCN(1, 2, 2)(x, GRAPH),
        lambda x: NodeData(GRAPH, x, [0, 1] * 3),
        lambda x: gnnbook.collate([(GRAPH, x, 0)]),
    ],
)
@pytest.mark.parametrize(
    ("x", "code"),
    [
        (X[:, 0], "x.reshape(-1, 1)"),
        (X[:, :, None], "x.reshape(len(x), -1)"),
        *(
            (form(X[:, 0].numpy()), "numpy.reshape(x, (-1, 1))")
            for form in (np.array, list, pd.Series)
        ),
    ],
)
def test_one_row_per_node(use, x, code):
    use(follow(lambda: use(x), code, x=x))


@pytest.mark.filterwarnings("error:The columns of x")
@pytest.mark.parametrize("factor", [1e4, 1e-6])
@pytest.mark.parametrize(
    "use",
    [
        lambda data, x: train(GCN(17, 2, 3), NodeData(data.graph, x, data.y), epochs=1),
        lambda data, x: gnnbook.train_links(
            gnnbook.GAE(17), gnnbook.split_edges(data.graph), x, epochs=1
        ),
        lambda data, x: gnnbook.find_communities(data.graph, x, parts=2, epochs=1),
    ],
)
def test_standardizing_the_columns(use, factor):
    data = gnnbook.community_graph(60)
    x = factor * torch.cat([data.x, torch.zeros(60, 1)], dim=1)
    use(data, follow(lambda: use(data, x), "sklearn.preprocessing.scale(x)", x=x))


@pytest.mark.needs_data("king_county")
def test_raw_columns_of_houses_get_a_warning_whose_advice_pays():
    x, _, price = (column[:2000] for column in gnnbook.king_county())
    graph, dear = Graph.from_edges([], nodes=range(2000)), price > price.median()

    def accuracy(x):
        data = NodeData(graph, x, dear).split(0.6, 0.2)
        return train(GCN(13, 16, 2), data, seed=0).test_accuracy

    with pytest.warns(UserWarning, match=r"scale near 1: column 3 is typically"):
        raw = accuracy(x)
    assert accuracy(sklearn.preprocessing.scale(x.double())) > raw + 0.08


def test_standardizing_many_graphs_alike_keeps_their_differences():
    samples = [(GRAPH, 100 * torch.randn(6, 1) + 1000 * y, y) for y in [0, 1] * 10]
    model = gnnbook.GraphClassifier(GCN(1, 4, 4, dropout=0), 4, 2)
    with pytest.warns(UserWarning, match=r"StandardScaler\(\) to collate\(train\)\.x"):
        gnnbook.train_graphs(model, samples, epochs=1)
    scaler = sklearn.preprocessing.StandardScaler().fit(gnnbook.collate(samples).x)
    scaled = [(graph, scaler.transform(x), y) for graph, x, y in samples]
    assert gnnbook.train_graphs(model, scaled, seed=0, epochs=50).train_accuracy == 1
