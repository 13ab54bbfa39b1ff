"""Check the explorer's numbers as a reader would, from what is on the screen."""

import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from reference import CASES

from gnnbook import plot, six_nodes

EVERY_EQUATION = """head => [...head.getRootNode().querySelectorAll(".buttons button")]
    .flatMap((step) => [...head.querySelectorAll(".node")].map((node) => {
        step.click();
        node.dispatchEvent(new Event("click"));
        return head.querySelector(".equation").textContent;
    }))"""
# Those that hide some of their text, or are themselves hidden in part.
CUT = """all => all.filter((element) => {
    const {left, right, top, height} = element.getBoundingClientRect();
    const at = (x) => element.getRootNode().elementFromPoint(x, top + height / 2);
    const covered = [left + 3, right - 3].some((x) => at(x) !== element);
    return covered || element.scrollWidth > element.clientWidth;
}).map((element) => element.value ?? element.textContent)"""


def worked_out(text):
    text = re.sub(r"√(\(.*?\))", r"\1**0.5", text)
    terms = text.translate(str.maketrans("×·−", "**-")).split(" + ")
    return math.fsum(map(eval, terms))


@pytest.mark.parametrize(
    ("name", "x"),
    [
        ("six nodes", [5, 3, 2, 6, 9, 1]),
        ("six nodes", [-1000, 0.001, 123456789, -123456788, 0.1234567, 2e-9]),
        ("six nodes", [1, 1, 1e8, -1e8, 1, 2e-9]),
        ("weighted", [0.1, 0.2, -0.3, 7]),
        ("zero weights", [1, 2, 3]),
    ],
)
def test_a_sum_is_right_as_written_or_says_that_it_is_close(tab, show, name, x):
    show(plot.explore(CASES[name].graph(), x))
    for equation in tab.locator(".head").first.evaluate(EVERY_EQUATION):
        if "×" in equation:
            *_, terms, sign, result = re.split(" ([=≈]) ", equation)
            total, shown = worked_out(terms), worked_out(result)
            assert total == pytest.approx(shown, rel=0.07, abs=1e-15), equation
            exact = total == pytest.approx(shown, rel=1e-12, abs=1e-15)
            assert exact == (sign == "="), equation


def test_rounded_weights_and_a_rounded_average_get_the_sign(tab, show):
    show(plot.explore(*six_nodes(), "multi-head", focus=3))
    equation = tab.locator(".equation").first
    tab.get_by_role("slider").nth(1).fill("0")
    expect(equation).to_have_text("h′3 ≈ 0.33 × 2 + 0.33 × 6 + 0.33 × 1 ≈ 3")
    signs = set()
    for value in "0", "0.1", "0.2", "0.3", "0.4", "0.5":
        tab.get_by_role("slider").last.fill(value)
        first, second, mean = map(
            worked_out, tab.locator(".combined output").all_text_contents()
        )
        close = "≈" in tab.locator(".combined").text_content()
        assert close != (mean == pytest.approx((first + second) / 2))
        signs.add(close)
    assert signs == {True, False}
    tab.get_by_role("button", name="3. mean").tap()
    expect(equation).to_have_text("h3 = 1/3 × 2 + 1/3 × 6 + 1/3 × 1 = 3")


def test_the_layers_figure_has_the_sign_too(tab, show):
    show(plot.explore_layers(*six_nodes(), focus=0))
    expect(tab.locator(".equation")).to_contain_text("h0 = 3.5")
    tab.get_by_role("slider").fill("3")
    expect(tab.locator(".equation")).to_contain_text("h0 ≈ ")


def test_long_values_are_shown_whole(tab, show):
    tab.set_viewport_size({"width": 390, "height": 1000})
    x = np.array([5, 3, 1234567.89, 6, 9, 1])
    show(plot.explore(six_nodes()[0], x, "symmetric"))
    head = tab.locator(".head").first
    expect(head.get_by_label("feature of 2")).to_have_value("1234567.89")
    for typed, tag in [
        ("-1000", "−1000"),
        ("0.001", "0.001"),
        ("-98765432.125", "−9.88e7"),
    ]:
        head.get_by_label("feature of 2").fill(typed)
        head.get_by_label("feature of 2").hover()
        expect(head.locator(".tag").nth(2)).to_have_text(tag)
        assert head.locator("td input, .result").evaluate_all(CUT) == []
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
