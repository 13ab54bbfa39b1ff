"""The built pages, read as files."""

import os
import re
import shutil
import subprocess
import sysconfig
from functools import cache
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

from bookext import whole_book
from bookext.bundle import gather
from bookext.contents import built, in_edition
from bs4 import BeautifulSoup
from contents import ROOT, each_chapter, each_notebook, each_page

import gnnbook


@cache
def parse(file):
    return BeautifulSoup(file.read_text("utf-8"), "html.parser")


@cache
def anchors(file):
    return set(re.findall(r' id="([^"]+)"', file.read_text("utf-8")))


def launch_address(file):
    [button] = parse(file).select("a.btn-launch-button")
    return button["href"]


@each_page
def test_everything_that_a_page_loads_is_in_the_book(site, page):
    file = site / built(page)
    loaded = [tag["src"] for tag in parse(file).select("[src]")]
    loaded += [tag["href"] for tag in parse(file).select("link[href]")]
    assert loaded
    for address in (urlsplit(a) for a in loaded if not a.startswith("data:")):
        assert not address.netloc and (file.parent / address.path).is_file(), address
    if parse(file).select(".math"):
        assert any("mathjax" in address for address in loaded)


def test_style_sheets_load_nothing_from_outside(site):
    for sheet in site.rglob("*.css"):
        outside = r"""(url\(|@import\s*)["']?(https?:)?//"""
        assert not re.search(outside, sheet.read_text("utf-8")), sheet


@each_page
def test_links_within_the_book_lead_somewhere(site, page):
    file = site / built(page)
    for link in parse(file).select("article a[href]"):
        address = urlsplit(link["href"])
        if not address.netloc:
            target = file.parent / address.path if address.path else file
            assert target.is_file(), address
            if address.fragment:
                assert unquote(address.fragment) in anchors(target.resolve()), address


@each_page
def test_no_markup_is_left_in_the_prose(site, page):
    for text in parse(site / built(page)).select_one("article").strings:
        if not text.find_parent(["pre", "code", "dt"]) and not text.find_parent(
            None, "math"
        ):
            assert not re.search(r"\$|\*\*|\\[a-z]{2}|``", text), text


@each_chapter
def test_figures_are_captioned_and_solutions_folded(site, page):
    html = parse(site / built(page))
    assert len(html.select("p.figure-caption")) == len(html.select("article img")) > 0
    folded = html.select("details.solution:not([open]) .tag_solution")
    assert len(folded) == len(html.select(".tag_solution")) > 0
    assert not re.search("# Solution|solution's output", html.article.text)


@each_notebook
def test_the_button_launches_the_pages_own_notebook(site, page):
    expected = f"https://mybinder.org/v2/gh/OWNER/NAME/HEAD?urlpath=lab/tree/{page}"
    assert launch_address(site / built(page)) == f"{expected}.ipynb"


@each_page
def test_a_mistake_is_reported_under_the_pages_own_name(site, page):
    links = parse(site / built(page)).select(".btn-report-button, .extra_footer a")
    assert [f"`{page}." in unquote(link["href"]) for link in links] == [True, True]


def test_a_plain_build_has_no_warning_and_promises_nothing_that_it_lacks(
    site, tmp_path
):
    program = shutil.which("jupyter-book", path=sysconfig.get_path("scripts"))
    copy = tmp_path / "copy"  # away from any git remote
    gather(copy, [], None)
    shutil.copytree(ROOT / "book", copy / "book", dirs_exist_ok=True)
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, copy)
    (copy / "_build/html/_static").mkdir(parents=True)
    (stale := tmp_path / "stale.pdf").write_text("printed from an earlier build")
    whole_book.offer(copy / "_build/html", "en", stale)
    said = subprocess.check_output(
        [program, "build", ".", "-W"],
        cwd=copy,
        env=os.environ | {"GNNBOOK_REPOSITORY": ""},
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert "warning:" not in said.lower()
    pages = copy / "_build/html/book/en"
    assert launch_address(pages / "02-sum.html") == "running.html"
    assert not parse(pages / "02-sum.html").select(".btn-language-switch")
    assert not parse(pages / "02-sum.html").select(
        ".btn-report-button, .extra_footer a"
    )
    assert not list(copy.rglob("*.pdf"))
    assert (copy / "_build/html/_static/whole-book.js").read_text() == ""
    assert "Binder" not in parse(pages / "preface.html").article.text
    assert "Binder" in parse(site / "book/en/preface.html").article.text
    [offer] = parse(pages / "preface.html").select(".btn-download-all-button")
    assert (
        "gnnbook-notebooks/pyproject.toml" in ZipFile(pages / offer["href"]).namelist()
    )


@each_page
def test_the_switch_leads_to_the_same_page_in_the_other_edition(site, page):
    [switch] = parse(site / built(page)).select("a.btn-language-switch")
    twin = in_edition(page, "zh" if "/en/" in page else "en")
    assert ((site / built(page)).parent / switch["href"]).samefile(site / built(twin))


def test_the_reference_covers_the_public_names(site):
    names = [*gnnbook.__all__, *(f"plot.{name}" for name in gnnbook.plot.__all__)]
    html = parse(site / "book/en/api.html")
    assert [name for name in names if not html.find(id=f"gnnbook.{name}")] == []
