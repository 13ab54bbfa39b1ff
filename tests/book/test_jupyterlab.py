"""The notebooks in a real JupyterLab, started as `make lab` starts it."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from urllib.parse import quote, unquote

import nbformat
import pytest
from bookext import bundle
from bookext.contents import EDITIONS
from contents import PAGES, ROOT
from myst_parser.mdit_to_docutils.base import default_slugify
from playwright.sync_api import expect

from gnnbook.teaching.claims import STRICT

PATIENCE = 120_000  # milliseconds, for a busy machine
APART = [
    *["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"],
    # Nothing may ask the internet for news or extensions.
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    copy, home = tmp_path_factory.mktemp("copy"), tmp_path_factory.mktemp("home")
    bundle.gather(copy, EDITIONS, None)
    recipe = (ROOT / "Makefile").read_text().replace("\\\n", "")
    arguments = shlex.split(re.search(r"jupyter lab (.*)", recipe)[1])
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *arguments, *APART],
        cwd=copy,
        env=os.environ | dict.fromkeys(folders, str(home)) | {STRICT: ""},
    ) as process:
        while not list(home.glob("jpserver-*-open.html")):
            assert process.poll() is None
            time.sleep(0.2)
        [info] = home.glob("jpserver-*.json")
        yield json.loads(info.read_text())
        process.terminate()


@pytest.fixture
def lab(browser, server):
    """Opens a notebook."""
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    page.set_default_timeout(PATIENCE)
    page.route(re.compile(r"https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())

    def open_notebook(name):
        page.goto(f"{server['url']}lab/tree/{name}?reset&token={server['token']}")
        page.locator(".jp-Notebook:visible h1").wait_for()
        last = len(nbformat.read(ROOT / "book" / name, 4).cells) - 1
        cells = page.locator(".jp-Notebook:visible .jp-Cell")  # they arrive one by one
        cells.nth(last).wait_for(state="attached")
        page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for()
        return page

    yield open_notebook
    page.close()


def scroll_through(page):
    """All the text that shows on the way down. Cells out of sight are not drawn."""
    return page.locator(".jp-Notebook:visible .jp-WindowedPanel-outer").evaluate(
        """async (pane) => {
            let seen = "";
            for (let top = 0; top < pane.scrollHeight; top += 500) {
                pane.scrollTop = top;
                await new Promise((done) => setTimeout(done, 80));
                seen += pane.innerText;
            }
            return seen;
        }"""
    )


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    for status in ("busy", "idle"):
        page.locator(f'[class*=ExecutionIndicator][data-status="{status}"]').wait_for()


def test_nothing_of_a_solution_shows_before_or_after_run_all(lab):
    cells = nbformat.read(ROOT / "book/en/02-sum.ipynb", 4).cells
    solutions = [cell for cell in cells if cell.source.startswith("# Solution")]
    secrets = [cell.source.splitlines()[1] for cell in solutions[:2]]
    secrets += [c.outputs[0].data["text/plain"].split("\n")[0] for c in solutions]
    secrets += ["randperm(34)\n    strangers", "no better than a coin"]

    page = lab("en/02-sum.ipynb")
    before = scroll_through(page)
    run_all(page)
    for seen in (before, scroll_through(page)):
        assert "Strangers for friends" in seen and "The solution's output" in seen
        assert [secret for secret in secrets if secret in seen] == []

    page.get_by_text("The solution's output").last.click()
    expect(page.get_by_text("strangers' answers: 48% right")).to_be_visible()


def type_after(page, words, *keys):
    """Type at the end of the line of code that has these words."""
    pane = page.locator(".jp-Notebook:visible .jp-WindowedPanel-outer")
    line = pane.locator(".jp-CodeCell .cm-line:visible", has_text=words)
    for top in range(0, 50_000, 500):
        pane.evaluate("(pane, top) => { pane.scrollTop = top }", top)
        page.wait_for_timeout(80)
        if line.count():
            break
    line.first.click()
    page.keyboard.press("End")
    for key in keys:
        (page.keyboard.press if key.istitle() else page.keyboard.insert_text)(key)


def test_another_seed_costs_a_line_and_the_notebook_runs_on(lab):
    page = lab("en/07-semi-supervised.ipynb")
    rest = ", on_epoch=remember)"
    type_after(page, f"seed=0{rest}", *["Backspace"] * (len(rest) + 1), f"1{rest}")
    type_after(page, "Return one loss per node", "Enter", "return x[:, 0]")
    run_all(page)
    seen = scroll_through(page)
    assert re.search("(?m)^This run differs from the text, which says: “.*”$", seen)
    assert "Traceback" not in seen and "At node 0 you get" in seen


def test_a_chinese_notebook_speaks_chinese(lab):
    page = lab("zh/03-self-loops.ipynb")
    type_after(page, "返回求和的结果", "Enter", "return x")
    run_all(page)
    seen = scroll_through(page)
    assert "还不对。" in seen and "解答的输出" in seen and "# 解答的代码" in seen
    assert not re.search("Solution|solution's|Checks of|Not yet|Return the", seen)
    expect(page.get_by_text("2. 自环", exact=True)).to_be_attached()
    expect(page.get_by_text("2. self-loops")).to_have_count(0)


@pytest.mark.parametrize(
    ("notebook", "target", "heading"),
    [
        ("en/06-gcn", "bibliography.md#kipf-and-welling-2017", "Kipf and Welling 2017"),
        ("zh/08-attention", "bibliography.md#veličković-et-al-2018", "Veličković et"),
    ],
)
def test_a_citation_opens_rendered_and_at_its_entry(lab, notebook, target, heading):
    page = lab(f"{notebook}.ipynb")
    scroll_through(page)
    page.locator(f'a[href*="#{quote(target.partition("#")[2])}"]').last.click()
    entry = page.locator(".jp-MarkdownViewer h2", has_text=heading)
    expect(entry).to_be_in_viewport(timeout=20_000)


def prose_of(name):
    if name.suffix == ".md":
        return name.read_text("utf-8")
    cells = nbformat.read(name, 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_linked_heading_has_the_anchor_that_jupyterlab_looks_for(edition):
    """It spells a heading's anchor in its own way, but finds a `data-jupyter-id`."""
    folder = ROOT / "book" / edition
    texts = {
        p.name: prose_of(p) for p in [*folder.glob("*.md"), *folder.glob("*.ipynb")]
    }
    assert len(texts) == len(PAGES) / 2
    missing = set()
    for name, text in texts.items():
        for target, slug in re.findall(r"\]\(([\w.-]*)#([^)]+)\)", text):
            found = texts[target or name]
            anchor = quote(unquote(slug))
            for heading in re.findall(r"(?m)^#+ (.*)", found):
                linked = default_slugify(heading) == unquote(slug)
                mark = f'<div data-jupyter-id="{anchor}"></div>'
                if linked and heading != anchor and mark not in found:
                    missing.add((target or name, heading, mark))
    assert missing == set()
