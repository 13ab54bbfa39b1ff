"""The report of a training run, in words."""

import textwrap
from typing import Any

from gnnbook.tables.learning.scores import FEWEST
from gnnbook.tables.phrases import counted

_BASELINES = {"linear": "linear model", "propagation": "label propagation"}
_BASELINES |= {"mlp": "MLP (no edges)", "linear_alone": "linear (no edges)"}
_BASELINES |= {"median": "training median"}
_TRIVIAL = {"r2": "training mean", "log_r2": "mean of the logs"}
_TRIVIAL |= {"micro_f1": "commonest labels"}
_METRICS = {"auc": "AUC", "ap": "AP", "r2": "R²", "log_r2": "R² on the log scale"}
_METRICS |= {"micro_f1": "micro-F1", "mae": "mean absolute error"}
_PERCENT = ("accuracy", "micro_f1", "precision", "recall")
_BESIDE = ("auc", "ap", "accuracy", "precision", "recall", "mae")
_EDGES = {
    True: "The graph helps: the edges' gain is more than the noise.",
    None: "Whether the graph helps is unclear: the edges' gain is within the noise.",
    False: "The graph does not help: what ignores the edges does at least as well.",
}
_WORTH = {
    True: "The network was worth it: it beats every baseline by more than the noise.",
    None: "Whether the network was worth it is unclear: its lead could be luck.",
    False: "The network was not worth it.",
}


def describe(report: dict[str, Any]) -> str:
    network, judged, model = report["network"], report["judged_by"], report["model"]
    kind, chosen = network["model"], report["settings"]
    names = {kind: kind.upper() + " blocks" * bool(network["settings"]["blocks"])}
    names |= _BASELINES | {"trivial": _TRIVIAL.get(judged, "commonest class")}
    scores, validated = {kind: network} | report["baselines"], report["validation"]
    won = model in validated and validated[model] == max(validated.values())
    kept = f"Kept: {names[model]}{', with the best validation score' * won}. It has "
    kept += chosen["design"] + f"; epoch {chosen['epoch']}" * bool(chosen["epoch"])
    kept = textwrap.fill(f"{kept}; weight decay {chosen['weight_decay']:g}.", 88)
    if not (tested := report["split"]["test"]):
        return f"{kept}\nThere is no score to report. For one, label more nodes."
    sizes = f"{counted(tested, 'node')}, {counted(len(network['seeds']), 'seed')}"
    lines = [kept, f"Test {_METRICS.get(judged, judged)} on {sizes}:"]
    lines += [_line(names[n], scores[n], judged) for n in names if n in scores]
    if "test_precision" in report:
        lines.append(f"Precision and recall are those of {report['rarest']!r}.")
    if not report["enough_tested"]:
        lines.append(f"No verdict: under {FEWEST} test nodes have a less usual label.")
    elif model != "mlp" or kind != "mlp":
        lines.append(_EDGES[report["graph_helps"]])
        lines += [_WORTH[report["network_helps"]]] * (kind != "mlp")
    if report["best"] == "trivial":
        lines.append("Nothing beats one answer for all. Look for better features.")
    return "\n".join(lines)


def _line(name: str, scores: dict[str, Any], judged: str) -> str:
    found = scores[f"test_{judged}"]
    text = f"  {name:18}{_number(judged, found['mean']):>7}"
    if len(found["runs"]) > 1:
        sd = found["std"]
        text += f" (sd {100 * sd:.1f})" if judged in _PERCENT else f" (sd {sd:.3f})"
    others = (
        f"{_METRICS.get(metric, metric)} {_number(metric, other['mean'])}"
        for metric in _BESIDE
        if metric != judged and (other := scores.get(f"test_{metric}"))
    )
    return f"{text:39} {', '.join(others)}".rstrip()


def _number(metric: str, value: float) -> str:
    if metric == "mae":
        return f"{value:,.0f}" if 100 <= value < 1e12 else f"{value:.3g}"
    return f"{value:.1%}" if metric in _PERCENT else f"{round(value, 3) + 0:.3f}"
