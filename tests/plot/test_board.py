"""Drive the Minesweeper figure in Chromium, and compare it with NumPy and SciPy."""

import re

import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from scipy.ndimage import binary_dilation

from gnnbook import plot

DEPTHS = (0, 1, 3, 12)


def board(shape):
    random = np.random.default_rng(0)
    chances = {depth: random.random(shape) for depth in DEPTHS[::-1]}
    return chances, random.random(shape) < 0.3, random.integers(-1, 9, shape)


def cells(tab, shape, script):
    found = tab.locator(".board button").evaluate_all(f"all => all.map(c => {script})")
    return np.reshape(found, (*shape, *np.shape(found)[1:]))


def numbers(locator):
    return [float(text) for text in locator.locator("output").all_text_contents()]


def assert_picked(tab, shape, cell, depth):
    seen = np.zeros(shape, bool)
    seen[cell] = True
    pressed = cells(tab, shape, "c.getAttribute('aria-pressed') === 'true'")
    np.testing.assert_array_equal(pressed, seen)
    for _ in range(depth):
        seen = binary_dilation(seen, np.ones((3, 3)))
    boxes = cells(tab, shape, "c.getBoundingClientRect().toJSON()")
    centres = np.array(
        [(b["x"] + b["width"] / 2, b["y"] + b["height"] / 2) for b in boxes.flat]
    )
    x, y, width, height = map(
        tab.locator(".field").bounding_box().get, ("x", "y", "width", "height")
    )
    inside = ((centres > (x, y)) & (centres < (x + width, y + height))).all(1)
    np.testing.assert_array_equal(inside.reshape(shape), seen)


@pytest.mark.parametrize("shape", [(20, 20), (4, 9), (7, 1)])
def test_every_depth_shows_its_own_numbers(tab, show, shape):
    chances, mines, clues = board(shape)
    chances[1][:2, 0] = 0.5, 0.50001
    show(plot.explore_board(chances, mines, clues))
    np.testing.assert_array_equal(cells(tab, shape, "c.matches('.mine')"), mines)
    np.testing.assert_array_equal(cells(tab, shape, "+(c.textContent || -1)"), clues)
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

    cell = (2, shape[1] * 2 // 3)
    tab.get_by_label(f"row {cell[0]}, column {cell[1]},").tap()
    for depth in DEPTHS:
        chance = chances[depth]
        expect(tab.locator(".slider > :last-child")).to_have_text(str(depth))
        assert_picked(tab, shape, cell, depth)
        assert numbers(tab.locator(".cell")) == pytest.approx([chance[cell]], abs=5e-4)
        assert ("no mine" not in tab.locator(".cell").text_content()) == mines[cell]
        assert numbers(tab.locator(".score")) == [
            np.sum((chance > 0.5) & mines),
            np.sum((chance > 0.5) & ~mines),
        ]
        expect(tab.locator(".score")).to_contain_text(f"/ {mines.sum()}")
        flagged = cells(tab, shape, "c.matches('.flagged')")
        np.testing.assert_array_equal(flagged, chance > 0.5)
        green = cells(tab, shape, r"+c.style.backgroundColor.match(/\d+/g)[1]")
        np.testing.assert_allclose((255 - green) / (255 - 79), chance, atol=0.004)
        tab.get_by_role("slider").press("ArrowRight")


def test_the_arrows_move_within_the_board_and_tab_leaves_it(tab, show):
    show(plot.explore_board(*board((3, 5))))
    tab.get_by_role("slider").press("ArrowRight")
    for key in ("Tab", "ArrowUp", "ArrowUp", "ArrowLeft", "ArrowLeft", "ArrowRight"):
        tab.keyboard.press(key)
    assert_picked(tab, (3, 5), (0, 1), 1)
    expect(tab.get_by_label("row 0, column 1,")).to_be_focused()
    # Only at the top does the window cut the field short.
    expect(tab.locator(".field")).to_have_css("border-style", "dashed solid solid")
    tab.keyboard.press("Shift+Tab")
    expect(tab.get_by_role("slider")).to_be_focused()


def test_tensors_a_single_depth_and_chinese(tab, show):
    chance = torch.tensor([[0.9, 0.6], [0.2, 0.1]], requires_grad=True)
    mines = torch.tensor([[True, False], [True, False]])
    show(plot.explore_board({np.int64(2): chance}, mines, [[1, -1], [-1, 2]]), "zh")
    assert not re.search("[a-z]", tab.locator(".figure").text_content())
    assert numbers(tab.locator(".score")) == [1, 1]
    still = tab.locator("img").get_attribute("alt")
    assert "depth 2. Of the 2 ringed mines, 1 are found, with 1 false" in still


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mines": np.zeros((21, 2))}, "1 to 20 rows and columns"),
        ({"mines": np.zeros(4)}, "1 to 20 rows and columns"),
        ({"mines": np.full((2, 2), 0.5)}, "only True and False"),
        ({"clues": np.zeros((2, 3))}, r"clues has shape \(2, 3\)"),
        ({"clues": np.full((2, 2), 9)}, "from 0 to 8"),
        ({"chances": {}}, "at least one depth"),
        ({"chances": np.zeros((2, 2))}, "at least one depth"),
        ({"chances": {"deep": np.zeros((2, 2))}}, "not 'deep'"),
        ({"chances": {-1: np.zeros((2, 2))}}, "0 or more"),
        ({"chances": {3: np.zeros(4)}}, r"chances\[3\] has shape"),
        ({"chances": {3: np.full((2, 2), -2)}}, "logits"),
        ({"chances": {3: np.full((2, 2), np.nan)}}, "NaN"),
    ],
)
def test_errors_name_the_cause(change, message):
    good = dict(zip(("chances", "mines", "clues"), board((2, 2)), strict=True))
    with pytest.raises(ValueError, match=message):
        plot.explore_board(**good | change)
