"""From the nodes' columns to features, labels and a split."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
from torch.testing import assert_close

from gnnbook import read
from gnnbook.tables.learning.learn_options import LearnOptions
from gnnbook.tables.learning.problem import pose
from gnnbook.tables.reading.network import contents_of

SIZE = 12
EDGES = pd.DataFrame({"source": ["n00"], "target": ["n01"]})


def posed(columns, reading=None, **options):
    """Short columns repeat, and the label is "a", "b", ... unless it is given."""
    columns = {"id": [f"n{n:02}" for n in range(SIZE)], "label": "ab", **columns}
    table = {name: [v[n % len(v)] for n in range(SIZE)] for name, v in columns.items()}
    notes = []
    network = read(EDGES, pd.DataFrame(table), **reading or {})
    return pose(contents_of(network), LearnOptions(**options), 0, notes), "\n".join(
        notes
    )


@pytest.mark.parametrize(
    ("cells", "rows"),
    [
        (["10", "10", "30", "30"], [[-1], [-1], [1], [1]]),
        (["1.000,5", "1.000,5", "3,5", "3,5"], [[1], [1], [-1], [-1]]),
        (["1e300", "1e300", "3e300", "3e300"], [[-1], [-1], [1], [1]]),
        (["10", "", "30", "NA"], [[-1, 0], [0, 1], [1, 0], [0, 1]]),
        (["7"], [[0]]),
        (["1", "0", "0"], [[1], [0], [0]]),
        (["red", "", "blue"], [[0, 1], [0, 0], [1, 0]]),
        (["red", "Red.", "ｂlue"], [[0, 1], [0, 1], [1, 0]]),
        (["010", "020", "020"], [[1, 0], [0, 1], [0, 1]]),
        (["0,1,4", "0,1,4", "1,0,2", "1,0,2"], [[0, 1, 1], [0, 1, 1], [1, 0, -1]]),
        (["[0.5 1]", "[0.5 1]", "[1.5 0]", "[1.5 0]"], [[-1, 1], [-1, 1], [1, 0]]),
        (["jazz; folk", "jazz", "folk"], [[1, 1], [0, 1], [1, 0]]),
        (["3 17 40", "17", "3 40"], [[1, 1, 1], [0, 1, 0], [1, 0, 1]]),
    ],
    ids=str,
)
def test_each_kind_of_column(cells, rows):
    problem, _ = posed({"value": cells})
    assert_close(problem.x.to_dense()[: len(rows)], torch.tensor(rows).float())


def test_ids_names_and_labels_are_never_features():
    columns = {
        "name": ["Ann", "Bo", "Ann"],
        "email": [f"{n}@a" for n in range(SIZE)],
        "user_id": [100 + 7 * n for n in range(SIZE)],
        "position": range(SIZE),
        "copy": "ab",
        "split": ["train"] * 4 + ["val", "test"],
    }
    problem, notes = posed(columns)
    assert problem.x.is_sparse and torch.equal(problem.x.to_dense(), torch.eye(SIZE))
    assert "'name', 'email', 'user_id', 'position'" in notes and "X = I" in notes
    for column in ("id", "label", "split"):
        with pytest.raises(ValueError, match=f"cannot include '{column}'"):
            posed(columns, features=column, label="label", split="split")


def test_the_reason_for_leaving_a_column_out_is_named():
    columns = {
        "joined": [f"2020-01-{n + 10}" for n in range(SIZE)],
        "zip": [f"{9990 + n:05}" for n in range(SIZE)],
        "amount": ["05", *(str(30 * n) for n in range(1, SIZE))],
    }
    problem, notes = posed(columns)
    assert "as dates: 'joined'" in notes and "as in '09990': 'zip'" in notes
    assert [(e["column"], e["kind"]) for e in problem.encodings] == [
        ("amount", "number")
    ]


def test_a_wide_packed_column_is_refused_before_it_is_built(monkeypatch):
    monkeypatch.setattr("gnnbook.tables.learning.features.MOST_VALUES", 30)
    monkeypatch.setattr("gnnbook.tables.learning.features._standardized", None)
    with pytest.raises(ValueError, match="36 values, but the limit is 30"):
        posed({"v": ["0.5,1,2", "1,0.5,3"]})


def test_lists_of_labels_without_a_header_are_no_features(file):
    network = read(file("1 2\n2 3\n3 4\n"), file("1 7\n2 7 8\n3 8\n4 8 9\n", "n.txt"))
    with pytest.raises(ValueError, match="some rows list several labels"):
        pose(contents_of(network), LearnOptions(), 0, [])


def test_the_user_picks_the_columns():
    columns = {"p": [1, 2, 4], "q": [5, 6, 7]}

    def used(**options):
        return [
            (e["column"], e["kind"]) for e in posed(columns, **options)[0].encodings
        ]

    assert used(features="q") == used(exclude=["p"]) == [("q", "number")]
    assert used(categorical="p,q") == [("p", "category"), ("q", "category")]
    assert used(features="none") == []


@pytest.mark.parametrize(
    ("cells", "task", "classes"),
    [
        (["NA", "EU", ""], "classification", ["EU", "NA"]),
        (["10", "2.0", "2", "NA"], "classification", ["2", "10"]),
        (["none", "1", "2", "3"], "classification", ["1", "2", "3", "none"]),
        (["a", "b", "\\N"], "classification", ["a", "b"]),
        ([True, False], "classification", [False, True]),
        (["Arts, Media", "Law"], "classification", ["Arts, Media", "Law"]),
        (["a;b", "b", "a|c"], "multilabel", ["a", "b", "c"]),
        (["1;2", "2", "1", "3", "4", "2;3"], "multilabel", ["1", "2", "3", "4"]),
        (
            [f"0{n}" for n in (1, 1, 3, 4, 5, 6, 7, 9)],
            "classification",
            [f"0{n}" for n in (1, 3, 4, 5, 6, 7, 9)],
        ),
        (["0.5", "2"], "regression", None),
        (range(20, 20 + SIZE), "regression", None),
    ],
    ids=str,
)
def test_the_kind_of_label_is_guessed(cells, task, classes):
    target = posed({"label": cells})[0].target
    assert (target["task"], target.get("classes")) == (task, classes)


def test_several_columns_of_marks():
    problem, _ = posed({"p": ["1", "0", ""], "q": ["yes", "YES", ""]}, label="p,q")
    assert problem.y[:2].tolist() == [[1, 1], [0, 1]]
    assert list(problem.shown_labels[:3]) == ["p;q", "q", None]


def test_a_mark_for_unknown_is_pointed_out_and_can_be_set():
    columns = {"label": [0, 1, -1]}
    assert "--missing=-1" in posed(columns)[1]
    problem, _ = posed(columns, {"missing": "-1"})
    assert problem.target["classes"] == [0, 1] and set(problem.parts[2::3]) == {""}


def test_only_training_labels_set_the_scale_of_a_regression():
    problem, _ = posed(
        {"label": [1.5, 3.5, 100, 200], "split": ["train"] * 2 + ["val", "test"]}
    )
    assert problem.y[:4, 0].tolist() == [-1, 1, 97.5, 197.5]


def test_a_random_split_is_even_and_keeps_lone_classes_for_training():
    problem, _ = posed({"label": "aaaaabbbbbcd"})
    found = Counter(zip(problem.shown_labels, problem.parts, strict=True))
    assert [found[c, "train"] for c in "abcd"] == [3, 3, 1, 1]
    assert all(found[c, part] == 1 for c in "ab" for part in ("val", "test"))
    assert sorted(torch.cat(list(problem.rows.values())).tolist()) == list(range(SIZE))


def test_masks_are_a_split_and_no_features():
    masks = {
        "is_train": ["yes", "yes", "no", "no"],
        "valid_mask": "0010",
        "test_mask": "0001",
    }
    problem, _ = posed(masks)
    assert list(problem.parts[:4]) == ["train", "train", "val", "test"]
    assert not problem.encodings


def test_a_lone_mask_leaves_the_rest_to_be_split():
    problem, _ = posed({"is_test": "000001"})
    assert list(np.flatnonzero(problem.parts == "test")) == [5, 11]
    assert Counter(problem.parts) == {"train": 8, "val": 2, "test": 2}


def test_a_given_split_is_honoured_and_completed():
    given = ["Train", "train", "TEST", "", "训练", "train"]
    problem, notes = posed({"fold": given})
    assert list(np.flatnonzero(problem.parts == "test")) == [2, 8]
    assert set(problem.parts[[3, 9]]) == {""} and "val drawn from train" in notes


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (
            {"age": [*"12345678", "old"]},
            {},
            "row 8, column 'age': 'old' is not a finite",
        ),
        (
            {"v": ["1,2,3"] * 11 + ["1,2"]},
            {},
            "row 11, column 'v': .* 3 finite numbers",
        ),
        ({"label": [""]}, {"label": "label"}, "holds no label"),
        ({"label": ["a", ""]}, {}, "only the label 'a'"),
        ({"label": "abcdefghijkl"}, {}, "no column has labels"),
        ({"label": "abcdefghijkl"}, {"label": "label"}, "Classes must repeat"),
        ({"class": "aab", "category": "abb"}, {"exclude": "label"}, "which column"),
        ({"split": ["train", "tset"]}, {}, "row 1, column 'split': 'tset' is not"),
        ({"p": "01", "q": "12"}, {"label": "p,q"}, "column 'q': '2' is neither"),
        ({}, {"task": "regression"}, "'a' is not a finite number"),
        ({}, {"val": 0.5, "test": 0.5}, "add up to less than 1"),
    ],
)
def test_errors_name_the_place_and_the_cause(columns, options, message):
    with pytest.raises(ValueError, match=message):
        posed(columns, **options)


INCOMES, LISTS = ["800", "2.100", "4.300"], ["38,40", "39,41", "40,40"]


@pytest.mark.parametrize(
    ("separator", "columns", "flag", "expected"),
    [
        (";", [["52.5200"], ["1,100", "1,300"]], None, [52.52, 1.2]),
        (",", [["0,05"], ["800", "2,100", "4,300"]], None, [0.05, 2400]),
        (",", [["1,20,000", "3,20,000"]], None, [220000]),
        (";", [["1.5", "1.125"], INCOMES], "comma", [1.3125, 2400]),
        (",", [["€ 1.250", "€ 2.250"]], "comma", [1750]),
        (",", [LISTS, ["800", "2,100", "4,300"]], "point", [39, 121 / 3, 2400]),
        (",", [["0,0", "1,3", "2,0"]], "point", [1, 1]),
        (",", [LISTS], "comma", [(38.4 + 39.41 + 40.4) / 3]),
        (",", [["1,2", "2,3", "1", "1,3"]], "point", ["1", "2", "3"]),
    ],
)
def test_each_column_is_read_by_its_own_evidence(
    file, separator, columns, flag, expected
):
    """The means, or the tags. Where a flag is needed, the reader must ask for it."""
    table = {f"c{n}": cells * (SIZE // len(cells)) for n, cells in enumerate(columns)}
    table = pd.DataFrame({"id": [f"n{n:02}" for n in range(SIZE)], **table})
    table["label"] = [*"aaaaaabbbbbb"]
    path = file(table.to_csv(index=False, sep=separator), "nodes.csv")

    def encodings(mark):
        network = read(EDGES, path, nodes_decimal=mark)
        return pose(contents_of(network), LearnOptions(), 0, []).encodings

    if flag:
        with pytest.raises(ValueError, match=f"(?s)It starts.*--nodes-decimal {flag}"):
            encodings(None)
    found = [v for e in encodings(flag) for v in e.get("fill") or e["values"]]
    assert found == pytest.approx(expected)
