"""Run the tables' rows over many seeds, in a way that survives an interruption."""

import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread

import torch
from tqdm import tqdm

from gnnbook.datasets.published import MINESWEEPER_SPLITS, minesweeper
from gnnbook.papers import results
from gnnbook.papers.recipes import deep_recipe, link_recipe, train_recipe
from gnnbook.papers.results import Results
from gnnbook.papers.rows import DATASETS, DEEP, LINKS, ROWS, Row
from gnnbook.tasks.node_data import NodeData

Job = tuple[Row, int, torch.device]
Outcome = tuple[float | None, ...]  # in the order of `_per_seed`


def select_rows(recipes: Sequence[str], seeds: int | None) -> list[Row]:
    known = list(dict.fromkeys(row.recipe for row in ROWS))
    if unknown := [recipe for recipe in recipes if recipe not in known]:
        raise ValueError(f"There is no row {unknown[0]!r}. Use: {', '.join(known)}.")
    return [
        row._replace(seeds=seeds or row.seeds)
        for row in ROWS
        if not recipes or row.recipe in recipes
    ]


def reproduce(
    rows: Sequence[Row], out: Path, device: torch.device, workers: int
) -> Results:
    """Compute the rows, and put them into ``out`` beside the others that it holds.

    Until all are done, finished runs go to a second file, from which a later call
    continues. Runs made with other versions or hardware are not continued.
    """
    results.read(out)  # refuse a foreign file now, and not after an hour
    partial = out.with_name(f"{out.name}.partial")
    done, here = results.read(partial), results.environment(device)
    jobs: list[Job] = []
    for row in rows:
        _load(row.dataset)
        by_dataset = done.setdefault(row.recipe, {})
        if by_dataset.get(row.dataset, {}).get("environment") != here:
            by_dataset[row.dataset] = {
                "published": row.published,
                "environment": here,
                **{name: [] for name in _per_seed(row)},
            }
        first = len(by_dataset[row.dataset]["epochs"])
        jobs += [(row, seed, device) for seed in range(first, row.seeds)]

    results.write(partial, done)
    with tqdm(total=len(jobs), unit="run", leave=False) as bar:
        for (row, _, _), outcome in zip(jobs, _run_all(jobs, workers), strict=True):
            for name, value in zip(_per_seed(row), outcome, strict=True):
                done[row.recipe][row.dataset][name].append(value)
            results.write(partial, done)
            bar.set_description(f"{row.recipe} on {row.dataset}", refresh=False)
            bar.update()

    finished = results.read(out)
    for row in rows:
        entry = done[row.recipe].pop(row.dataset)
        for name in _per_seed(row):
            del entry[name][row.seeds :]
        finished.setdefault(row.recipe, {})[row.dataset] = entry
    results.write(out, finished)
    if any(done.values()):  # from an interrupted call that asked for other rows
        results.write(partial, done)
    else:
        partial.unlink()
    return finished


def _per_seed(row: Row) -> list[str]:
    return [*row.targets(), "epochs"]


def _run_all(jobs: list[Job], workers: int) -> Iterator[Outcome]:
    if workers == 1:
        yield from map(_run, jobs)
        return
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    try:
        yield from pool.map(_run, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process handles Ctrl-C
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A main process that is killed outright cannot end its workers."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(job: Job) -> Outcome:
    row, seed, device = job
    if row.recipe == DEEP.recipe:
        return deep_recipe(minesweeper(seed % MINESWEEPER_SPLITS), seed, device)
    data = _load(row.dataset)
    if row.recipe in LINKS:
        found = link_recipe(row.recipe, data, seed, device)
        return found.test_auc, found.test_ap, len(found.history["val_loss"])
    run = train_recipe(row.recipe, data, seed=seed, device=device, progress=False)
    return run.test_accuracy, len(run.history["train_loss"])


@cache
def _load(dataset: str) -> NodeData:
    return minesweeper() if dataset == DEEP.dataset else DATASETS[dataset]()
