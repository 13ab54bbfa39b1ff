"""The commands' answers on public graphs, with no tuning flag, beside simple methods.

Takes a folder that holds the files which book/en/simple-methods.md lists.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import gnnbook
from gnnbook.datasets.download import read_files

TOP, HIDDEN = 100, 0.1
RIVALS = ["linear", "mlp", "propagation"]


def command(*arguments: object) -> tuple[dict[str, Any], float]:
    line = [sys.executable, "-m", "gnnbook", *map(str, arguments), "--json"]
    start = time.perf_counter()
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout), time.perf_counter() - start


def minesweeper_tables(folder: Path) -> tuple[Path, Path]:
    data, files = gnnbook.minesweeper(), (folder / "board.csv", folder / "cells.csv")
    nx.to_pandas_edgelist(data.graph.to_networkx()).to_csv(files[0], index=False)
    cells = pd.DataFrame(data.x.numpy()).add_prefix("x").assign(label=data.y.numpy())
    for part in ("train", "val", "test"):
        cells.loc[getattr(data, part).numpy(), "split"] = part
    cells.to_csv(files[1], index_label="id")
    return files


def wisconsin_tables(folder: Path) -> tuple[Path, Path]:
    for name, content in read_files("wisconsin").items():
        (folder / name).write_bytes(content)
    return folder / "out1_graph_edges.txt", folder / "out1_node_feature_label.txt"


def print_training(folder: Path, scratch: Path) -> None:
    def tables(name: str, nodes: str) -> tuple[Path, Path]:
        return folder / f"{name}_edges.csv", folder / f"{name}_{nodes}.csv"

    twitch = tables("twitch", "nodes")
    tasks = [
        ("Minesweeper", minesweeper_tables(scratch), "label", ["auc"]),
        ("Wisconsin", wisconsin_tables(scratch), "label", ["accuracy"]),
        ("Twitch, partner", twitch, "partner", ["auc"]),
        ("Twitch, views", twitch, "views", ["log_r2", "mae"]),
        ("chameleon", tables("chameleon", "traffic"), "target", ["log_r2", "mae"]),
        ("LastFM", tables("lastfm", "labels"), 2, ["accuracy"]),
    ]
    print("| Data | Score | Network | Linear | MLP | Propagation | One answer | Time |")
    for name, (edges, nodes), label, metrics in tasks:
        flags = ["--edges", edges, "--nodes", nodes, "--label", label]
        report, seconds = command("train", *flags, "--out", scratch / "out")
        network, rivals = report["network"], report["baselines"]
        constant = rivals.get("median", rivals["trivial"])
        for metric in metrics:
            style = {"accuracy": ".1%", "mae": ",.0f"}.get(metric, ".3f")
            scores = (
                format(method[f"test_{metric}"]["mean"], style)
                for method in (network, *map(rivals.get, RIVALS), constant)
            )
            print(f"| {name} | {metric} | {' | '.join(scores)} | {seconds:.0f} s |")
        verdicts = report["graph_helps"], report["network_helps"]
        print(
            f"    {network['settings']['design']}; {verdicts}; kept {report['model']}"
        )


def counted_hits(rest: nx.Graph, hidden: set[frozenset[int]]) -> list[int]:
    """The three counts by dense products, with none of the package's code."""
    a, nodes = nx.to_numpy_array(rest, dtype=np.float32), np.array(rest)
    degrees, hits = a.sum(axis=0).clip(min=2), []
    for worth in (1, 1 / np.log(degrees), 1 / degrees):
        scores = np.triu((a * worth) @ a * (1 - a), 1)
        best = np.divmod(scores.argpartition(-TOP, axis=None)[-TOP:], len(a))
        hits.append(len(hidden & set(map(frozenset, nodes[np.stack(best, axis=1)]))))
    return hits


def print_links(folder: Path, scratch: Path) -> None:
    graphs = {
        name: gnnbook.read(folder / f"{name.lower()}_edges.csv").graph
        for name in ("chameleon", "LastFM", "Twitch")
    } | {"Cora": gnnbook.cora().graph}
    print("\n| Graph | Default | Its method | GAE | The three counts | Time |")
    for name, graph in graphs.items():
        rest = nx.Graph(graph.to_edge_index()[0].T.tolist())
        rest.remove_edges_from(list(nx.selfloop_edges(rest)))
        edges = np.random.default_rng(0).permutation(list(rest.edges))
        hidden = edges[: round(HIDDEN * len(edges))].tolist()
        rest.remove_edges_from(hidden)
        nx.to_pandas_edgelist(rest).to_csv(scratch / "rest.csv", index=False)

        flags = ["links", "--edges", scratch / "rest.csv", "--top", TOP]
        (report, seconds), (gae, _) = command(*flags), command(*flags, "--method=gae")
        wanted = set(map(frozenset, hidden))
        ours, theirs = (
            sum({int(r["source"]), int(r["target"])} in wanted for r in each["rows"])
            for each in (report, gae)
        )
        cells = [name, ours, report["method"], theirs, *counted_hits(rest, wanted)]
        print(f"| {' | '.join(map(str, cells))} | {seconds:.0f} s |")


def print_communities(folder: Path) -> None:
    print("\n| Graph | Modularity | Louvain, five seeds | Parts | Connected | Time |")
    for name in ("chameleon", "LastFM", "Twitch"):
        path = folder / f"{name.lower()}_edges.csv"
        graph = gnnbook.read(path).graph.to_networkx()
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        report, seconds = command("communities", "--edges", path)
        parts = pd.DataFrame(report["rows"]).groupby("part")["id"].agg(set)
        found = [nx.community.louvain_communities(graph, seed=n) for n in range(5)]
        ours, *theirs = (nx.community.modularity(graph, p) for p in [parts, *found])
        whole = sum(nx.is_connected(graph.subgraph(part)) for part in parts)
        spread = f"{min(theirs):.3f}–{max(theirs):.3f}"
        cells = [name, f"{ours:.3f}", spread, len(parts), whole, f"{seconds:.0f} s"]
        print(f"| {' | '.join(map(str, cells))} |")


def main(folder: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_training(Path(folder), Path(scratch))
        print_links(Path(folder), Path(scratch))
    print_communities(Path(folder))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
