"""What readers take away from the site, run where the package is not installed."""

from zipfile import ZipFile

import nbformat
import pytest
from bookext import handouts
from bookext.contents import built
from contents import ROOT
from environments import Bare, alone, shorten

each_edition = pytest.mark.parametrize("edition", ["en", "zh"])


@pytest.fixture
def bare(tmp_path):
    """Runs a notebook in a new environment that has our libraries, but no gnnbook."""
    environment = Bare(tmp_path / "environment")

    def run(path, last_cell, last_line):
        shorten(path, last_cell, last_line)
        done = environment.run(path)
        if done.returncode:
            return done.stderr
        [output] = nbformat.reads(done.stdout, 4).cells[-1].outputs
        return output.text.replace(str(environment.libraries), "NEW").strip()

    return run


WHERE = "import gnnbook; print(gnnbook.__file__)"


@pytest.mark.site
def test_without_an_address_a_notebook_alone_says_what_to_get(bare, tmp_path):
    said = bare(alone("02-sum.ipynb", None, tmp_path), "setup", WHERE)
    assert "gnnbook is not installed. Get the book's zip file" in said


def test_the_zip_file_needs_no_repository(site, bare, tmp_path):
    ZipFile(site / "zh/book/zh/gnnbook-notebooks.zip").extractall(tmp_path)
    path = tmp_path / "gnnbook-notebooks/book/zh/10-papers.ipynb"
    last_line = f"json.loads(Path('../../results.json').read_text()); {WHERE}"
    assert bare(path, "style", last_line) == "NEW/gnnbook/__init__.py"


@pytest.mark.site
def test_a_handout_installs_the_package_and_checks_an_answer(bare, tmp_path):
    handouts.write(folder := tmp_path / "handouts")
    answer = 'solved = check(lambda graph, x: x, "double_loops")'
    said = bare(folder / "book/zh/03-self-loops.ipynb", "code-blank", answer)
    assert said.startswith("还不对。") and said.endswith("但应当是 [16, 12]。")


@each_edition
def test_the_download_button_saves_a_notebook_from_disk(site, tab, edition):
    tab.goto((site / built(f"book/{edition}/02-sum")).as_uri())
    tab.locator(".dropdown-download-buttons > button").click()
    with tab.expect_download() as download:
        tab.locator(".btn-download-source-button").click()
    assert download.value.suggested_filename == "02-sum.ipynb"
    saved = nbformat.read(download.value.path(), 4)
    expected = nbformat.read(ROOT / f"book/{edition}/02-sum.ipynb", 4)
    setup = expected.cells[1]
    setup.source = setup.source.replace('""', '"https://github.com/OWNER/NAME"', 1)
    assert saved == expected


@pytest.mark.parametrize(
    ("page", "name"),
    [("from-nothing", "from_nothing.py"), ("running", "gnnbook-notebooks.zip")],
)
def test_a_link_to_a_file_saves_it_from_disk(site, tab, page, name):
    tab.goto((site / f"book/en/{page}.html").as_uri())
    with tab.expect_download() as download:
        tab.locator("article a[download]").first.click()
    assert download.value.suggested_filename == name
    assert download.value.path().read_bytes() == (site / "book/en" / name).read_bytes()


@each_edition
def test_the_first_screen_says_where_to_start(site, tab, edition):
    tab.goto((site / built(f"book/{edition}/preface")).as_uri())
    box = tab.locator('article a[href="01-graphs.html"]').first.bounding_box()
    assert 0 < box["y"] < tab.viewport_size["height"] / 2
