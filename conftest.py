"""What tests and notebooks share: quiet output, and skips where data cannot be had."""

import os
import re
from collections.abc import Generator
from functools import cache
from pathlib import Path

import pytest

os.environ["TQDM_DISABLE"] = "1"  # a slow machine would show progress bars
os.environ["GNNBOOK_STRICT"] = "1"  # a chapter's failed claim is an error

DOWNLOADED = ("cora", "citeseer", "wisconsin", "mutag", "minesweeper")
DOWNLOADED += ("lipophilicity", "king_county", "lastfm", "twitch")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--no-skips", action="store_true", help="count a skip as failed")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "needs_data(*names): downloads these data sets")
    config.addinivalue_line("markers", "site: tries the site, or what it offers")
    config.addinivalue_line("markers", "search: trains many designs on users' tables")
    # The first import on a machine builds a font cache, and says so on stderr.
    import matplotlib.font_manager  # noqa: F401


def pytest_itemcollected(item: pytest.Item) -> None:
    fixtures = set(getattr(item, "fixturenames", ()))
    if {"site", "lab", "browser"} & fixtures:
        item.add_marker("site")
    if "small_search" in fixtures and "hasty" not in fixtures:
        item.add_marker("search")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    names = [name for mark in item.iter_markers("needs_data") for name in mark.args]
    for name in names + _loaded_by_notebook(item.path):
        if reason := _why_unavailable(name):
            pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"A skip counts as a failure here: {report.longrepr}"
    return report


@cache
def _loaded_by_notebook(path: Path) -> list[str]:
    text = path.read_text("utf-8") if path.suffix == ".ipynb" else ""
    return [name for name in DOWNLOADED if re.search(rf"\b{name}\(", text)]


@cache
def _why_unavailable(name: str) -> str | None:
    from gnnbook.datasets.download import read_files

    try:
        read_files(name)
    except OSError as error:
        cause = str(error).partition("\n")[0]
        return f"{cause} Set GNNBOOK_DATA or GNNBOOK_MIRROR to run this."
    return None
