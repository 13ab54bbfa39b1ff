"""Features that are the label in another form, and would give it away."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from gnnbook.tables.learning.labels import Labels
from gnnbook.tables.reading import cells, numbers
from gnnbook.tables.reading.table import Array, Table, each

_FEWEST, _ALIKE = 10, 0.999


def is_copy(nodes: Table, labels: Labels, seen: Array, name: str, kind: str) -> bool:
    """Judged where both are filled in, so that gaps hide nothing."""
    keys, label = nodes.keys(name), each(labels.shown, cells.key_of)
    gaps = cells.UNKNOWN - {key.lower() for key in set(label[seen])}
    rows = seen & ~each(keys, lambda key: key.lower() in gaps).astype(bool)
    rows = rows if len(set(keys[rows])) > 1 else seen  # as in a column of yes or empty
    keys, y, label = keys[rows], labels.y[rows], label[rows]
    if len(keys) < min(_FEWEST, seen.sum()) or len(values := set(keys)) < 2:
        return False
    pairs = set(zip(keys, label, strict=True))
    renamed = len(pairs) == len(values) == len(set(label)) <= len(keys) / 4
    if renamed or (keys == label).all():
        return True
    if labels.target["task"] != "regression":  # it may mark one of the classes
        marks = pd.get_dummies(y).to_numpy() if y.ndim == 1 and len(values) == 2 else y
        same = (marks.reshape(len(y), -1) == (keys == keys[0])[:, None]).mean(axis=0)
        two = len(values) == 2 and np.unique(keys, return_counts=True)[1].min() > 4
        return bool(two and np.isin(same, [0, 1]).any())
    if kind != "number" or len(set(label)) < _FEWEST:
        return False
    # In another unit, perhaps rounded, or on another scale.
    both = np.stack([numbers.parse(nodes, name)[0][rows], y[:, 0]])
    ranks = rankdata(both, axis=1)
    linear, ranked = (abs(np.corrcoef(b)[0, 1]) for b in (both, ranks))
    return bool(ranked > _ALIKE or (linear > _ALIKE and ranked > 0.9))
