"""Building a Graph, reading it back, and what it refuses."""

import copy
import pickle
from math import inf, nan

import networkx as nx
import numpy as np
import pytest
import torch
from reference import CASES, each_case, randn
from scipy import sparse
from torch.testing import assert_close

from gnnbook import Graph, aggregate

PATH = [("a", "b"), ("b", "c")]


def triples(graph):
    columns = (graph.senders.tolist(), graph.receivers.tolist(), graph.weights.tolist())
    return list(zip(*columns, strict=True))


def test_the_second_node_of_a_pair_receives():
    graph = Graph.from_edges([(0, 1)], directed=True)
    assert graph.to_dense().tolist() == [[0, 0], [1, 0]]


def test_edges_are_sorted_by_receiver_then_sender():
    graph = Graph.from_edges([(2, 1), (1, 1), (0, 2), (1, 0)], weights=[5, 6, 7, 8])
    assert triples(graph) == [
        (1, 0, 8), (2, 0, 7), (0, 1, 8), (1, 1, 6), (2, 1, 5), (0, 2, 7), (1, 2, 5),
    ]  # fmt: skip


SETS = frozenset({1, 2}), frozenset({3}), frozenset()


@pytest.mark.parametrize(
    ("pairs", "nodes", "expected"),
    [
        ([("b", "c"), ("c", "a")], None, ("a", "b", "c")),
        ([(10**12, -5), (7, -5)], None, (-5, 7, 10**12)),
        ([((1, 0), (0, 1))], None, ((0, 1), (1, 0))),
        ([("b", 1), (None, "1")], None, ("b", 1, None, "1")),
        ([SETS[:2], SETS[1:]], None, SETS),
        ([("a", "b")], ["z", "b", "a"], ("z", "b", "a")),
        (iter([(1, 0)]), iter([1, 0]), (1, 0)),
        (np.array([[30, 10], [10, 20]]), None, (10, 20, 30)),
        (np.array([["b", "a"]]), None, ("a", "b")),
        (torch.tensor([[3, 1], [1, 2]]), torch.tensor([3, 2, 1]), (3, 2, 1)),
        (list(torch.tensor([[3, 1], [1, 2]])), None, (1, 2, 3)),
        ([(np.int64(2), np.int32(1))], None, (1, 2)),
        ([], None, ()),
    ],
)
def test_order_of_ids(pairs, nodes, expected):
    graph = Graph.from_edges(pairs, nodes=nodes)
    assert graph.nodes == expected
    assert list(map(type, graph.nodes)) == list(map(type, expected))
    assert graph.num_nodes == len(expected)


def test_rows_follow_the_given_ids():
    graph = Graph.from_edges([("a", "b")], nodes=["b", "z", "a"], directed=True)
    assert triples(graph) == [(2, 0, 1)]


@pytest.mark.parametrize("weights", [None, [1, 1, 1]])
def test_a_repeated_edge_is_one_edge(weights):
    graph = Graph.from_edges([(0, 1), (0, 1), (1, 0)], weights=weights)
    assert triples(graph) == [(1, 0, 1), (0, 1, 1)]
    graph = Graph.from_edge_index([[0, 0, 0], [1, 1, 1]], 2, weights)
    assert triples(graph) == [(0, 1, 1)]


@pytest.mark.parametrize(
    ("combine", "edge", "loop", "gradient"),
    [("sum", -4, 6, [1, 1]), ("mean", -2, 3, [0.5, 0.5]), ("max", -1, 4, [0, 1])],
)
def test_combine(combine, edge, loop, gradient):
    weights = torch.tensor([-3.0, -1, 2, 4], requires_grad=True)
    pairs = [(0, 1), (1, 0), (1, 1), (1, 1)]
    a = Graph.from_edges(pairs, weights=weights, combine=combine).to_dense()
    assert a.tolist() == [[0, edge], [edge, loop]]
    a[0, 1].backward()
    assert weights.grad.tolist() == [*gradient, 0, 0]


def test_opposite_directed_edges_are_not_repeats():
    graph = Graph.from_edges([(0, 1), (1, 0)], weights=[2, 3], directed=True)
    assert graph.to_dense().tolist() == [[0, 3], [2, 0]]


def test_an_explicit_zero_is_an_edge_and_gets_a_gradient():
    weights = torch.zeros(1, requires_grad=True)
    graph = Graph.from_edges([(0, 1)], weights=weights)
    assert triples(graph) == [(1, 0, 0), (0, 1, 0)]
    graph.weights.sum().backward()
    assert weights.grad.tolist() == [2]
    stored_zero = sparse.coo_array(([0.0], ([1], [0])), shape=(2, 2))
    assert triples(Graph.from_adjacency(stored_zero)) == [(0, 1, 0)]


@pytest.mark.parametrize(
    "convert",
    [
        torch.tensor,
        np.ndarray.tolist,
        lambda a: a.astype("int8"),
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.broadcast_to(a, a.shape),  # read-only
        lambda a: torch.tensor(a).to_sparse(),
        list,
        sparse.coo_array,
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.lil_array,
    ],
)
def test_from_adjacency_is_the_matrix_product(convert):
    a, x = np.array([[0.0, 2, -1], [0, 0, 0], [3, 0, 4]]), randn(3, 2)
    graph = Graph.from_adjacency(convert(a))
    assert len(graph.weights) == 4
    assert_close(aggregate(graph, x), torch.tensor(a) @ x)


def test_from_adjacency_adds_repeated_entries_as_scipy_does():
    a = sparse.coo_array(([1.0, 2.0], ([0, 0], [1, 1])), shape=(2, 2))
    assert Graph.from_adjacency(a).to_dense().tolist() == a.toarray().tolist()


@each_case
def test_edge_index_both_ways(case):
    graph = Graph.from_edge_index(
        case.edge_index.flip(1), case.size, case.weights.flip(0)
    )
    assert_close(graph.to_dense(), case.matrix())
    assert_close(graph.to_edge_index(), (case.edge_index, case.weights))


@pytest.mark.parametrize("row", [list, np.array, torch.tensor])
def test_edge_index_as_two_rows(row):
    graph = Graph.from_edge_index((row([0, 1]), row([1, 2])), torch.tensor(3))
    assert triples(graph) == [(0, 1, 1), (1, 2, 1)]


@pytest.mark.parametrize("shape", [(), (3,)])
def test_a_list_of_learned_weights_keeps_its_gradients(shape):
    weights = [randn(shape), randn(shape)]
    graph = Graph.from_edges(PATH, weights=weights, directed=True)
    assert_close(graph.weights, torch.stack(weights))
    graph.weights.sum().backward()
    assert all((weight.grad == 1).all() for weight in weights)


def test_from_networkx_is_unweighted_unless_asked():
    club = nx.karate_club_graph()
    for weight in (None, "weight"):
        a = Graph.from_networkx(club, weight=weight).to_dense()
        assert a.tolist() == nx.to_numpy_array(club, weight=weight).tolist()
    assert Graph.from_networkx(club).weights.max() == 1


def test_from_networkx_keeps_order_and_transposes():
    g = nx.DiGraph([("z", "a"), ("a", "m")])
    g.add_node("alone")
    graph = Graph.from_networkx(g)
    assert graph.nodes == ("z", "a", "m", "alone")
    assert graph.to_dense().tolist() == nx.to_numpy_array(g).T.tolist()


def test_parallel_networkx_edges_are_one_edge():
    graph = Graph.from_networkx(nx.MultiGraph([(0, 1), (0, 1)]))
    assert triples(graph) == [(1, 0, 1), (0, 1, 1)]


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_parallel_networkx_edges_lose_no_weight_unasked(kind):
    g = kind([(0, 1, {"w": 2}), (0, 1, {"w": 2})])
    for options in {"weight": "w"}, {"edge_features": "w"}:
        with pytest.raises(ValueError, match=r"parallel edges \(0, 1\).*combine='sum'"):
            Graph.from_networkx(g, **options)
    for combine, merged in ("sum", 4), ("mean", 2), ("max", 2):
        graph = Graph.from_networkx(g, weight="w", combine=combine)
        assert graph.to_dense()[1, 0] == merged
    assert Graph.from_networkx(g, combine="sum").to_dense()[1, 0] == 2


@each_case
def test_to_networkx(case):
    g, a = case.graph().to_networkx(), case.matrix()
    assert g.is_directed() != torch.equal(a, a.T)
    assert nx.to_numpy_array(g).T.tolist() == a.tolist()
    assert len(g.to_directed().edges) == len(case.triples)


def test_to_networkx_keeps_ids_and_heads():
    graph = Graph.from_edges([("b", "a")], weights=[[1, 2]], directed=True)
    assert list(graph.to_networkx().edges(data="weight")) == [("b", "a", [1, 2])]


def test_to_dense_puts_heads_first():
    case, weights = CASES["directed"], randn(5, 3)
    assert_close(case.graph().with_weights(weights).to_dense(), case.matrix(weights))


@pytest.mark.parametrize(("size", "heads"), [(100_000, ()), (20_000, (8,))])
def test_to_dense_refuses_what_cannot_fit(size, heads):
    graph = Graph.from_edge_index([[0], [1]], size, torch.ones(1, *heads))
    with pytest.raises(MemoryError, match=r"GiB\. Use aggregate"):
        graph.to_dense()


@pytest.mark.parametrize("array", [np.array, torch.tensor])
@pytest.mark.parametrize(
    "build",
    [
        lambda ends, w: Graph.from_edges(ends, weights=w[0], directed=True),
        lambda ends, w: Graph.from_edge_index(ends, 2, w[0]),
        lambda ends, w: Graph.from_edges(ends).with_weights(w[0]),
        lambda ends, w: Graph.from_adjacency(w),
    ],
)
def test_a_graph_is_a_snapshot_of_its_inputs(array, build):
    ends, weights = array([[0, 1], [1, 0]]), array([[2.0, 3.0], [4.0, 5.0]])
    graph = build(ends, weights)
    before = triples(graph)
    ends[:], weights[:] = 0, 9
    assert triples(graph) == before


def test_nothing_that_a_graph_hands_out_can_change_it():
    graph = Graph.from_edges(PATH, weights=torch.tensor([2.0, 3.0]))
    before = triples(graph)
    for part in (graph.senders, graph.receivers, graph.weights, *graph.to_edge_index()):
        part.zero_()
    graph.with_weights(torch.zeros(4))
    assert triples(graph) == before
    for name in ("nodes", "num_nodes", "senders", "receivers", "weights", "other"):
        with pytest.raises(AttributeError):
            setattr(graph, name, None)


@pytest.mark.parametrize(
    ("weights", "dtype"),
    [
        (None, torch.float32),
        ([0.1], torch.float32),
        (np.array([1]), torch.float32),
        (np.array([0.1]), torch.float64),
        (torch.ones(1, dtype=torch.float64), torch.float64),
    ],
)
def test_dtype_of_weights(weights, dtype):
    graph = Graph.from_edges([(0, 1)], weights=weights)
    assert graph.weights.dtype == graph.to_dense().dtype == dtype


def test_python_floats_keep_all_their_digits():
    graph = Graph.from_edges([(0, 1)], weights=[0.1])
    assert aggregate(graph, torch.ones(2, dtype=torch.float64)).tolist() == [0.1, 0.1]


def test_to_moves_every_part_and_leaves_the_original():
    graph = Graph.from_edges(PATH)
    moved = graph.to("meta")
    assert all(t.is_meta for t in (moved.senders, moved.receivers, moved.weights))
    assert (moved.nodes, moved.weights.dtype) == (graph.nodes, torch.float32)
    assert graph.to("cpu") is graph


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda graph: pickle.loads(pickle.dumps(graph))]
)
def test_copies(clone):
    graph = Graph.from_edges(PATH, weights=[2, 3])
    assert (clone(graph).nodes, triples(clone(graph))) == (graph.nodes, triples(graph))


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        (Graph.from_edges([]), "0 nodes, 0 undirected edges"),
        (Graph.from_edges(PATH), "3 nodes, 2 undirected edges"),
        (Graph.from_edge_index([[0], [1]], 1200), "1,200 nodes, 1 directed edge"),
        (CASES["loops"].graph(), "3 nodes, 2 undirected edges, 2 self-loops, weighted"),
        (
            Graph.from_edges([(0, 1)]).with_weights([[1, 2], [3, 4]]),
            "2 nodes, 2 directed edges, 2 heads, weighted",
        ),
    ],
)
def test_repr(graph, text):
    assert repr(graph) == f"Graph({text})"


@pytest.mark.parametrize(
    ("pairs", "options", "error", "message"),
    [
        (PATH, {"weights": [1, nan]}, ValueError, r"\('b', 'c'\) is nan.*remove"),
        (PATH, {"weights": [-inf, 1]}, ValueError, r"\('a', 'b'\) is -inf.*finite"),
        (PATH, {"weights": [1]}, ValueError, "one entry for each of the 2 edges"),
        (PATH, {"weights": ["1", "2"]}, TypeError, "weights must be.*numbers"),
        (PATH, {"weights": [1j, 1]}, TypeError, "weights must be real"),
        (PATH, {"nodes": "ab"}, ValueError, "'c', which is not in nodes. Add it"),
        (PATH, {"nodes": "abcb"}, ValueError, "'b' more than once. List each id once"),
        (PATH, {"nodes": 3}, TypeError, r"nodes must list the ids, as range\(n\)"),
        (PATH, {"combine": "min"}, ValueError, "'sum', 'mean' or 'max', not 'min'"),
        (PATH[:1] * 2, {"weights": torch.tensor([1e7, 1e7 + 1])}, ValueError, "differ"),
        ([(0, nan)], {}, ValueError, "id is NaN. Remove"),
        ([(0, 1, 0.5)], {}, ValueError, "must be a pair.*weights="),
        (["ab"], {}, ValueError, "must be a pair"),
        (np.zeros((2, 3), int), {}, ValueError, "must be a pair.*from_edge_index"),
        (
            [("a", "b"), ("b", "a")],
            {"weights": [1, 2]},
            ValueError,
            r"\('a', 'b'\).*different weights \[1.0, 2.0\].*combine=.*directed=True",
        ),
    ],
)
def test_from_edges_errors(pairs, options, error, message):
    with pytest.raises(error, match=message):
        Graph.from_edges(pairs, **options)


@pytest.mark.parametrize(
    ("edge_index", "size", "error", "message"),
    [
        ([[0, 1], [1, 2], [2, 0]], 3, ValueError, r"not \(3, 2\).*edge_index\.T"),
        ([[0], [3]], 3, ValueError, "3, which is out of range.*below num_nodes"),
        ([[-1], [0]], 3, ValueError, "-1, which is out of range.*0 to 2"),
        ([[0.0], [1.0]], 3, TypeError, "must hold integers"),
        *(
            ([[0], [1]], size, ValueError, r"num_nodes must be an integer.*len\(x\)")
            for size in (-1, 2.0, None)
        ),
    ],
)
def test_from_edge_index_errors(edge_index, size, error, message):
    with pytest.raises(error, match=message):
        Graph.from_edge_index(edge_index, size)


@pytest.mark.parametrize(
    ("a", "message"),
    [
        (np.ones((2, 3)), r"square, not \(2, 3\).*from_edges"),
        (np.ones(4), r"square, not \(4,\)"),
        (sparse.eye(3, 2), r"square, not \(3, 2\)"),
        ([[0, 0], [nan, 0]], r"edge \(0, 1\) is nan.*finite"),
    ],
)
def test_from_adjacency_errors(a, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_adjacency(a)


def test_a_missing_networkx_weight_is_named():
    with pytest.raises(ValueError, match=r"\('a', 'b'\) has no attribute 'w'.*leave"):
        Graph.from_networkx(nx.Graph(PATH), weight="w")


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (torch.ones(2), "4 edges.*an undirected edge has two entries"),
        (torch.ones(4, 1, 1), r"\(E,\), or \(E, columns\)"),
        ([[1, 1], [1, inf], [1, 1], [1, 1]], r"\('a', 'b'\) is inf"),
    ],
)
def test_with_weights_errors(weights, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_edges(PATH).with_weights(weights)


def test_find_edges_brings_values_into_the_graphs_order():
    pairs, values = [("c", "a"), ("a", "c"), ("b", "a"), ("b", "b")], [1.0, 2, 3, 4]
    graph = Graph.from_edges(pairs, directed=True)
    senders, receivers = ([graph.nodes.index(p[end]) for p in pairs] for end in (0, 1))
    ordered = torch.zeros(4)
    ordered[graph.find_edges(senders, receivers)] = torch.tensor(values)
    expected = [[0, 3, 1], [0, 4, 0], [2, 0, 0]]
    assert graph.with_weights(ordered).to_dense().tolist() == expected
    assert graph.find_edges(0, 2).item() == 3
    assert graph.find_edges([], []).tolist() == []


@pytest.mark.parametrize(
    ("senders", "receivers", "error", "message"),
    [
        ([0, 2], [1, 2], ValueError, r"no edge \('c', 'c'\)"),
        ([1], [0], ValueError, r"no edge \('b', 'a'\)"),
        ([3], [0], ValueError, "senders holds 3, which is out of range"),
        ([0], [-1], ValueError, "receivers holds -1"),
        ([0, 1], [1], ValueError, "each edge needs one of both"),
        (["a"], ["b"], TypeError, "not positions in graph.nodes, pass ids=True"),
        ([0.5], [1], TypeError, "must hold integers"),
    ],
)
def test_edges_that_cannot_be_found(senders, receivers, error, message):
    graph = Graph.from_edges([("a", "b"), ("b", "c")], directed=True)
    with pytest.raises(error, match=message):
        graph.find_edges(senders, receivers)


def test_edges_by_integer_ids_that_are_not_the_positions():
    graph = Graph.from_edges([(1, 2), (2, 3), (3, 4)], directed=True)
    with pytest.warns(UserWarning, match="read as positions.*ids=True") as caught:
        assert graph.find_edges([1], [2]).tolist() == [1]
    assert caught[0].filename == __file__
    assert graph.find_edges([1], [2], ids=False).tolist() == [1]
    assert graph.find_edges([1, 3], [2, 4], ids=True).tolist() == [0, 2]
    named = Graph.from_edges([("ann", "bo"), ("bo", "cy")], directed=True)
    assert named.find_edges("bo", "cy", ids=True).item() == 1


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"weights": [2]}])
def test_calling_the_class_points_to_its_constructors(options):
    with pytest.raises(TypeError, match=r"not called directly.*Graph\.from_edges"):
        Graph([(0, 1)], **options)
