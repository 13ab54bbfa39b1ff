"""The workflow's parallel jobs add up to `.ci/run`."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]


def test_every_part_is_a_job_and_runs_by_default():
    script = (ROOT / ".ci/run").read_text()
    jobs = yaml.safe_load((ROOT / ".github/workflows/book.yml").read_text())["jobs"]
    parts = re.findall(r"(?m)^    (\w+)\) .*make ", script)
    assert re.search(r"set -- (.*)", script)[1].split() == parts
    assert jobs["check"]["strategy"]["matrix"]["part"] == parts
    assert jobs["publish"]["needs"] == "check"
