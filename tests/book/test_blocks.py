"""Blocks of code and of output on a phone. test_in_browser.py measures every output."""

import json

import pytest
from bookext.contents import ROOT, built
from bookext.outputs import in_columns
from playwright.sync_api import expect

CUE = "block => getComputedStyle(block, '::after').content"
BUTTONS = """buttons => buttons.map(button => {
    const box = button.getBoundingClientRect();
    const code = document.createRange();
    code.selectNodeContents(button.previousElementSibling);
    return {
        opacity: getComputedStyle(button).opacity,
        size: Math.min(box.width, box.height),
        above: box.bottom <= code.getBoundingClientRect().top,
    };
})"""


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Accuracy:\n  GCN  93%\n  MLP  56%\nThe graph helps.", "-xx-"),
        ("receivers [0, 1]\nsenders   [2, 2]", "xx"),
        ("tensor([[0., 1.],\n        [1., 0.]])", "xx"),
        ("Cora: 2,708 nodes\n  81% of the edges stay within a subject", "--"),
        ("mean: 86%   sum: 75%", "-"),
    ],
)
def test_only_lines_with_columns_are_kept_from_wrapping(text, rows):
    assert in_columns(text.splitlines()) == [mark == "x" for mark in rows]


def test_marking_the_lines_leaves_the_printed_text_as_it_was(tab, site):
    page = "book/en/19-your-own-graph"
    tab.goto((site / built(page)).as_uri())
    shown = tab.locator("pre.printed").all_text_contents()
    cells = json.loads((ROOT / f"{page}.ipynb").read_text("utf-8"))["cells"]
    for name in ("tables", "read"):  # rows, and lines that wrap
        [output] = next(cell for cell in cells if cell["id"] == name)["outputs"]
        text = "".join(output.get("text") or output["data"]["text/plain"])
        assert f"{text.rstrip()}\n" in shown


@pytest.mark.parametrize(("edition", "words"), [("en", "sideways"), ("zh", "滑动")])
def test_a_table_that_cannot_fit_says_that_it_scrolls(tab, site, edition, words):
    tab.goto((site / built(f"book/{edition}/17-hidden-relations")).as_uri())
    table = tab.locator(".highlight:has(.printed-row)", has_text="drift at")
    for width, cut in [(280, True), (390, False)]:
        tab.set_viewport_size({"width": width, "height": 800})
        expect(table).to_have_class("highlight scrolls" if cut else "highlight")
        assert (words in table.evaluate(CUE)) == cut


@pytest.mark.parametrize("page", ["en/02-sum", "zh/running", "en/api"])
def test_a_touch_screen_shows_the_copy_buttons_clear_of_the_code(tab, site, page):
    tab.goto((site / built(f"book/{page}")).as_uri())
    tab.evaluate(
        """for (const fold of document.querySelectorAll("details")) fold.open = true;
        addEventListener("copy", () => window.copied = document.activeElement.value)"""
    )
    buttons = tab.locator(".copybtn:visible")
    assert buttons.count() == tab.locator(".highlight > pre:not(.output *)").count()
    for button in buttons.evaluate_all(BUTTONS):
        assert button["opacity"] == "1" and button["size"] >= 32 and button["above"]
    buttons.first.tap()
    copied = tab.evaluate("window.copied").split()
    assert copied and copied[0] in buttons.first.locator("..").inner_text()
