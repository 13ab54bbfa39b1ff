"""A saved model reads later files as it read the first, and guesses nothing again."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import offered, succeeds
from pandas.testing import assert_frame_equal

from gnnbook import learn, predict, read
from gnnbook.tables.learning.learn_options import LearnOptions
from gnnbook.tables.learning.problem import pose
from gnnbook.tables.reading.network import contents_of

pytestmark = pytest.mark.usefixtures("hasty")

SIZE = 40
IDS = [f"n{n}" for n in range(SIZE)]
RING = pd.DataFrame({"citing": IDS, "cited": np.roll(IDS, -1)})
SHARES = np.random.default_rng(0).integers(100, size=SIZE)
NODES = pd.DataFrame({"id": IDS, "share": SHARES, "label": np.roll(SHARES, 1) > 50})
RELEASED = Path(__file__).parents[2] / "released"


@pytest.fixture
def saved(tmp_path):
    """Train and save. Gives the folder, and what `predict` should repeat."""

    def train(edges, nodes, **reading):
        result = learn(read(edges, nodes, **reading), model="linear", seeds=1)
        result.save(tmp_path / "out")
        return tmp_path / "out", result.predictions.drop(columns=["label", "split"])

    return train


@pytest.mark.parametrize("flags", [{}, {"source": 1, "target": 2}])
def test_the_ends_are_found_by_their_names(saved, flags):
    folder, expected = saved(RING, NODES, directed=True, **flags)
    assert json.loads((folder / "model.json").read_text())["format"] == 3
    for later in (RING.iloc[:, ::-1], RING.set_axis(["from", "to"], axis=1)):
        assert_frame_equal(predict(folder, later, NODES), expected)
    turned = predict(folder, RING.iloc[:, ::-1], NODES, source=None, target=None)
    assert not turned.equals(expected)


@pytest.mark.parametrize(
    ("edges", "nodes"),
    [
        ({"citing": "new_id", "cited": "old_id"}, {}),
        ({"weight": "times"}, {}),
        ({}, {"id": "paper"}),
    ],
)
def test_a_column_that_is_gone_is_asked_for(saved, file, edges, nodes):
    weighted = RING.assign(weight=SHARES + 1)
    folder, _ = saved(weighted, NODES, directed=True)

    def command(edges, nodes):
        first = file(weighted.rename(columns=edges).to_csv(index=False))
        second = file(NODES.rename(columns=nodes).to_csv(index=False), "nodes.csv")
        return "predict", folder, "--edges", first, "--nodes", second

    expected, renamed = succeeds(*command({}, {})), command(edges, nodes)
    assert succeeds(*renamed, *offered(*renamed)[0]) == expected


def test_positions_are_not_taken_for_names(saved, file):
    path = file(RING.assign(note="x").to_csv(index=False, header=False))
    folder, _ = saved(path, NODES)
    with pytest.raises(ValueError, match="lacks the model's ends"):
        predict(folder, pd.read_csv(path, header=None), NODES)


def test_a_node_that_is_named_like_a_missing_label_stays(saved):
    ring = pd.DataFrame({"from": range(SIZE), "to": np.roll(range(SIZE), 1)})
    nodes = pd.DataFrame({"id": range(SIZE), "label": SHARES % 3})
    folder, expected = saved(ring, nodes, missing=0)
    assert_frame_equal(predict(folder, ring), expected)


def test_new_columns_get_no_role(saved):
    folder, expected = saved(RING, NODES.rename(columns={"id": "paper"}))
    nodes = NODES.rename(columns={"id": "paper"}).assign(id=IDS[::-1])
    assert_frame_equal(predict(folder, RING.assign(weight=SHARES), nodes), expected)


def test_a_percentage_is_the_same_in_text_and_in_a_workbook(saved, file, tmp_path):
    NODES.assign(share=SHARES / 100).to_excel(tmp_path / "nodes.xlsx", index=False)
    folder, expected = saved(RING, tmp_path / "nodes.xlsx")
    text = NODES.assign(share=[f"{n}%" for n in SHARES]).to_csv(index=False)
    assert_frame_equal(predict(folder, RING, file(text, "nodes.csv")), expected)
    with pytest.warns(UserWarning, match="'share' are far from training's"):
        predict(folder, RING, NODES)


def test_format_2_still_reads_a_percentage_as_it_was_trained():
    folder = RELEASED / "format-2" / "log-scale"
    nodes = pd.read_csv(folder / "nodes.csv", dtype=str).dropna(subset="size")
    edges = pd.DataFrame({"from": nodes["id"], "to": np.roll(nodes["id"], 1), "w": 2})
    marked = nodes.assign(size=nodes["size"] + "%")
    assert_frame_equal(predict(folder, edges, marked), predict(folder, edges, nodes))


def test_each_columns_decimal_mark_is_kept(saved, file, tmp_path):
    thousands = [f"{1 + n % 9}.{100 + n}" for n in SHARES]
    nodes = NODES.assign(share=["1.234.567", *thousands[1:]], rate=1 + SHARES / 1000)
    nodes.loc[0, "rate"] = 0.5
    folder, expected = saved(RING, file(nodes.to_csv(index=False), "nodes.csv"))
    later = nodes.assign(share=thousands, rate=[f"1.{n:03}" for n in SHARES])
    typed = later.assign(share=later["share"].str.replace(".", "").astype(int))
    typed.astype({"rate": float}).to_excel(tmp_path / "nodes.xlsx", index=False)
    for path in (file(later.to_csv(index=False), "nodes.csv"), tmp_path / "nodes.xlsx"):
        same = ~expected["id"].isin(["n39", "n0", "n1"])  # the first row has changed
        assert_frame_equal(predict(folder, RING, path)[same], expected[same])


def test_a_saved_mark_is_not_forced_on_another_kind_of_file(saved, file):
    weighted = RING.assign(weight=1.001 + SHARES / 100)

    def written(**how):
        return file(weighted.to_csv(index=False, float_format="%.3f", **how))

    folder, expected = saved(written(), NODES)
    later = written(sep=";", decimal=",")
    with pytest.raises(ValueError, match="--edges-decimal comma"):
        predict(folder, later, NODES)
    assert_frame_equal(predict(folder, later, NODES, edges_decimal="comma"), expected)


def test_a_workbooks_numbers_need_no_decimal_mark(tmp_path):
    NODES.assign(share=1.125).to_excel(tmp_path / "nodes.xlsx", index=False)
    network = read(RING, tmp_path / "nodes.xlsx", nodes_decimal="comma")
    assert pose(contents_of(network), LearnOptions(), 0, []).encodings[0]["fill"] == [
        1.125
    ]


def test_swapped_columns_without_a_header_get_a_warning(saved, file):
    def written(order):
        nodes = NODES.assign(size=500 + SHARES[::-1])[["id", *order, "label"]]
        return file(nodes.to_csv(index=False, header=False), "nodes.csv")

    folder, _ = saved(RING, written(["share", "size"]))
    with pytest.warns(UserWarning, match="'2', '3' are far from training's"):
        predict(folder, RING, written(["size", "share"]))


def test_ids_that_are_floats_are_written_as_given(saved, file):
    ids = 1e7 + np.arange(SIZE)
    edges = pd.DataFrame({"source": ids, "target": np.roll(ids, 1)})
    nodes = NODES.assign(id=ids, label=123456789 + 1.0 * np.roll(SHARES, 1))
    folder, _ = saved(edges, nodes)
    written = pd.read_csv(folder / "predictions.csv", dtype=str)
    for name in ("id", "label"):
        assert written[name].tolist() == [f"{value:.0f}" for value in nodes[name]]


SHAPES = {  # the lines above a table, and the header flag that it needs
    "bare": (None, 0),
    "plain": ("", 1),
    "titled": ("Exported,today\n\n", 3),
    "retitled": ("A survey\nof papers\nand their\ncitations\n", 5),
}


def shaped(frame, shape):
    above = SHAPES[shape][0]
    return (above or "") + frame.to_csv(index=False, header=above is not None)


@pytest.mark.parametrize("then", ["bare", "plain", "titled"])
@pytest.mark.parametrize("now", ["bare", "plain", "retitled"])
def test_a_header_flag_is_not_forced_on_edges_of_another_shape(saved, file, then, now):
    path = file(shaped(RING, then))
    folder, expected = saved(path, NODES, edges_header=SHAPES[then][1])
    assert_frame_equal(predict(folder, file(shaped(RING, now)), NODES), expected)


@pytest.mark.parametrize("now", ["plain", "retitled"])
def test_a_header_flag_is_not_forced_on_nodes_of_another_shape(saved, file, now):
    path = file(shaped(NODES, "titled"), "nodes.csv")
    folder, expected = saved(RING, path, nodes_header=3)
    later = file(shaped(NODES, now), "nodes.csv")
    assert_frame_equal(predict(folder, RING, later), expected)


def test_a_header_flag_holds_while_its_row_is_there(saved, file):
    folder, expected = saved(file(shaped(RING, "titled")), NODES, edges_header=3)
    later = file(shaped(RING[::-1].assign(note="x"), "titled"))
    assert_frame_equal(predict(folder, later, NODES), expected)

    # Without the flag, these two nodes would be taken for a header.
    edges = pd.concat([pd.DataFrame([["from", "to"]], columns=RING.columns), RING])
    folder, expected = saved(file(shaped(edges, "bare")), NODES, edges_header=0)
    with pytest.warns(UserWarning, match="empty"):
        found = predict(folder, file(shaped(edges, "bare")), NODES)
    assert_frame_equal(found, expected)


def test_a_header_flag_that_is_passed_again_is_obeyed(saved, file):
    folder, _ = saved(file(shaped(RING, "titled")), NODES, edges_header=3)
    with pytest.warns(UserWarning, match="empty"):
        found = predict(folder, file(shaped(RING, "plain")), NODES, edges_header=0)
    assert set(found["id"]) == {*IDS, "citing", "cited"}
