"""Without data, what needs it is skipped with a reason, unless skips are forbidden."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PYTEST = [
    sys.executable,
    "-m",
    "pytest",
    "-p",
    "no:cacheprovider",
    "--assert=plain",
    "--tb=line",
]
NEED_DATA = ["tests/cli/test_commands.py::test_the_published_figure_stands_beside_ours"]
NEED_DATA += ["book/en/10-papers.ipynb"]


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--no-skips"], 1)])
def test_missing_data(options, status, tmp_path):
    # Only HTTP is spoken, so this mirror fails at once, and without a connection.
    nowhere = {"GNNBOOK_DATA": str(tmp_path), "GNNBOOK_MIRROR": tmp_path.as_uri()}
    result = subprocess.run(
        [*PYTEST, *options, *NEED_DATA],
        cwd=Path(__file__).parents[2],
        env=os.environ | nowhere,
        capture_output=True,
        text=True,
    )
    assert result.returncode == status
    assert "Cannot load cora" in result.stdout and "passed" not in result.stdout
