"""The two calls that follow ``read``: learn from a network, and predict for another."""

import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import torch
from tqdm import tqdm

from gnnbook.inputs import require_positive
from gnnbook.io import output
from gnnbook.io.network import Network, read
from gnnbook.io.options import require_choice
from gnnbook.tasks.objectives import OBJECTIVES
from gnnbook.workflow import predictor as saving
from gnnbook.workflow import scores
from gnnbook.workflow.options import DEFAULT_SEEDS, MODELS, LearnOptions
from gnnbook.workflow.predictor import Predictor
from gnnbook.workflow.problem import Problem, pose
from gnnbook.workflow.search import GRID, Trial, search

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NODES, MOST_GAT_EDGES = 1_000_000, 2_500_000

_FILES = {
    "predictions.csv",
    "embeddings.csv",
    "metrics.json",
    "report.png",
    saving.DESCRIPTION,
    saving.WEIGHTS,
}


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """What :func:`learn` returns. Printing it shows the scores and the verdict.

    Attributes:
        predictions: One row per node: its ``id``, the ``prediction``, its
            ``confidence``, the given ``label`` and its part of the ``split``.
        embeddings: One row per node: its ``id``, and the hidden layer.
        metrics: What ``gnnbook train --json`` prints.
    """

    predictions: pd.DataFrame
    embeddings: pd.DataFrame
    metrics: dict[str, Any]
    _predictor: Predictor
    _problem: Problem
    _trial: Trial

    def plot(self) -> "Figure":
        """Draw the training curves, the test nodes' mistakes and the embedding."""
        from gnnbook.workflow import picture

        hidden = torch.tensor(self.embeddings.iloc[:, 1:].to_numpy())
        return picture.draw(self._problem, self._trial, hidden)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, the scores, the picture and the model into a folder.

        An earlier result in it is replaced as a whole. Any other file makes it refuse.
        """
        from matplotlib import pyplot as plt

        require_result_folder(Path(folder))
        with output.replacing(Path(folder)) as draft:
            output.write_csv(self.predictions, draft / "predictions.csv")
            output.write_csv(self.embeddings, draft / "embeddings.csv")
            text = json.dumps(self.metrics, indent=1, ensure_ascii=False)
            (draft / "metrics.json").write_text(text + "\n", "utf-8")
            self._predictor.save(draft)
            figure = self.plot()
            try:
                figure.savefig(draft / "report.png", dpi=130, bbox_inches="tight")
            finally:
                plt.close(figure)

    def __repr__(self) -> str:
        return "\n".join([*self.metrics["notes"], scores.describe(self.metrics)])


def learn(
    network: Network,
    label: str | list[str] | None = None,
    *,
    model: str = "gcn",
    seeds: int = DEFAULT_SEEDS,
    seed: int = 0,
    device: torch.device | str = "cpu",
    progress: bool = True,
    **options: Any,
) -> Result:
    """Learn to predict a column of your nodes, beside two baselines (chapter 19).

    The width, the weight decay and the epoch are chosen on the validation nodes, for
    the model and for an MLP alike. The run with the best validation score is kept.

    Args:
        network: What :func:`read` returned.
        label: The column to predict, or several columns of 0 and 1. By default it is
            guessed. A node whose cell is empty is only predicted.
        model: ``"gcn"``, ``"gat"``, ``"cheb"`` or ``"mlp"``.
        seeds: The number of runs with the chosen settings.
        seed: Draws the split, and is the first run's seed.
        device: Where to train.
        progress: Whether to show a progress bar after three seconds.
        options: ``task``, ``features``, ``exclude``, ``categorical``, ``split``,
            ``val`` and ``test``, as on the command line. Lists of columns may be lists.
    """
    notes: list[str] = []
    problem = prepare(network, model, LearnOptions(label=label, **options), seed, notes)
    require_positive(seeds=seeds)
    runs = range(seed, seed + seeds)
    return solve(network, problem, model, runs, torch.device(device), progress, notes)


def predict(
    model: Result | str | os.PathLike[str],
    edges: Any,
    nodes: Any = None,
    **options: Any,
) -> pd.DataFrame:
    """Predict for every node of a graph, which may have grown since training.

    Features are scaled as they were in training. Empty cells, and categories that did
    not occur then, are reported in a warning.

    Args:
        model: What :func:`learn` returned, or the folder in which it was saved.
        edges: As for :func:`read`.
        nodes: As for :func:`read`. Labels are not needed.
        options: As for :func:`read`. Those that name columns, and ``directed``,
            ``unweighted``, ``combine`` and ``missing``, default to training's.

    Returns:
        The columns of ``Result.predictions``, without ``label`` and ``split``.
    """
    found = (
        model._predictor if isinstance(model, Result) else Predictor.load(Path(model))
    )
    notes: list[str] = []
    table = found.predict(read(edges, nodes, **found.reading | options), notes)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table


def require_result_folder(folder: Path) -> None:
    output.require_own_folder(folder, _FILES, saving.holds_a_model(folder))


def require_trainable(network: Network, kind: str) -> None:
    nodes, edges = network.counts["nodes"], network.counts["edges"]
    if nodes > MOST_NODES or (kind == "gat" and edges > MOST_GAT_EDGES):
        raise ValueError(
            f"The graph has {nodes:,} nodes and {edges:,} edges, but the limits for "
            f"training are {MOST_NODES:,} nodes and, for gat, {MOST_GAT_EDGES:,} "
            "edges. Use a part of it, or PyTorch Geometric's samplers."
        )
    saving.require_usable_weights(kind, network)


def prepare(
    network: Network, kind: str, options: LearnOptions, seed: int, notes: list[str]
) -> Problem:
    """Everything that can be refused before the training starts."""
    if not isinstance(network, Network):
        raise TypeError(
            f"learn needs a Network, not a {type(network).__name__}. Call "
            "learn(read(edges, nodes))."
        )
    require_choice("--model", kind, MODELS)
    require_trainable(network, kind)
    if saving.is_weighted(network) and kind not in saving.USE_WEIGHTS:
        notes.append(f"{kind.upper()} ignores the edges' weights.")
    return pose(network, options, seed, notes)


def solve(
    network: Network,
    problem: Problem,
    kind: str,
    seeds: range,
    device: torch.device,
    progress: bool,
    notes: list[str],
) -> Result:
    kinds = list(dict.fromkeys([kind, "mlp"]))
    total = len(kinds) * (len(GRID) + len(seeds) - 1)
    off = {} if progress else {"disable": True}
    with tqdm(total=total, unit="run", delay=3, leave=False, **off) as bar:
        found = {
            name: search(name, problem, network.graph, seeds, device, bar.update)
            for name in kinds
        }
    grid, runs = found[kind]
    best = max(runs, key=Trial.rank)
    ours, mlp = ([run.test_output for run in found[k][1]] for k in (kind, "mlp"))
    trivial = [scores.trivial_output(problem)]
    metric = OBJECTIVES[problem.target["task"]].metric
    metrics = {
        "dataset": network._name,
        "model": kind,
        "seeds": list(seeds),
        "task": problem.target["task"],
        "metric": metric,
        **scores.test_scores(problem, ours),
        "published": None,
        "baselines": {
            "trivial": scores.test_scores(problem, trivial),
            "mlp": scores.test_scores(problem, mlp),
        },
        "graph_helps": (
            None if kind == "mlp" else scores.graph_helps(problem, ours, [mlp, trivial])
        ),
        "settings": _settings(best, metric),
        "grid": [_settings(trial, metric) for trial in grid],
        "split": {part: len(rows) for part, rows in problem.rows.items()},
        "graph": network.counts,
        "notes": notes,
    }

    predictor = Predictor(
        best.model.cpu(),
        best.design,
        network._options.meaning(),
        saving.is_weighted(network),
        problem.encodings,
        None if problem.encodings else network._keys,
        problem.target,
    )
    predictions = predictor.table(network, problem.x)
    at = 2 if metric == "r2" else 3  # before the columns of several labels
    predictions.insert(at, "label", problem.shown_labels)
    predictions.insert(at + 1, "split", problem.parts)
    with torch.no_grad():
        hidden = predictor.model.embed(problem.x, network.graph).numpy()
    embeddings = pd.DataFrame(hidden).add_prefix("z")
    embeddings.insert(0, "id", predictions["id"])
    return Result(predictions, embeddings, metrics, predictor, problem, best)


def _settings(trial: Trial, metric: str) -> dict[str, Any]:
    return {
        "width": trial.design["width"],
        "weight_decay": trial.weight_decay,
        "dropout": trial.design["dropout"],
        "epoch": trial.epoch,
        "seed": trial.seed,
        f"val_{metric}": trial.val_score,
    }
