"""Test RMSE on lipophilicity, beside a forest on the summed features of the atoms."""

from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from multiprocessing import get_context
from statistics import fmean
from typing import Any

import torch
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import root_mean_squared_error

import gnnbook

SPLITS = 5
ROWS = [
    (1000, "mean"),
    (1000, "forest"),
    (1000, "defaults"),
    (4200, "mean"),
    (4200, "forest"),
    (4200, "GCN"),
    (4200, "GATv2"),
]
LAYERS: dict[str, Any] = {
    "GCN": gnnbook.GCNLayer,
    "GATv2": lambda m, n: gnnbook.GATv2Layer(m, n // 4, heads=4, edge_dim=6),
}
molecules = cache(gnnbook.lipophilicity)


def error(job: tuple[tuple[int, str], int]) -> float:
    (size, method), seed = job
    torch.set_num_threads(1)
    order = torch.randperm(4200, generator=torch.Generator().manual_seed(seed))[:size]
    train, val, test = (
        [molecules()[n] for n in part.tolist()]
        for part in order.tensor_split([size * 8 // 10, size * 9 // 10])
    )
    if method in ("mean", "forest"):
        known, new = gnnbook.collate(train + val), gnnbook.collate(test)
        guess = known.y.mean().expand(len(new))
        if method == "forest":
            forest = RandomForestRegressor(random_state=seed)
            forest.fit(gnnbook.readout(known, known.x), known.y)
            guess = forest.predict(gnnbook.readout(new, new.x))
        return float(root_mean_squared_error(new.y, guess))

    body, settings = gnnbook.DeepNetwork(24, 64, 64), dict[str, Any]()
    if method in LAYERS:
        body = gnnbook.DeepNetwork(24, 64, 64, layer=LAYERS[method], dropout=0)
        settings = {"epochs": 60, "batch_size": 64, "one_cycle": True}
    model = gnnbook.GraphClassifier(body, 64, 1)
    return gnnbook.train_graphs(
        model, train, val, test, task="regression", seed=seed, **settings
    ).test_rmse


def main() -> None:
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        errors = pool.map(error, product(ROWS, range(SPLITS)))
        for size, method in ROWS:
            found = [next(errors) for _ in range(SPLITS)]
            each = " ".join(f"{value:.3f}" for value in found)
            print(f"{size} {method:8} {fmean(found):.3f} ({each})", flush=True)


if __name__ == "__main__":
    main()
