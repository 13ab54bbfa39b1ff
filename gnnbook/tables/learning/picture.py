"""One picture of a result: the curves, the mistakes and the embedding."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import multilabel_confusion_matrix
from torch import Tensor

from gnnbook import plot
from gnnbook.plot.style import series_colour
from gnnbook.tables.learning import amounts
from gnnbook.tables.learning.problem import Problem
from gnnbook.tables.learning.search import Trial
from gnnbook.training.runs import Run

_MOST_POINTS, _LONGEST_NAME = 5000, 18


def draw(problem: Problem, trial: Trial, embeddings: Tensor) -> Figure:
    classes = [str(name) for name in problem.target.get("classes", [])]
    short = [c if len(c) <= _LONGEST_NAME else f"{c[:_LONGEST_NAME]}…" for c in classes]
    numbers = [f"#{n}" for n in range(1, len(classes) + 1)]
    names = short if len(set(short)) == len(short) and _can_show(short) else numbers

    count, tested = 3 if trial.history else 2, trial.answers("test")
    *curves, middle, right = plot.panels(count, size=(4 * count, 4))
    for ax in curves:  # two of the baselines have none
        run = Run(trial.history, trial.epoch, tested, None, None, None)
        plot.curves(run, title="training", ax=ax)
    _mistakes(problem, tested, names, middle)

    rng = np.random.default_rng(0)
    rows = rng.permutation(len(embeddings))[:_MOST_POINTS]
    colours: Any = None
    if problem.target["task"] == "classification":
        colours = problem.y.where(problem.y < len(names), -1).numpy()[rows]
    plot.embedding(embeddings[rows], colours, title="embedding", ax=right)
    if legend := right.get_legend():
        for text in legend.get_texts():
            text.set_text([*names, "no label"][int(text.get_text())])
    middle.set_title("test nodes" if problem.has("test") else "training nodes")
    for ax in (*curves, right):  # square, like the matrix between them
        ax.set_box_aspect(1)
    assert isinstance(right.figure, Figure)
    return right.figure


def _mistakes(problem: Problem, output: Tensor, names: list[str], ax: Axes) -> None:
    y, target = problem.y[problem.rows["test"]], problem.target
    if target["task"] == "classification":
        size = len(names)  # a class that only test nodes have is not shown
        counts = (y * size + output.argmax(dim=1)).bincount(None, size**2)
        counts = counts[: size**2].reshape(size, size)
        plot.matrix(counts, rows=names, columns=names, ax=ax)
        ax.set(xlabel="predicted", ylabel="true")
    elif target["task"] == "multilabel":
        counts = multilabel_confusion_matrix(y, output > 0).reshape(-1, 4)[:, ::-1]
        outcomes = ["hit", "miss", "false alarm", "rightly no"]
        plot.matrix(counts, rows=names, columns=outcomes, ax=ax)
    else:
        true = problem.shown_labels[problem.rows["test"][:_MOST_POINTS].numpy()]
        predicted = amounts.decode(target, output[:_MOST_POINTS])
        ax.scatter(true, predicted, 14, series_colour(0), alpha=0.7)
        ax.plot(*[[true.min(), true.max()]] * 2, color=plot.COLOURS["MLP"], lw=0.8)
        if amounts.is_log(target):
            room = {"value": "symlog", "linthresh": target["offset"] or 1}  # for a zero
            scale = room if target["offset"] or true.min() <= 0 else {"value": "log"}
            ax.set_xscale(**scale)
            ax.set_yscale(**scale)
        ax.set(xlabel="true", ylabel="predicted")
        ax.spines[["top", "right"]].set_visible(False)


def _can_show(names: list[str]) -> bool:
    """Whether the installed fonts have all of the letters."""
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, "".join(set("".join(names))), **plot.style.literal())
    with warnings.catch_warnings(record=True, action="always") as complaints:
        figure.savefig(io.BytesIO(), format="png")
    return not complaints
