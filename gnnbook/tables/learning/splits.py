"""Divide the labelled nodes into training, validation and test nodes."""

import re

import numpy as np

from gnnbook.tables.learning.learn_options import LearnOptions
from gnnbook.tables.phrases import counted
from gnnbook.tables.reading import cells, names
from gnnbook.tables.reading.table import Array, Table, each

PARTS = ("train", "val", "test")

_SPELLINGS = {
    "train": ["train", "training", "训练", "训练集"],
    "val": ["val", "valid", "validation", "validate", "dev", "验证", "验证集"],
    "test": ["test", "testing", "测试", "测试集"],
    "": ["", "na", "none", "unused", "unlabelled", "unlabeled", "predict"],
}
_PART_OF = {word: part for part, words in _SPELLINGS.items() for word in words}


def columns_of(nodes: Table, wanted: str | None, free: list[str]) -> list[str]:
    if found := nodes.find_all(wanted, "--split") or list(filter(_part_of_mask, free)):
        return found
    for name in free:
        if nodes.frame[name].dtype.kind in "fiub":
            continue
        parts = {_PART_OF.get(key.lower()) for key in set(nodes.keys(name))}
        if "train" in parts and (names.means("split", name) or None not in parts):
            return [name]
    return [name for name in free if name.lower() == "split"][:1]


def given_parts(nodes: Table, columns: list[str]) -> Array:
    """Where no node is marked for training, all are that have no other mark."""
    parts = np.full(len(nodes.frame), "", dtype=object)
    for column in columns:
        words = each(nodes.keys(column), str.lower)
        if part := _part_of_mask(column):
            found = np.where(np.isin(words, list(cells.YES)), part, "")
        else:
            found = each(words, _PART_OF.get)
        if (bad := found == np.array(None)).any():
            cause = f"{words[bad][0]!r:.40} is not train, val, test or empty"
            mend = "Correct it, or pass --exclude for this column to split at random"
            raise nodes.error(bad.argmax(), column, f"{cause}. {mend}.")
        if (twice := (parts != "") & (found != "")).any():
            text = "this node is in two parts of the split. Put it in one."
            raise nodes.error(twice.argmax(), column, text)
        parts = np.where(found != "", found, parts)
    return parts if "train" in parts else np.where(parts == "", "train", parts)


def _part_of_mask(column: str) -> str | None:
    """For names such as train_mask and is_test."""
    found = re.fullmatch("is(.+)|(.+)mask", names.plain(column))
    return _PART_OF.get(found[1] or found[2]) if found else None


def complete(
    parts: Array, strata: Array, options: LearnOptions, seed: int, notes: list[str]
) -> Array:
    """Each node's part. A part that the user left empty is drawn from the training
    nodes, evenly within each stratum, and never takes a stratum's last member."""
    shares = {"val": options.val, "test": options.test}
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(parts == "train"))
    if not len(pool):
        raise ValueError("No labelled node is marked as train. Correct the split.")
    pool = pool[np.argsort(strata[pool], kind="stable")]
    spare = np.delete(pool, np.unique(strata[pool], return_index=True)[1])
    drawn = [part for part in shares if not (parts == part).any()]
    if len(spare) < len(drawn):
        have = counted(len(pool), "labelled node")
        notes.append(f"Of only {have}, none can be spared for {' and '.join(drawn)}.")
        return parts
    for n, part in enumerate(drawn, start=1):
        count = np.clip(round(shares[part] * len(pool)), 1, len(spare) - len(drawn) + n)
        picks = ((np.arange(count) + 0.5) * len(spare) / count).astype(int)
        parts[spare[picks]] = part
        spare = np.delete(spare, picks)

    sizes = ", ".join(f"{(parts == part).sum():,} {part}" for part in PARTS)
    how = "Your split" + "".join(f", with {part} drawn from train" for part in drawn)
    notes.append(f"{'Random split' if len(drawn) == 2 else how}: {sizes}.")
    return parts
