"""What all explorable figures share: a reset, a language, and any screen or paper."""

import io
import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from gnnbook import karate_club, plot, six_nodes

CLUB, RANDOM = karate_club(), np.random.default_rng(0)
CHANCES, CLUES = RANDOM.random((2, 16, 16)), RANDOM.integers(-1, 9, (16, 16))
SNAPSHOTS = RANDOM.normal(size=(3, 34, 2))
FIGURES = {
    "aggregation": lambda: plot.explore(*six_nodes(), "multi-head", focus=3),
    "layers": lambda: plot.explore_layers(CLUB.graph, np.arange(34)),
    "training": lambda: plot.explore_training(
        SNAPSHOTS, CLUB.y, CLUB.graph, marked=CLUB.train
    ),
    "filter": lambda: plot.explore_filter(CLUB.graph, np.arange(34)),
    "refinement": lambda: plot.explore_refinement(six_nodes()[0], six_nodes()[0]),
    "board": lambda: plot.explore_board(dict(enumerate(CHANCES)), CLUES > 6, CLUES),
}
each_figure = pytest.mark.parametrize("kind", FIGURES)

ENGLISH = "<p><b>Try it.</b> Click a node, such as 张三, to make it the receiver.</p>"
CHINESE = r"<p><b>试一试</b>：点击节点（node），再看 $\tilde{A}$ 的这一行。</p>"
DARK = "<style>html {color-scheme: dark; background: #111; color: #eee}</style>"
# For each piece of text: its height on the screen, its colour, and that behind it.
LETTERS = """figure => [...figure.querySelectorAll("*")].filter((element) =>
    element.checkVisibility() && !element.matches("sub, option") &&
    (element.matches("[type=text], select") ||
        [...element.childNodes].some((node) => node.data?.trim()))
).map((element) => {
    const style = getComputedStyle(element);
    const drawn = element.matches("text");
    const scale = drawn ? element.getScreenCTM().a : 1;
    let behind = element;
    const background = () => getComputedStyle(behind).backgroundColor;
    while (background() === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    const inside = element.matches(".node text:not(.outside)");
    const colours = [
        drawn ? style.fill : style.color,
        inside ? getComputedStyle(element.previousSibling).fill : background(),
    ];
    const channels = colours.flatMap((c) => c.match(/[\\d.]+/g).slice(0, 3));
    return [parseFloat(style.fontSize) * scale, ...channels.map(Number)];
})"""


@cache
def html_of(kind):
    return FIGURES[kind]()._repr_html_()


def notebook(*cells):
    return f'<div class="jp-Notebook">{"".join(cells)}</div>'


@pytest.fixture
def visit(tab, file):
    def open_page(body, language="en"):
        page = f'<!DOCTYPE html><html lang="{language}"><meta charset="utf-8">{body}'
        tab.goto(file(page, "page.html").as_uri())

    return open_page


@each_figure
def test_reset_undoes_everything(tab, visit, kind):
    visit(html_of(kind))
    start = tab.locator(".figure").inner_html()
    tab.get_by_role("slider").last.press("End")
    if kind == "aggregation":
        tab.get_by_title("edge from 0 to 5").last.tap()
        tab.get_by_label("feature of 4").last.fill("-1")
        tab.get_by_role("button", name="node 0").last.tap()
        tab.get_by_role("button", name="1. sum").tap()
    assert tab.locator(".figure").inner_html() != start
    tab.get_by_role("button", name="reset").press("Enter")
    assert tab.locator(".figure").inner_html() == start
    expect(tab.get_by_role("button", name="reset")).to_be_focused()


@each_figure
def test_every_word_has_its_chinese(tab, visit, kind):
    visit(html_of(kind), "zh")
    texts = tab.locator(".figure *").evaluate_all(
        "all => all.flatMap((element) => [...element.childNodes].map((n) => n.data))"
    )
    words = re.findall(r"[A-Za-z_]{2,}", " ".join(filter(None, texts)))
    assert set(words) <= {"epoch"}  # which the Chinese edition keeps


# Each control, and what must share the screen with it: all of one group at once.
TOGETHER = {
    "aggregation": {
        ".head input[type=range]": [
            ".head svg, .head .equation, .combined",
            ".head .equation, .combined, table",
        ],
        ".buttons button": [".head svg, .head .equation"],
        "td input": [".head .equation, .combined, table"],
    },
    "layers": {"input, select": [".panel svg", ".equation"]},
    "training": {"input": ["svg, .equation"]},
    "filter": {"input, .buttons button": [".spectrum svg, .panel:last-child svg"]},
    "refinement": {"input": [".sides, .verdict"]},
    "board": {"input": [".score, .board, .cell"]},
}
SPAN = """(control, results) => {
    const boxes = [...control.getRootNode().querySelectorAll(results)]
        .filter((element) => element.checkVisibility())
        .map((element) => element.getBoundingClientRect());
    if (!boxes.length) throw new Error(`No ${results} is shown.`);
    boxes.push(control.getBoundingClientRect());
    const edges = boxes.flatMap((box) => [box.top, box.bottom]);
    return Math.max(...edges) - Math.min(...edges);
}"""


@each_figure
def test_on_a_phone_a_control_shares_the_screen_with_its_result(tab, visit, kind):
    room = 600  # what the browser's bars and the book's header leave of 390 × 844
    tab.set_viewport_size({"width": 390, "height": room})
    visit(html_of(kind))
    for controls, groups in TOGETHER[kind].items():
        shown = tab.locator(controls).filter(visible=True).all()
        assert shown
        for control, results in product(shown, groups):
            assert control.evaluate(SPAN, results) <= room, (controls, results)


def test_a_phone_shows_the_head_in_use_and_a_wide_screen_both(tab, visit):
    visit(html_of("aggregation"))
    titles = tab.locator(".head:has(svg:visible):has(table:visible) .title")
    expect(titles).to_have_text(["head 0"])
    slider = tab.get_by_role("slider").last
    place = slider.bounding_box()
    slider.press("End")
    expect(titles).to_have_text(["head 1"])
    assert slider.bounding_box() == place
    tab.get_by_role("button", name="head 0").tap()
    expect(titles).to_have_text(["head 0"])
    slider.press("Home")
    tab.get_by_role("button", name="5. attention").tap()
    expect(titles).to_have_text(["head 0"])
    tab.get_by_role("button", name="6. multi-head").tap()
    tab.set_viewport_size({"width": 1100, "height": 800})
    expect(titles).to_have_text(["head 0", "head 1"])
    expect(tab.get_by_role("button", name="head 0")).to_be_hidden()


@pytest.mark.parametrize("menus", ["en", "zh-CN"])
def test_each_open_notebook_has_its_own_language(tab, visit, menus):
    figure = html_of("aggregation")
    visit(notebook(figure, CHINESE) + notebook(figure, ENGLISH), menus)
    expect(tab.locator(".reset")).to_have_text(["重置", "reset"])
    for each, words in zip(
        tab.locator(".figure").all(), ["拼接", "concatenated"], strict=True
    ):
        each.get_by_role("slider").first.press("End")
        expect(each.locator(".combined")).to_contain_text(words)


@pytest.mark.parametrize(
    "cell",
    [
        CHINESE,
        '<div class="jp-MarkdownCell"><div class="cm-line">**试一试**</div></div>',
    ],
    ids=["rendered", "being edited"],
)
def test_the_prose_may_come_later_and_go_again(tab, visit, cell):
    visit(f"<p>{ENGLISH * 9}</p>" + notebook(html_of("aggregation")))
    expect(tab.locator(".reset")).to_have_text("reset")
    cells = tab.locator(".jp-Notebook")
    cells.evaluate("(all, cell) => all.insertAdjacentHTML('beforeend', cell)", cell)
    expect(tab.locator(".buttons button").first).to_have_text("1. 求和")
    cells.evaluate("all => all.replaceChildren(all.firstChild)")
    expect(tab.locator(".buttons button").first).to_have_text("1. 求和")


def test_late_prose_does_not_undo_the_readers_work(tab, visit):
    visit(notebook(html_of("aggregation")))
    tab.get_by_label("feature of 4").first.fill("77")
    tab.locator(".jp-Notebook").evaluate(
        "(all, cell) => all.insertAdjacentHTML('beforeend', cell)", CHINESE
    )
    expect(tab.locator(".tag").nth(4)).to_have_text("77")


def test_with_no_prose_and_no_declared_language_the_browsers_counts(browser):
    with browser.new_context(locale="zh-CN") as context:
        page = context.new_page()
        page.set_content(html_of("aggregation"))
        expect(page.locator(".reset")).to_have_text("重置")


def luminance(colours):
    shares = colours / 255
    linear = np.where(
        shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4
    )
    return linear @ [0.2126, 0.7152, 0.0722] + 0.05


@each_figure
def test_it_is_readable_on_a_dark_phone_and_in_print(tab, visit, kind):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.emulate_media(color_scheme="dark")
    visit(DARK + html_of(kind))
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    letters = np.array(tab.locator(".figure").evaluate(LETTERS))
    assert letters[:, 0].min() >= 11
    ratios = luminance(letters[:, 1:4]) / luminance(letters[:, 4:])
    assert np.maximum(ratios, 1 / ratios).min() > 3.7

    tab.emulate_media(media="print")
    expect(tab.locator(".figure")).to_be_hidden()
    printed = imread(io.BytesIO(tab.locator("img").screenshot()))[..., :3].mean(axis=-1)
    assert np.quantile(printed, 0.9) > 0.98
    assert printed[2:-2, 2:-2].min() < 0.5
