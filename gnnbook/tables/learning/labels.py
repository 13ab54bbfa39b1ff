"""Find the labels, decide what kind they are, and turn outputs back into them."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from gnnbook.tables.learning import amounts, packed
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading import cells, names
from gnnbook.tables.reading.table import Array, Table, each

# Plain data, saved with the model: the "task", its "columns", and either the "classes"
# or, for regression, what `amounts` describes.
Target = dict[str, Any]

MOST_CLASSES = 1000
_FEW_CLASSES = 20


class Labels(NamedTuple):
    target: Target
    y: Array  # class numbers (N,), values (N, 1), or marks (N, classes)
    known: Array


def guess_column(nodes: Table, free: list[str]) -> str:
    free = [name for name in free if not names.means("row number", name)]
    usable = [name for name in free if not _all_different_words(nodes, name)]
    named = names.having("label", usable)
    named = [name for name in named if "label" in name.lower()] or named
    if len(named) > 1 and "y" in named:  # more likely a coordinate
        named.remove("y")
    if len(named) == 1 and not (named == ["y"] and "x" in free):
        return named[0]
    if usable and (len(free) == 1 or (not nodes.named and free[-1] in usable)):
        _require_no_lists(nodes, free)
        return free[-1]
    if not usable:
        raise ValueError(
            f"{nodes.name} has no column of labels, only ids and names "
            f"({listing(nodes.columns, 12)}). Add one, and name it with --label."
        )
    raise ValueError(
        f"Which column of {nodes.name} should be predicted? Name one of "
        f"{listing(usable, 12)} with --label."
    )


def read_labels(
    nodes: Table, columns: list[str], task: str | None, notes: list[str]
) -> Labels:
    if len(columns) > 1:
        if task not in (None, "multilabel"):
            raise ValueError(f"--task {task} needs one --label column, not several.")
        labels = _marks(nodes, columns)
    else:
        labels = _one_column(nodes, columns[0], task, notes)
    target, count = labels.target, int(labels.known.sum())
    kind = target["task"]
    if "classes" in target:
        kind += f" with {counted(len(target['classes']), 'class')}"
    if task is None and len(columns) == 1 and target["task"] != "classification":
        kind += " (guessed; see --task)"
    notes.append(
        f"Label {listing(columns, 8)}: {kind}; {counted(count, 'node')} labelled, "
        f"{len(labels.known) - count:,} to predict."
    )
    return labels


def standardized(
    labels: Labels, train: Array, scale: str | None, notes: list[str]
) -> tuple[Target, Tensor]:
    """The labels as the loss needs them. Only training labels set the scale."""
    target, y = labels.target, labels.y
    if scale and target["task"] != "regression":
        raise ValueError(
            "--scale is for amounts, but the labels were taken for classes. Pass "
            "--task regression too, or leave it out."
        )
    if target["task"] == "classification":
        return target, torch.from_numpy(y)
    if target["task"] == "regression":
        found, y = amounts.fit_scale(y, train, scale, notes)
        target = target | found
    return target, torch.from_numpy(y).float()


def decode(target: Target, output: Tensor) -> pd.DataFrame:
    """The columns "prediction" and "confidence", and each class's probability."""
    if target["task"] == "regression":
        return pd.DataFrame({"prediction": amounts.decode(target, output)})
    classes = target["classes"]
    if target["task"] == "classification":
        chance = output.softmax(dim=1).numpy()
        chosen = [classes[n] for n in output.argmax(dim=1).tolist()]
        confidence = chance.max(axis=1)
    else:
        chance = output.sigmoid().numpy()
        chosen = _joined(classes, (output > 0).numpy())
        confidence = np.maximum(chance, 1 - chance).min(axis=1)
    frame = pd.DataFrame(chance, columns=[f"p({name})" for name in classes])
    frame.insert(0, "prediction", chosen)
    frame.insert(1, "confidence", confidence)
    return frame


def shown(labels: Labels) -> Array:
    """The given labels, written as the predictions are."""
    target, y, known = labels
    if target["task"] == "regression":
        return y[:, 0]
    if target["task"] == "classification":
        values = np.array(target["classes"], dtype=object)[y]
    else:
        values = np.array(_joined(target["classes"], y > 0), dtype=object)
    return np.where(known, values, np.array(None))


def _joined(classes: list[str], marks: Array) -> list[str]:
    return [";".join(classes[n] for n in row.nonzero()[0]) for row in marks]


def _require_no_lists(nodes: Table, free: list[str]) -> None:
    """Rows such as "2 7 8" and "3 7" list labels, and the 7 is no feature."""
    if len(free) < 2 or not (short := (last := nodes.keys(free[-1])) == "").any():
        return
    before = nodes.keys(free[-2])
    if set(last[~short]) & set(before) and not (last == before)[~short].any():
        raise ValueError(
            f"{nodes.name} seems to list several labels in some rows. Put each node's "
            "into one cell, as in a;b, or name a single column with --label."
        )


def _are_seeds(known: Array) -> bool:
    """A few labelled nodes, which may well have a class each."""
    return bool(known.sum() <= min(_FEW_CLASSES, len(known) / 2))


def _all_different_words(nodes: Table, column: str) -> bool:
    keys = nodes.keys(column)
    given = keys[keys != ""]
    repeats = len(set(given)) < 0.9 * len(given)
    if repeats or _are_seeds(keys != "") or packed.holds_tags(given):
        return False
    return not any(map(cells.is_number, given))


def _one_column(
    nodes: Table, column: str, task: str | None, notes: list[str]
) -> Labels:
    keys = nodes.keys(column)
    words = {key for key in set(keys) if not cells.is_number(key)}
    vague = {key for key in words if key.lower() in cells.NO_VALUE}
    if words == vague:  # among numbers, NA can only mean "unknown"
        keys[np.isin(keys, list(vague))] = ""
    known, distinct = keys != "", set(keys) - {""}
    if len(distinct) < 2:
        found = f"only the label {listing(distinct)}" if distinct else "no label"
        raise ValueError(
            f"{nodes.name}, column {column!r} holds {found}. Label some nodes of each "
            "kind, or name another column with --label."
        )
    task = task or _guess_task(keys[known], words - vague, _are_seeds(known))
    target: Target = {"task": task, "columns": [column]}
    if task == "regression":
        values = nodes.numbers(column, "pass --missing or --task classification")
        if set(values[values < 0]) == {-1}:
            notes.append("If the label -1 means unknown, pass --missing=-1.")
        return Labels(target, values[:, None], ~np.isnan(values))

    split = packed.tags_of if task == "multilabel" else lambda key: [key]
    classes = cells.in_order({c for key in distinct for c in split(key)})
    if len(classes) > MOST_CLASSES or (
        task == "classification"
        and len(classes) == known.sum()
        and not _are_seeds(known)
    ):
        raise ValueError(
            f"{nodes.name}, column {column!r} has {len(classes):,} classes for "
            f"{known.sum():,} labelled nodes. Classes must repeat, and the limit is "
            f"{MOST_CLASSES:,}. Name another column with --label, or for amounts pass "
            "--task regression."
        )
    notes.extend(_doubts(classes))
    number = {name: n for n, name in enumerate(classes)}
    if task == "classification":
        y = each(keys, lambda key: number.get(key, 0)).astype(np.int64)
        return Labels(target | {"classes": _typed(nodes, column, classes)}, y, known)
    y = np.zeros((len(keys), len(classes)), np.float32)
    for row in known.nonzero()[0]:
        y[row, [number[name] for name in split(keys[row])]] = 1
    return Labels(target | {"classes": classes}, y, known)


def _guess_task(given: Array, words: set[str], seeds: bool) -> str:
    distinct = set(given)
    if 4 * len(words) > len(distinct) or cells.are_codes(distinct):
        return "multilabel" if packed.holds_tags(distinct) else "classification"
    whole = all(key.removeprefix("-").isdecimal() for key in distinct - words)
    numbered = distinct in [{str(n + k) for n in range(len(distinct))} for k in (0, 1)]
    most = MOST_CLASSES if numbered else _FEW_CLASSES
    few = len(distinct) <= max(min(most, len(given) / 2), 2) or (numbered and seeds)
    if words and packed.holds_tags(distinct) and not any("," in w for w in words):
        return "multilabel"
    return "classification" if whole and few else "regression"


def _doubts(classes: list[str]) -> list[str]:
    doubts = [
        f"{name!r} counts as a class. If it means unknown, pass --missing={name}."
        for name in classes
        if name.lower() in cells.NO_VALUE | {"-1", "unknown"}
    ]
    spellings = Counter(name.casefold() for name in classes)
    if twins := [name for name in classes if spellings[name.casefold()] > 1]:
        doubts.append(f"{listing(twins)} count as different classes. Should they?")
    return doubts


def _typed(nodes: Table, column: str, classes: list[str]) -> list[Any]:
    """Classes that came from Python as integers or booleans are handed back as such."""
    typed: dict[str, Any] = {}
    for value in nodes.frame[column].dropna().tolist():
        if isinstance(value, int | float) and value % 1 == 0:
            typed[cells.key_of(value)] = value if isinstance(value, int) else int(value)
    return [typed.get(name, name) for name in classes]


def _marks(nodes: Table, columns: list[str]) -> Labels:
    keys = np.stack([each(nodes.keys(name), str.lower) for name in columns], axis=1)
    yes, given = np.isin(keys, list(cells.YES)), ~np.isin(keys, list(cells.NO_VALUE))
    known = given.sum(axis=1) > 0
    if len(bad := np.argwhere(known[:, None] & ~yes & ~np.isin(keys, list(cells.NO)))):
        row, n = bad[0]
        raise nodes.error(
            row,
            columns[n],
            f"{keys[row, n]!r:.40} is neither 0 nor 1. With several --label columns, "
            "fill in all of a node's, or none.",
        )
    target = {"task": "multilabel", "columns": columns, "classes": columns}
    return Labels(target, yes.astype(np.float32), known)
