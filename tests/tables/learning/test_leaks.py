"""Neither a copy of the label nor a test label reaches the model."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gnnbook import learn, read
from gnnbook.tables.learning.learn_options import LearnOptions
from gnnbook.tables.learning.problem import pose
from gnnbook.tables.reading.network import contents_of

SIZE = 120
RING = nx.cycle_graph(SIZE)
DRAW = np.random.default_rng(0)
NOISE = DRAW.normal(size=(3, SIZE))
KINDS, PRICES = DRAW.choice([*"pqr"], SIZE), np.exp(3 + 1.5 * NOISE[0]).round(2)
MARKS = {"a": DRAW.integers(2, size=SIZE), "b": DRAW.integers(2, size=SIZE)}
GAPS, SPLIT = np.arange(SIZE) % 9 == 0, np.tile(["train", "train", "val", "test"], 30)


def network(**columns):
    return read(nx.to_pandas_edgelist(RING), pd.DataFrame({"id": RING, **columns}))


def used(label, other, **options):
    labels = label if isinstance(label, dict) else {"label": label}
    read_ = contents_of(network(other=other, **labels))
    notes, options = [], LearnOptions(label=list(labels), **options)
    return bool(pose(read_, options, 0, notes).encodings), "\n".join(notes)


COPIES = {
    "gaps": (KINDS, np.where(GAPS, "", KINDS)),
    "marked gaps": (KINDS, np.where(GAPS, "NA", KINDS)),
    "a class called none": (np.where(MARKS["a"], "none", "sick"),) * 2,
    "unknown in a gap": (KINDS, np.where(GAPS, "unknown", KINDS)),
    "yes or empty": (np.where(MARKS["a"], "yes", "no"), np.where(MARKS["a"], "x", "")),
    "numbered": (KINDS, pd.factorize(KINDS)[0] + 1),
    "one class marked": (KINDS, KINDS == "q"),
    "cents": (PRICES, (100 * PRICES).round()),
    "rounded, with gaps": (PRICES, np.where(GAPS, np.nan, (1.6 * PRICES).round())),
    "logarithm": (PRICES, -np.log(PRICES)),
    "second label": (MARKS, np.where(MARKS["b"], "yes", "no")),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_of_the_label_is_left_out_unless_it_is_named(kind):
    kept, notes = used(*COPIES[kind])
    assert not kept and "a copy of the label (see --features): 'other'" in notes
    kept, notes = used(*COPIES[kind], features="other")
    assert kept and "give the label away: 'other'" in notes


@pytest.mark.parametrize(
    ("label", "other"),
    [
        (PRICES, PRICES * np.exp(0.2 * NOISE[1])),
        (np.where(NOISE[0] > 0, "high", "low"), NOISE[0]),
        (KINDS, np.where(GAPS, "p", KINDS)),
        (MARKS, MARKS["a"] | MARKS["b"]),
    ],
)
def test_a_good_feature_is_no_copy(label, other):
    assert used(label, other)[0]


RARE = np.where(NOISE[0] > 1, "fraud", "ok")
TAGS = DRAW.choice(["a", "a;b", "b;c", "c"], SIZE)
CHANGES = {
    "classes": (KINDS, ["p", "new"]),
    "a rare class": (RARE, ["ok", "new"]),
    "numbered classes": (pd.factorize(KINDS)[0], [0.5, "word"]),
    "amounts": (NOISE[0], [1e9]),
    "skewed amounts": (PRICES, [0, -1]),
    "amounts as text": ([f"{5 + v:.3f}" for v in NOISE[0]], ["1.234,5"]),
    "tags": (TAGS, ["a;new"]),
    "columns of marks": (MARKS, [0]),
}


@pytest.mark.parametrize("task", CHANGES)
def test_nothing_that_is_learned_depends_on_a_test_label(hasty, tmp_path, task):
    label, others = CHANGES[task]
    labels = pd.DataFrame(label if isinstance(label, dict) else {"label": label})

    def learned(labels):
        # A copy on all but the test nodes, so that they could tip that decision too.
        copy = pd.DataFrame(label if isinstance(label, dict) else {"y": label}).iloc[
            :, 0
        ]
        given = network(x=NOISE[0] + NOISE[1], old=copy, split=SPLIT, **labels)
        result = learn(given, list(labels), seeds=2)
        result.save(tmp_path / "out")
        files = [
            (tmp_path / "out" / f"model.{e}").read_bytes()
            for e in ("json", "safetensors")
        ]
        weights = [p.tolist() for p in result.model.parameters()]
        return result.predictions.drop(columns="label"), files, weights

    table, *model = learned(labels)
    for value in others:
        changed = labels.astype(object)
        changed[SPLIT == "test"] = value
        other_table, *other_model = learned(changed)
        assert other_model == model
        assert_frame_equal(other_table, table, check_exact=True)
