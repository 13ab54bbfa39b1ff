"""Written tables hold no formula, and a failed write changes nothing."""

import csv
import os
from pathlib import Path

import pandas as pd
import pytest
from processes import python

from gnnbook.tables import output


def test_no_cell_or_header_is_a_formula(tmp_path):
    names = ["=1+1", "+a", "-a", "@a", " =a", "-3", "007", "张三"]
    output.write_table(pd.DataFrame({"=id": names, "v": -0.5}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
    assert header == ["'=id", "v"]
    assert rows == [["'" * (n < 5) + name, "-0.5"] for n, name in enumerate(names)]


def test_only_a_table_of_the_same_kind_is_replaced(file):
    path = file("id,label\n1,x\n")
    with pytest.raises(ValueError, match="left as it is"):
        output.write_table(pd.DataFrame({"id": [1], "prediction": [2]}), path)
    assert path.read_text() == "id,label\n1,x\n"
    path.unlink()
    for prediction in "xy":
        output.write_table(pd.DataFrame({"id": [2], "prediction": [prediction]}), path)
    assert path.read_text("utf-8-sig") == "id,prediction\n2,y\n"
    path.write_text("id,prediction,my notes\n2,y,check\n", "utf-8-sig")
    with pytest.raises(ValueError, match="left as it is"):
        output.write_table(pd.DataFrame({"id": [2], "prediction": ["z"]}), path)


@pytest.mark.parametrize("moment", ["filling", "renaming"])
def test_an_interruption_leaves_the_old_folder(tmp_path, monkeypatch, moment):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "old").touch()
    rename = Path.replace

    def failing(path, target):
        if (path / "new").exists():
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(KeyboardInterrupt), output.replacing(tmp_path / "out") as draft:
        draft.mkdir()
        (draft / "new").touch()
        if moment == "filling":
            raise KeyboardInterrupt
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "old"]


def test_ids_and_labels_keep_all_their_digits():
    frame = pd.DataFrame({"id": [1e7, 1e7 + 1], "label": [123456789.0, 0.123456789]})
    assert (
        output.csv_text(frame) == "id,label\n10000000,123456789\n10000001,0.123456789\n"
    )


def test_what_was_private_stays_private(tmp_path):
    folder = tmp_path / "out"
    for _ in range(2):
        with output.replacing(folder) as draft:
            assert draft.parent.stat().st_mode & 0o077 == 0
            draft.mkdir()
            (draft / "t.csv").touch()
        modes = [path.stat().st_mode & 0o777 for path in (folder, folder / "t.csv")]
        folder.chmod(0o700)
        (folder / "t.csv").chmod(0o600)
    assert modes == [0o700, 0o600]
    output.write_table(pd.DataFrame({"id": [1]}), folder / "t.csv")
    assert (folder / "t.csv").stat().st_mode & 0o777 == 0o600


def test_the_next_save_clears_the_draft_of_one_that_was_killed(tmp_path):
    code = f"""if True:
        import os, pathlib
        from gnnbook.backend.drafts import replacing
        with replacing(pathlib.Path({str(tmp_path / "t.csv")!r})) as draft:
            draft.touch()
            os._exit(0)"""
    python("-c", code)
    output.write_table(pd.DataFrame({"id": [1]}), tmp_path / "other.csv")
    assert len(list(tmp_path.iterdir())) == 2
    output.write_table(pd.DataFrame({"id": [1]}), tmp_path / "t.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other.csv", "t.csv"]


def test_a_mount_point_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == tmp_path.resolve())
    with pytest.raises(ValueError, match="mount point"):
        output.require_own_folder(tmp_path, set(), False)
    output.require_own_folder(tmp_path / "inside", set(), False)


def test_a_draft_that_another_writer_cleared_is_an_error(tmp_path):
    with (
        pytest.raises(OSError, match="another program"),
        output.replacing(tmp_path / "t"),
    ):
        output.write_table(pd.DataFrame({"id": [1]}), tmp_path / "t")


def test_a_read_only_folder_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    with pytest.raises(ValueError, match="read-only"):
        output.require_own_folder(tmp_path, set(), False)
