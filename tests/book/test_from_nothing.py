"""The script that the page "from nothing" offers, as a reader would get and run it."""

import ast
import re

import pytest
from bookext import script
from bookext.contents import EDITIONS, ROOT, built
from bs4 import BeautifulSoup
from processes import python

PUBLISHED = {"GCN": 81.5, "GAT": 83.0}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / script.NAME
    path.write_text(script.extract(), "utf-8")
    return path


def test_it_is_short_without_being_squeezed(file):
    assert len(file.read_text("utf-8").splitlines()) <= 150
    ruff = ["--no-cache", "--config", ROOT / "pyproject.toml", file]
    python("-m", "ruff", "format", "--check", *ruff)
    python("-m", "ruff", "check", "--extend-ignore", "ANN,I", *ruff)


def test_it_takes_nothing_from_the_package_but_cora():
    imports = [
        ast.unparse(node)
        for node in ast.walk(ast.parse(script.extract()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    plain = r"(from|import) (torch|collections|copy)\b"
    others = [line for line in imports if not re.match(plain, line)]
    assert others == ["from gnnbook import cora"]


def test_the_pages_command_prints_it_with_python_alone():
    command = "book/_ext/bookext/script.py"
    assert f"python {command}" in script.NOTEBOOK.read_text("utf-8")
    assert python("-S", command, cwd=ROOT).stdout == script.extract()


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_built_page_offers_it(site, edition):
    page = site / built(f"book/{edition}/from-nothing")
    html = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    [address] = {link["href"] for link in html.select("article a[download]")}
    assert (page.parent / address).read_text("utf-8") == script.extract()


@pytest.mark.site
@pytest.mark.needs_data("cora")
def test_it_reaches_the_published_accuracies(file):
    result = python(file.name, cwd=file.parent)
    printed = re.findall(r"(?m)^(\w+): (\d+\.\d)%", result.stdout)
    means = {name: float(mean) for name, mean in printed}
    assert means == pytest.approx(PUBLISHED, abs=1)
    assert result.stderr == ""
