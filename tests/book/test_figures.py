"""The static figures of the built pages, on a phone and on a desk."""

import re

import pytest
from bookext.contents import built
from contents import ROOT, each_notebook
from PIL import Image
from playwright.sync_api import expect

FIGURES = "article img[src*='_images/']"
# Figures are drawn at 200 pixels to the inch, and their usual numbers at 9 points.
MEASURE = """images => images.map(image => {
    const strip = image.closest(".figure-strip");
    const cue = strip.nextElementSibling;
    return {
        text: 9 / 72 * 200 * image.clientWidth / image.naturalWidth,
        cut: image.clientWidth > strip.clientWidth + 1,
        cue: cue.checkVisibility(),
        right: strip.getBoundingClientRect().right,
    };
})"""
WORDS = {"en": ("Whole figure", "Close"), "zh": ("看全图", "关闭")}


@pytest.fixture
def visit(tab, site):
    tab.route("**/mathjax/*.js", lambda route: route.fulfill(body=""))  # it is slow

    def visit(page, width=390):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto((site / built(page)).as_uri())
        return tab.locator(FIGURES)

    return visit


def measure(figures):
    figures.evaluate_all(
        """async images => {
            for (const fold of document.querySelectorAll("details")) fold.open = true;
            await Promise.all(images.map(image => image.decode()));
            for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
        }"""
    )
    return figures.evaluate_all(MEASURE)


def test_figures_of_all_widths_can_be_read_on_a_phone(visit):
    pages = (
        "en/preface",
        "en/07-semi-supervised",
        "zh/19-your-own-graph",
        "zh/six-steps",
    )
    for page in pages:
        figures = measure(visit(f"book/{page}"))
        assert figures, page
        for figure in figures:
            assert figure["text"] >= (9.9 if figure["cut"] else 8.7), page
            assert figure["cue"] == figure["cut"] and figure["right"] <= 390, page


@each_notebook
def test_every_figure_states_the_width_at_which_it_was_drawn(site, page):
    """Its size on a phone follows from that alone. A file's own width does instead."""
    path = site / built(page)
    tags = re.findall(r"<img [^>]*_images/\w{64}[^>]*>", path.read_text("utf-8"))
    assert bool(tags) == ('"image/png"' in (ROOT / f"{page}.ipynb").read_text("utf-8"))
    for tag in tags:
        with Image.open(path.parent / re.search('src="(.*?)"', tag)[1]) as picture:
            assert f"width: {picture.width // 2}px" in tag


def test_a_desk_shows_even_the_widest_figures_whole(visit):
    for figure in measure(visit("book/en/13-what-attention-learns", width=1200)):
        assert not figure["cut"] and not figure["cue"]


def test_the_miniature_follows_the_scrolling(tab, visit):
    visit("book/en/02-sum")
    frame = tab.locator(".figure-frame").first
    frame.locator(".figure-strip").evaluate("strip => strip.scrollTo(9999, 0)")
    tab.wait_for_function(
        """map => map.getBoundingClientRect().right
            - map.firstChild.getBoundingClientRect().right < 1""",
        arg=frame.locator(".figure-map").element_handle(),
    )


@pytest.mark.parametrize("edition", WORDS)
def test_a_tap_enlarges_a_figure_and_another_closes_it(tab, visit, edition):
    figure = visit(f"book/{edition}/02-sum").first
    dialog = tab.get_by_role("dialog", name=figure.get_attribute("alt"))
    copy, button = dialog.get_by_role("img"), figure.locator("..")
    whole, close = (dialog.get_by_role("button", name=word) for word in WORDS[edition])

    button.tap(position={"x": 340, "y": 50})
    box = copy.bounding_box()
    assert box["width"] > 1.5 * figure.bounding_box()["width"]
    assert box["x"] < -200  # the place that was tapped is in the middle
    whole.tap()
    assert copy.bounding_box()["width"] == 390
    close.tap()
    expect(dialog).to_have_count(0)

    button.tap()
    copy.tap()
    expect(dialog).to_have_count(0)


def test_the_keyboard_enlarges_scrolls_and_closes(tab, visit):
    button, address = visit("book/en/02-sum").first.locator(".."), tab.url
    for key, scrolled in [("ArrowRight", "strip"), ("Enter", "view")]:
        button.press(key)
        tab.keyboard.press("ArrowRight")  # with which the theme would turn the page
        tab.wait_for_function(
            f"document.querySelector('.figure-{scrolled}').scrollLeft"
        )
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("dialog")).to_have_count(0)
    expect(button).to_be_focused()
    assert tab.url == address


def test_back_closes_a_figure_and_forward_opens_it_again(tab, visit):
    figure = visit("book/en/02-sum").nth(1)
    dialog = tab.get_by_role("dialog", name=figure.get_attribute("alt"))
    figure.locator("..").tap()
    expect(dialog).to_be_visible()
    place = tab.evaluate("[location.href, scrollY]")
    tab.go_back()
    expect(dialog).to_have_count(0)
    assert tab.evaluate("[location.href, scrollY]") == place
    for step, count in [(tab.go_forward, 1), (tab.reload, 1), (tab.go_back, 0)]:
        step()
        expect(dialog).to_have_count(count)
    assert tab.url == place[0]


def test_closing_a_figure_in_any_other_way_leaves_back_as_it_was(tab, visit):
    visit("book/en/notation")
    button, dialog = visit("book/en/02-sum").first.locator(".."), tab.locator(":modal")
    for close in (
        dialog.get_by_role("button", name="Close").tap,
        dialog.get_by_role("img").tap,
        lambda: dialog.press("Escape"),
    ):
        button.tap()
        close()
        expect(dialog).to_have_count(0)
    tab.wait_for_function("!history.state?.enlarged")
    tab.go_back()
    expect(tab).to_have_url(re.compile("notation"))


def test_paper_shows_figures_whole(tab, visit):
    figures = visit("book/en/02-sum")
    tab.emulate_media(media="print")
    for figure in measure(figures):
        assert not figure["cut"] and not figure["cue"]
