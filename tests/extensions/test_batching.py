"""A batch behaves as its graphs do one by one."""

import pytest
import torch
from reference import CASES, assert_same_with_gradients, randn, randomized
from torch.testing import assert_close
from torch.utils.data import DataLoader

from gnnbook import GAT, GCN, Graph, GraphClassifier, collate, readout

POOLS = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax}


def samples():
    return [
        (case.graph(), randn(case.size, 3), n) for n, case in enumerate(CASES.values())
    ]


def test_a_batch_is_block_diagonal():
    batch = collate(samples())
    blocks = torch.block_diag(*(case.matrix() for case in CASES.values()))
    assert_close(batch.graph.to_dense(), blocks)
    assert batch.y.tolist() == list(range(len(batch)))


@pytest.mark.parametrize("how", POOLS)
@pytest.mark.parametrize("kind", [GCN, GAT])
def test_a_loaders_batches_equal_the_separate_graphs(kind, how):
    model, given = (
        randomized(GraphClassifier(kind(3, 4, 5), 5, 2, how)).eval(),
        samples(),
    )
    loader = DataLoader(given, batch_size=3, collate_fn=collate)
    pooled = [POOLS[how](model.body(x, graph).relu(), dim=0) for graph, x, _ in given]
    assert_same_with_gradients(
        torch.cat([model(batch) for batch in loader]),
        model.head(torch.stack(pooled)),
        [*model.parameters(), *(x for _, x, _ in given)],
    )


@pytest.mark.parametrize("how", POOLS)
def test_an_empty_graph_gets_zeros_and_negative_rows_stay_negative(how):
    empty, pair = Graph.from_edges([]), Graph.from_edges([("a", "b")])
    batch = collate(
        [(pair, -torch.ones(2, 1).to_sparse(), 0), (empty, torch.ones(0, 1), 1)]
    )
    assert readout(batch, batch.x, how).tolist() == [[-2 if how == "sum" else -1], [0]]


def test_errors_name_the_cause():
    first, second, *_ = samples()
    with pytest.raises(ValueError, match="Sample 1: Its features have shape"):
        collate([first, (second[0], second[1][:, :2], 0)])
    with pytest.raises(TypeError, match="triple"):
        collate([first[:2]])
    with pytest.raises(ValueError, match="no samples"):
        collate([])
    with pytest.raises(ValueError, match="how must be"):
        readout(collate([first]), first[1], "median")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda g, x, y: (g, x[1:], y), "x has shape"),
        (lambda g, x, y: (g, x[:, 0], y), r"must be \(N, F\)"),
        (lambda g, x, y: (g, x * torch.nan, y), r"NaN.*x\[0, 0\]"),
        (lambda g, x, y: (g, "x", y), "x must be a tensor"),
        (lambda g, x, y: (x, g, y), "Expected a gnnbook Graph"),
        (lambda g, x, y: (g, x, "toxic"), "label must be"),
        (lambda g, x, y: (g, x, [1, 2]), "label must be"),
        (lambda g, x, y: (g, x, torch.ones(2)), "label must be"),
        (lambda g, x, y: (g.with_weights(torch.ones(14, 2)), x, y), "weights have"),
        (
            lambda g, x, y: (Graph.from_adjacency(torch.eye(6), edge_features=x), x, y),
            r"edge features have shape \(6, 3\), and those of sample 0 None",
        ),
    ],
)
def test_errors_name_the_sample(spoil, message):
    given = samples()[2:3] * 4
    given[2] = spoil(*given[2])
    with pytest.raises((TypeError, ValueError), match=f"^Sample 2: .*{message}"):
        collate(given)


def test_rows_that_are_miscounted_cannot_cancel_out():
    (first, _, _), (second, x, _), *_ = samples()
    with pytest.raises(ValueError, match="Sample 0: x has shape"):
        collate([(first, x, 0), (second, x[:1], 0)])
