"""Missing links: try each method on held-out edges, and list by the winner."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from gnnbook.graph import Graph
from gnnbook.tables.learning.learn_options import LINK_METHODS, FeatureOptions
from gnnbook.tables.learning.problem import feature_matrix
from gnnbook.tables.learning.unlabelled import Found, require_suitable
from gnnbook.tables.phrases import counted
from gnnbook.tables.reading.network import Network
from gnnbook.tasks import counts, links, ranker
from gnnbook.tasks.candidates import best_pairs
from gnnbook.tasks.edge_split import EdgeSplit, is_among, split_edges
from gnnbook.training import stopping

Ranking = tuple[Tensor, Tensor]  # pairs (2, M), best first, and their scores

_SHORTEST_TRIAL = 100  # hits among fewer pairs would be mostly luck
_TIE_BREAK = 10  # times as long a list


def missing_links(
    network: Network, top: int, method: str | None, seed: int, options: FeatureOptions
) -> Found:
    read, graph, notes = require_suitable(network), network.graph, list[str]()
    kinds = False if read.second is None else read.second
    try:
        split = split_edges(graph, seed=seed, kinds=kinds)
    except ValueError as error:
        raise ValueError(f"{read.name}: {error}") from None
    second = split.kinds
    x, _ = feature_matrix(read, options, [], notes)
    with torch.random.fork_rng([]):
        model = links.GAE(x.shape[1])
    run = links.train_links(model, split, x, seed=seed)

    length = min(max(top, _SHORTEST_TRIAL), split.test_edges.shape[1])
    hits = _trial(split, second, run.embeddings, length, seed)
    winner = max(hits, key=hits.__getitem__)  # the simplest, among equals
    method = method or winner
    if method == "gae":
        again = model, graph, x, second, 0.01, lambda z: {"length": z.norm().item()}
        settings: Any = {"epochs": run.best_epoch + 1, "seed": seed, "progress": True}
        _, _, z = links.fit_encoder(*again, stopping.last_epoch, **settings)
        pairs, scores = best_pairs(graph, z, top, second)
    elif ranked := _by_counts(graph, second, [method], top, seed):
        pairs, scores = ranked[method]
    else:
        cause = f"{read.name} has too few edges with shared neighbours for the ranker"
        raise ValueError(f"{cause}. Leave out --method.")

    def common(among: Graph, pairs: Tensor) -> Tensor:
        return counts.common_neighbours(among, pairs, ids=False).long()

    sources, targets = ([graph.nodes[n] for n in ends] for ends in pairs.tolist())
    table = pd.DataFrame({"source": sources, "target": targets, "score": scores})
    table["common_neighbours"] = common(graph, pairs).numpy()
    held_out = split.test_edges, split.test_non_edges
    auc = roc_auc_score(*links.labelled(*held_out, partial(common, split.graph)))
    report: dict[str, Any] = {
        "method": method,
        "hits_at": length,
        "hits": {name: found[0] for name, found in hits.items()},
        "test_edges": split.test_edges.shape[1],
        "test_auc": run.test_auc,
        "test_ap": run.test_ap,
        "baselines": {"common_neighbours": {"test_auc": float(auc)}},
    }
    degrees = counts.neighbour_counts(graph).numpy()
    limit = counts.most_introduced(degrees)
    if second is not None:
        notes.append("With two kinds of node, the counts are of paths of three steps.")
    elif method != "gae" and limit < degrees.max():
        among = f"among its {limit:,} best-connected neighbours"
        notes.append(f"To bound the search, a hub leads only to pairs {among}.")
    return table, report, "\n".join([*notes, _describe(report, winner)])


def _trial(
    split: EdgeSplit, second: Tensor | None, z: Tensor, length: int, seed: int
) -> dict[str, tuple[int, int]]:
    """Each method's hits among its first ``length`` pairs, and in a longer list."""
    graph, longer = split.graph, _TIE_BREAK * length
    # The validation edges are neither hits nor misses, and drop out of the lists.
    wanted = longer + split.val_edges.shape[1]
    ranked = _by_counts(graph, second, [*counts.COUNTS, "ranker"], wanted, seed)
    ranked["gae"] = best_pairs(graph, z, wanted, second)
    hits = {}
    for method, (pairs, _) in ranked.items():
        pairs = pairs[:, ~is_among(pairs, split.val_edges, graph.num_nodes)]
        right = is_among(pairs, split.test_edges, graph.num_nodes)
        hits[method] = int(right[:length].sum()), int(right[:longer].sum())
    return hits


def _by_counts(
    graph: Graph, second: Tensor | None, methods: Sequence[str], top: int, seed: int
) -> dict[str, Ranking]:
    pairs, described = ranker.shortlist(graph, top, second)
    scores = dict(zip(counts.COUNTS, described.T, strict=False))
    if "ranker" in methods and (rank := ranker.fit_ranker(graph, second, seed)):
        scores["ranker"] = rank(described)
    # Many pairs have the same count. Those that share rarer neighbours go first.
    ties = scores["resource_allocation"].argsort(descending=True, stable=True)
    ranked = {}
    for method in (method for method in methods if method in scores):
        order = ties[scores[method][ties].argsort(descending=True, stable=True)[:top]]
        ranked[method] = pairs[:, order], scores[method][order]
    return ranked


def _describe(report: dict[str, Any], winner: str) -> str:
    method, hits = report["method"], report["hits"]
    why = "which did best" if method == winner else "as you asked"
    counted_auc = report["baselines"]["common_neighbours"]["test_auc"]
    lines = [
        f"With {counted(report['test_edges'], 'edge')} held out, the hits among each "
        f"method's top {report['hits_at']:,}:",
        *(f"  {LINK_METHODS[name]:20}{count:6,}" for name, count in hits.items()),
        f"The list is by {LINK_METHODS[method]} (--method {method}), {why}.",
        f"AUC, which says little about the top of a list: GAE "
        f"{report['test_auc']:.3f}, common neighbours {counted_auc:.3f}.",
    ]
    if not any(hits.values()):
        lines.append("No method had a hit, so there is little reason to trust any.")
    return "\n".join(lines)
