"""The two calls that follow ``read``: learn from a network, and predict for another."""

import json
import logging
import os
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import torch
from tqdm import tqdm

from gnnbook.backend.checks import require_positive
from gnnbook.tables import output
from gnnbook.tables.learning import predictor as saving
from gnnbook.tables.learning import scores, wording
from gnnbook.tables.learning.amounts import is_log
from gnnbook.tables.learning.features import degree_scale
from gnnbook.tables.learning.learn_options import DEFAULT_SEEDS, MODELS, LearnOptions
from gnnbook.tables.learning.predictor import Predictor
from gnnbook.tables.learning.problem import Problem, pose
from gnnbook.tables.learning.search import (
    MOST_GAT_EDGES,
    MOST_NODES,
    Trial,
    best_of,
    search,
)
from gnnbook.tables.reading.network import Network, read
from gnnbook.tables.reading.read_options import require_choice
from gnnbook.training.objectives import OBJECTIVES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What the command prints while it works. From Python, the result holds it.
_log = logging.getLogger("gnnbook")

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
            ``confidence``, the given ``label``, its part of the ``split``, and each
            class's probability. Regression has no confidence or probabilities.
        embeddings: One row per node: its ``id``, and the last hidden layer or the
            propagated labels.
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
        from gnnbook.tables.learning import picture

        hidden = torch.tensor(self.embeddings.iloc[:, 1:].to_numpy())
        return picture.draw(self._problem, self._trial, hidden)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, the scores, the picture and the model into a folder.

        An earlier result in it is replaced as a whole. Any other file makes it refuse.
        """
        from matplotlib import pyplot as plt

        require_result_folder(Path(folder))
        with output.replacing(Path(folder)) as draft:
            draft.mkdir()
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
        return "\n".join([*self.metrics["notes"], wording.describe(self.metrics)])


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
    """Learn to predict a column of your nodes, beside simple baselines (chapter 19).

    The design, the weight decay and the epoch are chosen on the validation nodes, for
    the model and for an MLP alike. The run with the best validation score is kept.

    Args:
        network: What :func:`read` returned.
        label: The column to predict, or several columns of 0 and 1. By default it is
            guessed. A node whose cell is empty is only predicted.
        model: ``"gcn"``, ``"gat"``, ``"cheb"``, or one of the baselines ``"mlp"`` and
            ``"propagation"``.
        seeds: The number of runs with the chosen settings.
        seed: Draws the split, and is the first run's seed.
        device: Where to train.
        progress: Whether to show a progress bar after three seconds.
        options: ``task``, ``scale``, ``features``, ``exclude``, ``categorical``,
            ``split``, ``val`` and ``test``, as on the command line. Lists of columns
            may be lists.
    """
    chosen, notes = LearnOptions(label=label, **options), list[str]()
    if not isinstance(network, Network):
        raise TypeError(
            f"learn needs a Network, not a {type(network).__name__}. Call "
            "learn(read(edges, nodes))."
        )
    require_choice("--model", model, MODELS)
    require_trainable(network, model)
    if saving.is_weighted(network) and model not in saving.USE_WEIGHTS:
        notes.append(f"{model.upper()} ignores the edges' weights.")
    problem = pose(network, chosen, seed, notes)
    require_positive(seeds=seeds)
    for note in notes:
        _log.info(note)
    runs = range(seed, seed + seeds)
    return _solve(network, problem, model, runs, torch.device(device), progress, notes)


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
        options: As for :func:`read`. They default to training's, and ``None`` has
            the reader guess again.

    Returns:
        The columns of ``Result.predictions``, without ``label`` and ``split``.
    """
    found = (
        model._predictor if isinstance(model, Result) else Predictor.load(Path(model))
    )
    notes: list[str] = []
    network = read(edges, nodes, **found.reading | options)
    for name, value in found.reading.items():
        if "_" in name and value is not None and name not in options:
            _log.info(f"Read with --{name.replace('_', '-')} {value}, as in training.")
    table = found.predict(network, notes)
    _log.info(network)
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


def _solve(
    network: Network,
    problem: Problem,
    kind: str,
    seeds: range,
    device: torch.device,
    progress: bool,
    notes: list[str],
) -> Result:
    off = {} if progress else {"disable": True}
    with tqdm(desc="Training", unit=" runs", delay=3, leave=False, **off) as bar:
        found = {
            name: search(name, problem, seeds, device, bar.update)
            for name in dict.fromkeys([kind, "mlp", "propagation"])
        }
    grid, runs = found[kind]
    best, metric = best_of(runs), OBJECTIVES[problem.target["task"]].metric
    outputs = scores.constant_outputs(problem) | {
        name: [run.outputs["test"] for run in runs] for name, (_, runs) in found.items()
    }
    metrics = {
        "dataset": network._name,
        "model": kind,
        "seeds": [run.seed for run in runs],
        "task": problem.target["task"],
        "metric": metric,
        "judged_by": "log_r2" if is_log(problem.target) else problem.judge.metric,
        **scores.test_scores(problem, outputs[kind]),
        "published": None,
        "baselines": {
            name: scores.test_scores(problem, outputs[name])
            for name in ("trivial", "median", "mlp", "propagation")
            if name in outputs
        },
        **scores.verdicts(problem, kind, outputs),
        "settings": _settings(problem, best),
        "grid": [_settings(problem, trial) for trial in grid],
        "split": {part: int((problem.parts == part).sum()) for part in problem.rows},
        "graph": network.counts,
        "notes": notes,
    }

    by_identity = best.design.reads_identity(bool(problem.encodings))
    predictor = Predictor(
        best.model.cpu(),
        best.design,
        asdict(network._options),
        saving.is_weighted(network),
        [] if by_identity else problem.encodings,
        network._keys if by_identity else None,
        problem.target,
        degree_scale(network.graph) if best.design.degree else None,
        network._nodes.decimal if network._nodes else None,
    )
    x = problem.inputs(best.design)
    predictions = predictor.table(network, x)
    at = 2 if metric == "r2" else 3  # before the probabilities
    predictions.insert(at, "label", problem.shown_labels)
    predictions.insert(at + 1, "split", problem.parts)
    with torch.no_grad():
        hidden = predictor.model.embed(x, network.graph).numpy()
    embeddings = pd.DataFrame(hidden).add_prefix("z")
    embeddings.insert(0, "id", predictions["id"])
    return Result(predictions, embeddings, metrics, predictor, problem, best)


def _settings(problem: Problem, trial: Trial) -> dict[str, Any]:
    design = trial.design
    validated = scores.measure(problem, "val", trial.outputs["val"])
    return {
        "design": design.in_words(bool(problem.encodings)),
        "width": design.width,
        "blocks": design.blocks,
        "own_matrix": design.own_matrix,
        "normalize": design.normalize,
        "degree": design.degree,
        "rounds": design.rounds,
        "weight_decay": trial.weight_decay,
        "dropout": design.dropout,
        "epoch": trial.epoch,
        "seed": trial.seed,
        "val_loss": -trial.rank[1] if problem.has("val") else None,
        **{f"val_{name}": value for name, value in validated.items()},
    }
