"""The built pages in Chromium, at the width of a phone."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from bookext.browser import open_page
from bookext.contents import built
from contents import each_page
from playwright.sync_api import expect

STEPS = {
    "preface": ("4. symmetric", "4. 对称归一化"),
    "02-sum": ("1. sum", "1. 求和"),
    "03-self-loops": ("2. self-loops", "2. 自环"),
    "04-mean": ("3. mean", "3. 均值"),
    "05-symmetric-normalization": ("4. symmetric", "4. 对称归一化"),
    "08-attention": ("5. attention", "5. 注意力"),
    "09-multi-head": ("6. multi-head", "6. 多头"),
}
HAN = "[\u4e00-\u9fff，。；：？！、（）]"
PROSE = """[...document.querySelectorAll("article :is(p, h1, h2, h3)")].map(block => {
    const copy = block.cloneNode(true);
    copy.querySelectorAll("code, .math").forEach(part => part.replaceWith("x"));
    return copy.textContent;
})"""
FORMULAS_FIT = """[...document.querySelectorAll(".math mjx-math")].every(formula =>
    formula.getBoundingClientRect().width <= formula.closest(".math").clientWidth + 1
)"""
BROKEN_CODE = """[...document.querySelectorAll("article code .pre")].filter(word => {
    const text = document.createRange();
    text.selectNodeContents(word);
    return !word.closest(".breakable") && text.getClientRects().length > 1;
}).map(word => word.textContent)"""
STRANDED_MARKS = """[...document.querySelectorAll("article span.math")].filter(math => {
    if (!/^[.,，。]/.test(math.nextSibling?.data)) return false;
    const mark = document.createRange();
    mark.setStart(math.nextSibling, 0);
    mark.setEnd(math.nextSibling, 1);
    return mark.getBoundingClientRect().right < math.getBoundingClientRect().right;
}).map(math => math.parentNode.textContent)"""
# Only a listing of source code may scroll, and then it says so.
CUT_OUTPUTS = """[...document.querySelectorAll(".cell_output pre")].filter(pre => {
    const { left, right } = pre.getBoundingClientRect();
    const sizes = [pre, ...pre.children].map(part => getComputedStyle(part).fontSize);
    const cut = pre.scrollWidth > pre.clientWidth + 1;
    return cut && !pre.closest(".highlight-python > .scrolls")
        || left < 0 || right > innerWidth || sizes.some(size => parseFloat(size) < 8.7);
}).map(pre => pre.textContent)"""
each_edition = pytest.mark.parametrize("edition", ["en", "zh"])
OTHERS = {
    "06-gcn": "layers",
    "07-semi-supervised": "training",
    "11-spectral": "filter",
    "12-limits": "layers",
}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def address(browser, site):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Quiet, directory=site)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@each_page
def test_a_page_is_sound(tab, address, page):
    tab.set_viewport_size({"width": 390, "height": 800})
    open_page(tab, f"{address}/{built(page)}")
    tab.evaluate(
        "document.querySelectorAll('article details').forEach(d => d.open = true)"
    )
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    cut_off = """[...document.querySelectorAll("article p, article li")]
        .filter(p => !p.closest("table") && p.scrollWidth > p.clientWidth + 2)
        .map(p => p.textContent)"""
    assert tab.evaluate(cut_off) == []
    tab.wait_for_function(FORMULAS_FIT)
    assert tab.evaluate(BROKEN_CODE) == []
    assert tab.evaluate(STRANDED_MARKS) == []
    assert (
        tab.locator("article .math mjx-container").count()
        == tab.locator("article .math").count()
    )
    # MathJax shows an unknown command in red, and a bad formula as an error.
    assert tab.locator("mjx-merror, mjx-container [style*='red']").count() == 0
    for image in tab.locator("article img").all():
        alt = image.get_attribute("alt") or ""
        assert re.search(HAN if "/zh/" in page else " ", alt) and ".png" not in alt
    if "/zh/" in page and not page.endswith("api"):
        for text in tab.evaluate(PROSE):
            assert not re.search(rf"\*|{HAN}\s+{HAN}", text), text
    assert tab.evaluate(CUT_OUTPUTS) == [], "Print at most 70 columns."


@each_edition
@pytest.mark.parametrize("name", STEPS)
def test_the_explorer_starts_at_the_chapters_step(tab, site, name, edition):
    open_page(tab, (site / built(f"book/{edition}/{name}")).as_uri())
    pressed = tab.locator("gnnbook-aggregation .buttons [aria-pressed=true]")
    expect(pressed).to_have_text(STEPS[name][edition == "zh"])


@each_edition
@pytest.mark.parametrize("name", OTHERS)
def test_the_other_figures_respond_in_their_pages(tab, site, name, edition):
    open_page(tab, (site / built(f"book/{edition}/{name}")).as_uri())
    figure = tab.locator(f"gnnbook-{OTHERS[name]}")
    before = figure.locator(".equation").inner_text()
    figure.get_by_role("slider").last.press("End")
    assert figure.locator(".equation").inner_text() != before
    assert bool(re.search(HAN, before)) == (edition == "zh")


def test_the_switch_works_from_disk(tab, site):
    open_page(tab, (site / "book/en/04-mean.html").as_uri())
    for label, title in [("中文", "4. 均值"), ("English", "4. Mean")]:
        tab.locator(".btn-language-switch", has_text=label).tap()
        expect(tab.locator("article h1")).to_contain_text(title)


@each_edition
def test_the_sidebar_opens_and_leads_on(tab, address, edition):
    open_page(tab, f"{address}/{built(f'book/{edition}/02-sum')}")
    link = tab.locator(".bd-docs-nav a[href='glossary.html']")
    expect(link).not_to_be_in_viewport()
    tab.locator(".primary-toggle:visible").tap()
    link.tap()
    expect(tab).to_have_url(re.compile("glossary"))


@pytest.mark.parametrize(
    ("side", "link", "place"),
    [
        ("primary", "a.current", "article h1"),
        ("secondary", "a[href='#summary']", "#summary > h2"),
    ],
)
def test_a_drawer_closes_on_the_place_that_was_tapped(tab, address, side, link, place):
    open_page(tab, f"{address}/{built('book/en/02-sum')}")
    drawer = tab.locator(f"#pst-{side}-sidebar-modal")
    for _ in range(2):  # it opens again, with its links
        tab.locator("#exercises > h2").scroll_into_view_if_needed()
        tab.locator(f".{side}-toggle:visible").tap()
        drawer.locator(link).tap()
        expect(drawer).to_be_hidden()
        expect(tab.locator(place)).to_be_in_viewport()


@each_edition
def test_dark_mode_turns_the_page_dark(tab, address, edition):
    def brightness():
        colour = tab.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    open_page(tab, f"{address}/{built(f'book/{edition}/02-sum')}")
    assert brightness() > 200
    tab.locator(".theme-switch-button:visible").tap()
    assert brightness() < 50
    figure = tab.locator(".cell_output img").first  # on which white stands for zero
    expect(figure).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(figure).to_have_css("filter", "none")


@pytest.mark.parametrize(
    ("edition", "query", "chapter"),
    [
        ("en", "Chebyshev", "11-spectral"),
        ("zh", "自环", "03-self-loops"),
    ],
)
def test_search_finds_a_chapter(tab, address, edition, query, chapter):
    open_page(tab, f"{address}/{built(f'book/{edition}/notation')}")
    tab.locator(".search-button__button:visible").tap()
    tab.keyboard.type(f"{query}\n")
    found = tab.locator(f"#search-results a[href*='{chapter}']")
    expect(found.first).to_be_visible(timeout=20_000)
