"""Edge splits do not leak, and the search for links is exact."""

from dataclasses import replace
from itertools import combinations

import networkx as nx
import pytest
import torch
from reference import CASES, assert_same_with_gradients, randn, randomized
from torch.distributions import Normal, kl_divergence
from torch.nn import functional as F
from torch.testing import assert_close

import gnnbook
from gnnbook import (
    GAE,
    Graph,
    common_neighbours,
    community_graph,
    likely_links,
    split_edges,
    train_links,
)
from gnnbook.tasks import candidates, links


def pairs(index):
    return [frozenset(pair) for pair in index.T.tolist()]


def edges_of(graph):
    return set(pairs(graph.to_edge_index()[0]))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("count", [12, 100, 165])  # 165 leaves just enough non-edges
def test_a_split_is_clean(count, seed):
    g = nx.gnm_random_graph(20, count, seed=seed)
    g.add_edge(3, 3)
    nx.set_edge_attributes(g, {edge: 1.0 + sum(edge) for edge in g.edges}, "w")
    graph = Graph.from_networkx(g, weight="w")
    split = split_edges(graph, 0.05, 0.1 + 0.003 * (count == 165), seed=seed)
    held = pairs(split.val_edges) + pairs(split.test_edges)
    others = pairs(split.val_non_edges) + pairs(split.test_non_edges)

    assert len(set(held)) == len(held) == len(others) == len(set(others)) > 0
    assert split.val_edges.shape == split.val_non_edges.shape
    assert all(len(pair) == 2 for pair in held + others)
    assert set(others).isdisjoint(edges_of(graph)) and set(held) <= edges_of(graph)
    assert edges_of(split.graph) == edges_of(graph) - set(held)  # in either direction
    kept = split.graph.to_dense()
    assert_close(kept, kept.T)
    assert_close(kept, graph.to_dense() * (kept > 0))


def test_training_sees_only_the_training_graph(monkeypatch):
    split = split_edges(community_graph(60).graph)
    seen, forward = set(), links.GCNLayer.forward

    def watching(layer, x, graph):
        seen.update(edges_of(graph))
        return forward(layer, x, graph)

    monkeypatch.setattr(links.GCNLayer, "forward", watching)
    swapped = replace(
        split,
        val_edges=split.val_non_edges,
        val_non_edges=split.val_edges,
        test_edges=split.test_non_edges,
        test_non_edges=split.test_edges,
    )
    first, second = (
        train_links(GAE(60, variational=True), s, seed=0, epochs=5, keep_best=False)
        for s in (split, swapped)
    )
    assert seen == edges_of(split.graph)
    assert torch.equal(first.embeddings, second.embeddings)
    assert first.test_auc == pytest.approx(1 - second.test_auc)


def test_it_finds_planted_structure_and_keeps_the_best_epoch():
    split = split_edges(community_graph(200, 8, homophily=1).graph)
    run = train_links(GAE(200), split, seed=0, epochs=60)
    assert run.test_auc > 0.85
    assert run.history["val_auc"][run.best_epoch] == max(run.history["val_auc"])


def test_the_sampled_loss_estimates_the_dense_one():
    case, z = CASES["six nodes"], randn(6, 2)
    scores, edges = z @ z.T, case.mask | torch.eye(6, dtype=torch.bool)
    exact = -(F.logsigmoid(scores[edges]).mean() + F.logsigmoid(-scores).mean()) / 2
    graph = case.graph()
    sampled = torch.stack([links._reconstruction(z, graph) for _ in range(500)]).mean()
    ours, theirs = (torch.autograd.grad(loss, z) for loss in (sampled, exact))
    assert_close((sampled, ours), (exact, theirs), atol=0.02, rtol=0)


def test_the_variational_penalty_is_the_kl_divergence(monkeypatch):
    monkeypatch.setattr(links, "_reconstruction", lambda *_: 0)
    model, graph = randomized(GAE(2, 3, 2, variational=True)), CASES["loops"].graph()
    x = randn(3, 2)
    std = model.log_std(model.first(x, graph).relu(), graph).exp()
    expected = kl_divergence(Normal(model(x, graph), std), Normal(0, 1)).sum() / 3**2
    assert_same_with_gradients(model.loss(x, graph), expected, [x])


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (CASES["six nodes"].graph(), "too small"),
        (CASES["no edges"].graph(), "too small"),
        (Graph.from_networkx(nx.complete_graph(12)), "too dense"),
        (CASES["directed"].graph(), "undirected"),
    ],
)
def test_graphs_that_cannot_be_split(graph, message):
    with pytest.raises(ValueError, match=message):
        split_edges(graph)


def test_common_neighbours_equal_networkxs():
    g = nx.gnm_random_graph(15, 40, seed=0)
    every = list(combinations(g, 2))
    expected = [len(list(nx.common_neighbors(g, *pair))) for pair in every]
    g.add_edge(0, 0)
    found = common_neighbours(Graph.from_networkx(g), torch.tensor(every).T)
    assert found.tolist() == expected


@pytest.mark.parametrize("tile", [1, 4, 100])
@pytest.mark.parametrize("top", [1, 10, 1000])
def test_likely_links_equal_the_dense_search(tile, top, monkeypatch):
    monkeypatch.setattr(candidates, "_TILE", tile)
    graph = Graph.from_networkx(nx.gnm_random_graph(15, 40, seed=0))
    z = torch.randn(15, 3, dtype=torch.float64) * torch.rand(15, 1)
    free = (graph.to_dense() == 0).triu(1)
    scores, order = (z @ z.T)[free].sort(descending=True)
    assert_close(
        likely_links(graph, z, top), (free.nonzero()[order[:top]].T, scores[:top])
    )


def test_nothing_is_n_by_n():
    size = 300_000  # a matrix of booleans would take 90 GB
    ring = torch.stack([torch.arange(size), torch.arange(size).roll(1)])
    split = split_edges(Graph.from_edge_index(torch.cat([ring, ring.flip(0)], 1), size))
    run = train_links(GAE(size, 2, 2), split, seed=0, epochs=1)
    best, _ = likely_links(split.graph, run.embeddings, 5)
    assert common_neighbours(split.graph, best).shape == (5,)


def test_any_encoder_gets_the_loss_of_a_gae():
    data = gnnbook.community_graph(100)
    split = split_edges(data.graph)
    same = gnnbook.GCN(16, 32, 16, dropout=0, bias=False)
    runs = [train_links(m, split, data.x, seed=0, epochs=5) for m in (GAE(16), same)]
    assert runs[0].history == runs[1].history


def test_an_attending_encoder_is_trained():
    data = gnnbook.community_graph(600)
    split, model = split_edges(data.graph), gnnbook.GAT(16, 4, 8)
    run = train_links(model, split, data.x, seed=0, epochs=50)
    assert run.embeddings.shape == (600, 8)
    assert run.history["val_loss"][-1] < run.history["val_loss"][0]


def test_what_is_no_encoder_is_explained():
    class Pooled(gnnbook.GCN):
        def forward(self, x, graph):
            return super().forward(x, graph).sum(dim=0)

    split = split_edges(gnnbook.karate_club().graph)
    with pytest.raises(ValueError, match=r"one row per node.*not \(2,\)"):
        train_links(Pooled(34, 4, 2), split)
    with pytest.raises(ValueError, match="no parameters to train"):
        train_links(torch.nn.Identity(), split)
    with pytest.raises(FloatingPointError, match="Lower the learning rate"):
        train_links(GAE(34), split, lr=1e30)


def listening(listeners=60, artists=40):
    """Two tastes. Returns the graph, and whether each node is an artist."""
    taste = torch.arange(listeners)[:, None] % 2 == torch.arange(artists) % 2
    i, j = (taste & (torch.rand(listeners, artists) < 0.6)).nonzero().T
    size = listeners + artists
    graph = Graph.from_edge_index([i, listeners + j], size, directed=False)
    return graph, torch.arange(size) >= listeners


@pytest.mark.parametrize("spell", [torch.clone, lambda k: ["ab"[n] for n in k.long()]])
def test_with_two_kinds_of_node_every_pair_runs_across(spell):
    graph, artist = listening()
    split = split_edges(graph, kinds=spell(artist))
    for i, j in split.val_non_edges, split.test_non_edges:
        assert (artist[i] != artist[j]).all() and not graph.to_dense()[i, j].any()
    run = train_links(GAE(100), split, seed=0, epochs=40)
    (i, j), _ = likely_links(split.graph, run.embeddings, 50, kinds=spell(artist))
    assert artist[j].all() and not artist[i].any()
    assert (i % 2 == j % 2).float().mean() > 0.9  # by chance, under a third


def test_with_two_kinds_the_loss_ignores_pairs_of_one_kind():
    graph, artist = listening(6, 4)
    z = randn(10, 2)
    scores, across = z @ z.T, artist[:, None] != artist
    per_node = (F.softplus(scores) * across).sum(1) / across.sum(1)
    exact = (F.softplus(-scores[graph.to_dense() > 0]).mean() + per_node.mean()) / 2
    sampled = [links._reconstruction(z, graph, artist) for _ in range(500)]
    assert_close(torch.stack(sampled).mean(), exact, atol=0.02, rtol=0)


def test_a_graph_that_evidently_has_two_kinds_must_say_so():
    (graph, artist), z = listening(), torch.randn(100, 2)
    for call in split_edges, lambda graph, **kinds: likely_links(graph, z, 5, **kinds):
        with pytest.raises(ValueError, match=r"two sets of nodes.*kinds=False"):
            call(graph)
        call(graph, kinds=False)
        with pytest.raises(ValueError, match="joins two nodes of one kind"):
            call(graph, kinds=artist.flip(0))
        with pytest.raises(ValueError, match="one of two values for each of the 100"):
            call(graph, kinds=torch.arange(100) % 3)
    assert split_edges(Graph.from_networkx(nx.balanced_tree(2, 6))).kinds is None


def test_edge_features_stay_with_the_edges_that_are_kept():
    edges = list(nx.gnm_random_graph(20, 60, seed=0).edges)
    graph = Graph.from_edges(edges, edge_features=[[u * v, u + v] for u, v in edges])
    rest = split_edges(graph).graph
    i, j = rest.to_edge_index()[0]
    assert_close(rest.edge_features, torch.stack([i * j, i + j], dim=1).float())
