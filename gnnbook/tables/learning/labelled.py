"""The two calls that follow ``read``: learn from a network, and predict for another."""

import json
import logging
import warnings
from copy import deepcopy
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd
import torch

from gnnbook.backend.checks import require_positive
from gnnbook.tables import output
from gnnbook.tables.learning import predictor as saving
from gnnbook.tables.learning import reporting, wording
from gnnbook.tables.learning.features import degree_scale
from gnnbook.tables.learning.learn_options import DEFAULT_SEEDS, MODELS, LearnOptions
from gnnbook.tables.learning.predictor import Predictor
from gnnbook.tables.learning.problem import Problem, pose
from gnnbook.tables.learning.search import MOST_GAT_EDGES, MOST_NODES, Trial
from gnnbook.tables.reading.network import Contents, Network, contents_of, read_as
from gnnbook.tables.reading.read_options import ReadOptions, require_choice
from gnnbook.tasks.node_data import NodeData

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What the command prints while it works. From Python, the result holds it.
_log = logging.getLogger("gnnbook")

_FILES = {"predictions.csv", "embeddings.csv", "metrics.json", "report.png"}
_FILES |= {saving.DESCRIPTION, saving.WEIGHTS}


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """What :func:`learn` returns. Printing it shows the scores and the verdict.

    Attributes:
        predictions: One row per node: its ``id``, the ``prediction``, its
            ``confidence``, the given ``label``, its part of the ``split``, and each
            class's probability. Regression has no confidence or probabilities.
        embeddings: One row per node: its ``id``, and the last hidden layer. A method
            without one gives its output.
        metrics: What ``gnnbook train --json`` prints.
    """

    predictions: pd.DataFrame
    embeddings: pd.DataFrame
    metrics: dict[str, Any]
    _predictor: Predictor
    _problem: Problem
    _trial: Trial
    _network: Trial

    @cached_property
    def model(self) -> torch.nn.Module:
        """The best network, even if a baseline was kept, and the MLP if you asked for
        one of those. It is a copy on the CPU, so training it changes no prediction."""
        return cast(torch.nn.Module, deepcopy(self._network.model)).cpu()

    @cached_property
    def data(self) -> NodeData:
        """What :attr:`model` saw. Classes are numbered in the order of the columns of
        probabilities. Amounts are standardized, after any logarithm."""
        posed, y = self._problem, self._problem.y.clone()
        y[pd.isna(posed.shown_labels)] = -1 if y.ndim == 1 else torch.nan
        parts: Any = {part: posed.parts == part for part in posed.rows}
        return NodeData(posed.graph, posed.inputs(self._network.design), y, **parts)

    def plot(self) -> "Figure":
        """Draw the training curves, the test nodes' mistakes and the embedding."""
        from gnnbook.tables.learning import picture

        hidden = torch.tensor(self.embeddings.iloc[:, 1:].to_numpy())
        return picture.draw(self._problem, self._trial, hidden)

    def save(self, folder: str | PathLike[str]) -> None:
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
    model: str | None = None,
    seeds: int = DEFAULT_SEEDS,
    seed: int = 0,
    device: torch.device | str = "cpu",
    progress: bool = True,
    **options: Any,
) -> Result:
    """Learn to predict a column of your nodes, beside simple baselines (chapter 19).

    The design, the weight decay and the epoch are chosen on the validation nodes, for
    the network and its baselines alike.

    Args:
        network: What :func:`read` returned.
        label: The column to predict, or several columns of 0 and 1. By default it is
            guessed. A node whose cell is empty is only predicted.
        model: The method to keep: ``"gcn"``, ``"gat"``, ``"cheb"``, ``"mlp"``,
            ``"linear"`` or ``"propagation"``. By default, it is whichever of a GCN and
            the last three has the best validation score.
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
        cause = f"learn needs a Network, not a {type(network).__name__}"
        raise TypeError(f"{cause}. Call learn(read(edges, nodes)).")
    require_choice("--model", model, MODELS)
    require_positive(seeds=seeds)
    read = require_trainable(network, model or "gcn")
    if saving.is_weighted(read) and model not in (None, *saving.USE_WEIGHTS):
        notes.append(f"{str(model).upper()} ignores the edges' weights.")
    problem = pose(read, chosen, seed, notes)
    for note in notes:
        _log.info(note)
    runs, where = range(seed, seed + seeds), torch.device(device)
    kept, trained, report = reporting.compare(problem, model, runs, where, progress)
    metrics = {"dataset": read.name, **report, "graph": network.counts, "notes": notes}

    predictor = _predictor(read, problem, kept)
    predictions = predictor.predict(read, [])
    at = 2 if report["task"] == "regression" else 3  # before the probabilities
    predictions.insert(at, "label", problem.shown_labels)
    predictions.insert(at + 1, "split", problem.parts)
    hidden = predictor.model.embed(problem.inputs(kept.design), read.graph).detach()
    embeddings = predictions[["id"]].join(pd.DataFrame(hidden.numpy()).add_prefix("z"))
    return Result(predictions, embeddings, metrics, predictor, problem, kept, trained)


def predict(
    model: Result | str | PathLike[str], edges: Any, nodes: Any = None, **options: Any
) -> pd.DataFrame:
    """Predict for every node of a graph, which may have grown since training.

    The columns keep the roles and scales that they had in training. A warning reports
    empty cells, new categories, and values that are far from training's.

    Args:
        model: What :func:`learn` returned, or the folder in which it was saved.
        edges: As for :func:`read`.
        nodes: As for :func:`read`. Labels are not needed.
        options: As for :func:`read`. They default to training's, and ``None`` has
            the reader guess again.

    Returns:
        The columns of ``Result.predictions``, without ``label`` and ``split``.
    """
    found = model._predictor if isinstance(model, Result) else Predictor.load(model)
    decided = {name: v for name, v in found.decided.items() if name not in options}
    network = read_as(edges, nodes, ReadOptions(**found.reading | options), decided)
    for name, value in found.reading.items():
        if "_" in name and value is not None and name not in {*options, *decided}:
            _log.info(f"Read with --{name.replace('_', '-')} {value}, as in training.")
    table = found.predict(contents_of(network), notes := list[str]())
    _log.info(network)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table


def require_result_folder(folder: Path) -> None:
    output.require_own_folder(folder, _FILES, saving.holds_a_model(folder))


def require_trainable(network: Network, kind: str) -> Contents:
    nodes, edges = network.counts["nodes"], network.counts["edges"]
    if nodes > MOST_NODES or (kind == "gat" and edges > MOST_GAT_EDGES):
        raise ValueError(
            f"The graph has {nodes:,} nodes and {edges:,} edges, but the limits for "
            f"training are {MOST_NODES:,} nodes and, for gat, {MOST_GAT_EDGES:,} "
            "edges. Use a part of it, or PyTorch Geometric's samplers."
        )
    saving.require_usable_weights(kind, contents_of(network))
    return contents_of(network)


def _predictor(read: Contents, problem: Problem, trial: Trial) -> Predictor:
    by_identity = trial.design.reads_identity(bool(problem.encodings))
    weightless = {} if trial.design.kind in saving.USE_WEIGHTS else {"weight": None}
    lifts = {"lifts": trial.lifts.tolist()} if trial.lifts.any() else {}
    # These flags are saved as their outcomes: names of columns, and a mark for each.
    decided = ["source", "target", "weight", "id", "edges_decimal", "nodes_decimal"]
    return Predictor(
        trial.model.cpu(),
        trial.design,
        {k: v for k, v in asdict(read.options).items() if k not in decided},
        saving.is_weighted(read),
        [] if by_identity else problem.encodings,
        read.keys if by_identity else None,
        problem.target | lifts,
        degree_scale(read.graph) if trial.design.degree else None,
        deepcopy(read.decided) | weightless,
    )
