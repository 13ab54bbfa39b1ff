"""Chapters run to their end after the changes that they invite."""

import re

import nbformat
import pytest
from contents import ROOT
from nbclient import NotebookClient

from gnnbook.teaching.claims import STRICT

# Patterns in the unfolded cells, what they become, and a sentence that then fails.
TRIALS = {
    "06-gcn": (
        {
            "hidden=16": "hidden=5",
            "16, 16, 16": "4, 2",
            r"seed\(0\)": "seed(1)",
            r"range\(200\)": "range(20)",
        },
        "it is more than nine times in ten",
    ),
    "07-semi-supervised": (
        {
            "= 200, 0.01": "= 100, 0.01",
            r"\(34, 16, 4": "(34, 8, 4",
            r"\[16, 2\]": "[8, 3]",
            "seed=0, on_epoch": "seed=1, epochs=100, on_epoch",
            "data, seed=seed": "data, seed=seed, patience=20",
            r"range\(20\)": "range(2)",
            r"range\(10\)": "range(3)",
        },
        "number of epochs, learning rate and weight decay are also its defaults",
    ),
    "09-multi-head": (
        {
            '"epochs": 200': '"epochs": 10',
            "epochs=100": "epochs=5",
            r"GAT\(32, 8, 3, heads=8": "GAT(32, 4, 3, heads=2",
            r"range\(10\)": "range(3)",
        },
        "That fits what we see",
    ),
}


@pytest.mark.parametrize("name", TRIALS)
def test_other_seeds_widths_and_epochs(name, monkeypatch):
    changes, sentence = TRIALS[name]
    notebook = nbformat.read(ROOT / f"book/en/{name}.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    shown = [cell for cell in code if "jupyter" not in cell.metadata]
    for pattern, replacement in changes.items():
        assert any(re.search(pattern, cell.source) for cell in shown), pattern
        for cell in shown:
            cell.source = re.sub(pattern, replacement, cell.source)
    # After Run All, a reader goes back to a cell that builds on the one before.
    [again] = [cell.source for cell in shown if cell.id == "package"]
    notebook.cells.append(nbformat.v4.new_code_cell(again))

    monkeypatch.delenv(STRICT)
    NotebookClient(notebook).execute(cwd=ROOT / "book/en")
    lines = [
        line
        for cell in code
        if "remove-cell" in cell.metadata.get("tags", [])
        for output in cell.outputs
        for line in (output.get("text") or output.data["text/plain"]).splitlines()
    ]
    assert all(line.startswith("This run ") for line in lines)
    assert any(sentence in line for line in lines)
