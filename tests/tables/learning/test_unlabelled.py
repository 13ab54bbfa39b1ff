"""The commands that need no labels."""

import io
import json
from itertools import combinations

import networkx as nx
import pandas as pd
import pytest
from commands import fails, succeeds

from gnnbook import read, split_edges

TEAMS = [[f"{team}{n:02}" for n in range(8)] for team in ("0", "b", "=", "队")]
MISSING = {frozenset(team[:2]) for team in TEAMS}
PAIRS = [
    p for team in TEAMS for p in combinations(team, 2) if frozenset(p) not in MISSING
]


@pytest.fixture
def edges(file):
    return file("source,target\n" + "".join(f"{u},{v}\n" for u, v in PAIRS))


def test_communities_are_written_by_the_users_ids(edges, tmp_path):
    out = tmp_path / "parts.csv"
    report = json.loads(
        succeeds("communities", "--edges", edges, "--out", out, "--json")
    )
    assert report["sizes"] == [8] * 4 and report["modularity"] == pytest.approx(0.75)
    table = pd.read_csv(out, dtype={"id": str})
    found = table["id"].str.lstrip("'").groupby(table["part"]).agg(list)
    assert sorted(found) == sorted(TEAMS) and table.shape[1] == 2 + 32


@pytest.mark.parametrize("seed", range(3))
def test_communities_are_connected_and_at_least_as_good_as_louvains(file, seed):
    g = nx.disjoint_union_all(
        nx.powerlaw_cluster_graph(n, 2, 0.5, seed) for n in (300, 3, 3)
    )
    g.add_edge(0, 0)
    for n, (u, v) in enumerate(g.edges):
        g[u][v]["weight"] = 1 + n % 3
    path = file(nx.to_pandas_edgelist(g).to_csv(index=False))
    report = json.loads(succeeds("communities", "--edges", path, "--json"))
    parts = pd.DataFrame(report["rows"]).astype(int).groupby("part")["id"].agg(set)
    assert all(nx.is_connected(g.subgraph(part)) for part in parts)
    assert report["sizes"] == sorted(map(len, parts), reverse=True)
    louvain = (nx.community.louvain_communities(g, seed=n) for n in range(3))
    ours = nx.community.modularity(g, parts)
    assert ours >= max(nx.community.modularity(g, each) for each in louvain)
    assert report["modularity"] == pytest.approx(ours, abs=1e-3)
    fixed = succeeds("communities", "--edges", path, "--parts", 2, "--json")
    assert json.loads(fixed)["parts"] == 2


def test_links_lists_what_was_left_out(edges):
    table = pd.read_csv(
        io.StringIO(succeeds("links", "--edges", edges, "--top", 4)), dtype=str
    )
    ends = table[["source", "target"]].map(lambda name: name.lstrip("'"))
    assert set(map(frozenset, ends.values)) == MISSING
    assert set(table["common_neighbours"]) == {"6"}
    report = json.loads(succeeds("links", "--edges", edges, "--top", 2, "--json"))
    assert report["test_auc"] > 0.9 and len(report["rows"]) == 2
    assert report["baselines"]["common_neighbours"]["test_auc"] > 0.9


@pytest.fixture
def clustered(file):
    g = nx.powerlaw_cluster_graph(300, 5, 0.9, seed=0)
    return g, file(nx.to_pandas_edgelist(g).to_csv(index=False))


def test_links_lists_by_the_method_with_most_hits(clustered):
    g, path = clustered
    report = json.loads(succeeds("links", "--edges", path, "--json"))
    hits = report["hits"]
    assert len(hits) == 5 and hits[report["method"]] == max(hits.values()) > hits["gae"]

    # The same trial with networkx: its hits differ only by how ties are broken.
    split = split_edges(read(path).graph)
    rest, nodes = split.graph.to_networkx(), split.graph.nodes
    val, test = (
        {frozenset(nodes[n] for n in pair) for pair in edges.T.tolist()}
        for edges in (split.val_edges, split.test_edges)
    )
    scored = sorted(nx.adamic_adar_index(rest), key=lambda triple: -triple[2])
    listed = [pair for *ends, _ in scored if (pair := frozenset(ends)) not in val]
    assert abs(len(test.intersection(listed[:100])) - hits["adamic_adar"]) <= 1
    pairs = [(int(row["source"]), int(row["target"])) for row in report["rows"]]
    assert len(set(pairs)) == 20 and not any(g.has_edge(*pair) for pair in pairs)


def test_a_method_can_be_named(clustered):
    g, path = clustered
    command = ["links", "--edges", path, "--method", "resource_allocation", "--json"]
    scores = [row["score"] for row in json.loads(succeeds(*command))["rows"]]
    expected = sorted(score for *_, score in nx.resource_allocation_index(g))
    assert scores == pytest.approx(expected[:-21:-1])


def test_a_ranker_with_nothing_to_learn_from_is_refused(edges):
    assert "too few edges" in fails("links", "--edges", edges, "--method", "ranker")


@pytest.mark.parametrize("command", ["communities", "links"])
def test_mistakes(command, edges, file):
    assert "left as it is" in fails(command, "--edges", edges, "--out", edges)
    assert "--directed" in fails(command, "--edges", edges, "--directed")
    assert "too small" in fails("links", "--edges", file("1,2\n2,3\n", "small.csv"))
