"""The film of chapter 17, as its notebook stores it, and on two balls by hand."""

import io
from pathlib import Path

import nbformat
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from gnnbook import plot

CHAPTER = Path(__file__).parents[2] / "book/en/17-hidden-relations.ipynb"
FRAME = 1000 / 15  # milliseconds
PLACES = "all => all.map(ball => [ball.cx.baseVal.value, ball.cy.baseVal.value])"


@pytest.fixture
def film(tab, show):
    def open_film(motion="reduce", language="en"):
        """One ball rolls right and one rises, twice as fast in the second box."""
        films = {
            name: [[10, 10, 50, 20]] + [[speed, 0, 0, speed]] * 30
            for name, speed in [("truth", 1), ("network", 2)]
        }
        state = {"side": 100, "radius": 5, "colours": ["red", "blue"], "stride": 5}
        state["meanings"] = {"the ball to follow": ["red"]}
        tab.emulate_media(reduced_motion=motion)
        tab.clock.install(time=0)
        tab.clock.pause_at(1)
        figure = plot.Explorable("motion", state | {"films": films}, *plot.panels(), "")
        show(figure, language)
        return tab.get_by_role("slider")

    return open_film


def stored():
    [cell] = (cell for cell in nbformat.read(CHAPTER, 4).cells if cell.id == "film")
    return cell.outputs[0].data["text/html"]


def test_the_slider_moves_both_boxes_to_that_frame(tab, film):
    slider = film()
    slider.fill("7")
    places = tab.locator("circle").evaluate_all(PLACES)
    assert places == [[17, 90], [50, 73], [24, 90], [50, 66]]  # y points down
    expect(slider).to_have_attribute("aria-valuetext", "35")


def test_with_reduced_motion_it_waits_to_be_played(tab, film):
    slider = film()
    tab.screenshot()  # by which time it has come into view
    tab.clock.run_for(round(15.5 * FRAME))
    expect(slider).to_have_value("0")
    tab.get_by_role("button", name="play").tap()
    tab.clock.run_for(round(15.5 * FRAME))
    expect(slider).to_have_value("15")


def test_otherwise_it_plays_once_and_can_be_played_again(tab, film):
    slider = film("no-preference")
    expect(tab.get_by_role("button", name="pause")).to_be_visible()
    tab.clock.run_for(5000)
    expect(slider).to_have_value("30")
    tab.get_by_role("button", name="play").press("Enter")
    tab.clock.run_for(round(3.5 * FRAME))
    expect(slider).to_have_value("3")


@pytest.mark.parametrize("control", ["pause", "slider", "reset"])
def test_every_control_stops_it(tab, film, control):
    slider = film()
    tab.get_by_role("button", name="play").tap()
    tab.clock.run_for(round(15.5 * FRAME))
    if control == "slider":
        slider.press("ArrowLeft")
    else:
        tab.get_by_role("button", name=control).tap()
    tab.clock.run_for(round(15.5 * FRAME))
    expect(slider).to_have_value({"pause": "15", "slider": "14", "reset": "0"}[control])


def test_it_speaks_chinese(tab, film):
    film(language="zh")
    expect(tab.locator(".title")).to_have_text(["真实规律", "网络"])
    expect(tab.locator(".player button")).to_have_text("播放")
    expect(tab.locator(".key")).to_have_text("要跟踪的小球")
    expect(tab.locator(".mark")).to_have_css("background-color", "rgb(255, 0, 0)")


def test_the_chapters_film_is_light():
    assert len(stored().encode()) < 300_000


def test_the_chapters_film_fits_a_phone_and_prints_as_a_still(tab, file):
    page = f'<!DOCTYPE html><meta charset="utf-8">{stored()}'
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(file(page, "film.html").as_uri())
    left, right = (box.bounding_box() for box in tab.locator("svg").all())
    assert left["y"] == right["y"] and left["width"] == right["width"] > 160
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert tab.locator("circle").count() == 400

    tab.emulate_media(media="print")
    expect(tab.locator(".figure")).to_be_hidden()
    assert imread(io.BytesIO(tab.locator("img").screenshot())).std() > 0.1
