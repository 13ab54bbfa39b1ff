"""Find the labels, decide what kind they are, and turn outputs back into them.

The labels of a given test set, which are not ``seen``, take no part in any decision.
"""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from torch import Tensor

from gnnbook.tables.learning import amounts, packed
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading import cells, names, numbers
from gnnbook.tables.reading.table import Array, Table, each

# Plain data, saved with the model: the "task", its "columns", and either the "classes"
# with the "lifts" of rare ones or, for regression, what `amounts` describes.
Target = dict[str, Any]

MOST_CLASSES, _FEW_CLASSES = 1000, 20


class Labels(NamedTuple):
    target: Target
    y: Array  # class numbers (N,), amounts (N, 1), or marks (N, classes)
    shown: Array  # as the predictions are written, and None or NaN where unknown


def guess_column(nodes: Table, free: list[str]) -> str:
    free = [name for name in free if not names.means("row number", name)]
    usable = [name for name in free if not _are_names(nodes.keys(name))]
    named = [n for n in names.having("label", usable) if n != "y" or "x" not in free]
    named = [name for name in named if "label" in name.lower()] or named
    if len(named) == 1:
        return named[0]
    last = len(free) == 1 or not (nodes.named or nodes.ragged)
    if last and usable[-1:] == free[-1:] != []:
        return free[-1]
    cause = "which column should be predicted?" if usable else "no column has labels"
    if nodes.ragged and not nodes.named:
        cause += " If some rows list several labels, put them in one cell, as in a;b"
    ways = {nodes.flag("label", name): f"it is {name!r}" for name in usable[:12]}
    raise nodes.stop(cause, ways)


def read_labels(
    nodes: Table, columns: list[str], task: str | None, seen: Array, notes: list[str]
) -> Labels:
    if len(columns) == 1:
        labels = _one_column(nodes, columns[0], task, seen, notes)
    elif task in (None, "multilabel"):
        labels = _several_columns(nodes, columns)
    else:
        raise ValueError(f"--task {task} needs one --label column, not several.")
    target, unknown = labels.target, int(pd.isna(labels.shown).sum())
    kind, count = target["task"], len(target.get("classes", []))
    guessed = task is None and len(columns) == 1 and kind != "classification"
    kind += f" with {counted(count, 'class')}" * bool(count)
    notes.append(
        f"Label {listing(columns, 8)}: {kind}{' (guessed; see --task)' * guessed}; "
        f"{counted(len(seen) - unknown, 'node')} labelled, {unknown:,} to predict."
    )
    return labels


def decode(target: Target, output: Tensor) -> pd.DataFrame:
    """The columns "prediction" and "confidence", and each class's probability."""
    if target["task"] == "regression":
        return pd.DataFrame({"prediction": amounts.decode(target, output)})
    classes, lifted = target["classes"], output.numpy() + target.get("lifts", 0)
    if target["task"] == "classification":
        chance, best = output.softmax(dim=1).numpy(), lifted.argmax(axis=1)
        chosen, confidence = [classes[n] for n in best], chance[range(len(best)), best]
    else:
        chance, chosen = output.sigmoid().numpy(), _joined(classes, lifted > 0)
        confidence = np.where(lifted > 0, chance, 1 - chance).min(axis=1)
    frame = pd.DataFrame(chance, columns=[f"p({name})" for name in classes])
    return pd.DataFrame({"prediction": chosen, "confidence": confidence}).join(frame)


def _joined(classes: list[str], marks: Array) -> Any:
    return [";".join(classes[n] for n in row.nonzero()[0]) for row in marks]


def _are_seeds(keys: Array) -> bool:
    """A few labelled nodes, which may well have a class each."""
    return bool((keys != "").sum() <= min(_FEW_CLASSES, len(keys) / 2))


def _are_names(keys: Array) -> bool:
    given = keys[keys != ""]
    different = len(set(given)) >= 0.9 * len(given) and not _are_seeds(keys)
    return different and all(map(cells.is_word, given)) and not packed.holds_tags(given)


def _one_column(
    nodes: Table, column: str, task: str | None, seen: Array, notes: list[str]
) -> Labels:
    keys = nodes.keys(column)
    vague = {key for key in set(keys) if cells.is_empty(key)} - {"", "none"}
    if not any(map(cells.is_word, set(keys[seen]))) and vague:
        keys[pd.Index(keys).isin(vague)] = ""
        notes.append(f"Among numbers, {listing(sorted(vague))} stands for no label.")
    given = keys[seen & (keys != "")]
    if len(set(given)) < 2:
        found = f"only the label {listing(set(given))}" if len(given) else "no label"
        raise ValueError(
            f"{nodes.name}, column {column!r} holds {found} to learn from. Label some "
            "nodes of each kind, or name another column with --label."
        )
    taught = replace(nodes, frame=nodes.frame[seen])
    if task is None:
        other = keys[seen][numbers.parse(taught, column, lists=True)[1]]
        words = {*other, *filter(cells.is_word, set(given))}
        task = _guess_task(given, words, _are_seeds(keys[seen]))
    target: Target = {"task": task, "columns": [column]}
    if task == "regression":
        mend = "pass --missing or --task classification"
        y = numbers.required(replace(nodes, marks={}), column, mend).copy()
        y[seen] = numbers.required(taught, column, mend)  # by their own decimal mark
        if set(y[y < 0]) == {-1}:
            notes.append("If the label -1 means unknown, pass --missing=-1.")
        return Labels(target, y[:, None], y)

    split = packed.tags_of if task == "multilabel" else lambda key: [key]
    classes = cells.in_order({name for key in set(given) for name in split(key)})
    lone = task == "classification" and len(classes) == len(given)
    if len(classes) > MOST_CLASSES or (lone and not _are_seeds(keys[seen])):
        raise ValueError(
            f"{nodes.name}, column {column!r} has {len(classes):,} classes for "
            f"{len(given):,} labelled nodes. Classes must repeat, and the limit is "
            f"{MOST_CLASSES:,}. Name another --label, or pass --task regression."
        )
    unseen = sorted({c for key in set(keys) - {""} for c in split(key)} - set(classes))
    notes.extend(_doubts(classes, unseen))
    number = {name: n for n, name in enumerate([*classes, *unseen])}
    if task == "classification":
        y = each(keys, lambda key: number.get(key, -1)).astype(np.int64)
        typed = np.array([*_typed(taught, column, list(number)), None])
        return Labels(target | {"classes": list(typed[: len(classes)])}, y, typed[y])
    y = np.zeros((len(keys), len(number)), np.float32)
    for row, key in enumerate(keys):
        y[row, [number[name] for name in split(key)]] = 1
    shown = np.where(keys != "", _joined(list(number), y), np.array(None))
    return Labels(target | {"classes": classes}, y[:, : len(classes)], shown)


def _guess_task(given: Array, words: set[str], seeds: bool) -> str:
    distinct = {key for key in given if key in words or not cells.is_empty(key)}
    if packed.holds_tags(distinct) and words:
        return "multilabel"
    if 4 * len(words) > len(distinct) or cells.are_codes(distinct):
        return "classification"
    whole = all(key.removeprefix("-").isdecimal() for key in distinct - words)
    numbered = distinct in [{str(n + k) for n in range(len(distinct))} for k in (0, 1)]
    most = MOST_CLASSES if numbered else _FEW_CLASSES
    few = len(distinct) <= max(min(most, len(given) / 2), 2) or (numbered and seeds)
    return "classification" if whole and few else "regression"


def _doubts(classes: list[str], unseen: list[str]) -> list[str]:
    vague = (name for name in classes if name.lower() in cells.UNKNOWN)
    doubts = [f"{c!r} is a class. For unknown, pass --missing={c}." for c in vague]
    spellings = Counter(name.casefold() for name in classes)
    if twins := [name for name in classes if spellings[name.casefold()] > 1]:
        doubts.append(f"{listing(twins)} count as different classes. Should they?")
    if unseen:
        doubts.append(f"Only test nodes have {listing(unseen)}, so no model learns it.")
    return doubts


def _typed(nodes: Table, column: str, classes: list[str]) -> list[Any]:
    """Classes that came from Python as integers or booleans are handed back as such."""
    typed: dict[str, Any] = {}
    for value in nodes.frame[column].dropna().tolist():
        if isinstance(value, int | float) and value % 1 == 0:
            typed[cells.key_of(value)] = value if isinstance(value, int) else int(value)
    return [typed.get(name, name) for name in classes]


def _several_columns(nodes: Table, columns: list[str]) -> Labels:
    keys = np.stack([each(nodes.keys(name), str.lower) for name in columns], axis=1)
    yes, no = (np.isin(keys, list(words)) for words in (cells.YES, cells.NO))
    known = (~np.isin(keys, list(cells.NO_VALUE))).sum(axis=1) > 0
    for row, n in np.argwhere(known[:, None] & ~yes & ~no)[:1]:
        mend = "With several --label columns, fill in all of a node's, or none."
        cause = f"{keys[row, n]!r:.40} is neither 0 nor 1"
        raise nodes.error(row, columns[n], f"{cause}. {mend}")
    target = {"task": "multilabel", "columns": columns, "classes": columns}
    shown = np.where(known, _joined(columns, yes), np.array(None))
    return Labels(target, yes.astype(np.float32), shown)
