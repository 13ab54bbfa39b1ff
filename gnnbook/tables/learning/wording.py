"""The report of a training run, in words."""

import textwrap
from typing import Any

from gnnbook.tables.phrases import counted

_TRIVIAL = {
    "classification": "commonest class",
    "regression": "training mean",
    "multilabel": "commonest labels",
}
_METRICS = {
    "accuracy": "accuracy",
    "auc": "AUC",
    "r2": "R²",
    "log_r2": "R² on the log scale",
    "micro_f1": "micro-F1",
}
_PERCENT = ("accuracy", "micro_f1")
_BESIDE = {"auc": ["ap", "accuracy"], "accuracy": ["auc", "ap"]}
_EDGES = {
    True: "The graph helps: {} beats what ignores the edges by more than the noise.",
    None: "Whether the graph helps is unclear: the edges' gain is within the noise.",
    False: "The graph does not help: what ignores the edges does at least as well.",
}
_WORTH = {
    True: "The network was worth it: it beats every baseline by more than the noise.",
    None: "Whether the network was worth it is unclear: its lead could be luck.",
    False: "The network was not worth it.",
}
_ADVICE = {
    "mlp": "The MLP does best. To use it, train with --model mlp.",
    "propagation": "Label propagation does best. To use it, train with --model "
    "propagation.",
    "trivial": "Nothing beats one answer for all nodes, the {}, so look for better "
    "features or more labels.",
}


def describe(report: dict[str, Any]) -> str:
    model, judged = report["model"], report["judged_by"]
    names = {
        model: model.upper(),
        "propagation": "label propagation",
        "mlp": "MLP (no edges)",
        "trivial": "mean of the logs"
        if judged == "log_r2"
        else _TRIVIAL[report["task"]],
        "median": "training median",
    }
    scores = {model: report} | report["baselines"]
    shown = [name for name in names if name in scores]
    chosen = report["settings"]
    judges = "validation" if report["split"]["val"] else "training"
    design = f"Chosen on the {judges} nodes: {chosen['design']}"
    if model != "propagation":
        design += f"; weight decay {chosen['weight_decay']:g}, epoch {chosen['epoch']}"
    design = textwrap.fill(f"{design}.", 88)
    if not report["split"]["test"]:
        return f"{design}\nThere is no score to report. For one, label more nodes."
    lines = [
        design,
        f"Test {_METRICS[judged]} on {counted(report['split']['test'], 'node')}, "
        f"{counted(len(report['seeds']), 'seed')}:",
        *(_line(names[name], scores[name], judged) for name in shown),
    ]
    if model != "mlp":
        with_edges = max(
            ["propagation", model], key=lambda n: scores[n][f"test_{judged}"]["mean"]
        )
        lines.append(_EDGES[report["graph_helps"]].format(names[with_edges]))
    if model not in report["baselines"]:
        lines.append(_WORTH[report["network_helps"]])
    if report["best"] != model:
        lines.append(_ADVICE[report["best"]].format(names["trivial"]))
    return "\n".join(lines)


def _line(name: str, scores: dict[str, Any], judged: str) -> str:
    found = scores[f"test_{judged}"]
    text = f"  {name:18}{_number(judged, found['mean']):>7}"
    if len(found["runs"]) > 1:
        sd = found["std"]
        text += f" (sd {100 * sd:.1f})" if judged in _PERCENT else f" (sd {sd:.3f})"
    others = [
        f"{_METRICS.get(metric, 'AP')} {_number(metric, other['mean'])}"
        for metric in _BESIDE.get(judged, [])
        if (other := scores.get(f"test_{metric}"))
    ]
    if "test_mae" in scores:
        error = scores["test_mae"]["mean"]
        others.append(
            f"mean absolute error {error:{',.0f' if 100 <= error < 1e12 else '.3g'}}"
        )
    return f"{text:39} {', '.join(others)}".rstrip()


def _number(metric: str, value: float) -> str:
    return f"{value:.1%}" if metric in _PERCENT else f"{round(value, 3) + 0:.3f}"
