"""What worked with a release still works. The pinned files never change."""

import json
from pathlib import Path

import pandas as pd
import pytest
import surface
from pandas.testing import assert_frame_equal

import gnnbook
from gnnbook.papers import results

HERE = Path(__file__).parent
EXAMPLES = surface.ROOT / "book" / "examples"

# A deliberate break, as (part of the surface, name): its heading in CHANGELOG.md.
BREAKS = {
    ("flags", "train --model"): "trains on its own data without `--model`",
    ("signatures", "gnnbook.learn"): "trains on its own data without `--model`",
}


@pytest.fixture(params=sorted(HERE.glob("surfaces/*.json")), ids=lambda path: path.stem)
def released(request):
    pinned = json.loads(request.param.read_text("utf-8"))
    for (part, name), heading in BREAKS.items():
        assert heading in (surface.ROOT / "CHANGELOG.md").read_text("utf-8")
        pinned[part].pop(name, None)
    return pinned


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # no score is looked at
        patch.setattr("gnnbook.tables.learning.search._MOST_EPOCHS", 3)
        return surface.outputs(tmp_path_factory.mktemp("outputs"))


def accepts_the_same_calls(then, now):
    """Parameters keep their names, places and defaults, and new ones are optional.
    Private fields are no promise."""
    old, new = (
        dict(text.partition("=")[::2] for text in listed if " _" not in text)
        for listed in (then, now)
    )
    old_places, new_places = (
        [name for name in names if name.startswith("POSITIONAL")]
        for names in (old, new)
    )
    return (
        old_places == new_places[: len(old_places)]
        and all(name in new and old[name] in ("", new[name]) for name in old)
        and all(new[name] or name.startswith("VAR") for name in new.keys() - old)
    )


@pytest.mark.parametrize(
    ("now", "fine"),
    [
        (["POSITIONAL a", "POSITIONAL b=1", "KEYWORD c=2"], True),
        (["POSITIONAL a=0", "POSITIONAL b=1"], True),
        (["POSITIONAL a", "POSITIONAL b=2"], False),
        (["POSITIONAL a", "POSITIONAL c=1"], False),
        (["POSITIONAL a", "POSITIONAL c=0", "POSITIONAL b=1"], False),
        (["POSITIONAL a", "POSITIONAL b=1", "KEYWORD c"], False),
    ],
)
def test_the_comparison_of_signatures(now, fine):
    assert accepts_the_same_calls(["POSITIONAL a", "POSITIONAL b=1"], now) == fine


def test_names_and_signatures(released):
    now = surface.signatures()
    assert released["signatures"].keys() <= now.keys()
    for name, then in released["signatures"].items():
        assert then is None or accepts_the_same_calls(then, now[name]), name


def test_flags(released):
    now = surface.flags()
    for name, then in released["flags"].items():
        assert now[name]["default"] == then["default"], name
        assert now[name]["takes_value"] == then["takes_value"], name
        assert set(then["choices"]) <= set(now[name]["choices"]), name
    required = {name for name, flag in now.items() if flag["required"]}
    commands = {name.split()[0] for name in released["flags"]}
    for name in (name for name in required if name.split()[0] in commands):
        assert released["flags"][name]["required"], name


def test_json_keys_files_and_columns(released, outputs):
    for name, then in released["outputs"].items():
        assert [entry for entry in outputs[name] if entry in then] == then, name


def test_parameters_names_and_random_draws(released):
    now = surface.draws()
    for name, then in released["draws"].items():
        assert list(now[name]) == list(then), name
        for key, numbers in then.items():
            assert now[name][key] == pytest.approx(numbers, abs=2e-5), (name, key)


def test_addresses_of_pages(released):
    assert released["pages"].keys() <= set(surface.pages())


@pytest.mark.parametrize(
    "folder", sorted(HERE.glob("format-*/*/")), ids=lambda path: path.name
)
@pytest.mark.filterwarnings("ignore:.*empty cell")
def test_saved_models_predict_as_they_did(folder):
    expected = pd.read_csv(folder / "expected.csv", dtype={"id": str})
    own = folder / "nodes.csv"
    nodes = own if own.exists() else EXAMPLES / "books.csv"
    predicted = gnnbook.predict(folder, EXAMPLES / "loans.csv", nodes)
    assert_frame_equal(
        predicted[expected.columns][: len(expected)],
        expected,
        check_dtype=False,
        atol=1e-4,
    )


def test_stored_results_open_whole():
    path = HERE / "format-1" / "results.json"
    assert results.read(path) == json.loads(path.read_text("utf-8"))["results"]
